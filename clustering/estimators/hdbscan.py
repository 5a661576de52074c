"""scikit-learn's HDBSCAN on the index, which makes it weighted and blind to row order."""

import numpy as np
from sklearn import cluster

from clustering.errors import CaseheatError
from clustering.estimators.base import Clusterer, check_number
from clustering.spatial.index import Index
from clustering.spatial.kernels import Floats, Ints, look_up
from clustering.spatial.queries import nearest

# The time grows with the square of the rows. The catalog's help states this limit.
MOST_ROWS = 30_000


class HDBSCAN(Clusterer):
    """Find dense places of differing density, and call the rest noise (Campello and others, 2013).

    Parameters
    ----------
    min_cluster_size : a cluster has at least this many rows.
    min_samples : density is judged on this many nearest rows, the row itself included.

    A weight is a number of repeats, so it must be whole, and the weights may sum to `MOST_ROWS`.
    Noise is labelled -1. `predict` gives the label of the nearest fitted point.

    >>> HDBSCAN(3, min_samples=2).fit([[0], [1], [2], [3], [20], [21], [22]]).labels_.tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """

    def __init__(self, min_cluster_size: int = 5, *, min_samples: int = 5) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples

    def _cluster(self, index: Index) -> Ints:
        tree = self._tree = index.tree
        repeats = _repeats(tree.weights)
        check_number("min_cluster_size", self.min_cluster_size, 2, whole=True)
        check_number("min_samples", self.min_samples, 1, int(repeats.sum()), whole=True)
        groups = np.full(len(repeats), -1)
        if len(repeats) > 1:
            model = cluster.HDBSCAN(self.min_cluster_size, self.min_samples, copy=False)
            labels = model.fit_predict(np.repeat(tree.points, repeats, axis=0))
            # Ties can part the repeats of one point, and so leave a cluster with no point.
            groups = np.maximum.reduceat(labels, np.cumsum(repeats) - repeats)
            groups[groups >= 0] = np.unique(groups[groups >= 0], return_inverse=True)[1]
        self._labels = self._store_groups(groups, tree.points, tree.weights)[groups]
        return self._labels

    def _label(self, points: Floats) -> Ints:
        return look_up(self._labels, nearest(self._tree, points)[0].ravel())


def _repeats(weights: Floats) -> Ints:
    if weights.sum() > MOST_ROWS:
        raise CaseheatError(
            f"HDBSCAN takes at most {MOST_ROWS:,} cases, weights included, and these come to "
            f"{weights.sum():,.0f}. Narrow the filters, or use DBSCAN or EF-means."
        )
    if (weights != np.rint(weights)).any():
        raise CaseheatError(
            "HDBSCAN counts a weight as that many cases, and some weights are not whole numbers. "
            "Round them, or use DBSCAN or EF-means."
        )
    return weights.astype(np.int64)
