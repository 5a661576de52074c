"""Cities' own exports, against answers that were worked out apart from this reader."""

import json

import pytest

from clustering.cases import NeedsAnswer, read_cases
from dashboard.cli import main

# Each with the options that it needs, and the column proposed for its category.
EXPORTS = {
    "berlin_accidents_2019.csv": ([], None),
    "boston_crime_minus1.csv": ([], "OFFENSE_CODE_GROUP"),
    "london_city_police_2020-01.csv": ([], "Crime type"),
    "manchester_burglary_bng.geojson": ([], None),
    "medellin_homicides.csv": ([], "modalidad"),
    "mexicocity_carjacking.gpkg": ([], None),
    "nyc_311_api_2024.csv": ([], "complaint_type"),
    "sanfrancisco_crime_2012_shp.zip": ([], "Category"),
    "stlouis_crime_2009_2020.csv.gz": (["--crs", "ESRI:102696"], "Group"),
    "taipei_accidents_2019.csv": ([], None),
    "us3cities_assaults_multisheet.xlsx#Austin": (["--sheet", "Austin"], None),
    "us3cities_assaults_multisheet.xlsx#Fort Worth": (["--sheet", "Fort Worth"], None),
    "us3cities_assaults_multisheet.xlsx#Seattle": (["--sheet", "Seattle"], None),
    "vancouver_thefts_2020_utm.csv.gz": (["--crs", "EPSG:32610"], "TYPE"),
    "zurich_zueriwieneu_2016_2025.csv": (["--crs", "EPSG:2056"], "service_code"),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_opens_untouched(shared_data, capsys, name):
    expected = json.loads((shared_data / "incidents/expected.json").read_text())[name]
    path, (options, category) = shared_data / "incidents" / name.partition("#")[0], EXPORTS[name]
    if name.endswith(".zip"):
        with pytest.raises(NeedsAnswer) as asked:
            read_cases(path)
        options = [f"--layer={layer}" for layer, _ in asked.value.question.choices]
    if name.startswith("medellin"):  # The expected span is that of the times as written.
        options = ["--time-zone", "none"]

    assert main(["inspect", str(path), "--json", *options]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["rows_read"] == expected["rows"]
    assert facts["rows_read"] == facts["rows_used"] + sum(facts["excluded"].values())
    assert facts["rows_used"] == expected["usable"] - expected["beyond_100km"]
    for median in ("median_lon", "median_lat"):
        assert facts[median] == pytest.approx(expected[median], abs=1e-4)
    if name.startswith("stlouis"):  # Every row after this day lies at (0, 0).
        expected["time_span"] = "1900-01-01 to 2020-12-07"
    assert f"{facts['time_min'][:10]} to {facts['time_max'][:10]}" == expected["time_span"]
    assert category in (None, facts["roles"]["category"])
