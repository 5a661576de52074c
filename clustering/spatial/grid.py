"""Summaries on nested square cells, which merge alike however the points were divided."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustering.spatial.index import build_index
from clustering.spatial.kernels import Floats, Ints, kernel
from clustering.spatial.summary import merge_runs, run_starts

BITS = 27  # Of whole metres along an axis: more than any map of the Earth needs.


class Grid(NamedTuple):
    """The centroid and weight in each occupied cell. With a `side` of 0, the distinct points."""

    points: Floats
    weights: Floats
    side: int = 0  # In metres: a power of two.


def merge_grids(grids: Sequence[Grid], size: int) -> Grid:
    """Return the finest grid of all their points that has at most `size` entries, 4 or more."""
    points = np.concatenate([grid.points for grid in grids])
    weights = np.concatenate([grid.weights for grid in grids])
    side = max(grid.side for grid in grids)
    if not side and max(len(grid.points) for grid in grids) <= size:
        index = build_index(points, weights)
        if len(index.points) <= size:
            return Grid(index.points, index.weights)
    keys = _cell_keys(points)
    order = np.argsort(keys)
    keys, level = keys[order], max(side.bit_length() - 1, 0)
    # Neighbours on the curve share a cell unless their keys differ above that level's bits.
    differences = keys[1:] ^ keys[:-1]
    while np.count_nonzero(differences >= 4**level) >= size:
        level += 1
    cells = merge_runs(points.take(order, axis=0), weights[order], run_starts(keys >> 2 * level))
    return Grid(cells.points, cells.weights, 2**level)


@kernel
def _cell_keys(points: Floats) -> Ints:
    """Return the place of each point's square metre along a Morton curve."""
    keys = np.zeros(len(points), np.int64)
    for point in range(len(points)):
        for axis in range(2):
            bits = np.int64(np.floor(points[point, axis])) + (1 << BITS - 1)
            bits = (bits | bits << 16) & 0x0000FFFF0000FFFF
            bits = (bits | bits << 8) & 0x00FF00FF00FF00FF
            bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F
            bits = (bits | bits << 2) & 0x3333333333333333
            keys[point] |= ((bits | bits << 1) & 0x5555555555555555) << axis
    return keys
