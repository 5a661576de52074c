"""Moves one centre at a time, and judges each move on the clusters that it disturbs."""

import numpy as np

from clustering.spatial.assign import assign_node
from clustering.spatial.kernels import Floats, Ints, kernel
from clustering.spatial.tree import Axes, Tree

NEIGHBOURS = 8  # Centres refined at each end of a move.
LOCAL_STEPS = 20
RIVALS = 6  # Centres drawn for a move, of which the least useful goes.
SITES = 3  # Landing sites drawn for a move, of which the nearest to the target wins.
DRAWS = RIVALS + 2 * SITES
# Any stride below 2 still descends, and a long one crosses flat stretches in fewer steps.
STRIDE = 1.6


@kernel
def try_moves(tree: Tree, centres: Floats, targets: Floats, draws: Floats, squared: bool) -> float:
    """Try a move for each row of `DRAWS` uniform `draws`, and keep in `centres` those that help.

    Return the objective of the centres over the tree's points.
    """
    axes, points, weights = tree.axes, tree.points, tree.weights
    labels, costs = np.empty(len(points), np.int32), np.empty(len(points))
    running = np.empty(len(points))
    masses, errors = np.empty(len(centres)), np.empty(len(centres))
    # Local refinement leaves seams, which steps over all the centres close.
    for step in range(3):
        assign_node(tree, np.int64(0), centres, labels)
        moved, total = recentre(axes, points, weights, labels, centres, squared, 1.0, costs)
        if step < 2:
            _copy(moved, centres)
    changed = True
    for move in range(len(draws) + 1):
        if changed:
            total = _tally(weights, labels, costs, masses, errors, running)
        if move == len(draws) or total == 0:
            break
        mover = _least_useful(centres, masses, draws[move], squared)
        site = _landing(points, labels, errors, running, targets[mover], draws[move])
        changed = _try_move(axes, points, weights, labels, costs, centres, mover, site, squared)
    return total


@kernel
def recentre(
    axes: Axes,
    points: Floats,
    weights: Floats,
    labels: Ints,
    centres: Floats,
    squared: bool,
    stride: float,
    costs: Floats,
) -> tuple[Floats, float]:
    """Return the centres after a step to their means or medians, and the objective before it.

    Each point's part of that objective goes to `costs`. The median's step is Weiszfeld's, with
    Vardi and Zhang's rule for a centre that sits on a point.
    """
    moved = np.zeros(centres.shape)
    masses, underfoot = np.zeros(len(centres)), np.zeros(len(centres))
    total = 0.0
    for point in range(len(points)):
        centre, weight, square = np.uint32(labels[point]), weights[point], 0.0
        for axis in range(len(axes)):
            square += (points[point, axis] - centres[centre, axis]) ** 2
        cost = weight * (square if squared else np.sqrt(square))
        costs[point] = cost
        total += cost
        if not squared:
            if square == 0:
                underfoot[centre] += weight
                continue
            weight = cost / square
        masses[centre] += weight
        for axis in range(len(axes)):
            moved[centre, axis] += weight * (points[point, axis] - centres[centre, axis])
    for centre in range(len(centres)):  # type: ignore[assignment]
        pull = 0.0
        for axis in range(len(axes)):
            pull += moved[centre, axis] ** 2
        pull, share = np.sqrt(pull), 0.0
        if pull > underfoot[centre]:
            share = stride * (1 - underfoot[centre] / pull) / masses[centre]
        for axis in range(len(axes)):
            moved[centre, axis] = centres[centre, axis] + share * moved[centre, axis]
    return moved, total


@kernel
def _tally(
    weights: Floats, labels: Ints, costs: Floats, masses: Floats, errors: Floats, running: Floats
) -> float:
    for centre in range(len(masses)):
        masses[centre] = errors[centre] = 0.0
    total = 0.0
    for point in range(len(labels)):
        masses[np.uint32(labels[point])] += weights[point]
        errors[np.uint32(labels[point])] += costs[point]
        total += costs[point]
        running[point] = total
    return total


@kernel
def _least_useful(centres: Floats, masses: Floats, draws: Floats, squared: bool) -> int:
    """Of a few random centres, return the cheapest to merge into another, by Ward's measure."""
    chosen, least = 0, np.inf
    for rival in range(min(RIVALS, 1 + len(centres) // 8)):
        centre = int(draws[rival] * len(centres))
        for other in range(len(centres)):
            gap = _square(centres, other, centres[centre])
            mass = masses[centre] * masses[other] / (masses[centre] + masses[other] + 1e-300)
            cost = mass * (gap if squared else np.sqrt(gap))
            if other != centre and cost < least:
                chosen, least = centre, cost
    return chosen


@kernel
def _landing(
    points: Floats, labels: Ints, errors: Floats, running: Floats, target: Floats, draws: Floats
) -> int:
    """Of a few costly points in costly clusters, return the nearest to `target`."""
    chosen, least = 0, np.inf
    for site in range(RIVALS, DRAWS, 2):
        one, other = _draw(running, draws[site]), _draw(running, draws[site + 1])
        point = one if errors[labels[one]] >= errors[labels[other]] else other
        gap = _square(points, point, target)
        if gap < least:
            chosen, least = point, gap
    return chosen


@kernel
def _try_move(
    axes: Axes,
    points: Floats,
    weights: Floats,
    labels: Ints,
    costs: Floats,
    centres: Floats,
    mover: int,
    site: int,
    squared: bool,
) -> bool:
    """Put a centre on a point, refine the clusters at both ends, and keep them if they gain."""
    disturbed = np.zeros(len(centres), np.bool_)
    disturbed[mover] = True
    _mark_nearest(centres, centres[mover], disturbed)
    _mark_nearest(centres, points[site], disturbed)
    active, members = _chosen(disturbed, np.arange(len(centres))), _chosen(disturbed, labels)
    rows, columns = np.empty((len(members), len(axes))), np.empty((len(axes), len(members)))
    masses, trial = np.empty(len(members)), np.empty((len(active), len(axes)))
    before = 0.0
    for slot, point in enumerate(members):
        masses[slot] = weights[point]
        before += costs[point]
        for axis in range(len(axes)):
            rows[slot, axis] = columns[axis, slot] = points[point, axis]
    for slot, centre in enumerate(active):
        for axis in range(len(axes)):
            trial[slot, axis] = points[site, axis] if centre == mover else centres[centre, axis]

    owners, parts = np.empty(len(members), np.int32), np.empty(len(members))
    previous = after = np.inf
    for step in range(LOCAL_STEPS):
        _label_columns(columns, trial, owners)
        stride = STRIDE if step else 1.0
        moved, after = recentre(axes, rows, masses, owners, trial, squared, stride, parts)
        gain, left = previous - after, LOCAL_STEPS - 1 - step
        # Gains shrink, so a move that would not catch up at half this pace is given up.
        if not left or gain <= 1e-5 * after or after - 0.5 * left * gain > before:
            break
        trial, previous = moved, after
    if after >= before:
        return False
    for slot, point in enumerate(members):
        labels[point], costs[point] = active[owners[slot]], parts[slot]
    for slot, centre in enumerate(active):
        for axis in range(len(axes)):
            centres[centre, axis] = trial[slot, axis]
    return True


@kernel
def _label_columns(columns: Floats, centres: Floats, labels: Ints) -> None:
    """Label by brute force, which beats a tree on so few centres since these loops vectorise."""
    last, count = len(columns) - 1, len(labels)
    least, squares = np.full(count, np.inf), np.zeros(count)
    for centre in range(len(centres)):
        for axis in range(last):
            origin = centres[centre, axis]
            for point in range(count):
                earlier = squares[point] if axis else 0.0
                squares[point] = earlier + (columns[axis, point] - origin) ** 2
        origin, name = centres[centre, last], np.int32(centre)
        for point in range(count):
            square, record = squares[point] + (columns[last, point] - origin) ** 2, least[point]
            labels[point] = name if square < record else labels[point]
            least[point] = min(square, record)


@kernel
def _mark_nearest(centres: Floats, place: Floats, marks: np.ndarray) -> None:
    gaps = np.empty(len(centres))
    for centre in range(len(centres)):
        gaps[centre] = _square(centres, centre, place)
    for _ in range(NEIGHBOURS):
        nearest, least = 0, np.inf
        for centre in range(len(centres)):
            if gaps[centre] < least:
                nearest, least = centre, gaps[centre]
        marks[nearest], gaps[nearest] = True, np.inf


@kernel
def _chosen(marks: np.ndarray, labels: Ints) -> Ints:
    """Return the positions of the marked labels."""
    found, count = np.empty(len(labels), np.uint32), 0
    for position in range(len(labels)):
        if marks[np.uint32(labels[position])]:
            found[count] = position
            count += 1
    return found[:count]


@kernel
def _draw(running: Floats, share: float) -> int:
    """Return where a running total passes `share` of its end."""
    first, last = 0, len(running) - 1
    while first < last:
        middle = (first + last) // 2
        if running[middle] > share * running[-1]:
            last = middle
        else:
            first = middle + 1
    return first


@kernel
def _square(points: Floats, point: int, place: Floats) -> float:
    square = 0.0
    for axis in range(len(place)):
        square += (points[point, axis] - place[axis]) ** 2
    return square


@kernel
def _copy(source: Floats, target: Floats) -> None:
    """A loop compiles seconds faster than assigning to a slice."""
    for row in range(len(source)):
        for axis in range(source.shape[1]):
            target[row, axis] = source[row, axis]
