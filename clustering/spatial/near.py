"""For each of a tree's points, the centres that are nearly as close as its nearest."""

from typing import NamedTuple

import numpy as np

from clustering.spatial.kernels import Floats, Ints, kernel, run_spans
from clustering.spatial.tree import Tree


class NearCentres(NamedTuple):
    """Each point has `counts` consecutive entries in `centres` and `distances`."""

    counts: Ints
    centres: Ints
    distances: Floats


def near_centres(tree: Tree, centres: Floats, ratio: float) -> NearCentres:
    """Return the centres within `ratio` times each point's least distance to one."""
    leaves = np.flatnonzero(tree.right == 0)
    limit = float(ratio) ** 2
    parts = run_spans(lambda a, b: _near(tree, leaves[a:b], centres, limit), len(leaves), 512)
    return NearCentres(*map(np.concatenate, zip(*parts, strict=True)))


@kernel
def _near(tree: Tree, leaves: Ints, centres: Floats, limit: float) -> tuple[Ints, Ints, Floats]:
    axes, points, _, _, _, start, stop, _, low, high, _, _, _ = tree
    first = start[leaves[0]]
    counts = np.zeros(stop[leaves[-1]] - first, np.int32)
    found, distances = np.empty(2 * len(counts), np.int32), np.empty(2 * len(counts))
    candidates, squares = np.empty(len(centres), np.int32), np.empty(len(centres))
    total = 0
    for leaf in leaves:
        # No point of the leaf has its nearest centre farther away than `bound`.
        bound = np.inf
        for centre in range(len(centres)):
            near = far = 0.0
            for axis in range(len(axes)):
                below = low[leaf, axis] - centres[centre, axis]
                above = centres[centre, axis] - high[leaf, axis]
                near += max(max(below, above), 0.0) ** 2
                far += min(below, above) ** 2
            squares[centre], bound = near, min(bound, far)
        kept = 0
        for centre in range(len(centres)):
            candidates[kept] = centre
            kept += squares[centre] <= limit * bound

        while total + kept * (stop[leaf] - start[leaf]) > len(found):
            found = np.concatenate((found, found))
            distances = np.concatenate((distances, distances))
        for point in range(start[leaf], stop[leaf]):
            least = np.inf
            for slot in range(kept):
                square = 0.0
                for axis in range(len(axes)):
                    square += (points[point, axis] - centres[candidates[slot], axis]) ** 2
                squares[slot], least = square, min(least, square)
            for slot in range(kept):
                if squares[slot] <= limit * least:
                    found[total], distances[total] = candidates[slot], np.sqrt(squares[slot])
                    total += 1
                    counts[point - first] += 1
    return counts, found[:total], distances[:total]
