"""What every estimator promises."""

import doctest
import inspect

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.harness import city_points
from clustering import (
    DBSCAN,
    BayesianFuzzy,
    CaseheatError,
    EFMeans,
    FuzzyCMeans,
    KMeans,
    RoughCMeans,
    SwarmKMeans,
)
from clustering.catalog import ALGORITHMS
from clustering.spatial import kernels

FOR_METRES = [
    FuzzyCMeans(7),
    FuzzyCMeans(7, block_size=0.2),
    BayesianFuzzy(7),
    BayesianFuzzy(7, block_size=0.2),
    EFMeans(0.08, 0.6),
    KMeans(7),
    RoughCMeans(7),
    DBSCAN(400, min_samples=8),
    SwarmKMeans(7),
]
FOR_FIFTY_POINTS = [
    FuzzyCMeans(3),
    BayesianFuzzy(3),
    BayesianFuzzy(3, solver="mcmc", max_iter=10),
    EFMeans(0.1, 0.3),
    KMeans(3),
    RoughCMeans(3),
    DBSCAN(),
    SwarmKMeans(3, evaluations=40),
]
each = pytest.mark.parametrize("estimator", FOR_METRES, ids=repr)


def assert_same(one, other, rows=slice(None)):
    assert one.labels_[rows].tolist() == other.labels_.tolist()
    np.testing.assert_array_equal(one.cluster_centers_, other.cluster_centers_)


@parametrize_with_checks(FOR_FIFTY_POINTS)
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check skips.
    check(estimator)


@each
@pytest.mark.parametrize("dimensions", [2, 3])
def test_row_order_changes_nothing(estimator, dimensions):
    random = np.random.default_rng(dimensions)
    rows = np.c_[city_points(1500).round(-2), random.integers(0, 300, 1500)][:, :dimensions]
    weights, order = random.uniform(0.1, 3, 1500), random.permutation(1500)
    straight = clone(estimator).fit(rows, sample_weight=weights)
    assert_same(straight, clone(estimator).fit(rows[order], sample_weight=weights[order]), order)


@each
def test_a_whole_weight_equals_repeats(estimator):
    rows, weights = city_points(800), np.random.default_rng(0).integers(1, 9, 800)
    repeats = np.repeat(np.arange(800), weights)
    weighted = clone(estimator).fit(rows, sample_weight=weights)
    assert_same(weighted, clone(estimator).fit(rows[repeats]), repeats)
    assert weighted.labels_.tolist() != clone(estimator).fit(rows).labels_.tolist()


@each
def test_weightless_rows_are_labelled_and_shape_nothing(estimator):
    rows, idle = city_points(800), city_points(200, seed=1) * 5
    both = clone(estimator).fit(np.r_[rows, idle], sample_weight=np.r_[[1] * 800, [0] * 200])
    alone = clone(estimator).fit(rows)
    assert_same(both, alone, slice(800))
    assert both.labels_[800:].tolist() == alone.predict(idle).tolist()


@each
def test_thread_count_changes_nothing(estimator, monkeypatch):
    rows = city_points(150_000)
    monkeypatch.setattr(kernels, "THREADS", 1)
    single = clone(estimator).fit(rows)
    monkeypatch.setattr(kernels, "THREADS", 4)
    assert_same(single, clone(estimator).fit(rows))


@each
def test_predict_repeats_the_fit(estimator):
    rows = city_points(2000, seed=2) + np.array([500_000, 5_000_000])
    fitted = clone(estimator).fit(rows)
    assert fitted.predict(rows).tolist() == fitted.labels_.tolist()


AWKWARD = {
    "a line": np.c_[np.arange(300.0) * 20, np.zeros(300)],
    "a diagonal": np.c_[np.arange(300.0), np.arange(300.0)] * 20,
    "a lattice": np.indices((20, 20)).reshape(2, -1).T * 100.0,
    "a pile": np.r_[np.zeros((50_000, 2)), city_points(1000)],
    "a stray": np.r_[city_points(300) / 100, [[1e9, 1e9]]],
}


@each
@pytest.mark.parametrize("layout", AWKWARD)
def test_awkward_geometry_keeps_every_case(estimator, layout):
    fitted = clone(estimator).fit(AWKWARD[layout])
    counts = np.bincount(fitted.labels_ + 1, minlength=len(fitted.cluster_centers_) + 1)[1:]
    assert counts.tolist() == fitted.cluster_weights_.tolist()
    assert counts.tolist() == sorted(counts, reverse=True)
    assert np.isfinite(fitted.cluster_centers_).all()


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (KMeans(4), "n_clusters must be from 1 to 3"),
        (KMeans(2, init=[[0, 0]]), r"shape \(2, 2\)"),
        (EFMeans(alpha=0), "alpha must be a number of at least 0.001 and at most 1"),
        (EFMeans(rho=float("nan")), "rho must be"),
        (DBSCAN(eps=-1), "eps must be a number above 0"),
    ],
)
def test_impossible_settings_name_the_parameter(estimator, message):
    with pytest.raises(CaseheatError, match=message):
        estimator.fit([[0, 0], [0, 0], [1, 0], [0, 1]])


@each
def test_the_docstring_example_holds(estimator):
    outcome = doctest.testmod(inspect.getmodule(estimator))
    assert outcome.attempted and not outcome.failed


def test_the_dashboard_and_python_share_ef_means_defaults():
    assert ALGORITHMS["ef-means"].build({}).get_params() == EFMeans().get_params()
