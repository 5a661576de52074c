import csv
import io
import json

import geopandas
import numpy as np
import pyarrow as pa
import pytest

from clustering import CaseheatError, analyse
from clustering.cases import Upload
from clustering.outputs.files import write_files
from clustering.outputs.geojson import centres_geojson, outlines_geojson
from clustering.outputs.tables import cases_csv, table_csv


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_new_york_feet_come_out_as_wgs84():
    upload = Upload("feet.csv", b"x,y,date,note\n988212.237,211939.279,2024-03-04,\n")
    analysis = analyse(upload, crs="EPSG:2263")
    collection = json.loads(centres_geojson(analysis), parse_constant=pytest.fail)
    assert set(collection) == {"type", "features"}
    [feature] = collection["features"]
    assert feature["geometry"]["coordinates"] == pytest.approx([-73.9857, 40.7484], abs=2e-5)
    assert feature["properties"]["cases"] == 1
    assert feature["properties"]["representative_longitude"] is None
    assert rows_of(cases_csv(analysis))[1] == ["988212.237", "211939.279", "2024-03-04", "", "1"]


def test_a_centre_outside_a_curve_carries_a_case(frame_at):
    angles = np.linspace(0, np.pi, 300)
    cases = frame_at(1000 * np.column_stack([np.cos(angles), np.sin(angles)]))
    analysis = analyse(cases, algorithm="dbscan", min_samples=2)
    centres = geopandas.read_file(io.BytesIO(centres_geojson(analysis)))
    outlines = geopandas.read_file(io.BytesIO(outlines_geojson(analysis)))
    assert centres.crs == outlines.crs == "EPSG:4326"
    assert centres["centre_is_outside"].tolist() == [True]
    assert not outlines.contains(centres).any()
    place = centres[["representative_longitude", "representative_latitude"]].to_numpy()
    assert np.abs(cases.to_numpy() - place).max(axis=1).min() < 1e-7


def test_the_cases_keep_their_columns_and_noise_has_no_cluster(town, tmp_path):
    town["cluster"] = "theirs"
    town.to_csv(tmp_path / "cases.csv", index=False)
    settings = {"algorithm": "dbscan", "min_samples": 75, "categories": "Noise", "eps": 300}
    header, *rows = rows_of(cases_csv(analyse(tmp_path / "cases.csv", **settings)))
    assert header == [*town.columns, "cluster_2"]
    assert [row[:-1] for row in rows] == rows_of((tmp_path / "cases.csv").read_bytes())[1::2]
    assert [row[-1] for row in rows] == ["1"] * 150 + ["2"] * 100 + [""] * 50


def test_formulas_stay_text_and_numbers_stay_numbers():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "-1\n=2", "- broken lamp"]
    plain = ["-90.25", "-1e-5", "+41", "-12,5", "-", "a=b", 'say "hi",\n垃圾', "007"]
    header, *rows = rows_of(table_csv(pa.table({"=name": formulas + plain})))
    assert header == ["'=name"]
    assert [cell for [cell] in rows] == [f"'{text}" for text in formulas] + plain


def test_a_long_table_has_one_header_and_keeps_its_order():
    rows = rows_of(table_csv(pa.table({"n": np.arange(-70_000, 0)})))
    assert rows == [["n"], *([str(n)] for n in range(-70_000, 0))]


def test_a_failed_write_leaves_everything_as_it_was(tmp_path):
    kept = tmp_path / "kept.csv"
    kept.write_bytes(b"old")
    with pytest.raises(CaseheatError, match="could not be written"):
        write_files({kept: b"new", tmp_path / "absent" / "other.csv": b"new"})
    assert list(tmp_path.iterdir()) == [kept]
    assert kept.read_bytes() == b"old"
