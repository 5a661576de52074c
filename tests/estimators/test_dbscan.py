import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import city_points
from clustering import DBSCAN


@pytest.mark.parametrize("seed", range(12))
def test_matches_scikit_learn_with_borders_at_the_nearest_core(seed):
    random = np.random.default_rng(seed)
    rows = np.c_[city_points(2500, seed), random.normal(0, 200, 2500)][:, : 2 + seed % 2]
    rows = rows.round(-2) if seed % 3 == 0 else rows  # Then many pairs lie exactly eps apart.
    eps, enough = 100 * random.integers(2, 9), int(random.integers(1, 25))
    weights = random.integers(1, 4, 2500)
    ours = DBSCAN(eps, min_samples=enough).fit(rows, sample_weight=weights)
    peer = cluster.DBSCAN(eps, min_samples=enough).fit(rows, sample_weight=weights)
    core = peer.core_sample_indices_
    assert ours.core_sample_indices_.tolist() == core.tolist()
    assert ((ours.labels_ < 0) == (peer.labels_ < 0)).all()
    assert adjusted_rand_score(ours.labels_[core], peer.labels_[core]) == 1
    members = np.flatnonzero(ours.labels_ >= 0)
    distances = cdist(rows[members], rows[core])
    own = np.where(ours.labels_[members, None] == ours.labels_[core], distances, np.inf)
    np.testing.assert_allclose(own.min(axis=1), distances.min(axis=1))


def test_memory_is_linear_when_all_points_are_neighbours():
    rows = city_points(200_000)
    DBSCAN(1e6).fit(rows[:100])
    tracemalloc.start()
    fitted = DBSCAN(1e6).fit(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fitted.cluster_weights_.tolist() == [200_000]
    assert peak < 200 * len(rows)


def test_all_noise_has_no_centres():
    fitted = DBSCAN(1, min_samples=2).fit([[0, 0], [5, 5]])
    assert fitted.labels_.tolist() == [-1, -1]
    assert fitted.cluster_centers_.shape == (0, 2)
