"""A mesh of triangles through the cases' locations, and through the empty land around them.

It depends on no clustering, so it is built once and every outline is traced on it. Its points in
empty land belong to no cluster: they are what gives outlines their bays and holes.
"""

from typing import NamedTuple

import numpy as np

from clustering.clusters.delaunay import following, triangulate
from clustering.spatial.index import build_index
from clustering.spatial.kernels import Floats, Ints, kernel
from clustering.spatial.keys import cell_keys, run_firsts
from clustering.spatial.queries import nearest

# Land is empty beyond a reach from every case. About this many squares of that size hold a case.
_SQUARES = 2500
_LEAST_REACH_METRES = 40.0
# Where cases are sparse the reach grows, so that outskirts do not break into specks.
_NEIGHBOURS = 8
_MOST_GROWTH = 2.0
_DIRECTIONS = 16


class Mesh(NamedTuple):
    """The first of `points` are the locations `chosen`. See `delaunay` for `corners` and `twins`.

    `westward` has, for each point within the frame, a side that leads from it to the west.
    """

    chosen: Ints
    points: Floats
    corners: Ints
    twins: Ints
    westward: Ints


def build_mesh(points: Floats, most: int) -> Mesh:
    """Join about `most` of `points`, which are in the index's order, and leave out no area."""
    stride = -(-len(points) // most)
    reach = _reach(points[:: 1 + len(points) // 20_000])
    spread = _one_per_cell(points, reach / 2)
    keep = np.zeros(len(points), np.bool_)
    keep[::stride] = keep[spread] = True
    chosen = np.flatnonzero(keep).astype(np.int32)
    snapped, corners, twins = triangulate(
        np.vstack([points[chosen], _shore(points[spread], reach)])
    )
    westward = np.full(len(snapped), len(corners), np.int32)
    _find_westward(snapped, corners, westward)
    return Mesh(chosen, snapped, corners, twins, westward)


@kernel
def _find_westward(points: Floats, corners: Ints, westward: Ints) -> None:
    for side in range(len(corners)):
        point = corners[side]
        if side < westward[point] and points[corners[following(side)], 0] < points[point, 0]:
            westward[point] = side


def _one_per_cell(points: Floats, size: float) -> Ints:
    keys = cell_keys(points, size)
    changes = run_firsts(keys)  # Far fewer to sort.
    return np.sort(changes[np.unique(keys[changes], return_index=True)[1]])


def _reach(points: Floats) -> float:
    """Follow the land that the cases occupy, not their extent: two far cities keep their detail."""
    squares = min(_SQUARES, len(points) / 4)
    reach, limit = _LEAST_REACH_METRES, np.ptp(points, axis=0).max() / 6
    while reach < limit and len(_one_per_cell(points, reach)) > squares:
        reach *= 1.2
    return reach


def _shore(points: Floats, reach: float) -> Floats:
    """Return points along the edge of the union of discs around `points`."""
    index = build_index(points)
    gaps = np.sqrt(nearest(index.tree, index.points, _NEIGHBOURS)[1][:, -1])
    reaches = np.clip(0.8 * gaps, reach, _MOST_GROWTH * reach)
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    compass = np.column_stack([np.cos(angles), np.sin(angles)])
    shore = (points[:, None] + reaches[index.row_point, None, None] * compass).reshape(-1, 2)
    for neighbours in (1, min(len(points), 2 * _NEIGHBOURS)):  # The first pass rules out most.
        found, squares = nearest(index.tree, shore, neighbours)
        shore = shore[(np.sqrt(squares) > 0.99 * reaches[found]).all(axis=1)]
    return shore
