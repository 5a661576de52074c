"""The workers' places are those found in memory, however the rows are divided."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rasterio

import sample_data
from clustering.analysis import analyse
from clustering.cases import read_cases
from clustering.distributed.archive import open_archive
from clustering.distributed.hotspots import rank_archive
from clustering.distributed.session import connect
from clustering.errors import CaseheatError
from clustering.outputs.geotiff import Raster
from clustering.settings import Settings
from dashboard.cli import main
from tests.distributed.cluster import running_cluster
from tests.distributed.towns import PROJECTION, archive_of, write_parts

OVER_TIME = {"recent_cases", "expected_cases", "change_percent", "change"}


def divide(frame, folder, count):
    return write_parts(pa.Table.from_pandas(frame, preserve_index=False), folder, count)


def assert_same_places(found, wanted):
    columns = {name: of for name, of in wanted.columns().items() if name not in OVER_TIME}
    assert len(wanted) > 0
    assert list(found.columns()) == list(columns)
    np.testing.assert_equal(found.columns(), columns)
    np.testing.assert_equal(found.tally, wanted.study.tally)
    assert found.headline == wanted.headline
    assert list(found.outlines) == list(wanted.outlines)


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    """The sample from west to east, so that a filter or a boundary empties some partitions."""
    frame = pd.read_csv(sample_data.CASES).sort_values("longitude")
    return divide(frame.assign(cost=np.arange(len(frame)) % 7), tmp_path_factory.mktemp("city"), 5)


@pytest.fixture(scope="module")
def st_louis(shared_data):
    cases = read_cases(shared_data / "incidents/stlouis_crime_2009_2020.csv.gz", crs="ESRI:102696")
    category = np.array(cases.category_names)[cases.category_codes]
    return pd.DataFrame(
        {"lon": cases.lonlat[:, 0], "lat": cases.lonlat[:, 1], "category": category}
    )


@pytest.mark.parametrize(
    ("count", "shuffled"), [(1, False), (4, False), (4, True), (32, False), (32, True)]
)
def test_st_louis_has_the_same_places(session, st_louis, tmp_path, count, shuffled):
    frame = st_louis.sample(frac=1, random_state=0) if shuffled else st_louis.sort_values("lat")
    archive = archive_of(session, divide(frame, tmp_path, count))
    assert_same_places(rank_archive(archive), analyse(st_louis).hotspots)


@pytest.mark.parametrize("bounded", [False, True])
def test_filters_weights_and_a_boundary_act_as_in_memory(session, parts, tmp_path, bounded):
    settings = {"categories": ["Street vending"], "start": "2024-06-01", "weight": "cost"}
    shapes = json.loads(sample_data.BACKDROP.read_text())
    shapes["features"] = shapes["features"][: len(shapes["features"]) * 2 // 3]
    (path := tmp_path / "some.geojson").write_text(json.dumps(shapes))
    analysis = analyse(parts, boundary=path if bounded else None, **settings)
    found = rank_archive(archive_of(session, parts, **settings), analysis.boundary)
    assert_same_places(found, analysis.hotspots)
    assert set(analysis.hotspots.notes) < set(found.notes)
    assert f"Within the filters: {len(analysis.cases):,}." in found.notes
    density, wanted = found.density(), Raster.of(analysis.study, 200)
    assert density.frame.grid == wanted.frame.grid
    np.testing.assert_allclose(density.measure(), wanted.measure(), rtol=1e-12, atol=1e-9)


def test_the_command_writes_places_and_a_density_of_every_case(scheduler, parts, tmp_path, capsys):
    places, density = tmp_path / "places.csv", tmp_path / "density.tif"
    words = ["hotspots", str(parts[0].parent / "*.parquet"), "--scheduler", scheduler]
    assert main([*words, "-o", str(places), "--density", str(density)]) == 0
    analysis, said = analyse(parts), capsys.readouterr().err
    assert pd.read_csv(places)["name"].tolist() == analysis.hotspots.columns()["name"].tolist()
    with rasterio.open(density) as file:
        total = file.read(1).sum(dtype=float) * file.res[0] ** 2 / 1e6
    assert total == pytest.approx(len(analysis.cases), rel=1e-6)
    assert said.count("Counting addresses") == 1
    assert "\r" not in said
    assert "there is no recent_cases" in said


@pytest.mark.parametrize(
    ("choice", "message"),
    [({"start": "2031-01-01"}, "No case passes"), ({"once_per_place": True}, "--once-per-place")],
)
def test_refusals(session, parts, choice, message):
    with pytest.raises(CaseheatError, match=message):
        rank_archive(archive_of(session, parts, **choice))


def test_far_cases_are_left_off_the_density(session, tmp_path):
    xy = np.vstack([np.random.default_rng(0).normal(0, 300, (5000, 2)), [[90_000, 0]]])
    frame = pd.DataFrame(PROJECTION.to_lonlat(xy), columns=["lon", "lat"])
    archive = open_archive(session, divide(frame, tmp_path, 1), Settings(), 80_000)
    assert archive.partitions > 1
    density = rank_archive(archive).density()
    assert density.notes == Raster.of(analyse(frame).study, 200).notes != ()
    assert density.measure().sum() * density.frame.grid.cell**2 / 1e6 == pytest.approx(5000)


def test_a_worker_killed_in_the_shuffle_changes_nothing(parts, tmp_path):
    with running_cluster(tmp_path, workers=2) as cluster:
        doomed = cluster.processes[1:2]

        def progress(label, done, total):
            if label == "Counting addresses" and doomed:
                doomed.pop().kill()

        with connect(cluster.address, progress) as stormy:
            assert_same_places(rank_archive(archive_of(stormy, parts)), analyse(parts).hotspots)
    assert not doomed
