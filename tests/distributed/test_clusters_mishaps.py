"""Clustering an archive while workers die, users interrupt, and folders are taken."""

import json
import pickle
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from clustering import analyse
from clustering.distributed.clusters import cluster_archive
from clustering.distributed.pieces import Piece, Stored
from clustering.distributed.session import connect
from clustering.errors import CaseheatError
from clustering.estimators.base import Rule
from dashboard.cli import main
from tests.distributed.cluster import running_cluster
from tests.distributed.towns import archive_of, assert_same_columns, town, write_parts

SETTINGS = {"algorithm": "k-means", "n_clusters": 12}


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return write_parts(town(), tmp_path_factory.mktemp("parts"), 8)


def test_killed_workers_change_nothing(session, paths, tmp_path):
    calm = cluster_archive(archive_of(session, paths, **SETTINGS))
    calm.write_cases(tmp_path / "calm")
    with running_cluster(tmp_path, workers=3) as cluster:
        doomed = dict(zip(["Step 2", "Writing cases"], cluster.processes[1:], strict=False))

        def progress(label, done, total):
            if label in doomed:
                doomed.pop(label).kill()

        with connect(cluster.address, progress) as stormy:
            found = cluster_archive(archive_of(stormy, paths, **SETTINGS))
            found.write_cases(tmp_path / "stormy")
    assert not doomed
    assert np.array_equal(found.fitted.rule.centres, calm.fitted.rule.centres)
    assert_same_columns(found.columns(), calm.columns())
    assert pq.read_table(tmp_path / "stormy") == pq.read_table(tmp_path / "calm")


def test_an_interrupt_leaves_no_cases_and_no_scratch_files(scheduler, paths, tmp_path):
    def progress(label, done, total):
        if label == "Writing cases" and done:
            raise KeyboardInterrupt

    with connect(scheduler, progress) as session:
        found = cluster_archive(archive_of(session, paths, **SETTINGS))
        with pytest.raises(KeyboardInterrupt):
            found.write_cases(tmp_path / "cases")
        folders = session.client.run(lambda dask_worker: dask_worker.local_directory).values()
    assert not list(tmp_path.iterdir())
    for _ in range(200):
        if not (left := [file for each in folders for file in Path(each).glob("caseheat-*")]):
            break
        time.sleep(0.05)
    assert not left


def test_cases_never_replace_anything(session, paths, tmp_path):
    found = cluster_archive(archive_of(session, paths, **SETTINGS))
    found.write_cases(tmp_path / "cases")
    before = pq.read_table(tmp_path / "cases")
    for taken in (tmp_path / "cases", paths[0], paths[0].parent):
        with pytest.raises(CaseheatError, match="already exists"):
            found.write_cases(taken)
    with pytest.raises(CaseheatError, match="There is no folder"):
        found.write_cases(tmp_path / "missing" / "cases")
    assert pq.read_table(tmp_path / "cases") == before


def test_a_stored_piece_travels_without_its_file(tmp_path):
    points = np.random.default_rng(0).normal(size=(500, 2))
    piece, row_point = Piece.of(points, np.arange(500.0) % 3)
    message = pickle.dumps(Stored(piece, tmp_path))
    assert not list(tmp_path.iterdir())
    labels = pickle.loads(message).labels(Rule(np.array([[-1.0, 0], [1, 0]]), np.arange(2)))
    assert np.array_equal(labels[row_point], points[:, 0] > 0)


def test_the_command_writes_centres_and_cases(scheduler, paths, tmp_path, capfd):
    command = ["cluster", str(paths[0].parent / "*.parquet"), "--scheduler", scheduler]
    outputs = ["-o", str(tmp_path / "centres.geojson"), "--cases", str(tmp_path / "cases")]
    assert not main([*command, *outputs, "--category", "category", "--categories", "Noise"])
    analysis = analyse(paths, categories="Noise")
    features = json.loads((tmp_path / "centres.geojson").read_text())["features"]
    assert [each["properties"]["cases"] for each in features] == analysis.clusters.cases.tolist()
    ranks = pq.read_table(tmp_path / "cases")["cluster"]
    assert np.array_equal(ranks, analysis.clusters.row_ranks())
    printed = capfd.readouterr()
    assert not printed.out
    assert f"Within the filters: {len(ranks):,}." in printed.err
    assert "at full resolution" in printed.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--algorithm", "dbscan"], "any partition"),
        (["--outlines", "outlines.geojson"], "every location in one place"),
        (["--cases", "cases.csv"], "folder of Parquet files"),
        (["--cases", "."], "already exists"),
        (["--cases", "both", "-o", "both"], "two outputs"),
    ],
)
def test_the_command_refuses_before_any_work(
    scheduler, tmp_path, monkeypatch, capfd, words, message
):
    monkeypatch.chdir(tmp_path)
    assert main(["cluster", "missing.csv", "--scheduler", scheduler, *words])
    assert message in capfd.readouterr().err
    assert not list(tmp_path.iterdir())
