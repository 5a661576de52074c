"""The fuzzy core: C-means memberships and centre steps, with or without a prior on the centres.

A step takes the points a tile at a time and never holds an n x k matrix. Every inner loop runs
across the tile, with a running sum for each lane, so it vectorises without reordering any sum.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from clustering.spatial.index import Index
from clustering.spatial.kernels import Floats, as_floats, kernel, run_spans

TILE = 128
TINY = 1e-300  # Added to squared distances, so that a point on a centre needs no special case.


class Prior(NamedTuple):
    """A Gaussian over the centres. Its precision is diagonal along the columns of `axes`."""

    mean: Floats
    axes: Floats
    precisions: Floats

    def penalties(self, centres: Floats) -> Floats:
        """Return each centre's squared Mahalanobis distance from the mean."""
        return np.square((centres - self.mean) @ self.axes) @ self.precisions


class Descent(NamedTuple):
    """How to run the closed-form steps."""

    m: float
    max_iter: int
    tol: float


class Fit(NamedTuple):
    """Centres, and the objective after each step towards them."""

    centres: Floats
    history: Floats


def summary_size(count: int) -> int:
    """Return how many weighted points are enough to place `count` centres."""
    return max(4096, 40 * count)


def descend(
    points: Floats, weights: Floats, centres: Floats, descent: Descent, prior: Prior | None = None
) -> Fit:
    """Alternate memberships and centres until a step gains less than `tol` of the objective."""
    history = []
    before, moved = step(points, weights, centres, descent.m, prior)
    for _ in range(descent.max_iter):
        centres = moved
        after, moved = step(points, weights, centres, descent.m, prior)
        history.append(after)
        if abs(before - after) <= descent.tol * after:
            break
        before = after
    return Fit(centres, np.array(history))


def descend_in_stages(
    index: Index, centres: Floats, descent: Descent, prior: Prior | None = None
) -> Fit:
    """Descend on ever finer summaries, so that few steps are left to take on all the points."""
    size = summary_size(len(centres))
    while 4 * size < len(index.tree.points):
        summary = index.summary(size)
        centres = descend(summary.points, summary.weights, centres, descent, prior).centres
        size *= 8
    return descend(index.tree.points, index.tree.weights, centres, descent, prior)


def step(
    points: Floats, weights: Floats, centres: Floats, m: float, prior: Prior | None = None
) -> tuple[float, Floats]:
    """Return the objective at `centres`, and the best centres for the memberships there.

    The objective is Σ w uᵐ d², or with a prior, half of that and of the centres' penalties.
    """
    centres, power = as_floats(centres), _power(m)
    parts = run_spans(
        lambda a, b: _total(points[a:b], weights[a:b], centres, power),
        len(points),
        _span(len(points), len(centres)),
    )
    error, totals = sum(part[0] for part in parts), sum(part[1] for part in parts)
    masses, pulls = totals[:, :1], totals[:, 1:]
    if prior is None:
        return error, centres + pulls / np.maximum(masses, TINY)
    pulls = pulls @ prior.axes + (prior.mean - centres) @ prior.axes * prior.precisions
    moved = centres + pulls / (masses + prior.precisions) @ prior.axes.T
    return (error + float(prior.penalties(centres).sum())) / 2, moved


def top_memberships(points: Floats, centres: Floats, m: float) -> Floats:
    """Return each point's membership of its nearest centre."""
    tops, centres, power = np.empty(len(points)), as_floats(centres), _power(m)
    run_spans(lambda a, b: _tops(points[a:b], centres, power, tops[a:b]), len(points), 8192)
    return tops


def all_memberships(points: Floats, centres: Floats, m: float) -> Floats:
    """Return the (n, k) memberships, in proportion to d^(-2 / (m - 1))."""
    shares = cdist(points, centres, "sqeuclidean")
    shares += TINY
    np.divide(shares.min(axis=1, keepdims=True), shares, out=shares)
    shares **= _power(m)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def _power(m: float) -> float:
    # In floating point, 1 / (1.2 - 1) just misses 5, and with it the fast path.
    return float(f"{1 / (m - 1):.14g}")


def _span(points: int, centres: int) -> int:
    """Return a span that is worth a thread, and leaves few partial totals to add up."""
    return TILE * max(2048 // centres, points // (32 * TILE), 8)


@kernel
def _grade(
    points: Floats, centres: Floats, power: float, tile: Floats, grades: Floats
) -> tuple[Floats, Floats]:
    """Copy up to TILE points into the columns of `tile`, and grade them against each centre.

    With r the least squared distance over this one, a membership is r^power over the sum of
    those. Write r^(power + 1) to `grades`, and return the least squared distances and the sums.
    """
    least, sums = np.full(TILE, np.inf), np.zeros(TILE)
    for lane in range(len(points)):
        for axis in range(len(tile)):
            tile[axis, lane] = points[lane, axis]
    for centre in range(len(centres)):
        for lane in range(TILE):
            grades[centre, lane] = TINY
        for axis in range(len(tile)):
            origin = centres[centre, axis]
            for lane in range(TILE):
                grades[centre, lane] += (tile[axis, lane] - origin) ** 2
        for lane in range(TILE):
            square, lowest = grades[centre, lane], least[lane]
            least[lane] = square if square < lowest else lowest
    for centre in range(len(centres)):
        if power == 1 or power == 5:
            for lane in range(TILE):
                ratio = least[lane] / grades[centre, lane]
                share = ratio if power == 1 else ratio * (ratio * ratio) ** 2
                sums[lane] += share
                grades[centre, lane] = share * ratio
        else:
            for lane in range(len(points)):
                ratio = least[lane] / grades[centre, lane]
                share = ratio * ratio if power == 2 else ratio**power
                sums[lane] += share
                grades[centre, lane] = share * ratio
    return least, sums


@kernel
def _total(points: Floats, weights: Floats, centres: Floats, power: float) -> tuple[float, Floats]:
    """Return Σ w uᵐ d², and a row for each centre: Σ w uᵐ, then Σ w uᵐ (x - centre)."""
    count, dimensions = centres.shape
    tile, grades = np.zeros((dimensions, TILE)), np.empty((count, TILE))
    lanes, scales = np.zeros((count, 1 + dimensions, TILE)), np.empty(TILE)
    error, m = 0.0, 1 + 1 / power
    for start in range(0, len(points), TILE):
        size = min(TILE, len(points) - start)
        least, sums = _grade(points[start : start + size], centres, power, tile, grades)
        for lane in range(size):
            total = sums[lane]
            scales[lane] = weights[start + lane] / (total * total if power == 1 else total**m)
            error += scales[lane] * total * least[lane]
        for lane in range(size, TILE):
            scales[lane] = 0.0
        for centre in range(count):
            for lane in range(TILE):
                grades[centre, lane] *= scales[lane]
                lanes[centre, 0, lane] += grades[centre, lane]
            for axis in range(dimensions):
                origin, row = centres[centre, axis], lanes[centre, 1 + axis]
                for lane in range(TILE):
                    row[lane] += grades[centre, lane] * (tile[axis, lane] - origin)
    totals = np.zeros((count, 1 + dimensions))
    for lane in range(TILE):
        for centre in range(count):
            for column in range(1 + dimensions):
                totals[centre, column] += lanes[centre, column, lane]
    return error, totals


@kernel
def _tops(points: Floats, centres: Floats, power: float, tops: Floats) -> None:
    tile, grades = np.zeros((centres.shape[1], TILE)), np.empty((len(centres), TILE))
    for start in range(0, len(points), TILE):
        size = min(TILE, len(points) - start)
        sums = _grade(points[start : start + size], centres, power, tile, grades)[1]
        for lane in range(size):
            tops[start + lane] = 1 / sums[lane]
