"""Where each search would send the centres. All else is the loop's, in `search.py`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustering.spatial.kernels import Floats

ABANDONED = 0.25
MUTATED = 0.1
INERTIA, PULL = 0.72, 1.49


@dataclass
class Swarm:
    """What a rule may use. `nests` has shape (nests, k, d), as has a rule's answer."""

    nests: Floats
    costs: Floats
    low: Floats
    span: Floats
    random: np.random.RandomState
    particles: Floats
    velocities: Floats
    progress: float = 0.0

    @property
    def best(self) -> Floats:
        return self.nests[self.costs.argmin()]

    def uniform(self) -> Floats:
        """Draw a number from 0 to 1 for every coordinate."""
        return self.random.random_sample(self.nests.shape)

    def chance(self, share: float) -> np.ndarray:
        """Pick about this share of the centres."""
        return self.random.random_sample((*self.nests.shape[:2], 1)) < share


def anywhere(swarm: Swarm) -> Floats:
    """The control: a uniform draw from the data's box."""
    return swarm.low + swarm.span * swarm.uniform()


def cuckoo(swarm: Swarm, step: Floats | float = 0.5) -> Floats:
    """A Lévy flight, by Mantegna's method. Abandoned centres are rebuilt anywhere."""
    a, b = swarm.random.standard_normal((2, *swarm.nests.shape))
    flown = swarm.nests + step * swarm.span * 0.6966 * a / np.abs(b) ** (2 / 3)
    return np.where(swarm.chance(ABANDONED), anywhere(swarm), flown)


def adaptive_cuckoo(swarm: Swarm) -> Floats:
    """Worse nests fly farther, and all flights shorten with time."""
    lag = (swarm.costs - swarm.costs.min()) / (np.ptp(swarm.costs) or 1)
    return cuckoo(swarm, (0.2 + 0.6 * lag[:, None, None]) * (1 - swarm.progress))


def genetic(swarm: Swarm) -> Floats:
    """Blend two parents, each the better of two nests, and mutate a few centres."""
    one, other = swarm.random.randint(len(swarm.nests), size=(2, 2, len(swarm.nests)))
    mother, father = swarm.nests[np.where(swarm.costs[one] < swarm.costs[other], one, other)]
    child = mother + swarm.uniform() * (father - mother)
    return np.where(swarm.chance(MUTATED), anywhere(swarm), child)


def particle_swarm(swarm: Swarm) -> Floats:
    """Each particle is pulled to its own best, which is its nest, and to the best of all."""
    own, shared = swarm.nests - swarm.particles, swarm.best - swarm.particles
    pulls = swarm.uniform() * own + swarm.uniform() * shared
    swarm.velocities = INERTIA * swarm.velocities + PULL * pulls
    swarm.particles = swarm.particles + swarm.velocities
    return swarm.particles


def ant_colony(swarm: Swarm) -> Floats:
    """The nests are the archive. Each ant samples around one, more often a good one."""
    count = len(swarm.nests)
    trail = np.exp(-0.5 * (np.arange(count) / (0.2 * count)) ** 2)
    ranks = swarm.random.choice(count, count, p=trail / trail.sum())
    guides = swarm.nests[swarm.costs.argsort(kind="stable")[ranks]]
    spread = np.abs(guides[:, None] - swarm.nests).sum(axis=1) / (count - 1)
    return swarm.random.normal(guides, 0.85 * spread)


def fruit_fly(swarm: Swarm) -> Floats:
    """Every fly searches around the best nest, with a step that shrinks along a normal curve."""
    step = swarm.span * np.exp(-0.5 * (3 * swarm.progress) ** 2)
    return swarm.best + step * (2 * swarm.uniform() - 1)


RULES: dict[str, Callable[[Swarm], Floats]] = {
    "adaptive-cuckoo": adaptive_cuckoo,
    "cuckoo": cuckoo,
    "genetic": genetic,
    "particle-swarm": particle_swarm,
    "ant-colony": ant_colony,
    "fruit-fly": fruit_fly,
    "random": anywhere,
}
