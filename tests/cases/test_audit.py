"""Every row is accounted for, and what repeats can be left out."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from clustering.cases import Filters, Upload, read_cases
from clustering.errors import CaseheatError
from clustering.outputs.tables import left_out_csv
from dashboard.cli import main

BAD_ROWS = {
    "no coordinates": ["a,,", "b,8.5,", "c,NA,(null)"],
    "unreadable": ["d,here,47", "e,inf,47"],
    "placeholder": ["f,0,0", "g,-1,-1"],
    "out of range": ["h,8.5,91"],
    "stray": ["=i,12,47", "j,-170,-40"],
    "malformed row": ["k,8.5", "l,8.5,47,1"],
}


def town(count, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": [f"{number:05}" for number in range(count)],
            "lon": random.uniform(8.5, 8.51, count),
            "lat": random.uniform(47.4, 47.41, count),
        }
    )


def messy():
    rows = town(300).to_csv(index=False).splitlines()
    bad = [row for rows in BAD_ROWS.values() for row in rows]
    return Upload("messy.csv", "\n".join([*rows[:150], *bad, *rows[150:], ""]).encode())


def repeating(seed):
    """A town in which some ids come again, and 40 cases lie at the town hall."""
    random, frame = np.random.default_rng(seed), town(400, seed)
    frame["opened"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.permutation(400), "h")
    frame["type"], frame["street"] = random.choice(["Litter", "Noise"], 400), "Mill Lane"
    frame.loc[:39, ["lon", "lat", "street"]] = 8.505, 47.405, "Town Hall"
    frame.loc[random.choice(400, 30), "id"] = random.choice(frame["id"][:60], 30)
    frame.loc[[100, 200], "id"] = ""
    return frame


def kept(cases):
    return sorted(cases.table()["opened"].to_pylist())


def test_rows_read_are_rows_used_and_rows_left_out():
    cases = read_cases(messy())
    assert (cases.audit.rows_read, cases.audit.rows_used) == (312, 300)
    assert cases.audit.excluded == {reason: len(rows) for reason, rows in BAD_ROWS.items()}
    np.testing.assert_array_equal(cases.xy, read_cases(town(300)).xy)


def test_the_rows_left_out_download_with_their_reasons():
    table = pd.read_csv(io.BytesIO(left_out_csv(read_cases(messy()))), dtype=str)
    found = table["id"].fillna(table["malformed_row"]).groupby(table["left_out_because"]).agg(list)
    assert found["malformed row"] == BAD_ROWS["malformed row"]
    assert found["stray"] == ["'=i", "j"]
    assert found.map(len).to_dict() == {reason: len(rows) for reason, rows in BAD_ROWS.items()}
    assert table["lon"][table["id"] == "j"].item() == "-170"


def test_a_clean_file_has_only_a_header_to_download():
    assert len(pd.read_csv(io.BytesIO(left_out_csv(read_cases(town(5)))))) == 0


def test_restored_strays_do_not_stretch_the_camera():
    cases = read_cases(messy(), keep_strays=True)
    assert [12, 47] in cases.lonlat.tolist()
    assert cases.audit.excluded["stray"] == 1
    assert "cannot share a map" in cases.audit.notes[-1]
    assert cases.bounds[2] < 8.52


@pytest.mark.parametrize(("far", "used"), [(9, 991), (10, 1000)])
def test_one_percent_of_far_rows_make_a_file_regional(far, used):
    frame = town(1000)
    frame.loc[: far - 1, "lon"] = 10.0
    assert len(read_cases(frame)) == used


@pytest.mark.parametrize("seed", range(3))
def test_repeats_are_listed_and_left_out_as_pandas_would(seed):
    frame = repeating(seed)
    counts = frame["id"][frame["id"] != ""].value_counts()
    shuffled = frame.sample(frac=1, random_state=seed)
    repeats = read_cases(shuffled, id="id").repeats
    assert [vars(pile) for pile in repeats.piles] == [
        {"lon": 8.505, "lat": 47.405, "cases": 40, "place": "Town Hall"}
    ]
    assert repeats.repeated_rows == (counts - 1).sum()
    assert repeats.ids == tuple(sorted(counts.items(), key=lambda p: (-p[1], p[0]))[:20])

    cases = read_cases(shuffled, id="id", drop_piles=True, drop_repeated_ids=True)
    rest = frame[40:].sort_values("opened")
    rest = rest[~rest["id"].duplicated() | (rest["id"] == "")]
    assert kept(cases) == rest["opened"].tolist()
    assert cases.audit.excluded == {"pile": 40, "repeated id": 360 - len(rest)}
    assert cases.repeats.piles == repeats.piles


def test_places_count_once_within_the_filters():
    frame = repeating(0)
    cases = read_cases(frame).filter(Filters(("Noise",), once_per_place=True))
    noise = frame[frame["type"] == "Noise"].sort_values("opened")
    assert kept(cases) == noise.drop_duplicates(["lon", "lat"])["opened"].tolist()


def test_snapped_points_are_no_piles():
    assert read_cases(pd.concat([town(10)] * 50)).repeats.piles == ()


def test_repeated_ids_need_an_id():
    with pytest.raises(CaseheatError, match="no id"):
        read_cases(town(5), id="", drop_repeated_ids=True)


def test_inspect_prints_the_audit_and_writes_the_rows_left_out(tmp_path, capsys):
    (path := tmp_path / "messy.csv").write_bytes(messy().data)
    assert main(["inspect", str(path), "--json", "--left-out", str(tmp_path / "out.csv")]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["rows_read"], facts["rows_used"], facts["time_min"]) == (312, 300, None)
    assert facts["median_lon"] == pytest.approx(town(300)["lon"].median())
    assert (facts["roles"]["x"], facts["excluded"]["stray"]) == ("lon", 2)
    assert len(pd.read_csv(tmp_path / "out.csv")) == 12

    repeating(0).replace("Town Hall", "Town\x1b[2JHall").to_csv(path, index=False)
    assert main(["inspect", str(path), "--drop-piles"]) == 0
    text = capsys.readouterr().out
    assert "40 left out: pile" in text
    assert "40 at 8.50500, 47.40500 Town [2JHall" in text


def test_a_question_names_the_option_that_answers_it(tmp_path, capsys):
    (path := tmp_path / "cases.csv").write_text("x,y,date\n2683920,1245604,03/04/2024\n")
    assert main(["inspect", str(path)]) == 1
    assert "--crs" in capsys.readouterr().err
    assert main(["cluster", str(path), "--crs", "2056"]) == 0
    assert "--day-first yes" in capsys.readouterr().err
