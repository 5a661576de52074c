import json
import subprocess
import sys

import geopandas
import pandas as pd
import pytest

from clustering import Settings
from dashboard.cli import main
from dashboard.serve import Launch

THREE = ["--algorithm", "k-means", "--n-clusters", "3"]


@pytest.mark.parametrize("words", [[], ["cluster"], ["serve"]])
def test_help_loads_no_heavy_library(words):
    command = [sys.executable, "-X", "importtime", "-m", "dashboard.cli", *words, "--help"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert b"usage: caseheat" in done.stdout
    assert b"clustering.settings" in done.stderr
    assert b"numpy" not in done.stderr


def test_centres_go_to_standard_output_and_messages_do_not(town_file, capsys):
    filters = ["--categories", "Noise", "--categories", "Litter", "--end", "2024-01-31"]
    assert main(["cluster", str(town_file), *THREE, *filters]) == 0
    out, err = capsys.readouterr()
    assert [f["properties"]["cases"] for f in json.loads(out)["features"]] == [100, 67, 33]
    assert "Rows read: 600." in err
    assert "Within the filters: 200." in err


def test_every_output_is_written(town_file, monkeypatch):
    monkeypatch.chdir(town_file.parent)
    outputs = ["-o", "ranked.csv", "--outlines", "areas.geojson", "--cases", "cases.csv"]
    assert main(["cluster", "town.csv", *THREE, *outputs]) == 0
    assert pd.read_csv("ranked.csv")["cases"].tolist() == [300, 200, 100]
    cases, areas = pd.read_csv("cases.csv"), geopandas.read_file("areas.geojson")
    places = geopandas.GeoSeries.from_xy(cases["longitude"], cases["latitude"], crs=4326)
    assert places.within(areas.geometry[cases["cluster"] - 1], align=False).all()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("cluster town.csv --cases ./town.csv", "is the input file"),
        ("cluster town.csv -o a.json --outlines a.json", "two outputs"),
        ("cluster town.csv -o absent/a.geojson", "no folder"),
        ("cluster town.csv -o a.shp", "does not write .shp"),
        ("cluster town.csv -o a.json --start 2030-01-01", "No case passes"),
        ("cluster town.csv --alpha 7", "alpha must be"),
        ("cluster town.csv --eps 7", "no parameter 'eps'"),
        ("cluster town.csv --algorithm magic", "no algorithm 'magic'"),
        ("cluster town.csv --crs EPSG:2056", "--crs"),
        ("cluster absent.csv", "absent.csv"),
        ("serve absent.csv", "no file absent.csv"),
        ("serve --port 70000", "The port must be"),
    ],
)
def test_a_refusal_is_a_sentence_and_writes_nothing(town_file, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(town_file.parent)
    before = town_file.read_bytes()
    assert main(words.split()) == 1
    out, err = capsys.readouterr()
    assert not out
    assert cause in err.splitlines()[-1]
    assert list(town_file.parent.iterdir()) == [town_file]
    assert town_file.read_bytes() == before


def test_serve_is_the_default_and_gets_the_settings(town_file, monkeypatch):
    calls = []
    monkeypatch.setattr("dashboard.serve.serve", lambda *arguments: calls.append(arguments))
    main([])
    main(["--port", "8600", "--no-browser"])
    main(["serve", str(town_file), "--rho", "0.5"])
    assert calls == [
        (Launch(open_browser=True), None),
        (Launch(), 8600),
        (Launch((town_file.resolve(),), Settings(parameters={"rho": 0.5}), True), None),
    ]
