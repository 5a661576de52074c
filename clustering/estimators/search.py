"""The one loop that every swarm search runs. A search is only a rule in `proposals.py`."""

from functools import partial
from typing import NamedTuple

import numpy as np

from clustering.estimators.lloyd import label_tree, seed_centres
from clustering.estimators.moves import ERROR, STRIDE, shift, tally, try_moves
from clustering.estimators.proposals import RULES, Swarm
from clustering.spatial.index import Index
from clustering.spatial.kernels import Floats, Ints, run_each, run_spans
from clustering.spatial.tree import Tree

OBJECTIVES = ("squared", "distance")
GENERATIONS = 20
LANDINGS = 3
SUMMARY = 64
BUDGET = 24
PICKY = 16
STEPS = 3


class Nest(NamedTuple):
    """Some centres, the centre of each point, and each centre's tally. Never changed in place."""

    centres: Floats
    labels: Ints
    totals: Floats

    @property
    def cost(self) -> float:
        return float(self.totals[:, ERROR].sum())


def search_centres(
    index: Index,
    count: int,
    rule: str,
    objective: str,
    random: np.random.RandomState,
    evaluations: int | None = None,
) -> tuple[Floats, Floats]:
    """Return the best centres on a summary, and the best cost at first and after each generation.

    An evaluation moves one centre of one nest, refines the clusters around it and keeps the better.
    """
    plain = objective == "distance"
    tree = index.summary(max(4096, SUMMARY * count)).as_tree(index.tree)
    # Many centres need many moves in a row, so the budget goes to fewer nests.
    size = int(np.clip(120 // count, 2, 20))
    streams = [np.random.RandomState(seed) for seed in random.randint(2**31 - 1, size=size)]
    nests = run_each(partial(_build, tree, count, plain), streams)
    centres, costs = _gather(nests)
    low, span = tree.low[0], tree.high[0] - tree.low[0]
    swarm = Swarm(centres, costs, low, span, random, centres, np.zeros_like(centres))

    history = [costs.min()]
    budget = evaluations or max(800, BUDGET * count)
    shares = np.diff(np.arange(GENERATIONS * size + 1) * budget // (GENERATIONS * size))
    for generation, trials in enumerate(shares.reshape(GENERATIONS, size)):
        swarm.progress = generation / GENERATIONS
        flights = zip(nests, RULES[rule](swarm), trials, streams, strict=True)
        nests = run_each(lambda flight: _improve(tree, plain, *flight), flights)
        ranking = np.argsort([nest.cost for nest in nests], kind="stable")
        for worst in ranking[-max(1, size // 4) :]:
            nests[worst] = nests[ranking[0]]
        swarm.nests, swarm.costs = _gather(nests)
        history.append(swarm.costs.min())
    hidden = 0 if plain else max(index.tree.scatter[0] - tree.scatter[0], 0)
    return swarm.best, np.array(history) + hidden


def measure(tree: Tree, centres: Floats, plain: bool) -> Nest:
    """Give each of the tree's points to its nearest centre, and tally them."""
    labels, _ = label_tree(tree, centres)
    parts = run_spans(
        lambda a, b: tally(tree.points[a:b], tree.weights[a:b], labels[a:b], centres, plain),
        len(labels),
    )
    return Nest(centres, labels, sum(parts[1:], parts[0]))


def descend(tree: Tree, nest: Nest, plain: bool, steps: int, tol: float = 1e-5) -> Nest:
    """Step all the centres, until a step gains no more than the share `tol` of the cost."""
    for _ in range(steps):
        centres = nest.centres.copy()
        shift(centres, nest.totals, STRIDE)
        last, nest = nest, measure(tree, centres, plain)
        if nest.cost >= (1 - tol) * last.cost:
            return nest if nest.cost < last.cost else last
    return nest


def _gather(nests: list[Nest]) -> tuple[Floats, Floats]:
    return np.array([nest.centres for nest in nests]), np.array([nest.cost for nest in nests])


def _build(tree: Tree, count: int, plain: bool, random: np.random.RandomState) -> Nest:
    centres = seed_centres(tree.points, tree.weights, count, random)
    return descend(tree, measure(tree, centres, plain), plain, STEPS)


def _improve(
    tree: Tree, plain: bool, nest: Nest, targets: Floats, trials: int, random: np.random.RandomState
) -> Nest:
    count = len(nest.centres)
    offsets = tree.points - nest.centres.take(nest.labels, axis=0)
    squares = np.einsum("ij,ij->i", offsets, offsets)
    errors = np.cumsum(tree.weights * (np.sqrt(squares) if plain else squares))
    # Among many centres a blind move seldom helps, so each choice is the best of more draws.
    draws = 1 + min(count // PICKY, 7)
    movers = random.randint(count, size=(trials, draws))
    sites = errors.searchsorted(random.random_sample((trials, LANDINGS, draws)) * errors[-1])

    centres, labels, totals = (part.copy() for part in nest)
    try_moves(tree.points, tree.weights, labels, centres, totals, targets, movers, sites, plain)
    return descend(tree, Nest(centres, labels, totals), plain, STEPS)
