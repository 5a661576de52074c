"""Kernels that move one centre at a time and refine only the clusters around it.

`plain` is true for the sum of distances, and false for the sum of their squares.
"""

import numpy as np

from clustering.spatial.kernels import Floats, Ints, kernel

# The columns of a tally. The pull along each axis follows them.
ERROR, MASS, GRIP, RESTING, PULL = range(5)
NEIGHBOURS = 8
LOCAL_STEPS = 12
# Any stride below 2 still lowers the objective, and a long one needs fewer steps.
STRIDE = 1.5
# A trial ends when this many more gains like its last would not make it an improvement.
PATIENCE = 4


@kernel
def tally(points: Floats, weights: Floats, labels: Ints, centres: Floats, plain: bool) -> Floats:
    """Return a row for each centre: its error, its weight, and what `shift` needs."""
    totals = np.zeros((len(centres), PULL + points.shape[1]))
    for point in range(len(points)):
        centre, square = np.uint32(labels[point]), 0.0
        for axis in range(points.shape[1]):
            square += (points[point, axis] - centres[centre, axis]) ** 2
        grip = weights[point]
        totals[centre, MASS] += grip
        if plain:
            if square == 0:
                totals[centre, RESTING] += grip
                continue
            grip /= np.sqrt(square)
        totals[centre, ERROR] += grip * square
        totals[centre, GRIP] += grip
        for axis in range(points.shape[1]):
            totals[centre, PULL + axis] += grip * (points[point, axis] - centres[centre, axis])
    return totals


@kernel
def shift(centres: Floats, totals: Floats, stride: float) -> None:
    """Take a Lloyd step, or Weiszfeld's as Vardi and Zhang mend it for a centre on a point."""
    for centre in range(len(centres)):
        force = 0.0
        for axis in range(centres.shape[1]):
            force += totals[centre, PULL + axis] ** 2
        force = np.sqrt(force)
        if force > totals[centre, RESTING]:
            scale = stride * (1 - totals[centre, RESTING] / force) / totals[centre, GRIP]
            for axis in range(centres.shape[1]):
                centres[centre, axis] += scale * totals[centre, PULL + axis]


@kernel
def try_moves(
    points: Floats,
    weights: Floats,
    labels: Ints,
    centres: Floats,
    totals: Floats,
    targets: Floats,
    movers: Ints,
    sites: Ints,
    plain: bool,
) -> None:
    """Make a trial for each row of `movers` and `sites`, and keep it in place if it is better."""
    members = np.empty(len(points) + 1, np.uint32)
    for trial in range(len(movers)):
        mover = _least_useful(movers[trial], centres, totals, plain)
        site = _landing(sites[trial], targets[mover], points, labels, totals)
        inside = np.zeros(len(centres), np.bool_)
        _mark_nearest(centres, centres[mover], inside)
        _mark_nearest(centres, points[site], inside)
        inside[mover] = True

        region, size, bar = np.empty(len(centres), np.int64), 0, 0.0
        local = np.empty_like(centres)
        for centre in range(len(centres)):
            if inside[centre]:
                _copy(points[site] if centre == mover else centres[centre], local[size])
                region[size], size, bar = centre, size + 1, bar + totals[centre, ERROR]
        count = 0
        for point in range(len(points)):
            members[np.uint32(count)] = point
            count += inside[np.uint32(labels[point])]

        cost, found, sums = _refine(points, weights, members[:count], local[:size], plain, bar)
        if cost < bar:
            for slot in range(size):
                _copy(local[slot], centres[region[slot]])
                _copy(sums[slot], totals[region[slot]])
            for slot in range(count):
                labels[members[slot]] = region[found[slot]]


@kernel
def _least_useful(candidates: Ints, centres: Floats, totals: Floats, plain: bool) -> int:
    """Return the candidate that is cheapest to merge with another centre, as Ward reckons it."""
    chosen, least = candidates[0], np.inf
    for centre in candidates:
        for other in range(len(centres)):
            own, theirs = totals[centre, MASS], totals[other, MASS]
            square = _square(centres[centre], centres[other])
            loss = own * theirs / (own + theirs) * (np.sqrt(square) if plain else square)
            if other != centre and loss < least:
                chosen, least = centre, loss
    return chosen


@kernel
def _landing(sites: Ints, target: Floats, points: Floats, labels: Ints, totals: Floats) -> int:
    """Take from each row the site in the worst cluster, and return the one nearest the target."""
    chosen, least = sites[0, 0], np.inf
    for row in range(len(sites)):
        worst = sites[row, 0]
        for site in sites[row]:
            if totals[labels[site], ERROR] > totals[labels[worst], ERROR]:
                worst = site
        square = _square(points[worst], target)
        if square < least:
            chosen, least = worst, square
    return chosen


@kernel
def _mark_nearest(centres: Floats, place: Floats, inside: np.ndarray) -> None:
    squares = np.empty(len(centres))
    for centre in range(len(centres)):
        squares[centre] = _square(centres[centre], place)
    for _ in range(NEIGHBOURS):
        nearest, least = 0, np.inf
        for centre in range(len(centres)):
            if squares[centre] < least:
                nearest, least = centre, squares[centre]
        inside[nearest], squares[nearest] = True, np.inf


@kernel
def _refine(
    points: Floats, weights: Floats, members: Ints, centres: Floats, plain: bool, bar: float
) -> tuple[float, Ints, Floats]:
    """Step `centres` on some of the points, while they have a hope of costing less than `bar`."""
    count, dimensions = len(members), points.shape[1]
    rows, columns = np.empty((count, dimensions)), np.empty((dimensions, count))
    masses, labels = np.empty(count), np.zeros(count, np.int32)
    for slot in range(count):
        masses[slot] = weights[members[slot]]
        for axis in range(dimensions):
            rows[slot, axis] = columns[axis, slot] = points[members[slot], axis]
    last, steps = np.inf, 0
    while True:
        _label(columns, centres, labels)
        totals, cost = tally(rows, masses, labels, centres, plain), 0.0
        for centre in range(len(centres)):
            cost += totals[centre, ERROR]
        gain = last - cost
        if steps == LOCAL_STEPS or gain <= 1e-5 * cost or cost - PATIENCE * gain > bar:
            return cost, labels, totals
        shift(centres, totals, STRIDE)
        last, steps = cost, steps + 1


@kernel
def _label(columns: Floats, centres: Floats, labels: Ints) -> None:
    # The points are innermost, so that these loops compile to vector instructions.
    count, final = len(labels), len(columns) - 1
    least, squares = np.empty(count), np.zeros(count)
    for point in range(count):
        least[point] = np.inf
    for centre in range(len(centres)):
        for axis in range(final):
            origin, column = centres[centre, axis], columns[axis]
            for point in range(count):
                squares[point] = (squares[point] if axis else 0.0) + (column[point] - origin) ** 2
        origin, column = centres[centre, final], columns[final]
        for point in range(count):
            square = squares[point] + (column[point] - origin) ** 2
            labels[point] += (square < least[point]) * (centre - labels[point])
            least[point] = min(least[point], square)


@kernel
def _square(one: Floats, other: Floats) -> float:
    total = 0.0
    for axis in range(len(one)):
        total += (one[axis] - other[axis]) ** 2
    return total


@kernel
def _copy(source: Floats, target: Floats) -> None:
    # Slice assignment takes seconds to compile.
    for position in range(len(source)):
        target[position] = source[position]
