import numpy as np
import pyarrow as pa
import pytest

from clustering.cases.columns.values import as_text, read_categories, read_numbers
from clustering.errors import CaseheatError


def column(*cells):
    return pa.chunked_array([list(cells)])


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("13,34146", 13.34146),
        ("-0,125", -0.125),
        ("2'683'920", 2683920),
        ("2’683’920.5", 2683920.5),
        ("2,683,920.5", 2683920.5),
        ("2.683.920,5", 2683920.5),
        ("2.683.920", 2683920),
        ("2 683 920,5", 2683920.5),
        ("2\u202f683\xa0920", 2683920),
        ("1 234,567", 1234.567),
        ("−73.5", -73.5),
        ("－１２１．５", -121.5),
        ("'-73.5", -73.5),
        ('="12.5"', 12.5),
        (" +8.5\t", 8.5),
        ("4,7E+01", 47),
        ("1.234", 1.234),
        ("-$1,200.50", -1200.5),
        ("1.200,50 €", 1200.5),
    ],
)
def test_numbers_as_people_write_them(cell, number):
    numbers, blank = read_numbers(column(cell, "7", " NA", "(null)", "", None))
    np.testing.assert_array_equal(numbers, [number, 7] + [np.nan] * 4)
    assert blank.tolist() == [False] * 2 + [True] * 4


@pytest.mark.parametrize("cell", ["1,2,3", "12 34", "1.2.2024", "5 m", "--5", "12,34.5", "0x10"])
def test_other_text_is_unreadable_and_not_blank(cell):
    numbers, blank = read_numbers(column(cell))
    assert np.isnan(numbers[0])
    assert not blank[0]


@pytest.mark.parametrize(
    ("cell", "other", "number"),
    [
        ("1,234", "2,5", 1.234),
        ("1,234", "0,125", 1.234),
        ("1,234", "2.5", 1234),
        ("1,234", "1,000,000", 1234),
        ("1.234", "2,5", 1234),
        ("1.234", "1.000.000", 1234),
        ("1.234", "2.5", 1.234),
    ],
)
def test_the_column_settles_a_mark_before_three_digits(cell, other, number):
    assert read_numbers(column(cell, other))[0][0] == number


def test_an_unsettled_comma_is_refused():
    with pytest.raises(CaseheatError, match=r"1234 or 1\.234"):
        read_numbers(column("1,234", "12"))


@pytest.mark.parametrize("marks", [",.", ".,", "'.", " ,"])
def test_formatted_numbers_come_back(marks):
    random = np.random.default_rng(0)
    numbers = (random.normal(size=500) * 10.0 ** random.integers(0, 8, 500)).round(3)
    cells = [f"{number:,.3f}".translate(str.maketrans(",.", marks)) for number in numbers]
    np.testing.assert_array_equal(read_numbers(column(*cells))[0], numbers)


def test_a_long_id_stored_as_a_float_keeps_its_digits():
    cells = as_text(column(101003456789.0, 2.5, None, 1e300))
    assert cells.to_pylist() == ["101003456789", "2.5", "", "1e+300"]


def test_every_spelling_of_nothing_is_one_category():
    names, codes = read_categories(column("b", "NA", '"b"', "", "(null)", "a"), np.arange(5))
    assert (names, codes.tolist()) == (("(none)", "b"), [1, 0, 1, 0, 0])
