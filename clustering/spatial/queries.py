"""Questions about the neighbourhood of a place: the nearest points, and the weight in a disc."""

import numpy as np

from clustering.spatial.kernels import Floats, Ints, kernel, run_each, run_spans
from clustering.spatial.tree import MAX_DEPTH, Tree, branches

SPAN = 4096


def nearest(
    tree: Tree, places: Floats, count: int = 1, reach: float = np.inf
) -> tuple[Ints, Floats]:
    """Return the `count` nearest points within `reach` of each place, and their squared distances.

    Both have shape (places, count), nearest first, with -1 where there are too few points.
    A tie goes to the first point in the tree.
    """
    found = np.full((len(places), count), -1, np.int32)
    squares = np.full((len(places), count), np.nextafter(float(reach) ** 2, np.inf))
    run_spans(lambda a, b: _nearest(tree, places[a:b], found[a:b], squares[a:b]), len(places), SPAN)
    return found, squares


def quartic_weights(tree: Tree, places: Floats, radius: float) -> Floats:
    """Return the weight around each place. At distance d, (1 - d² / radius²)² of it counts."""
    totals = np.empty(len(places))
    limit = float(radius) ** 2
    run_spans(lambda a, b: _quartic(tree, places[a:b], limit, totals[a:b]), len(places), SPAN)
    return totals


def crowded_points(tree: Tree, radius: float, enough: float) -> np.ndarray:
    """Return whether each of the tree's points has `enough` weight within `radius`."""
    crowded = np.zeros(len(tree.points), np.bool_)
    limit, enough = float(radius) ** 2, float(enough)
    run_each(lambda node: _crowded(tree, node, limit, enough, crowded), branches(tree, 16384))
    return crowded


@kernel
def _nearest(tree: Tree, places: Floats, found: Ints, squares: Floats) -> None:
    axes, points, _, _, _, start, stop, right, low, high, _, _, _ = tree
    last = found.shape[1] - 1
    pending, gaps = np.empty(MAX_DEPTH, np.uint32), np.empty(MAX_DEPTH)
    for place in range(len(places)):
        pending[0], gaps[0], waiting = 0, 0.0, 1
        worst = squares[place, last]
        while waiting:
            waiting -= 1
            node = pending[waiting]
            if gaps[waiting] > worst:
                continue
            if right[node]:
                first, second = np.uint32(node + 1), np.uint32(right[node])
                near = far = 0.0
                for axis in range(len(axes)):
                    value = places[place, axis]
                    near += (min(max(value, low[first, axis]), high[first, axis]) - value) ** 2
                    far += (min(max(value, low[second, axis]), high[second, axis]) - value) ** 2
                first, second = (second, first) if far < near else (first, second)
                pending[waiting], gaps[waiting] = second, max(near, far)
                pending[waiting + 1], gaps[waiting + 1] = first, min(near, far)
                waiting += 2
                continue
            for point in range(np.uint32(start[node]), np.uint32(stop[node])):
                square = 0.0
                for axis in range(len(axes)):
                    square += (points[point, axis] - places[place, axis]) ** 2
                if square > worst:
                    continue
                slot = last
                while slot >= 0 and (
                    square < squares[place, slot]
                    or (square == squares[place, slot] and point < found[place, slot])
                ):
                    if slot < last:
                        found[place, slot + 1] = found[place, slot]
                        squares[place, slot + 1] = squares[place, slot]
                    found[place, slot], squares[place, slot] = point, square
                    slot -= 1
                worst = squares[place, last]


@kernel
def _quartic(tree: Tree, places: Floats, limit: float, totals: Floats) -> None:
    axes, points, weights, _, _, start, stop, right, low, high, _, _, _ = tree
    pending = np.empty(MAX_DEPTH, np.uint32)
    shrink = 1 / limit
    for place in range(len(places)):
        pending[0], waiting, total = 0, 1, 0.0
        while waiting:
            waiting -= 1
            node = pending[waiting]
            if right[node]:
                for child in (np.uint32(right[node]), np.uint32(node + 1)):
                    gap = 0.0
                    for axis in range(len(axes)):
                        value = places[place, axis]
                        gap += (min(max(value, low[child, axis]), high[child, axis]) - value) ** 2
                    pending[waiting] = child
                    waiting += gap < limit
                continue
            for point in range(np.uint32(start[node]), np.uint32(stop[node])):
                square = 0.0
                for axis in range(len(axes)):
                    square += (points[point, axis] - places[place, axis]) ** 2
                total += weights[point] * max(1 - square * shrink, 0.0) ** 2
        totals[place] = total


@kernel
def _crowded(tree: Tree, root: int, limit: float, enough: float, crowded: np.ndarray) -> None:
    """Walk down from `root`, handing each node the nodes that lie partly within its reach.

    Nodes that are wholly within reach only add to its `sure` weight. Most nodes are settled by
    that, or by the lack of weight in reach, before any of their points is looked at.
    """
    axes, points, weights, _, _, start, stop, right, low, high, mass, _, _ = tree
    rim = np.empty(2 * len(mass) + 1, np.uint32)  # The lists of the nodes above, end to end.
    rim[0] = 0
    pending, sures = np.empty((MAX_DEPTH, 3), np.int64), np.empty(MAX_DEPTH)
    pending[0, 0], pending[0, 1], pending[0, 2], sures[0] = root, 0, 1, 0.0
    opening = np.empty(MAX_DEPTH, np.uint32)
    waiting = 1
    while waiting:
        waiting -= 1
        node, first, last = np.uint32(pending[waiting, 0]), pending[waiting, 1], pending[waiting, 2]
        if last + len(mass) > len(rim):
            longer = np.empty(2 * len(rim), np.uint32)
            for slot in range(last):
                longer[slot] = rim[slot]
            rim = longer
        sure, unsure, end = sures[waiting], 0.0, last
        for slot in range(first, last):
            opening[0], unopened = rim[slot], 1
            while unopened and sure < enough:
                unopened -= 1
                other = opening[unopened]
                near = far = own = theirs = 0.0
                for axis in range(len(axes)):
                    below = low[other, axis] - high[node, axis]
                    above = low[node, axis] - high[other, axis]
                    near += max(max(below, above), 0.0) ** 2
                    far += min(below, above) ** 2
                    own += high[node, axis] - low[node, axis]
                    theirs += high[other, axis] - low[other, axis]
                if near > limit:
                    continue
                if far <= limit:
                    sure += mass[other]
                elif right[other] and (theirs > own or not right[node]):
                    opening[unopened], opening[unopened + 1] = right[other], other + 1
                    unopened += 2
                else:
                    rim[end] = other
                    end += 1
                    unsure += mass[other]
        if sure >= enough:
            for point in range(start[node], stop[node]):
                crowded[point] = True
        elif sure + unsure < enough:
            continue
        elif right[node]:
            for child in (np.int64(right[node]), np.int64(node) + 1):
                pending[waiting, 0], pending[waiting, 1], pending[waiting, 2] = child, last, end
                sures[waiting] = sure
                waiting += 1
        else:
            for point in range(np.uint32(start[node]), np.uint32(stop[node])):
                total = sure
                for slot in range(last, end):
                    other = rim[slot]
                    near = 0.0
                    for axis in range(len(axes)):
                        value = points[point, axis]
                        near += (min(max(value, low[other, axis]), high[other, axis]) - value) ** 2
                    if near > limit:
                        continue
                    for neighbour in range(np.uint32(start[other]), np.uint32(stop[other])):
                        square = 0.0
                        for axis in range(len(axes)):
                            square += (points[neighbour, axis] - points[point, axis]) ** 2
                        total += weights[neighbour] * (square <= limit)
                    if total >= enough:
                        crowded[point] = True
                        break
