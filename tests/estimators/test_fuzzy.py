"""The fuzzy core and both estimators, against the textbook formulas."""

import tracemalloc

import numpy as np
import pytest
from scipy.optimize import minimize

from benchmarks.harness import city_points, labelled_set
from clustering import BayesianFuzzy, CaseheatError, FuzzyCMeans

both = pytest.mark.parametrize("kind", [FuzzyCMeans, BayesianFuzzy])


def textbook(rows, centres, m):
    squares = np.square(rows[:, None] - centres).sum(axis=2) + 1e-300
    with np.errstate(over="ignore"):  # A centre can land on a point.
        shares = 1 / ((squares[:, :, None] / squares[:, None, :]) ** (1 / (m - 1))).sum(axis=2)
    return shares, squares


@pytest.mark.parametrize("m", [1.05, 1.2, 1.5, 1.7, 2, 3])
@pytest.mark.parametrize("shape", [(5, 1), (128, 2), (333, 2), (300, 7)])
def test_steps_match_the_textbook(m, shape):
    random = np.random.default_rng(0)
    rows, weights = random.normal(size=shape), random.uniform(0.1, 3, shape[0])
    centres = rows[:4] + 0.01
    model = FuzzyCMeans(4, m=m, init=centres, max_iter=3, tol=0).fit(rows, sample_weight=weights)
    for _ in range(3):
        pulls = textbook(rows, centres, m)[0] ** m * weights[:, None]
        centres = pulls.T @ rows / pulls.sum(axis=0)[:, None]
    np.testing.assert_allclose(model.cluster_centers_, centres, atol=1e-10)
    others = random.normal(size=shape)
    shares = textbook(others, centres, m)[0]
    np.testing.assert_allclose(model.memberships(others), shares, atol=1e-8)
    np.testing.assert_allclose(model.certainty(others), shares.max(axis=1), atol=1e-8)
    assert model.predict(others).tolist() == shares.argmax(axis=1).tolist()


@pytest.mark.parametrize("block_size", [None, 0.1])
def test_the_objective_covers_every_row(block_size):
    rows = city_points(40_000)
    model = FuzzyCMeans(5, block_size=block_size).fit(rows)
    shares, squares = textbook(rows, model.cluster_centers_, 2)
    assert model.objective_ == pytest.approx((shares**2 * squares).sum())
    assert (np.diff(model.history_) <= 0).all() and len(model.history_) == model.n_iter_


def test_the_closed_form_finds_a_minimum_of_the_posterior():
    rows = np.random.default_rng(0).normal(size=(40, 2)) @ [[2, 1], [0, 1]]
    precision = np.linalg.inv(3 * np.cov(rows.T, bias=True))

    def objective(flat):
        shares, squares = textbook(rows, flat.reshape(3, 2), 1.2)
        offsets = flat.reshape(3, 2) - rows.mean(axis=0)
        return ((shares**1.2 * squares).sum() + (offsets @ precision * offsets).sum()) / 2

    model = BayesianFuzzy(3, tol=0).fit(rows)
    assert model.objective_ == pytest.approx(objective(model.cluster_centers_.ravel()))
    assert model.objective_ == pytest.approx(
        minimize(objective, model.cluster_centers_.ravel()).fun
    )


def test_iris_reaches_the_known_optima(shared_data):
    rows = labelled_set("iris")[0]
    assert FuzzyCMeans(3).fit(rows).objective_ == pytest.approx(60.576, abs=0.1)
    assert BayesianFuzzy(3).fit(rows).objective_ == pytest.approx(39.8, abs=0.1)


def test_a_point_on_a_centre_is_certain():
    rows = np.array([[0.0, 0], [5e6, 0], [0, 7]])
    model = FuzzyCMeans(3).fit(rows)
    np.testing.assert_allclose(model.memberships(rows), np.eye(3)[model.labels_], atol=1e-12)
    assert model.certainty(rows).tolist() == [1, 1, 1]


@both
def test_one_place_is_one_cluster(kind):
    assert kind(1).fit([[3, 4]] * 5).cluster_centers_.tolist() == [[3, 4]]


def test_clusters_that_are_nobodys_nearest_rank_last():
    rows = np.random.default_rng(0).random((300, 2)) / 20  # So small that the prior dominates.
    model = BayesianFuzzy(40).fit(rows)
    counts = np.bincount(model.labels_, minlength=40).tolist()
    assert counts[-1] == 0 and counts == sorted(counts, reverse=True)
    assert counts == model.cluster_weights_.tolist()
    assert model.predict(rows).tolist() == model.labels_.tolist()
    own = model.memberships(rows)[np.arange(300), model.labels_]
    np.testing.assert_allclose(model.certainty(rows), own)


@both
def test_no_membership_matrix_is_made(kind):
    rows = city_points(100_000)
    kind(2).fit(rows[:100]).certainty(rows[:100])  # Compiling takes memory too.
    tracemalloc.start()
    kind(200, max_iter=2).fit(rows).certainty(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000 * 200 * 8 / 4


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (FuzzyCMeans(4), "n_clusters must be from 1 to 3"),
        (FuzzyCMeans(2, m=1), "m must be a number above 1"),
        (FuzzyCMeans(2, block_size=0), "block_size must be"),
        (BayesianFuzzy(4), "n_clusters must be from 1 to 3"),
        (BayesianFuzzy(2, m=1), "m must be a number above 1"),
        (BayesianFuzzy(2, block_size=1.5), "block_size, as a share, must be .* at most 1"),
        (BayesianFuzzy(2, gamma=0), "gamma must be a number above 0"),
        (BayesianFuzzy(2, alpha=2), 'Use solver="mcmc"'),
        (BayesianFuzzy(2, solver="gibbs"), 'solver must be "map" or "mcmc"'),
        (BayesianFuzzy(2, solver="mcmc", alpha=0.5), "alpha must be a number of at least 1"),
        (BayesianFuzzy(2, solver="mcmc", m=0), "m must be a number above 0"),
    ],
)
def test_impossible_settings_name_the_parameter(estimator, message):
    with pytest.raises(CaseheatError, match=message):
        estimator.fit([[0, 0], [0, 0], [1, 0], [0, 1]])
