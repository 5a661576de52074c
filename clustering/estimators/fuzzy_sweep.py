"""One pass of fuzzy C-means over the points, which never holds all their memberships.

With r the least squared distance over a centre's, and p = 1 / (m - 1), a membership is r^p / S,
where S is the point's sum of r^p. As p m = p + 1, its m-th power is r^p r / S^m. So a pair costs
one division and, where p is whole, a few products; and since r is at most 1, nothing overflows.
"""

from typing import NamedTuple

import numba
import numpy as np

from clustering.estimators.powers import raise_to
from clustering.spatial.kernels import Floats, kernel, run_spans

TILE = 128  # Inner loops run along this many points, which lets them use vector instructions.
NO_VALUES, NO_TABLE = np.empty(0), np.empty((0, 0))


class Sums(NamedTuple):
    """Each centre's Σ w u^m and Σ w u^m (x - y), and the objective Σ w u^m d²."""

    masses: Floats
    pulls: Floats
    error: float


def sweep(points: Floats, weights: Floats, centres: Floats, m: float) -> Sums:
    """Return the sums under the best memberships for `centres`, in O(n k d)."""
    totals = _run(points, weights, centres, m)
    return Sums(totals[:-1, 0], totals[:-1, 1:], float(totals[-1, 0]))


def certainty(points: Floats, centres: Floats, m: float) -> Floats:
    """Return each point's membership of its nearest centre."""
    sure = np.empty(len(points))
    _run(points, NO_VALUES, centres, m, sure=sure)
    return sure


def memberships(points: Floats, centres: Floats, m: float) -> Floats:
    """Return each point's membership of every centre, of shape (n, k)."""
    sure, table = np.empty(len(points)), np.empty((len(points), len(centres)))
    _run(points, NO_VALUES, centres, m, sure, table)
    table *= sure[:, None]
    return table


def _run(
    points: Floats,
    weights: Floats,
    centres: Floats,
    m: float,
    sure: Floats = NO_VALUES,
    table: Floats = NO_TABLE,
) -> Floats:
    power = 1 / (float(m) - 1)
    if abs(power - round(power)) < 1e-13 * power:  # 1 / (1.2 - 1) misses 5 by rounding.
        power = float(round(power))
    parts = run_spans(
        lambda a, b: _sweep(points[a:b], weights[a:b], centres, power, sure[a:b], table[a:b]),
        len(points),
        TILE * max(8, 2048 // len(centres)),
    )
    return sum(parts[1:], parts[0])


@numba.njit(fastmath={"reassoc"})
def _moment(grips: Floats, scales: Floats, values: Floats, origin: float, count: int) -> float:
    # Only this sum may be regrouped. The grouping is fixed at compile time, so results repeat.
    total = 0.0
    for i in range(count):
        total += grips[i] * scales[i] * (values[i] - origin)
    return total


@kernel
def _sweep(
    points: Floats, weights: Floats, centres: Floats, power: float, sure: Floats, table: Floats
) -> Floats:
    """Return a row for each centre (mass, then pulls), and a last that starts with the error."""
    clusters, dimensions = centres.shape
    totals = np.zeros((clusters + 1, dimensions + 1))
    columns, pairs = np.empty((dimensions, TILE)), np.empty((clusters, TILE))
    least, sums, close, scales = np.empty(TILE), np.empty(TILE), np.empty(TILE), np.empty(TILE)
    ones = np.ones(TILE)
    for first in range(0, len(points), TILE):
        count = min(TILE, len(points) - first)
        for i in range(count):
            least[i], sums[i] = np.inf, 0.0
            for axis in range(dimensions):
                columns[axis, i] = points[first + i, axis]

        for centre in range(clusters):
            for i in range(count):
                pairs[centre, i] = 1e-300  # A point on a centre gets r = 1, not 0 / 0.
            for axis in range(dimensions):
                origin = centres[centre, axis]
                for i in range(count):
                    pairs[centre, i] += (columns[axis, i] - origin) ** 2
            for i in range(count):
                least[i] = min(least[i], pairs[centre, i])

        for centre in range(clusters):
            if power == 1 or power == 5:
                for i in range(count):
                    ratio = least[i] / pairs[centre, i]
                    close[i] = ratio if power == 1 else (ratio * ratio) ** 2 * ratio
                    pairs[centre, i] = close[i] * ratio
            else:
                for i in range(count):
                    close[i] = pairs[centre, i] = least[i] / pairs[centre, i]
                raise_to(close, power, count)
                for i in range(count):
                    pairs[centre, i] *= close[i]
            for i in range(count):
                sums[i] += close[i]
            if len(table):
                for i in range(count):
                    table[first + i, centre] = close[i]

        if len(sure):
            for i in range(count):
                sure[first + i] = 1 / sums[i]
            continue
        error = 0.0
        for i in range(count):
            share = weights[first + i] / (sums[i] if power == 1 else sums[i] ** (1 / power))
            scales[i] = share / sums[i]
            error += share * least[i]
        totals[clusters, 0] += error
        for centre in range(clusters):
            grips = pairs[centre]
            totals[centre, 0] += _moment(grips, scales, ones, 0.0, count)
            for axis in range(dimensions):
                origin = centres[centre, axis]
                totals[centre, 1 + axis] += _moment(grips, scales, columns[axis], origin, count)
    return totals
