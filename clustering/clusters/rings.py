"""Trace the borders of labelled points on a mesh.

A border crosses every edge that leaves its cluster. Each crossing slides along its own edge to
smooth the line, and never passes the crossing of the cluster at the other end. So rings are
simple, hold their own points, and do not overlap, however the labels lie.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustering.clusters.delaunay import following
from clustering.clusters.mesh import Mesh
from clustering.spatial.kernels import Floats, Ints, kernel

_SMOOTHING_PASSES = 6
# Shares of an edge: the least between a border and a point, and between two borders.
_CLEARANCE = 0.12
_GAP = 0.02


class Rings(NamedTuple):
    """Ring i is `points[starts[i]:starts[i + 1]]`, in metres, its first point not repeated.

    It belongs to cluster `labels[i]`. `pieces[i]` is the outer ring of its polygon.
    """

    points: Floats
    starts: Ints
    labels: Ints
    pieces: Ints
    is_hole: NDArray[np.bool_]

    def miss(self, places: Floats) -> NDArray[np.bool_]:
        """Return whether each cluster has rings, and they leave out its one of `places`."""
        crossings = np.zeros(len(places), np.int64)
        _count_crossings(self.points, self.starts, self.labels, places, crossings)
        return (crossings % 2 == 0) & (np.bincount(self.labels, minlength=len(places)) > 0)


def trace_rings(mesh: Mesh, point_labels: Ints, margins: Floats) -> Rings:
    """Return each cluster's rings, which keep within its one of `margins` from its points."""
    labels = np.full(len(mesh.points), -1, np.int32)
    labels[: len(mesh.chosen)] = point_labels[mesh.chosen]
    slots, sides, starts = np.empty((3, len(mesh.corners)), np.int32)
    count = _follow_borders(mesh.corners, mesh.twins, labels, slots, sides, starts)
    starts = starts[: count + 1].astype(np.int64)
    sides = sides[: starts[-1]]
    twins = mesh.twins[sides]
    inner, outer = mesh.corners[sides], mesh.corners[twins]
    origins = mesh.points.take(inner, axis=0)
    edges = mesh.points.take(outer, axis=0) - origins
    lengths = np.sqrt(edges[:, 0] ** 2 + edges[:, 1] ** 2)
    limits = np.minimum(margins[labels[inner]] / lengths, 1 - _CLEARANCE)
    shares, points, areas = np.minimum(limits, 0.5), np.empty_like(origins), np.zeros(count)
    _smooth(origins, edges, limits, slots[twins], starts, shares, points, areas)
    pieces = np.where(areas < 0, -1, np.arange(count))
    ring_of_slot = np.repeat(np.arange(count), np.diff(starts))
    _enclose_holes(mesh, slots, ring_of_slot, inner, starts, pieces)
    return Rings(points, starts, labels[inner[starts[:-1]]], pieces, pieces != np.arange(count))


@kernel
def _follow_borders(
    corners: Ints, twins: Ints, labels: Ints, slots: Ints, sides: Ints, starts: Ints
) -> int:
    """List the sides that leave a cluster, ring by ring, and each one's place in that list."""
    for side in range(len(corners)):
        slots[side] = -1
    rings, count = 0, 0
    starts[0] = 0
    for base in range(0, len(corners), 3):
        label = labels[corners[base]]
        if label == labels[corners[base + 1]] and label == labels[corners[base + 2]]:
            continue
        for side in range(base, base + 3):
            label = labels[corners[side]]
            if label < 0 or slots[side] >= 0 or labels[corners[following(side)]] == label:
                continue
            while slots[side] < 0:
                slots[side], sides[count] = count, side
                count += 1
                last = following(following(side))
                side = twins[following(side) if labels[corners[last]] == label else last]
            rings += 1
            starts[rings] = count
    return rings


@kernel
def _enclose_holes(
    mesh: Mesh, slots: Ints, ring_of_slot: Ints, inner: Ints, starts: Ints, pieces: Ints
) -> None:
    """Replace each -1 in `pieces`, which marks a hole, with the outer ring around it.

    A walk west from a hole's westmost point meets that ring, or else a hole farther west.
    """
    for hole in range(len(pieces)):
        ring = hole
        while pieces[ring] < 0:
            point = inner[starts[ring]]
            for at in range(starts[ring], starts[ring + 1]):
                if mesh.points[inner[at], 0] < mesh.points[point, 0]:
                    point = inner[at]
            while slots[mesh.westward[point]] < 0:
                point = mesh.corners[mesh.twins[mesh.westward[point]]]
            met = ring_of_slot[slots[mesh.westward[point]]]
            if met == ring:  # No hole after all, but a sliver whose area was rounded below zero.
                pieces[ring] = ring
            ring = met
        pieces[hole] = pieces[ring]


@kernel
def _smooth(
    origins: Floats,
    edges: Floats,
    limits: Floats,
    rivals: Ints,
    starts: Ints,
    shares: Floats,
    points: Floats,
    areas: Floats,
) -> None:
    """Slide each crossing towards the line between its neighbours, and measure the rings."""
    for at in range(len(shares)):
        for axis in range(2):
            points[at, axis] = origins[at, axis] + shares[at] * edges[at, axis]
    for _ in range(_SMOOTHING_PASSES):
        for ring in range(len(areas)):
            first, last = starts[ring], starts[ring + 1] - 1
            if last - first < 12:  # So short a ring would only shrink.
                continue
            for at in range(first, last + 1):
                before, after = (last if at == first else at - 1), (first if at == last else at + 1)
                x, y = points[before, 0], points[before, 1]
                east, north = points[after, 0] - x, points[after, 1] - y
                across = edges[at, 0] * north - edges[at, 1] * east
                if across <= 0:
                    continue
                straight = ((x - origins[at, 0]) * north - (y - origins[at, 1]) * east) / across
                shares[at] = min(max(0.3 * shares[at] + 0.7 * straight, _CLEARANCE), limits[at])
                for axis in range(2):
                    points[at, axis] = origins[at, axis] + shares[at] * edges[at, axis]
    for at in range(len(shares)):
        taken = shares[at] + shares[rivals[at]] if rivals[at] >= 0 else 0.0
        share = shares[at] * (1 - _GAP) / max(taken, 1 - _GAP)
        for axis in range(2):
            points[at, axis] = origins[at, axis] + share * edges[at, axis]
    for ring in range(len(areas)):
        x, y = points[starts[ring], 0], points[starts[ring], 1]
        for at in range(starts[ring] + 1, starts[ring + 1] - 1):
            areas[ring] += (points[at, 0] - x) * (points[at + 1, 1] - y) / 2
            areas[ring] -= (points[at, 1] - y) * (points[at + 1, 0] - x) / 2


@kernel
def _count_crossings(
    points: Floats, starts: Ints, labels: Ints, places: Floats, crossings: Ints
) -> None:
    for ring in range(len(labels)):
        x, y = places[labels[ring], 0], places[labels[ring], 1]
        before = starts[ring + 1] - 1
        for at in range(starts[ring], starts[ring + 1]):
            if (points[at, 1] > y) != (points[before, 1] > y):
                along = (y - points[at, 1]) / (points[before, 1] - points[at, 1])
                if x < points[at, 0] + along * (points[before, 0] - points[at, 0]):
                    crossings[labels[ring]] += 1
            before = at
