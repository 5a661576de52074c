"""What the fuzzy estimators share: labels, memberships, blocks and streams."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from clustering.errors import CaseheatError
from clustering.estimators.base import Clusterer, check_number
from clustering.estimators.fuzzy import Descent, Fit, all_memberships, top_memberships
from clustering.estimators.lloyd import label_tree, nearest_centres
from clustering.spatial.index import Index
from clustering.spatial.kernels import Floats, Ints, as_floats, look_up
from clustering.spatial.tree import Tree


class FuzzyClusterer(Clusterer):
    """A clusterer that grades each assignment. A label is the nearest centre.

    Besides `_cluster`, a subclass writes `_absorb`, which takes in one more block of a stream.
    """

    n_clusters: int
    m: float
    max_iter: int
    tol: float
    block_size: float | None
    objective_: float

    def partial_fit(
        self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Take `X` as one more block, after any earlier `fit` or `partial_fit`.

        `labels_` covers this block alone, and the clusters are ranked afresh. Until `n_clusters`
        distinct points have come, there is one cluster for each.
        """
        first = not hasattr(self, "cluster_centers_")
        block = self._index(X, sample_weight, reset=first)
        self._absorb(block, first)
        self.point_labels_ = self._label(block.points)
        self.labels_ = look_up(self.point_labels_, block.row_point)
        return self

    def certainty(self, X: ArrayLike) -> Floats:
        """Return each row's membership of its own cluster, from 1 / k to 1."""
        return top_memberships(self._rows(X), self.cluster_centers_, self.m)

    def memberships(self, X: ArrayLike) -> Floats:
        """Return each row's membership of every cluster, of shape (n, k). A row adds up to 1."""
        return all_memberships(self._rows(X), self.cluster_centers_, self.m)

    def _absorb(self, block: Index, first: bool) -> None:
        raise NotImplementedError

    def _label(self, points: Floats) -> Ints:
        return look_up(self._names, nearest_centres(points, self._centres))

    def _descent(self) -> Descent:
        check_number("n_clusters", self.n_clusters, 1, whole=True)
        check_number("m", self.m, 1, above=True)
        check_number("max_iter", self.max_iter, 1, whole=True)
        check_number("tol", self.tol, 0)
        return Descent(self.m, self.max_iter, self.tol)

    def _store(self, fit: Fit, tree: Tree, rank: bool = True) -> Ints:
        """Store a fit, weigh its clusters by the tree's points, and return their labels."""
        self._centres, self.history_ = fit
        self.objective_, self.n_iter_ = float(fit.history[-1]), len(fit.history)
        labels, totals = label_tree(tree, fit.centres)
        self._names = self._store_ranked(fit.centres, totals.weights, rank)
        return look_up(self._names, labels)

    def _block_count(self, tree: Tree) -> int:
        size = self.block_size
        if size is None:
            return 1
        if isinstance(size, Integral) and size >= 1:
            return -(-len(tree.points) // int(size))
        if isinstance(size, Real) and 0 < size <= 1:
            return int(min(np.ceil(round(1 / size, 9)), len(tree.points)))
        raise CaseheatError(
            "block_size must be a whole number of rows, or a share above 0 and at most 1, "
            f"not {size!r}."
        )


def deal_blocks(tree: Tree, count: int) -> Iterator[tuple[Floats, Floats]]:
    """Deal the points out in canonical order, so that every block covers the whole area."""
    for block in range(count):
        yield as_floats(tree.points[block::count]), as_floats(tree.weights[block::count])
