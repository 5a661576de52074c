"""The swarm search, against brute force, other optimisers and known optima."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from benchmarks.harness import city_points, labelled_set
from clustering import CaseheatError, SwarmKMeans
from clustering.estimators import search
from clustering.estimators.moves import DRAWS, try_moves
from clustering.estimators.proposals import RULES, Swarm
from clustering.spatial.index import build_index

POWERS = {"squared": 2, "distance": 1}
both = pytest.mark.parametrize("objective", POWERS)


def cost(rows, centres, objective, weights=1):
    return np.sum(weights * cdist(rows, centres).min(axis=1) ** POWERS[objective])


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_the_best_of_all_partitions(seed):
    random = np.random.default_rng(seed)
    rows, weights = random.normal(size=(8, 1 + seed % 4)), random.uniform(0.2, 5, 8)
    shares = np.eye(3)[list(product(range(3), repeat=8))] * weights[:, None]
    sums = np.einsum("pnk,nd->pkd", shares, rows)
    explained = np.square(sums).sum(axis=2) / np.maximum(shares.sum(axis=1), 1e-9)
    best = weights @ np.square(rows).sum(axis=1) - explained.sum(axis=1).max()
    assert SwarmKMeans(3).fit(rows, sample_weight=weights).objective_ == pytest.approx(best)


@both
@pytest.mark.parametrize("count", [500, 80_000])
def test_labels_and_objective_are_exact(objective, count):
    rows, weights = city_points(count), np.random.default_rng(0).uniform(0.1, 3, count)
    model = SwarmKMeans(25, objective=objective).fit(rows, sample_weight=weights)
    centres = model.cluster_centers_
    assert np.array_equal(model.labels_, cdist(rows, centres).argmin(axis=1))
    assert model.objective_ == pytest.approx(cost(rows, centres, objective, weights))
    assert model.inertia_ == pytest.approx(cost(rows, centres, "squared", weights))
    assert model.history_[-1] == pytest.approx(model.objective_, rel=0.02)


@both
@pytest.mark.parametrize("seed", range(5))
def test_a_nest_is_never_worse_than_its_fitness(objective, seed):
    random, rows = np.random.default_rng(seed), city_points(3000, seed)
    tree, centres = build_index(rows).tree, rows[:60].copy()
    start = cost(rows, centres, objective)
    draws = random.random((100, DRAWS))
    fitness = try_moves(tree, centres, rows[60:120], draws, objective == "squared")
    assert 0.97 * fitness < cost(rows, centres, objective) <= fitness * (1 + 1e-9) < 0.9 * start


def test_plain_distances_give_the_geometric_median():
    rows = np.random.default_rng(0).exponential(size=(200, 3))
    median = minimize(lambda centre: cost(rows, [centre], "distance"), rows.mean(axis=0)).x
    model = SwarmKMeans(1, objective="distance").fit(rows)
    np.testing.assert_allclose(model.cluster_centers_[0], median, atol=1e-3)


def test_a_median_may_lie_on_a_heavy_point():
    model = SwarmKMeans(1, objective="distance")
    model.fit([[0, 0], [9, 0], [0, 9]], sample_weight=[3, 1, 1])
    np.testing.assert_allclose(model.cluster_centers_, [[0, 0]], atol=1e-6)


@both
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("count", [1, 2, 12])
def test_as_many_clusters_as_places_leaves_no_error(rule, objective, count):
    rows = np.repeat(city_points(count), 3, axis=0)
    model = SwarmKMeans(count, search=rule, objective=objective, evaluations=40).fit(rows)
    assert model.objective_ == pytest.approx(0, abs=1e-6)
    assert model.cluster_weights_.tolist() == [3] * count


def test_every_search_beats_ten_restarts_by_its_own_path():
    rows = city_points(3000)
    restarts = KMeans(50, n_init=10, random_state=0).fit(rows).inertia_
    models = [SwarmKMeans(50, search=rule).fit(rows) for rule in RULES]
    for model in models:
        assert model.objective_ < restarts
        assert len(model.history_) == model.n_iter_ == 20
        assert (np.diff(model.history_) <= 1e-9 * restarts).all()
    assert len({tuple(model.history_) for model in models}) == len(RULES)


def test_hundreds_of_clusters_beat_scikit_learn():
    rows = city_points(10_000)
    model = SwarmKMeans(500).fit(rows)
    assert model.cluster_weights_.all()
    assert model.objective_ < 0.97 * KMeans(500, random_state=0).fit(rows).inertia_


@pytest.mark.parametrize("evaluations", [1, 19, 400, 1003])
def test_the_budget_is_spent_exactly(evaluations, monkeypatch):
    spent = []

    def counted(tree, centres, targets, draws, squared):
        spent.append(len(draws))
        return try_moves(tree, centres, targets, draws, squared)

    monkeypatch.setattr(search, "try_moves", counted)
    SwarmKMeans(6, evaluations=evaluations).fit(city_points(100))
    assert sum(spent) == evaluations


def steps(rule, progress):
    """Return how far a rule sends the centres of a fit nest and an unfit one, in a box of 10."""
    nests = np.zeros((2, 20_000, 1))
    box = np.zeros(1), np.full(1, 10.0)
    swarm = Swarm(nests, np.array([1.0, 2.0]), *box, nests, nests, progress)
    return np.abs(RULES[rule](swarm, np.random.RandomState(0)))[..., 0]


def test_the_adaptive_step_follows_fitness_and_time():
    fixed = steps("cuckoo", 0) / 0.5
    np.testing.assert_allclose(steps("adaptive-cuckoo", 0), fixed * [[0.2], [0.8]])
    np.testing.assert_allclose(steps("adaptive-cuckoo", 0.5), fixed * [[0.1], [0.4]])


def test_the_fruit_fly_step_shrinks_along_a_normal_curve():
    reach = [steps("fruit-fly", progress).max() for progress in (0, 1 / 3, 1)]
    assert reach == pytest.approx([10, 6.065, 0.1111], rel=1e-3)


@pytest.mark.parametrize(
    ("name", "count", "objective", "best"),
    [
        ("iris", 3, "squared", 78.9408),
        ("iris", 3, "distance", 96.6555),
        ("wine", 3, "squared", 2_370_689.69),
        ("wine", 3, "distance", 16_292.18),
        ("haberman", 2, "squared", 30_507.02),
        ("haberman", 2, "distance", 2_566.99),
        ("glass", 6, "squared", 336.0605),
        ("glass", 6, "distance", 210.001),
        ("s1", 15, "squared", 8.917616e12),
        ("s3", 15, "squared", 1.688957e13),
        ("a1", 20, "squared", 1.214626e10),
        ("a3", 50, "squared", 2.893742e10),
        ("unbalance", 8, "squared", 2.144921e11),
        ("birch1", 100, "squared", 9.277286e13),
    ],
)
def test_it_reaches_the_best_known_values(shared_data, name, count, objective, best):
    rows, _ = labelled_set(name)
    models = (SwarmKMeans(count, objective=objective, random_state=seed) for seed in range(20))
    assert sum(abs(model.fit(rows).objective_ / best - 1) < 1e-3 for model in models) >= 19


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 4}, "n_clusters must be from 1 to 3"),
        ({"search": "bees"}, "search must be one of adaptive-cuckoo, cuckoo"),
        ({"objective": "cubed"}, "objective must be one of squared, distance"),
        ({"evaluations": 0}, "evaluations must be a whole number of at least 1"),
    ],
)
def test_impossible_settings_name_the_parameter(options, message):
    with pytest.raises(CaseheatError, match=message):
        SwarmKMeans(**{"n_clusters": 2, **options}).fit([[0, 0], [0, 0], [1, 0], [0, 1]])
