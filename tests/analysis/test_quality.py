from dataclasses import astuple

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.metrics import davies_bouldin_score, silhouette_score

from clustering import analyse
from clustering.clusters import quality


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "k-means", "n_clusters": 7},
        {"algorithm": "dbscan", "eps": 15, "min_samples": 1},
        {"algorithm": "dbscan", "eps": 20, "min_samples": 8},
    ],
)
def test_scores_are_those_of_scikit_learn_on_repeated_rows(town, settings):
    town["repeats"] = np.random.default_rng(0).integers(0, 4, len(town))
    repeated = analyse(town.loc[town.index.repeat(town["repeats"])], **settings)
    ranks = repeated.clusters.row_ranks()
    points, labels = repeated.cases.xy[ranks > 0], ranks[ranks > 0] - 1
    centres = np.array([points[labels == k].mean(axis=0) for k in range(labels.max() + 1)])
    pairs = pdist(np.bincount(labels)[:, None], lambda one, other: one[0] * other[0])
    expected = (
        silhouette_score(points, labels),
        davies_bouldin_score(points, labels),
        np.linalg.norm(points - centres[labels], axis=1).mean(),
        np.average(pdist(centres), weights=pairs),
    )
    assert repeated.quality.silhouette_sample == len(points)
    for analysis in (repeated, analyse(town, weight="repeats", **settings)):
        silhouette, _, *others = astuple(analysis.quality)
        assert (silhouette, *others) == pytest.approx(expected, rel=1e-5)


def test_the_sample_is_stated_close_and_blind_to_row_order(frame_at, monkeypatch):
    monkeypatch.setattr(quality, "SILHOUETTE_SAMPLE", 800)
    cases = frame_at(np.random.default_rng(4).normal(0, 800, (3000, 2)))
    one, other = (analyse(rows, algorithm="k-means", n_clusters=8) for rows in (cases, cases[::-1]))
    assert one.quality == other.quality
    assert one.quality.silhouette_sample == 800
    exact = silhouette_score(one.cases.xy, one.clusters.row_ranks())
    assert one.quality.silhouette == pytest.approx(exact, abs=0.015)
