from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

from clustering.cases import Upload, read_cases
from clustering.cases.times import read_times


def parse(texts, day_first=None):
    return read_times(pa.chunked_array([texts[:1], texts[1:]], pa.string()), day_first)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y-%m",
        "%Y-%m-%dT%H:%M:%S",
        "%Y/%m/%d-%H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d/%m/%Y %H%M",
        "%d.%m.%Y, %H:%M",
        "%d/%m/%Y %Hh%M",
        "%m/%d/%y %H:%M",
        "%d-%m-%y",
        "%y-%m-%d",
    ],
)
def test_agrees_with_strptime(form):
    seconds = np.random.default_rng(0).integers(0, 3 * 10**8, 500).tolist()
    texts = [(datetime(1996, 1, 1) + timedelta(seconds=s)).strftime(form) for s in seconds]
    assert parse(texts).tolist() == [datetime.strptime(text, form) for text in texts]


def test_every_day_of_three_centuries():
    days = np.arange("1850-01-01", "2150-01-01", dtype="datetime64[D]")
    np.testing.assert_array_equal(parse(days.astype(str).tolist()), days)


@pytest.mark.parametrize("tail", ["Z", ".250", "+01:00", "-0500", " PST", " AEDT", " a.m."])
def test_the_clock_is_taken_as_written(tail):
    assert parse([f"2024-03-04 10:30:00{tail}"]).tolist() == [datetime(2024, 3, 4, 10, 30)]


@pytest.mark.parametrize(
    "text",
    ["", "2024", "10:30:15", "2023-02-29", "2024-13-01", "2024-01-01 25:00", "5 May 2024 10:11"],
)
def test_what_is_no_date_is_not_misread(text):
    assert parse(["2024-01-01", text]).tolist() == [datetime(2024, 1, 1), None]


def test_an_undecided_order_is_not_guessed():
    upload = Upload("cases.csv", b"lon,lat,date\n8,47,1/2/2024\n8,47,3/2/2024\n")
    cases = read_cases(upload)
    assert cases.times is None
    assert "day-first or month-first" in cases.audit.notes[0]
    assert read_cases(upload, day_first=True).times[1] == np.datetime64("2024-02-03")
    assert read_cases(upload, day_first=False).times[1] == np.datetime64("2024-03-02")
    assert parse(["13/1/2024", "1/13/2024", "1/2/2024"]) is None
