import numpy as np
import pytest
from sklearn import cluster

from benchmarks.harness import city_points
from clustering import KMeans


@pytest.mark.parametrize(("count", "dimensions", "k"), [(40_000, 2, 60), (900, 1, 5), (900, 7, 9)])
def test_lloyd_steps_match_scikit_learn(count, dimensions, k):
    random = np.random.default_rng(count + dimensions)
    rows = np.c_[city_points(count), random.normal(0, 3000, (count, 5))][:, :dimensions].copy()
    weights = random.uniform(0.5, 4, count)
    options = {"init": rows[:k], "max_iter": 12, "tol": 0}
    ours = KMeans(k, **options).fit(rows, sample_weight=weights)
    peer = cluster.KMeans(k, n_init=1, **options).fit(rows, sample_weight=weights)
    np.testing.assert_allclose(ours.cluster_centers_, peer.cluster_centers_, atol=1e-6)
    assert ours.labels_.tolist() == peer.labels_.tolist()
    assert ours.inertia_ == pytest.approx(peer.inertia_)


def test_seeding_is_as_good_as_scikit_learn():
    rows = city_points(12_000)
    ours, peer = (
        np.median([kind(40, random_state=seed).fit(rows).inertia_ for seed in range(9)])
        for kind in (KMeans, cluster.KMeans)
    )
    assert ours <= 1.01 * peer


def test_a_centre_without_points_gets_some():
    fitted = KMeans(3, init=[[0, 0], [1e6, 0], [2e6, 0]]).fit([[0, 0], [0, 1], [9, 0], [0, 30]])
    assert sorted(fitted.cluster_weights_) == [1, 1, 2]
    assert fitted.inertia_ == pytest.approx(0.5)
