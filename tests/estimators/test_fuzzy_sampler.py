"""The sampler draws from the posterior, and its memberships are the best for its centres."""

from itertools import islice

import numpy as np
import pytest

from benchmarks.harness import city_points
from clustering import BayesianFuzzy, CaseheatError
from clustering.estimators.blocks import Weighted
from clustering.estimators.fuzzy import Prior
from clustering.estimators.sampler import Posterior, best_memberships, walk


def test_the_chain_has_the_moments_that_quadrature_gives():
    prior = Prior(np.zeros(1), np.eye(1), np.ones(1))
    posterior = Posterior(Weighted(np.array([[3.0]]), np.ones(1)), 2.0, 1.5, prior)
    chain = islice(walk(posterior, np.array([[0.0], [1.0]]), np.random.default_rng(0)), 30_000)
    draws = np.array([[shares.max(), centres.sum()] for centres, shares in chain])

    line = np.linspace(-5, 7, 100)
    u, y, z = np.meshgrid((np.arange(100) + 0.5) / 100, line, line)
    errors = u**2 * (3 - y) ** 2 + (1 - u) ** 2 * (3 - z) ** 2
    density = np.exp(-(errors + y**2 + z**2) / 2) * np.sqrt(u * (1 - u))
    top = np.average(np.maximum(u, 1 - u), weights=density)
    assert draws[:, 0].mean() == pytest.approx(top, abs=0.008)
    assert draws[:, 1].mean() == pytest.approx(np.average(y + z, weights=density), abs=0.3)


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize(("m", "alpha"), [(0.5, 1), (0.5, 2), (1, 1.5), (1.2, 1), (1.2, 3), (3, 2)])
def test_no_membership_on_a_grid_beats_the_best(m, alpha, scale):
    rows, centres = np.linspace(-3, 4, 30)[:, None] * scale, np.array([[0.0], [1.0]]) * scale
    squares = np.square(rows - centres.T)

    def costs(shares):
        barrier = (alpha - 1) * np.log(shares + 1e-300)
        return (shares**m * squares / 2 - barrier).sum(axis=-1)

    odds = np.exp(np.linspace(-40, 40, 4001))
    grid = np.c_[1 / (1 + odds), odds / (1 + odds)][:, None]
    least = costs(grid).min(axis=0)
    assert (costs(best_memberships(rows, centres, m, alpha)) <= least + 1e-9 * abs(least)).all()


def test_the_sampler_approaches_the_closed_form():
    rows = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat(
        [[0, 0], [4, 0], [0, 4]], 30, 0
    )
    model = BayesianFuzzy(3, m=2, solver="mcmc").fit(rows)
    assert model.objective_ == pytest.approx(BayesianFuzzy(3, m=2).fit(rows).objective_, rel=5e-3)
    assert (np.diff(model.history_) <= 1e-9).all() and model.history_[-1] < model.history_[0]


def test_a_higher_dirichlet_parameter_evens_out_memberships():
    rows = city_points(200) / 2000
    means = []
    for alpha in (1, 2, 10):
        model = BayesianFuzzy(3, m=1, alpha=alpha, solver="mcmc", max_iter=50).fit(rows)
        own = model.memberships(rows)[np.arange(200), model.labels_]
        np.testing.assert_allclose(model.certainty(rows), own)
        means.append(own.mean())
    assert 1 == means[0] > means[1] > means[2] > 1 / 3


def test_the_sampler_takes_blocks_and_streams():
    rows = city_points(1200)
    model = BayesianFuzzy(3, solver="mcmc", block_size=0.25, max_iter=20).fit(rows)
    assert model.objective_ == pytest.approx(BayesianFuzzy(3).fit(rows).objective_, rel=0.02)
    assert model.partial_fit(city_points(300, 1)).cluster_weights_.sum() == pytest.approx(1500)


def test_too_many_points_are_refused():
    with pytest.raises(CaseheatError, match=r"at most 5,000 distinct points, and there are 5,001"):
        BayesianFuzzy(solver="mcmc").fit(city_points(5001))
