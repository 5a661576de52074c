"""Clusters of an archive against the same cases in memory."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn import cluster

from clustering import BayesianFuzzy, KMeans, analyse, read_cases
from clustering.distributed import clusters, pieces
from clustering.distributed.clusters import cluster_archive
from clustering.errors import CaseheatError
from clustering.estimators import blocks
from tests.distributed.towns import ROWS, archive_of, assert_same_columns, town, write_parts


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return write_parts(town(), tmp_path_factory.mktemp("parts"), 4)


@pytest.fixture
def small_summary(monkeypatch):
    for module in (pieces, clusters):
        monkeypatch.setattr(module, "SUMMARY_SIZE", 300)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"once_per_place": True, "weight": "hours", "categories": ["Litter", "Graffiti"]},
        {"algorithm": "k-means", "weight": "hours"},
        {"algorithm": "swarm-k-means", "n_clusters": 5, "categories": "Noise"},
        {"algorithm": "rough-c-means", "n_clusters": 12, "weight": "hours"},
        {"algorithm": "fuzzy-c-means", "n_clusters": 6},
    ],
    ids=str,
)
def test_few_locations_give_the_result_in_memory(session, paths, settings, tmp_path):
    found = cluster_archive(archive_of(session, paths, **settings))
    analysis = analyse(paths, **settings)
    assert_same_columns(found.columns(), analysis.clusters.columns())
    if "once_per_place" in settings:
        with pytest.raises(CaseheatError, match="once per place"):
            found.write_cases(tmp_path / "cases")
        return

    found.write_cases(tmp_path / "cases")
    assert [path.name for path in tmp_path.iterdir()] == ["cases"]
    written = pq.read_table(tmp_path / "cases")
    assert written["number"].to_pylist() == analysis.cases.table()["number"].to_pylist()
    assert np.array_equal(written["cluster"], analysis.clusters.row_ranks())
    if certainty := analysis.clusters.certainty:
        for name, values in certainty.location_columns().items():
            assert written[name].to_pylist() == values[analysis.index.row_point].tolist()


@pytest.mark.parametrize("strays", [0, 3])
def test_lloyd_steps_match_and_refill_empty_clusters(session, paths, strays):
    cases = read_cases(paths, weight="hours")
    start = np.unique(cases.xy, axis=0)[::100][:10]
    start[:strays] += 1e5
    archive = archive_of(session, paths, algorithm="k-means", n_clusters=10, weight="hours")
    found = cluster_archive(archive, start)
    ours = KMeans(10, init=start).fit(cases.xy, sample_weight=cases.weights)
    np.testing.assert_allclose(found.fitted.rule.centres, ours.cluster_centers_, atol=1e-6)
    assert (len(found), found.fitted.steps) == (10, ours.n_iter_)
    if not strays:
        found = cluster_archive(archive, start, max_iter=3, tol=0)
        peer = cluster.KMeans(10, init=start, max_iter=3, tol=0)
        peer.fit(cases.xy, sample_weight=cases.weights)
        np.testing.assert_allclose(found.fitted.rule.centres, peer.cluster_centers_, atol=1e-6)


def test_a_coarse_summary_is_announced_and_counts_stay_exact(
    session, paths, tmp_path, small_summary
):
    found = cluster_archive(archive_of(session, paths, alpha=0.1))
    assert "resolution of 256 m" in found.notes[0]
    assert "locations" not in found.columns()
    assert "locations column is left out" in found.notes[1]

    xy = read_cases(paths).xy
    labels = found.fitted.estimator.predict(xy)
    groups = sorted((xy[labels == label] for label in np.unique(labels)), key=len, reverse=True)
    assert found.cases.tolist() == list(map(len, groups))
    radii = [np.linalg.norm(group - group.mean(axis=0), axis=1).mean() for group in groups]
    np.testing.assert_allclose(np.sort(found.radii), np.sort(radii), atol=1e-6)

    shuffled = write_parts(town().take(np.random.default_rng(1).permutation(ROWS)), tmp_path, 7)
    again = cluster_archive(archive_of(session, shuffled, alpha=0.1))
    assert_same_columns(again.columns(), found.columns())


def objective_rise(found, cases, count):
    """Return how far the fuzzy objective over all cases lies above that of the fit in memory."""
    whole = blocks.Weighted(cases.xy, np.ones(len(cases)))
    prior = blocks.block_moments(whole).prior(3.0)
    reached = blocks.lower_objective(whole, found.fitted.rule.centres, 1.2, prior, 0, 0).history[0]
    return reached / BayesianFuzzy(count).fit(cases.xy).objective_ - 1


def test_blocks_reach_the_objective_in_memory(session, paths):
    found = cluster_archive(archive_of(session, paths, algorithm="bayesian-fuzzy", n_clusters=8))
    cases = read_cases(paths)
    assert abs(objective_rise(found, cases, 8)) < 0.01
    mean = found.columns()["mean_certainty"] @ found.share
    assert mean == pytest.approx(found.fitted.estimator.certainty(cases.xy).mean(), abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "dbscan"}, "DBSCAN does not run on a scheduler"),
        ({"algorithm": "hdbscan"}, "HDBSCAN does not run on a scheduler"),
        ({"categories": "Floods"}, "No case passes"),
        ({"categories": "Graffiti", "weight": "hours"}, "has any weight"),
        ({"algorithm": "bayesian-fuzzy", "solver": "mcmc"}, "sampler takes at most"),
    ],
)
def test_refusals(session, paths, settings, message, small_summary):
    with pytest.raises(CaseheatError, match=message):
        cluster_archive(archive_of(session, paths, **settings))


@pytest.mark.parametrize("algorithm", ["k-means", "bayesian-fuzzy"])
def test_more_clusters_than_locations(session, tmp_path, algorithm):
    paths = write_parts(town().take([0, 1, 2] * 3 + [1]), tmp_path, 2)
    with pytest.raises(CaseheatError, match="from 1 to 3"):
        cluster_archive(archive_of(session, paths, algorithm=algorithm, n_clusters=4))


@pytest.fixture(scope="module")
def st_louis(shared_data):
    return read_cases(shared_data / "incidents/stlouis_crime_2009_2020.csv.gz", crs="ESRI:102696")


@pytest.mark.parametrize(("count", "shuffled"), [(1, False), (4, True), (32, False)])
def test_st_louis_matches_the_fits_in_memory(session, st_louis, tmp_path, count, shuffled):
    keys = np.random.default_rng(0).random(len(st_louis)) if shuffled else st_louis.xy[:, 1]
    lon, lat = st_louis.lonlat[np.argsort(keys)].T
    paths = write_parts(pa.table({"longitude": lon, "latitude": lat}), tmp_path, count)
    archive = archive_of(session, paths, algorithm="bayesian-fuzzy")
    assert (archive.partitions, len(archive)) == (count, len(st_louis))
    assert objective_rise(cluster_archive(archive), st_louis, 30) < 0.01

    found = cluster_archive(archive_of(session, paths, algorithm="k-means"))
    assert_same_columns(found.columns(), analyse(st_louis, algorithm="k-means").clusters.columns())
