"""Fuzzy C-means, on all the points or in a single pass over blocks."""

import numpy as np
from numpy.typing import ArrayLike

from clustering.estimators.base import check_cluster_count
from clustering.estimators.fuzzy import (
    Descent,
    Fit,
    all_memberships,
    descend,
    descend_in_stages,
    step,
)
from clustering.estimators.fuzzy_base import FuzzyClusterer, deal_blocks
from clustering.estimators.k_means import first_centres
from clustering.spatial.index import Index, build_index
from clustering.spatial.kernels import Floats, Ints, run_spans


class FuzzyCMeans(FuzzyClusterer):
    """Give every point a membership u of each cluster, with a low Σ w uᵐ d².

    Parameters
    ----------
    n_clusters : from 1 to the number of distinct points.
    m : the fuzzifier, above 1. Higher is softer. 2 and 1.2 are the fastest.
    init : "k-means++", or the first centres, of shape (n_clusters, d). Given centres keep their
        order and take every step on all the points; otherwise summaries take the early steps.
    max_iter : the most steps on each summary, block or whole set.
    tol : stop when a step lowers the objective by less than this share.
    block_size : distinct rows in a block, or their share. Each block is clustered with the
        weighted centres of the one before (single-pass fuzzy C-means).
    random_state : seeds k-means++.

    A fit also stores `objective_`, and the last descent's `history_` and `n_iter_`. A step costs
    n k d, in memory that does not grow with n.

    >>> rows = [[0, 0], [0, 2], [0, 4], [50, 0]]
    >>> FuzzyCMeans(2).fit(rows).certainty([[0, 2], [25, 1]]).round(2).tolist()
    [1.0, 0.5]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        m: float = 2.0,
        init: str | ArrayLike = "k-means++",
        max_iter: int = 300,
        tol: float = 1e-5,
        block_size: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.block_size = block_size
        self.random_state = random_state

    def _cluster(self, index: Index) -> Ints:
        check_cluster_count(self.n_clusters, index)
        descent, tree, drawn = self._descent(), index.tree, isinstance(self.init, str)
        if (blocks := self._block_count(tree)) > 1:
            for number, block in enumerate(deal_blocks(tree, blocks)):
                fit = self._carry_into(*block, descent, first=not number)
            labels = self._store(fit, tree, drawn)
            self.objective_ = step(tree.points, tree.weights, fit.centres, self.m)[0]
            return labels
        labels = self._store(self._fit_afresh(index, descent), tree, drawn)
        self._carried = self.cluster_centers_, self.cluster_weights_
        return labels

    def _absorb(self, block: Index, first: bool) -> None:
        fit = self._carry_into(block.tree.points, block.tree.weights, self._descent(), first)
        self._store(fit, build_index(*self._carried).tree, isinstance(self.init, str))

    def _fit_afresh(self, index: Index, descent: Descent) -> Fit:
        start = first_centres(index, self.n_clusters, self.init, self.random_state)
        if isinstance(self.init, str):
            return descend_in_stages(index, start, descent)
        return descend(index.tree.points, index.tree.weights, start, descent)

    def _carry_into(self, points: Floats, weights: Floats, descent: Descent, first: bool) -> Fit:
        """Cluster a block with the centres carried so far, and carry the new centres on."""
        if not first:
            centres, masses = self._carried
            points, weights = np.concatenate([centres, points]), np.concatenate([masses, weights])
        if not first and len(centres) == self.n_clusters:
            fit = descend(points, weights, centres, descent)
        else:
            index = build_index(points, weights)
            if len(index.tree.points) < self.n_clusters and isinstance(self.init, str):
                fit = Fit(index.tree.points, np.zeros(1))
            else:
                fit = self._fit_afresh(index, descent)

        def weigh(start: int, stop: int) -> Floats:
            shares = all_memberships(points[start:stop], fit.centres, self.m)
            return np.einsum("i,ij->j", weights[start:stop], shares)

        self._carried = fit.centres, np.sum(run_spans(weigh, len(points), 4096), axis=0)
        return fit
