"""The one search loop, which every swarm method shares, and the exact steps that follow it."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.random import RandomState

from clustering.estimators.lloyd import label_tree, seed_centres, settle
from clustering.estimators.moves import DRAWS, STRIDE, recentre, try_moves
from clustering.estimators.proposals import RULES, Swarm
from clustering.spatial.index import Index
from clustering.spatial.kernels import Floats, Ints, run_each, run_spans
from clustering.spatial.tree import Tree
from clustering.stopping import checkpoint

OBJECTIVES = ("squared", "distance")
GENERATIONS = 20
ABANDONED = 0.25


def search_centres(
    index: Index,
    count: int,
    rule: str,
    objective: str,
    random: RandomState,
    evaluations: int | None = None,
) -> tuple[Floats, Floats]:
    """Return the best centres found on a summary, and the best objective after each generation.

    An evaluation moves one centre of one nest, and refines the clusters around it.
    """
    summary = index.summary(_summary_size(count))
    tree, squared = summary.as_tree(index.tree), objective == "squared"
    # Many centres need many moves in a row, so they share the budget among fewer nests.
    size = min(max(100 // count, 4), 20)
    budget = _share(evaluations or max(800, 20 * count), size)
    swarm = _first_swarm(tree, count, size, random)
    # On a small table, waking a thread takes longer than a nest's turn.
    each: Callable[..., Iterable[float]] = run_each if tree.points.size > 3000 else map

    def fly(flight: tuple[Floats, Floats, Floats]) -> float:
        return try_moves(tree, *flight, squared)

    history = np.empty(len(budget))
    for generation, moves in enumerate(budget):
        checkpoint()
        swarm.progress = generation / len(budget)
        targets = RULES[rule](swarm, random)
        draws = [random.random_sample((tries, DRAWS)) for tries in moves]
        flights = zip(swarm.nests, targets, draws, strict=True)
        swarm.fitness[:] = list(each(fly, flights))
        ranked = np.argsort(swarm.fitness, kind="stable")
        best, worst = ranked[0], ranked[-int(ABANDONED * size) :]
        swarm.nests[worst], swarm.fitness[worst] = swarm.nests[best], swarm.fitness[best]
        history[generation] = swarm.fitness[best]
    if squared:  # The scatter inside the summary's entries is part of any solution's error.
        history += max(index.tree.scatter[0] - tree.scatter[0], 0)
    return swarm.best.copy(), history


def finish(index: Index, centres: Floats, objective: str) -> Floats:
    """Return the centres after steps on a finer summary, and then on every point."""
    descend = _to_means if objective == "squared" else _to_medians
    size = 8 * _summary_size(len(centres))
    if len(index.tree.points) <= 2 * size:
        return descend(index.tree, centres, 300)
    centres = descend(index.summary(size).as_tree(index.tree), centres, 60)
    return descend(index.tree, centres, 10)


def sum_distances(tree: Tree, centres: Floats, labels: Ints) -> float:
    """Return the weighted sum of the distances from the tree's points to their centres."""

    def part(start: int, stop: int) -> float:
        points, weights = tree.points[start:stop], tree.weights[start:stop]
        owners, costs = labels[start:stop], np.empty(stop - start)
        return recentre(tree.axes, points, weights, owners, centres, False, 1.0, costs)[1]

    return sum(run_spans(part, len(labels)))


def _summary_size(count: int) -> int:
    return max(4096, 64 * count)


def _share(evaluations: int, nests: int) -> Ints:
    """Return how many moves each nest tries in each generation."""
    generations = min(GENERATIONS, -(-evaluations // nests))
    turns = generations * nests
    return (evaluations // turns + (np.arange(turns) < evaluations % turns)).reshape(-1, nests)


def _first_swarm(tree: Tree, count: int, size: int, random: RandomState) -> Swarm:
    def seed(number: int) -> Floats:
        return seed_centres(tree.points, tree.weights, count, RandomState(number))

    nests = np.array(run_each(seed, random.randint(2**31 - 1, size=size)))
    low, span = tree.low[0], tree.high[0] - tree.low[0]
    return Swarm(nests, np.zeros(size), low, span, nests.copy(), np.zeros_like(nests))


def _to_means(tree: Tree, centres: Floats, steps: int) -> Floats:
    return settle(tree, centres, steps, 1e-7)[0]


def _to_medians(tree: Tree, centres: Floats, steps: int) -> Floats:
    costs, previous = np.empty(len(tree.points)), np.inf
    for _ in range(steps):
        labels, totals = label_tree(tree, centres)
        if not totals.weights.all():  # A Lloyd step hands an empty cluster a far point.
            centres, previous = settle(tree, centres, 1, 0)[0], np.inf
            continue
        centres, total = recentre(
            tree.axes, tree.points, tree.weights, labels, centres, False, STRIDE, costs
        )
        if previous - total <= 1e-7 * total:
            break
        previous = total
    return centres
