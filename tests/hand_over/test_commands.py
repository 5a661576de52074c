import io
import json
from pathlib import Path

import geopandas
import pandas as pd
import pytest
import shapely

from clustering.cases import Projection
from dashboard.cli import main
from tests.hand_over.towns import ORIGIN, SPOTS, town

ENDINGS = ("geojson", "gpkg", "csv")


def run(words):
    assert main(words.split()) == 0


def read(name):
    return pd.read_csv(name) if name.endswith("csv") else geopandas.read_file(name)


def test_every_format_holds_the_same_places(folder, capsys):
    run("hotspots town.csv")
    printed = capsys.readouterr()
    for ending in ENDINGS:
        run(f"hotspots town.csv -o places.{ending}")
    assert not capsys.readouterr().out
    assert printed.out == Path("places.geojson").read_text(encoding="utf-8")
    assert "Places in all: 3." in printed.err
    plain, package, table = (read(f"places.{ending}") for ending in ENDINGS)
    cases = town()
    for places in (plain, package):
        assert places.crs == "EPSG:4326"
        assert shapely.contains_xy(places.geometry, *ORIGIN.to_lonlat(SPOTS).T).all()
        shapes = places.geometry.to_numpy()[:, None]
        inside = shapely.contains_xy(shapes, cases["longitude"], cases["latitude"])
        assert inside.sum(axis=1).tolist() == places["cases"].tolist() == table["cases"].tolist()
        assert places["name"][0] == "=Ash Road, West"
    assert table["name"][:2].tolist() == ["'=Ash Road, West", "中山路, East"]


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    ("words", "column"),
    [("hotspots -o", "cases"), ("emerging -o", "pattern"), ("emerging --unusual", "observed")],
)
def test_no_place_is_a_valid_empty_file(folder, words, column, ending):
    run(f"{words} none.{ending} even.csv")
    found = read(f"none.{ending}")
    assert len(found) == 0
    assert ending == "geojson" or column in found


def test_a_place_across_longitude_180_is_one_feature(folder):
    cases = town(origin=Projection(180, 0))
    cases["longitude"] = (cases["longitude"] - 1050 / 111_319 + 180) % 360 - 180
    cases.to_csv("island.csv", index=False)
    run("hotspots island.csv -o places.gpkg")
    assert shapely.get_num_geometries(read("places.gpkg").geometry).max() == 2


def test_emerging_labels_the_new_place(folder):
    run("emerging town.csv -o patterns.gpkg")
    assert read("patterns.gpkg")["pattern"].tolist() == ["persistent", "persistent", "new"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_districts_account_for_every_case(folder, ending):
    run(f"districts town.csv --boundary wards.geojson -o districts.{ending}")
    districts = read(f"districts.{ending}")
    assert districts["name"].tolist() == ["Quay", "Mill", "In no district"]
    assert districts["cases"].sum() == 4200
    assert districts["area_km2"].isna().tolist() == [False, False, True]
    assert ending == "csv" or districts.geometry.isna().tolist() == [False, False, True]


def test_a_district_column_prints_a_table(folder, capsys):
    run("districts town.csv")
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="name")
    assert printed["cases"].to_dict() == town()["district"].value_counts().to_dict()


def test_the_backtest_prints_json_or_a_table_and_writes_its_cells(folder, capsys):
    run("backtest town.csv --json -o next.gpkg")
    summary = json.loads(capsys.readouterr().out)
    rules = {"caseheat", "last_year_cells", "last_period_cells", "kde_rule_of_thumb"}
    assert set(summary["hit_rate"]) == rules
    assert len(read("next.gpkg")) == summary["coming"]["cells"]
    run("backtest town.csv")
    text = capsys.readouterr().out
    assert all(f"{rate:.1%}" in text for rate in summary["hit_rate"].values())
    assert summary["verdict"] in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("hotspots town.csv -o town.csv", "is the input file"),
        ("report town.csv -o town.csv", "is the input file"),
        ("hotspots town.csv --boundary wards.geojson -o wards.geojson", "is the input file"),
        ("inspect town.csv --settings s.json --save-settings s.json", "is the input file"),
        ("hotspots town.csv -o a.json --save-settings a.json", "two outputs"),
        ("hotspots town.csv --density a.png", "does not write .png"),
        ("report town.csv -o a.pdf", "End the name in .html"),
        ("districts town.csv -o a.gpkg", "need --boundary"),
        ("emerging town.csv --start 2024-12-20 -o a.csv --save-settings b.json", "Widen"),
        ("backtest town.csv --time= -o a.csv", "dates"),
        ("report town.csv --start 2030-01-01 -o a.html", "No case passes"),
        ("hotspots town.csv --reach 1", "each"),
        ("hotspots town.csv --boundary absent.gpkg", "absent.gpkg"),
        ("serve town.csv --boundary absent.gpkg", "no file absent.gpkg"),
        ("hotspots town.csv --settings absent.json", "could not be read"),
    ],
)
def test_a_refusal_is_a_sentence_and_changes_no_file(folder, capsys, words, cause):
    Path("s.json").write_text('{"format": 1, "settings": {}}')
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(words.split()) == 1
    out, err = capsys.readouterr()
    assert not out
    assert cause in err.splitlines()[-1]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    "words",
    ["hotspots --alpha 1", "backtest --reach 100", "cluster --boundary b", "report --per p"],
)
def test_an_option_that_would_change_nothing_is_not_offered(capsys, words):
    with pytest.raises(SystemExit):
        main([*words.split(), "town.csv"])
    assert "unrecognized arguments" in capsys.readouterr().err
