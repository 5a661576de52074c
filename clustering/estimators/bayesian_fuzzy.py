"""Bayesian fuzzy clustering (Glenn, Zare and Gader), with Jing and Liu's weighted blocks."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from clustering.catalog import SAMPLER_ROWS
from clustering.errors import CaseheatError
from clustering.estimators.base import check_cluster_count, check_number
from clustering.estimators.blocks import (
    Digest,
    Recipe,
    fit_digest,
    fit_points,
    measure_moments,
    merge_digests,
    reduce_block,
)
from clustering.estimators.fuzzy import step
from clustering.estimators.fuzzy_base import FuzzyClusterer, deal_blocks
from clustering.estimators.k_means import first_centres
from clustering.estimators.lloyd import settle
from clustering.estimators.sampler import Posterior, best_memberships, sample
from clustering.spatial.index import Index, build_index
from clustering.spatial.kernels import Floats, Ints, run_spans


class BayesianFuzzy(FuzzyClusterer):
    """Fuzzy clustering with a Gaussian prior on the centres and a Dirichlet one on memberships.

    It minimises J = ½ Σ w uᵐ d² - (alpha - 1) Σ w ln u + ½ Σ (y - μ)ᵀ (gamma Cov)⁻¹ (y - μ).
    J depends on the unit: on features of about unit range, the prior pulls centres together.

    Parameters
    ----------
    n_clusters : from 1 to the number of distinct points.
    m : the fuzzifier, above 1, or above 0 for the sampler. Higher is softer.
    alpha : the Dirichlet parameter. Above 1 it evens out memberships, and needs the sampler.
    gamma : the prior's covariance, as a multiple of the data's.
    block_size : distinct rows in a block, or their share. Each block is reduced to weighted
        points, and those are clustered. `partial_fit` does the same for a stream.
    solver : "map" for closed-form steps, or "mcmc" for Metropolis-Hastings on at most 5,000
        distinct points.
    max_iter, tol : the most closed-form steps, and the share of J that a step must gain.
    sweeps : the length of the sampler's chain.
    random_state : seeds the first centres and the sampler.

    A fit also stores `objective_`, which is J over all rows (after `partial_fit`, over the
    weighted points kept), and the last descent's `history_` and `n_iter_`.

    >>> rows = [[0, 0], [0, 20], [0, 40], [500, 0]]
    >>> BayesianFuzzy(2).fit(rows).certainty([[0, 20], [250, 10]]).round(2).tolist()
    [1.0, 0.5]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        m: float = 1.2,
        alpha: float = 1.0,
        gamma: float = 3.0,
        block_size: float | None = None,
        solver: str = "map",
        max_iter: int = 300,
        tol: float = 1e-5,
        sweeps: int = 1000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.alpha = alpha
        self.gamma = gamma
        self.block_size = block_size
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.sweeps = sweeps
        self.random_state = random_state

    def certainty(self, X: ArrayLike) -> Floats:
        """Return each row's membership of its own cluster, from 1 / k to 1."""
        if self.alpha == 1 and self.m > 1:
            return super().certainty(X)
        rows = self._rows(X)
        tops = run_spans(lambda a, b: self._memberships(rows[a:b]).max(axis=1), len(rows), 1024)
        return np.concatenate(tops)

    def memberships(self, X: ArrayLike) -> Floats:
        """Return each row's membership of every cluster, of shape (n, k). A row adds up to 1."""
        return self._memberships(self._rows(X))

    def _memberships(self, points: Floats) -> Floats:
        return best_memberships(points, self.cluster_centers_, self.m, self.alpha)

    def _cluster(self, index: Index) -> Ints:
        check_cluster_count(self.n_clusters, index)
        tree, blocks = index.tree, self._block_count(index.tree)
        if self.solver == "mcmc" and blocks == 1:
            return self._sample(index)
        recipe = self._recipe()
        if blocks == 1:
            moments = measure_moments(tree.points, tree.weights)
            summary = index.summary(recipe.digest_size)
            self._digest = Digest(summary.points, summary.weights, moments)
            return self._store(fit_points(index, moments, recipe), tree)

        waiting: list[Digest] = []
        held = 0
        for block in deal_blocks(tree, blocks):
            waiting.append(reduce_block(*block, recipe))
            if (held := held + len(waiting[-1].points)) > 4 * recipe.digest_size:
                waiting, held = [merge_digests(waiting, recipe)], 0
        self._digest = merge_digests(waiting, recipe)
        labels = self._store(fit_digest(self._digest, recipe), tree)
        prior = self._digest.moments.prior(self.gamma)
        self.objective_ = step(tree.points, tree.weights, self._centres, self.m, prior)[0]
        return labels

    def _absorb(self, block: Index, first: bool) -> None:
        recipe = self._recipe()
        digest = reduce_block(block.tree.points, block.tree.weights, recipe)
        self._digest = merge_digests([digest] if first else [self._digest, digest], recipe)
        # Starting afresh lets a file sorted by district move centres to the districts it reaches.
        kept = build_index(self._digest.points, self._digest.weights)
        self._store(fit_points(kept, self._digest.moments, recipe), kept.tree)

    def _recipe(self) -> Recipe:
        if self.solver == "mcmc":
            raise CaseheatError('Blocks need solver="map": the sampler takes all points at once.')
        if self.solver != "map":
            raise CaseheatError(f'solver must be "map" or "mcmc", not {self.solver!r}.')
        if self.alpha != 1:
            raise CaseheatError(
                f'alpha must be 1 for solver="map", not {self.alpha!r}. Above 1, use solver="mcmc".'
            )
        check_number("gamma", self.gamma, 0, above=True)
        return Recipe(self.n_clusters, self._descent(), self.gamma, self._seed())

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _sample(self, index: Index) -> Ints:
        tree = index.tree
        if len(tree.points) > SAMPLER_ROWS:
            raise CaseheatError(
                f"The sampler takes at most {SAMPLER_ROWS:,} distinct points, and there are "
                f'{len(tree.points):,}. Use solver="map", or fewer cases.'
            )
        check_number("m", self.m, 0, above=True)
        check_number("alpha", self.alpha, 1)
        check_number("gamma", self.gamma, 0, above=True)
        check_number("sweeps", self.sweeps, 1, whole=True)
        moments, seed = measure_moments(tree.points, tree.weights), self._seed()
        self._digest = Digest(tree.points, tree.weights, moments)
        prior = moments.prior(self.gamma)
        posterior = Posterior(tree.points, tree.weights, self.m, self.alpha, prior)
        start = settle(tree, first_centres(index, self.n_clusters, "k-means++", seed), 100, 1e-4)[0]
        fit = sample(posterior, start, self.sweeps, np.random.default_rng(seed))
        labels = self._store(fit, tree)
        self.objective_ = posterior.objective(fit.centres)
        return labels
