"""EF-means' steps: evolve many small clusters, settle them, and fuse those that no valley divides.

They stand apart from the estimator so that the first map need not import scikit-learn.
"""

from typing import NamedTuple

import numpy as np

from clustering.estimators.evolve import evolve
from clustering.estimators.groups import rank_groups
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


class Fused(NamedTuple):
    """A fit, under the names that the estimator gives its results."""

    cluster_centers_: Floats
    cluster_weights_: Floats
    small_centers_: Floats
    small_labels_: Ints
    point_labels_: Ints  # Of the tree's points.


def evolve_and_fuse(index: Index, alpha: float, rho: float, random_state: int) -> Fused:
    """Cluster the tree's points. A change of `rho` alone reuses the index's last landscapes."""
    land = index.remember(
        ("landscape", alpha, random_state), lambda: survey(index, alpha, random_state)
    )
    parents = np.arange(len(land.centres), dtype=np.int32)
    _fuse(parents, land.peaks.copy(), land.edges, land.passes, float(rho))
    groups = number_groups(parents)
    centres, weights, names = rank_groups(groups, land.means, land.weights)
    small_labels = names[groups]
    labels = look_up(small_labels, land.labels)
    return Fused(centres, weights, land.centres.copy(), small_labels, labels)


def survey(index: Index, alpha: float, seed: int) -> Landscape:
    """Make the small clusters, and measure the density at and between them."""
    tree = _working_tree(index, alpha)
    centres = evolve(tree, alpha, np.random.RandomState(seed))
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
