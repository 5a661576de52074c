"""Where each kind of search would send the centres. Everything else is in the shared loop.

A rule returns a target for every centre of every nest, of shape (nests, k, d).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from clustering.spatial.kernels import Floats


@dataclass
class Swarm:
    """What a rule may look at. A nest is a full set of centres, and never gets worse."""

    nests: Floats
    fitness: Floats  # Each nest's objective: lower is better.
    low: Floats  # The corner and the sides of the data's box.
    span: Floats
    particles: Floats  # Particle swarms fly on, and their nests are the best places seen.
    velocities: Floats
    progress: float = 0.0  # The share of the generations that is over.

    @property
    def best(self) -> Floats:
        return self.nests[self.fitness.argmin()]


def adaptive_cuckoo(swarm: Swarm, random: RandomState) -> Floats:
    """A Lévy flight, shorter for fitter nests and in later generations."""
    behind = (swarm.fitness - swarm.fitness.min()) / (np.ptp(swarm.fitness) or 1)
    step = (0.2 + 0.6 * behind[:, None, None]) * (1 - swarm.progress)
    return swarm.nests + step * swarm.span * _levy(swarm, random)


def cuckoo(swarm: Swarm, random: RandomState) -> Floats:
    """A Lévy flight of a fixed scale."""
    return swarm.nests + 0.5 * swarm.span * _levy(swarm, random)


def genetic(swarm: Swarm, random: RandomState) -> Floats:
    """A blend of two tournament winners, with a tenth of the coordinates mutated."""
    shape = swarm.nests.shape
    one, other = random.randint(len(swarm.nests), size=(2, 2, len(swarm.nests)))
    mother, father = swarm.nests[np.where(swarm.fitness[one] < swarm.fitness[other], one, other)]
    child = mother + random.random_sample(shape) * (father - mother)
    return np.where(random.random_sample(shape) < 0.1, uniform(swarm, random), child)


def particle_swarm(swarm: Swarm, random: RandomState) -> Floats:
    """Inertia, and pulls towards the particle's own best place and the swarm's."""
    own, shared = random.random_sample((2, *swarm.nests.shape))
    pull = own * (swarm.nests - swarm.particles) + shared * (swarm.best - swarm.particles)
    swarm.velocities = 0.72 * swarm.velocities + 1.49 * pull
    swarm.particles = swarm.particles + swarm.velocities
    return swarm.particles


def ant_colony(swarm: Swarm, random: RandomState) -> Floats:
    """A normal draw around a nest chosen by rank, as wide as the other nests are far from it."""
    count = len(swarm.nests)
    trail = np.exp(-0.5 * (np.arange(count) / (0.3 * count)) ** 2)
    ranked = np.argsort(swarm.fitness, kind="stable")
    guides = swarm.nests[random.choice(ranked, count, p=trail / trail.sum())]
    spread = np.abs(guides[:, None] - swarm.nests).sum(axis=1) / (count - 1)
    return random.normal(guides, 0.85 * spread)


def fruit_fly(swarm: Swarm, random: RandomState) -> Floats:
    """A uniform step around the best nest, which shrinks along a normal curve."""
    step = np.exp(-0.5 * (3 * swarm.progress) ** 2)
    return swarm.best + step * swarm.span * random.uniform(-1, 1, swarm.nests.shape)


def uniform(swarm: Swarm, random: RandomState) -> Floats:
    """Anywhere in the data's box: the control that a rule has to beat."""
    return swarm.low + swarm.span * random.random_sample(swarm.nests.shape)


def _levy(swarm: Swarm, random: RandomState) -> Floats:
    """Mantegna's heavy-tailed draw, with exponent 1.5."""
    above, below = random.standard_normal((2, *swarm.nests.shape))
    return 0.6966 * above / np.abs(below) ** (2 / 3)


RULES: dict[str, Callable[[Swarm, RandomState], Floats]] = {
    "adaptive-cuckoo": adaptive_cuckoo,
    "cuckoo": cuckoo,
    "genetic": genetic,
    "particle-swarm": particle_swarm,
    "ant-colony": ant_colony,
    "fruit-fly": fruit_fly,
    "random": uniform,
}
