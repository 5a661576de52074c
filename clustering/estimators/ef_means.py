"""EF-means: evolve many small clusters, settle them, and fuse those that no valley divides."""

from numbers import Integral
from typing import NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from clustering.estimators.base import CentreClusterer, Rule, check_number
from clustering.estimators.evolve import evolve
from clustering.estimators.lloyd import label_tree, settle
from clustering.spatial.components import find_root, number_groups
from clustering.spatial.index import Index, build_index
from clustering.spatial.kernels import Floats, Ints, kernel, look_up
from clustering.spatial.queries import nearest, quartic_weights
from clustering.spatial.summary import cell_level, coarsen
from clustering.spatial.tree import Tree

SUMMARISE_ABOVE = 8192
SETTLING_STEPS = 10
NEIGHBOURS = 8
RADIUS = 1.5  # In median spacings of the small centres.
FINE = 3  # A summary cell is this many times narrower than the reach of a small cluster.


class Landscape(NamedTuple):
    """The small clusters and the passes between them: all of a fit that ρ does not touch."""

    centres: Floats
    labels: Ints  # The small cluster of each of the tree's points.
    weights: Floats
    means: Floats
    peaks: Floats  # The density at each centre.
    edges: Ints  # Pairs of neighbours, the densest pass first.
    passes: Floats  # The lowest density along each edge.


class EFMeans(CentreClusterer):
    """Find clusters of any shape, and their number (Shi and Jin's EF-means).

    Parameters
    ----------
    alpha : the size of detail. A point opens a small cluster when its nearest centre is farther
        than `alpha` times the mean distance between centres.
    rho : two neighbouring groups fuse when the density between them is above `rho` times the
        lower of their peaks. A higher `rho` fuses less.
    random_state : seeds the order in which the points are taken.

    Cluster 0 is the heaviest. `cluster_centers_` are centroids, which can lie outside a concave
    cluster, so `predict` goes through the nearest of `small_centers_`. Once the index is built,
    the cost depends mostly on the number of small clusters, about 2 / alpha².

    >>> line = [[x, y] for x in range(40) for y in (0, 30)]
    >>> EFMeans(alpha=0.1, rho=0.3).fit(line).cluster_weights_.tolist()
    [40.0, 40.0]
    """

    def __init__(
        self,
        alpha: float = 0.03,
        rho: float = 0.8,
        *,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.alpha = alpha
        self.rho = rho
        self.random_state = random_state

    def _cluster(self, index: Index) -> Ints:
        check_number("alpha", self.alpha, 0.001, 1)
        check_number("rho", self.rho, 0, 1)
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        land = index.remember(
            ("landscape", self.alpha, seed), lambda: survey(index, self.alpha, seed)
        )
        parents = np.arange(len(land.centres), dtype=np.int32)
        _fuse(parents, land.peaks.copy(), land.edges, land.passes, float(self.rho))
        groups = number_groups(parents)
        self.small_centers_ = land.centres.copy()
        self.small_labels_ = self._store_groups(groups, land.means, land.weights)[groups]
        return look_up(self.small_labels_, land.labels)

    def rule(self) -> Rule:
        return Rule(self.small_centers_, self.small_labels_)


def survey(index: Index, alpha: float, seed: object) -> Landscape:
    """Make the small clusters, and measure the density at and between them."""
    tree = _working_tree(index, alpha)
    centres = evolve(tree, alpha, check_random_state(seed))
    centres, _ = settle(tree, build_index(centres).points, SETTLING_STEPS, 0, refill=False)
    while True:
        small = build_index(centres).tree
        labels, totals = label_tree(index.tree, small.points)
        if totals.weights.all():
            break
        centres = small.points[totals.weights > 0]
    means = small.points + totals.pulls / totals.weights[:, None]
    return Landscape(small.points, labels, totals.weights, means, *_measure_passes(tree, small))


def _working_tree(index: Index, alpha: float) -> Tree:
    tree = index.tree
    if len(tree.points) <= SUMMARISE_ABOVE:
        return tree
    typical_distance = np.sqrt(2 * tree.scatter[0] / tree.mass[0])
    level = cell_level(tree, alpha * typical_distance / FINE)
    return index.remember(("cells", level), lambda: coarsen(tree, level))


def _measure_passes(tree: Tree, small: Tree) -> tuple[Floats, Ints, Floats]:
    centres, count = small.points, len(small.points)
    if count == 1:
        return np.ones(1), np.empty((0, 2), np.int64), np.empty(0)
    found, squares = nearest(small, centres, min(NEIGHBOURS + 1, count))
    radius = RADIUS * np.sqrt(np.median(squares[:, 1]))
    own, other = np.arange(count)[:, None], found[:, 1:]
    pairs = np.unique(np.minimum(own, other) * count + np.maximum(own, other))
    edges = np.column_stack(np.divmod(pairs, count))
    ends = centres[edges]
    steps = np.array([0.25, 0.5, 0.75])[:, None]
    along = ends[:, :1] + steps * (ends[:, 1:] - ends[:, :1])
    peaks = quartic_weights(tree, centres, radius)
    middles = quartic_weights(tree, along.reshape(-1, centres.shape[1]), radius)
    passes = np.minimum(middles.reshape(-1, 3).min(axis=1), peaks[edges].min(axis=1))
    order = np.argsort(-passes, kind="stable")
    return peaks, edges[order], passes[order]


@kernel
def _fuse(parents: Ints, peaks: Floats, edges: Ints, passes: Floats, rho: float) -> None:
    for edge in range(len(edges)):
        one, two = find_root(parents, edges[edge, 0]), find_root(parents, edges[edge, 1])
        if one != two and passes[edge] > rho * min(peaks[one], peaks[two]):
            parents[max(one, two)] = min(one, two)
            peaks[min(one, two)] = max(peaks[one], peaks[two])
