"""DBSCAN, exact, without ever listing a point's neighbours."""

import numpy as np

from clustering.estimators.base import Clusterer, check_number
from clustering.spatial.components import connected_groups
from clustering.spatial.index import Index
from clustering.spatial.kernels import Floats, Ints, look_up
from clustering.spatial.queries import crowded_points, nearest
from clustering.spatial.tree import select


class DBSCAN(Clusterer):
    """Chain dense places into clusters, and call the rest noise (Ester and others, 1996).

    Parameters
    ----------
    eps : points within this distance are neighbours.
    min_samples : a core point has at least this weight within `eps`, its own included.

    A border point joins its nearest core point, and noise is labelled -1. Cluster 0 is the
    heaviest, and `cluster_centers_` are centroids. Memory is linear in the rows at any `eps`.

    >>> DBSCAN(eps=2, min_samples=2).fit([[0, 0], [0, 1], [9, 9]]).labels_.tolist()
    [0, 0, -1]
    """

    def __init__(self, eps: float = 0.5, *, min_samples: int = 5) -> None:
        self.eps = eps
        self.min_samples = min_samples

    @property
    def core_sample_indices_(self) -> Ints:
        """The rows that are core points."""
        return np.flatnonzero(self._is_core[self._row_point])

    def _cluster(self, index: Index) -> Ints:
        check_number("eps", self.eps, 0, above=True)
        check_number("min_samples", self.min_samples, 0, above=True)
        tree = index.tree
        is_core = crowded_points(tree, self.eps, self.min_samples)
        self._is_core = np.pad(is_core, (0, len(index.points) - len(is_core)))
        self._row_point = index.row_point
        core, others = np.flatnonzero(is_core), np.flatnonzero(~is_core)
        groups: Ints = np.full(len(is_core), -1, np.int32)
        self._cores = select(tree, core) if len(core) else None
        self._core_labels = groups[:0]
        if self._cores:
            groups[core] = self._core_labels = connected_groups(self._cores, self.eps)
            groups[others] = self._label(tree.points.take(others, axis=0))
        names = self._store_groups(groups, tree.points, tree.weights)
        self._core_labels = look_up(names, self._core_labels)
        return look_up(names, groups)

    def _label(self, points: Floats) -> Ints:
        if not self._cores:
            return np.full(len(points), -1, np.int32)
        found, _ = nearest(self._cores, points, reach=self.eps)
        return look_up(np.append(self._core_labels, np.int32(-1)), found.ravel())
