"""EF-means' first step: one pass over the points, opening a centre wherever none is near."""

import numpy as np

from clustering.spatial.kernels import Floats, Ints, kernel
from clustering.spatial.tree import Axes, Tree

# A new centre's mean distance to the others is taken from at most this many of them.
SAMPLED_CENTRES = 128


def evolve(tree: Tree, alpha: float, random: np.random.RandomState) -> Floats:
    """Return the small centres, about 2 / alpha² of them for a city."""
    # Sorting by these times is the order in which shuffled repeats would first turn up.
    order = np.argsort(random.standard_exponential(len(tree.points)) / tree.weights)
    plane = [0, min(1, len(tree.axes) - 1)]
    low, sides = tree.low[0, plane], (tree.high[0] - tree.low[0])[plane]
    cell = max(sides.max() * np.clip(alpha / 2, 1 / 512, 1), 1e-290)
    firsts = np.full((sides / cell).astype(int) + 1, -1, np.int32)
    points = tree.points.take(order, axis=0)
    count = _evolve(tree.axes, points, tree.weights[order], float(alpha), low, cell, firsts)
    return points[:count].copy()


@kernel
def _evolve(
    axes: Axes,
    points: Floats,
    weights: Floats,
    alpha: float,
    low: Floats,
    cell: float,
    firsts: Ints,
) -> int:
    """Overwrite the first points with the centres, and return how many there are.

    Centres are found through a grid on the first two axes. Each cell has a linked list, which
    begins in `firsts` and goes on in `nexts`.
    """
    second = min(1, len(axes) - 1)
    columns, rows = firsts.shape
    nexts = np.empty(len(points), np.int32)
    homes = np.empty((len(points), 2), np.int32)
    count, distances, reach = 0, 0.0, 0.0
    for point in range(len(points)):
        x, y = (points[point, 0] - low[0]) / cell, (points[point, second] - low[1]) / cell
        span = min(reach / cell, columns + rows)
        best, least = -1, reach * reach
        for column in range(max(int(x - span), 0), min(int(x + span) + 1, columns)):
            for row in range(max(int(y - span), 0), min(int(y + span) + 1, rows)):
                centre = firsts[column, row]
                while centre >= 0:
                    square = 0.0
                    for axis in range(len(axes)):
                        square += (points[point, axis] - points[centre, axis]) ** 2
                    best, least = (centre, square) if square <= least else (best, least)
                    centre = nexts[centre]

        if best < 0:
            best, stride, total, sampled = count, count // SAMPLED_CENTRES + 1, 0.0, 0
            for centre in range(count % stride, count, stride):
                square = 0.0
                for axis in range(len(axes)):
                    square += (points[point, axis] - points[centre, axis]) ** 2
                total += np.sqrt(square)
                sampled += 1
            if count:
                distances += total / sampled * count
                reach = alpha * distances / (count * (count + 1) / 2)
            count += 1
            for axis in range(len(axes)):
                points[best, axis] = points[point, axis]
            weights[best], homes[best, 0] = weights[point], -1
        else:
            weights[best] += weights[point]
            for axis in range(len(axes)):
                gap = points[point, axis] - points[best, axis]
                points[best, axis] += gap * weights[point] / weights[best]

        column = min(int((points[best, 0] - low[0]) / cell), columns - 1)
        row = min(int((points[best, second] - low[1]) / cell), rows - 1)
        old_column, old_row = homes[best, 0], homes[best, 1]
        if column == old_column and row == old_row:
            continue
        if old_column >= 0:
            centre = firsts[old_column, old_row]
            if centre == best:
                firsts[old_column, old_row] = nexts[best]
            else:
                while nexts[centre] != best:
                    centre = nexts[centre]
                nexts[centre] = nexts[best]
        nexts[best], firsts[column, row] = firsts[column, row], best
        homes[best, 0], homes[best, 1] = column, row
    return count
