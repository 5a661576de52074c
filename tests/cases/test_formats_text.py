"""A generated table, saved as text in the ways that people and portals save it."""

import csv
import gzip
import io
import pickle
import random

import pytest

from clustering.cases import ReadOptions, Upload
from clustering.cases.formats import parts
from clustering.cases.formats.delimited import parse_rows
from clustering.cases.formats.dialect import find_dialect
from clustering.cases.sources import open_source
from clustering.errors import CaseheatError

HEADER = ["id", "opened", "category", "longitude", "latitude"]
ROWS = [
    [f"{n:04}", f"2024-03-{n % 28 + 1:02}", kind, f"{8.5 + n / 7919:.6f}", f"{47.3 + n / 6007:.6f}"]
    for n, kind in enumerate(["Litter", "Noise", "NA", "Light"] * 10)
]
WORDS = {
    "german": ["Wittenau Süd", "Hauptstraße", "Köpenick", "Müllerstraße", "Grünfläche"],
    "spanish": ["Medellín", "Daño en vía pública", "Señalización", "Robo", "Árbol caído"],
    "french": ["Éclairage", "Propreté", "Dépôt sauvage", "Chaussée abîmée", "L’œuvre – 5 €"],
    "simplified": ["盗窃", "噪音扰民", "道路破损", "违章停车", "垃圾堆放"],
    "traditional": ["竊盜", "噪音擾民", "道路破損", "違規停車", "大同區重慶北路"],
}


def written(rows, delimiter=",", end="\n", **settings):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end, **settings).writerows(rows)
    return text.getvalue()


def opened(data, **options):
    data = data if isinstance(data, bytes) else data.encode()
    return open_source(Upload("cases.csv", data), ReadOptions(**options))


def cells(source):
    return [source.table.column_names, *(list(row.values()) for row in source.table.to_pylist())]


CLEAN = written([HEADER, *ROWS])
TOP, BODY = written([HEADER]), written(ROWS)
SAVED = {
    "clean": CLEAN,
    "no final newline": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in two members": gzip.compress(TOP.encode()) + gzip.compress(BODY.encode()),
    "stated delimiter": "sep=^\r\n" + CLEAN.replace(",", "^"),
    "bom": CLEAN.encode("utf-8-sig"),
    **{name: CLEAN.encode(name) for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "titles": "Case report\nExported, 2024-04-01\n\n" + CLEAN,
    "padded titles": "Case report,,,,\nFrom,2024-03-01,To,2024-03-31,\n,,,,\n" + CLEAN,
    "comments": "# generated; not real\n# a, b\n" + CLEAN,
    "footers": CLEAN + "\nTotal,40,,,\nSource: generated\n",
    "footer without a gap": CLEAN + "40 rows selected",
    "end-of-file mark": CLEAN + "\x1a",
    "empty rows": CLEAN.replace("\n", "\n,,,,\n\n  \n,,\n"),
    "empty rows at the end": CLEAN + ",,,,\n" * 500,
    "footer above empty rows": CLEAN + "Total,40,,,\n" + ",,,,\n" * 500,
    "repeated header": TOP
    + written(ROWS[:9])
    + TOP
    + written(ROWS[9:20])
    + "\ufeff"
    + TOP
    + written(ROWS[20:]),
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "trailing on rows": TOP + BODY.replace("\n", ",\n"),
    "trailing on header": TOP.replace("\n", ",\n") + BODY,
    "empty first column": written([["", *row] for row in [HEADER, *ROWS]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving_give_the_same_table(way):
    source = opened(SAVED[way])
    assert (cells(source), source.malformed) == ([HEADER, *ROWS], ())


@pytest.mark.parametrize("seed", range(60))
def test_awkward_values_survive_any_dialect(seed):
    draw = random.Random(seed)
    awkward = ["a, b", "a; b", "a|b", 'a "b"', "two\nlines", "=1+1", "<b>", "", " x ", "1,5"]
    mark = draw.choice(".,")
    rows = [
        [*row[:2], draw.choice(awkward), *(number.replace(".", mark) for number in row[3:])]
        for row in ROWS[: draw.randint(2, 40)]
    ]
    order = draw.sample(range(5), 5)
    rows = [[row[at] for at in order] for row in [HEADER, *rows]]
    headless = seed % 4 == 0
    titles = [["Cases, by date"], []] * (seed % 3 == 0)
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text = written(
        titles + rows[headless:], draw.choice(",;\t|"), draw.choice(["\n", "\r\n"]), quoting=quoting
    )
    names = [f"column {n + 1}" for n in range(5)] if headless else rows[0]
    assert cells(opened(text)) == [names, *rows[1:]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lon;lat\r8,5;47,3\r", [["lon", "lat"], ["8,5", "47,3"]]),
        ("8,5;47,3\n", [["column 1", "column 2"], ["8,5", "47,3"]]),
        ("a,a, ,2019\n1,2,3,4.5\n", [["a", "a (2)", "column 3", "2019"], ["1", "2", "3", "4.5"]]),
        ("wkt\nPOINT (8.5 47.3)\n", [["wkt"], ["POINT (8.5 47.3)"]]),
        ("[lon],[lat]\n8,47\n", [["[lon]", "[lat]"], ["8", "47"]]),
        ("lon,lat", [["lon", "lat"]]),
    ],
)
def test_small_tables(text, expected):
    assert cells(opened(text)) == expected


def test_a_first_row_without_coordinates_is_no_header():
    rows = [["Litter", "open", "", ""], *([row[2], "open", *row[3:]] for row in ROWS)]
    assert cells(opened(written(rows)))[1:] == rows


def test_a_sparse_last_row_is_no_footer():
    text = "category,lon,lat\n" + "Broken light,8.5,47.3\n" * 3 + "Broken light,,\n"
    assert len(opened(text).table) == 4


def test_what_was_skipped_is_noted():
    above, below = opened("Case report\n" + CLEAN + "Total,40\n").notes
    assert "'Case report'" in above
    assert "'Total 40'" in below
    assert opened(CLEAN).notes == ()


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("german", "latin-1"),
        ("spanish", "latin-1"),
        ("french", "cp1252"),
        ("simplified", "gbk"),
        ("traditional", "big5"),
        ("traditional", "utf-16"),
    ],
)
def test_encodings(language, encoding, count):
    rows = [[*row[:2], WORDS[language][n % count], *row[3:]] for n, row in enumerate(ROWS)]
    source = opened(written([HEADER, *rows]).encode(encoding))
    assert cells(source) == [HEADER, *rows]
    assert "was read as" in source.notes[0]


def test_the_first_accent_may_come_late():
    source = opened((CLEAN + BODY * 2000 + "9,2024-03-01,Grünfläche,8.5,47.3\n").encode("latin-1"))
    assert cells(source)[-1][2] == "Grünfläche"


def test_one_damaged_character_does_not_garble_the_rest():
    data = CLEAN.replace("Noise", "Lärm").encode().replace(b"Litter", b"Litter\xc3", 1)
    source = opened(data)
    assert source.table["category"].to_pylist()[:2] == ["Litter\ufffd", "Lärm"]
    assert "not valid utf-8" in source.notes[0]


def test_the_encoding_can_be_given():
    data = CLEAN.replace("Noise", "Шум").encode("koi8-r")
    assert opened(data, encoding="KOI8-R").table["category"][1].as_py() == "Шум"
    assert opened(data, encoding="KOI8-R").digest != opened(data, encoding="cp1251").digest
    for name in ("runes", "zlib"):
        with pytest.raises(CaseheatError, match="not a known encoding"):
            opened(data, encoding=name)


def test_malformed_rows_keep_their_text():
    bad = ("0098,2024-03-01,Noise, loud,8.5,47.3", "0099,Süd")
    source = opened(TOP + written(ROWS[:9]) + "\n".join(bad) + "\n" + written(ROWS[9:]))
    assert (cells(source), source.malformed) == ([HEADER, *ROWS], bad)


@pytest.mark.parametrize("projected", [False, True])
def test_a_cut_never_moves_the_last_case_far(projected):
    rows = [[*row[:4], str(1245604 + n) if projected else row[4]] for n, row in enumerate(ROWS)]
    text = written([HEADER, *rows])
    for lost in range(1, len(written(rows[-1:]))):
        source = opened(text[:-lost])
        assert len(source.table) + len(source.malformed) == len(rows)
        if not source.malformed and (last := cells(source)[-1][4]):
            assert float(last) == pytest.approx(float(rows[-1][4]), abs=1e-4)


def test_a_dialect_parses_any_run_of_rows():
    data = ("Report\n" + CLEAN).replace(",", ";").encode()
    dialect = pickle.loads(pickle.dumps(find_dialect(data[:500])))
    middle = data.index(b"\n", 900) + 1
    first, _ = parse_rows(data[dialect.start : middle], dialect)
    second, _ = parse_rows(data[middle:], dialect)
    assert [list(row.values()) for row in first.to_pylist() + second.to_pylist()] == ROWS


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (gzip.compress(b""), "empty"),
        (gzip.compress(CLEAN.encode())[:-20], "cut off"),
        (CLEAN.replace("Noise", '"Noise', 1), "quotation mark"),
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "image"),
        (b"7z\xbc\xaf\x27\x1c", "archive"),
        (random.Random(0).randbytes(5000), "not text"),
        (bytes(5000), "not text"),
        ("<!DOCTYPE html>\n<title>404, not found</title>", "web page"),
        ("<html><body>Forbidden</body></html>", "web page"),
        ('{"error": {"code": 403, "message": "denied"}}', "no records"),
        ("[]", "no records"),
        ('[{"lon": 8.5, "lat": 47.3}, {"lon": 8.', "cut off"),
        ("[" * 100_000, "damaged"),
        (
            "Dear all,\nthe cases follow next week.\nThey are late, sorry, again.\nBye\n",
            "not a table",
        ),
        (",".join(f"c{n}" for n in range(2001)) + "\n", "2,000 columns"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_refusals_are_one_sentence(data, cause):
    with pytest.raises(CaseheatError, match=cause) as refusal:
        opened(data)
    assert ". " not in str(refusal.value)


def test_a_file_that_packs_very_well_is_read_whole():
    packed = gzip.compress(CLEAN.encode()) + gzip.compress(BODY.encode() * 999)
    assert len(opened(packed).table) == 1000 * len(ROWS)


def test_limits_on_size(monkeypatch):
    monkeypatch.setattr(parts, "MAX_BYTES", 1000)
    monkeypatch.setattr(parts, "MAX_UNPACKED", 10_000)
    with pytest.raises(CaseheatError, match="limit"):
        opened(CLEAN)
    assert len(opened(gzip.compress(CLEAN.encode())).table) == len(ROWS)
    with pytest.raises(CaseheatError, match="unpacks"):
        opened(gzip.compress(CLEAN.encode() * 10))
