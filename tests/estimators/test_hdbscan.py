import doctest

import numpy as np
import pytest
from sklearn import cluster
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import city_points
from clustering import HDBSCAN, CaseheatError
from clustering.estimators import hdbscan
from clustering.limits import HDBSCAN_ROWS


def test_it_finds_what_scikit_learn_finds():
    rows, _ = make_blobs([300, 200, 100], centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    rows = np.r_[rows, [[500, 500]]]
    fitted = HDBSCAN(30, min_samples=5).fit(rows)
    peer = cluster.HDBSCAN(30, 5, copy=True).fit_predict(rows)
    assert adjusted_rand_score(peer, fitted.labels_) == 1
    assert fitted.cluster_weights_.tolist() == [300, 200, 100]
    assert fitted.predict(rows).tolist() == fitted.labels_.tolist()


def test_weights_are_repeats_in_any_order():
    random = np.random.default_rng(0)
    rows, weights = city_points(600).round(-2), random.integers(1, 6, 600)
    repeats = random.permutation(np.repeat(np.arange(600), weights))
    weighted = HDBSCAN(30).fit(rows, sample_weight=weights).labels_
    assert weighted[repeats].tolist() == HDBSCAN(30).fit(rows[repeats]).labels_.tolist()
    assert weighted.tolist() != HDBSCAN(30).fit(rows).labels_.tolist()


@pytest.mark.parametrize("rows", [[[0, 0]], [[0, 0], [1, 1]], [[0, 0]] * 40])
def test_too_little_to_split_is_noise(rows):
    assert set(HDBSCAN().fit(rows).labels_) == {-1}


@pytest.mark.parametrize(
    ("weights", "message"),
    [([HDBSCAN_ROWS, 1], f"at most {HDBSCAN_ROWS:,} cases"), ([1.5, 1], "not whole numbers")],
)
def test_refusals_come_before_any_work(weights, message, monkeypatch):
    monkeypatch.delattr(cluster, "HDBSCAN")
    with pytest.raises(CaseheatError, match=message):
        HDBSCAN().fit([[0, 0], [1, 1]], sample_weight=weights)


def test_the_docstring_example_holds():
    outcome = doctest.testmod(hdbscan)
    assert outcome.attempted and not outcome.failed
