"""Assigns a tree's points to their nearest centres, exactly and whole nodes at a time.

This is the filtering algorithm of Kanungo and others: on the way down, a node drops each centre
that is farther than another from every corner of its box.
"""

from typing import NamedTuple

import numpy as np

from clustering.spatial.kernels import Floats, Ints, kernel, run_each
from clustering.spatial.tree import MAX_DEPTH, Tree, branches

NO_LABELS = np.empty(0, np.int32)


class Totals(NamedTuple):
    """For each centre: its points' weight, their weighted offsets from it, and squared error."""

    weights: Floats
    pulls: Floats
    errors: Floats


def assignment_tasks(tree: Tree) -> list[int]:
    """Return the nodes to share among threads. A small tree is not worth sharing."""
    count = len(tree.points)
    return branches(tree, min(max(count // 12, 16384), 1 << 20))


def assign(tree: Tree, centres: Floats, labels: Ints = NO_LABELS) -> Totals:
    """Total each centre's points, and write their centres to `labels` if it is given.

    A tie goes to the first centre.
    """
    parts = run_each(lambda node: assign_node(tree, node, centres, labels), assignment_tasks(tree))
    totals = sum(parts[1:], parts[0])
    return Totals(totals[:, 0], totals[:, 2:], totals[:, 1])


@kernel
def assign_node(tree: Tree, root: int | np.int64, centres: Floats, labels: Ints) -> Floats:
    """Return a row for each centre: weight, squared error, then the offset along each axis."""
    axes, points, weights, _, _, start, stop, right, low, high, mass, mean, scatter = tree
    totals = np.zeros((len(centres), 2 + len(axes)))
    candidates = np.empty((MAX_DEPTH, len(centres)), np.uint32)
    for centre in range(len(centres)):
        candidates[0, centre] = centre
    pending = np.empty((MAX_DEPTH, 3), np.uint32)
    pending[0, 0], pending[0, 1], pending[0, 2] = root, 0, len(centres)
    waiting = 1
    while waiting:
        waiting -= 1
        node, level, count = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
        below = np.uint32(level + 1)

        best, least = candidates[level, 0], np.inf
        for slot in range(count):
            centre = candidates[level, slot]
            square = 0.0
            for axis in range(len(axes)):
                square += (mean[node, axis] - centres[centre, axis]) ** 2
            best, least = (centre, square) if square < least else (best, least)

        kept = np.uint32(0)
        for slot in range(count):
            centre = candidates[level, slot]
            own = rival = 0.0
            for axis in range(len(axes)):
                here, there = centres[centre, axis], centres[best, axis]
                lower, upper = low[node, axis], high[node, axis]
                corner = upper if here > there else lower
                own += (corner - here) ** 2
                rival += (corner - there) ** 2
            candidates[below, kept] = centre
            kept = np.uint32(kept + (own <= rival))

        if kept == 1:
            totals[best, 0] += mass[node]
            totals[best, 1] += scatter[node] + mass[node] * least
            for axis in range(len(axes)):
                totals[best, 2 + axis] += mass[node] * (mean[node, axis] - centres[best, axis])
            if len(labels):
                for point in range(np.uint32(start[node]), np.uint32(stop[node])):
                    labels[point] = best
        elif right[node]:
            for child in (np.int64(right[node]), np.int64(node) + 1):
                pending[waiting, 0], pending[waiting, 1], pending[waiting, 2] = child, below, kept
                waiting += 1
        else:
            for point in range(np.uint32(start[node]), np.uint32(stop[node])):
                least = np.inf
                for slot in range(kept):
                    centre = candidates[below, slot]
                    square = 0.0
                    for axis in range(len(axes)):
                        square += (points[point, axis] - centres[centre, axis]) ** 2
                    best, least = (centre, square) if square < least else (best, least)
                weight = weights[point]
                totals[best, 0] += weight
                totals[best, 1] += weight * least
                for axis in range(len(axes)):
                    totals[best, 2 + axis] += weight * (points[point, axis] - centres[best, axis])
                if len(labels):
                    labels[point] = best
    return totals
