"""Metropolis-Hastings for Bayesian fuzzy clustering, at any m > 0 and Dirichlet parameter ≥ 1.

Given the centres, the points' memberships are independent, and so are the centres given the
memberships. So a sweep proposes for all points at once, and then for all centres.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from clustering.estimators.fuzzy import Fit, Prior, all_memberships
from clustering.spatial.kernels import Floats

FLOOR = 1e-100  # Keeps the logarithm of a membership finite.


class Posterior(NamedTuple):
    """The density exp(-J) over memberships and centres."""

    points: Floats
    weights: Floats
    m: float
    alpha: float
    prior: Prior

    def objective(self, centres: Floats) -> float:
        """Return J for these centres and their best memberships."""
        return State(self, centres).objective()


class State:
    """Memberships and centres, with the terms of J that are costly to compute again."""

    def __init__(self, posterior: Posterior, centres: Floats) -> None:
        self.posterior, self.centres = posterior, centres.copy()
        self.squares = cdist(posterior.points, centres, "sqeuclidean")
        best = best_memberships(posterior.points, centres, posterior.m, posterior.alpha)
        self.logs = np.log(np.maximum(best, FLOOR))
        self.powers = best**posterior.m

    def objective(self) -> float:
        """Return J."""
        costs = self._point_costs(self.logs, self.powers)
        return float(costs.sum() + self.posterior.prior.penalties(self.centres).sum() / 2)

    def offer_memberships(self, logs: Floats, powers: Floats, slack: Floats | float) -> None:
        """Take each point's proposal if it raises J by less than `slack`."""
        taken = self._point_costs(logs, powers) < self._point_costs(self.logs, self.powers) + slack
        self.logs[taken], self.powers[taken] = logs[taken], powers[taken]

    def offer_centres(self, centres: Floats, squares: Floats, slack: Floats | float) -> None:
        """Take each centre's proposal if it raises J by less than `slack`."""
        prior, weights = self.posterior.prior, self.posterior.weights
        rises = np.einsum("i,ij,ij->j", weights, self.powers, squares - self.squares)
        taken = (rises + prior.penalties(centres) - prior.penalties(self.centres)) / 2 < slack
        self.centres[taken], self.squares[:, taken] = centres[taken], squares[:, taken]

    def _point_costs(self, logs: Floats, powers: Floats) -> Floats:
        errors = np.einsum("ij,ij->i", powers, self.squares) / 2
        return self.posterior.weights * (errors - (self.posterior.alpha - 1) * logs.sum(axis=1))


def sample(posterior: Posterior, centres: Floats, sweeps: int, random: np.random.Generator) -> Fit:
    """Return the best centres that a chain from `centres` finds."""
    history = np.empty(sweeps)
    for sweep, (_, best) in enumerate(islice(walk(posterior, centres, random), sweeps)):
        history[sweep] = best.objective()
    return Fit(best.centres, history)


def walk(
    posterior: Posterior, centres: Floats, random: np.random.Generator
) -> Iterator[tuple[State, State]]:
    """Yield, after each sweep, the chain's state and the best one that its proposals have built."""
    chain, best = State(posterior, centres), State(posterior, centres)
    prior, shape = posterior.prior, chain.logs.shape
    while True:
        # Flat proposals alone are almost never taken once there are many clusters.
        flat = random.random() < 0.5
        if flat:
            logs = np.log(random.standard_exponential(shape) + FLOOR)
        else:
            logs = chain.logs + random.standard_normal(shape) * 10 ** random.uniform(-2, 0.5)
        logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
        # A walk in logarithms is not symmetric in the memberships: Hastings' ratio is Π u' / Π u.
        hastings = 0.0 if flat else (logs - chain.logs).sum(axis=1)
        powers = np.exp(posterior.m * logs)
        chain.offer_memberships(logs, powers, random.standard_exponential(len(logs)) + hastings)
        best.offer_memberships(logs, powers, 0)

        scales = 10 ** random.uniform(-3, 0, (len(centres), 1)) / np.sqrt(10 * prior.precisions)
        moved = chain.centres + random.standard_normal(centres.shape) * scales @ prior.axes.T
        squares = cdist(posterior.points, moved, "sqeuclidean")
        chain.offer_centres(moved, squares, random.standard_exponential(len(centres)))
        best.offer_centres(moved, squares, 0)
        yield chain, best


def best_memberships(points: Floats, centres: Floats, m: float, alpha: float) -> Floats:
    """Return the (n, k) memberships that minimise J for fixed centres."""
    if alpha == 1 and m > 1:
        return all_memberships(points, centres, m)
    squares = cdist(points, centres, "sqeuclidean")
    if alpha == 1:  # J is concave in the memberships, so its least is at a corner.
        return np.eye(len(centres))[squares.argmin(axis=1)]
    shares, moving = np.full(squares.shape, 1 / len(centres)), np.arange(len(points))
    for _ in range(200):
        change = _newton_change(shares[moving], squares[moving], m, alpha)
        shares[moving] *= 1 + change
        if not len(moving := moving[np.abs(change).max(axis=1) > 1e-7]):
            break
    return shares / shares.sum(axis=1, keepdims=True)


def _newton_change(shares: Floats, squares: Floats, m: float, alpha: float) -> Floats:
    """Return a Newton step along the simplex, relative to `shares`, that keeps them positive."""
    errors = m * shares**m * squares / 2
    slopes = (errors - (alpha - 1)) / shares
    reaches = shares**2 / (max(m - 1, 0) * errors + (alpha - 1))
    # Slopes count from the largest share's, or its small step would be lost to rounding.
    slopes -= np.take_along_axis(slopes, shares.argmax(axis=1)[:, None], axis=1)
    level = (slopes * reaches).sum(axis=1, keepdims=True) / reaches.sum(axis=1, keepdims=True)
    change = (level - slopes) * reaches / shares
    return change / np.maximum(-change.min(axis=1, keepdims=True) / 0.9, 1)
