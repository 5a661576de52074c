"""Adaptive weighted blocks: reduce each block, merge the digests, and fit the result.

These are plain functions of picklable values, so blocks can be reduced anywhere and merged in
any grouping.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from clustering.estimators.fuzzy import Descent, Fit, Prior, descend_in_stages, summary_size
from clustering.estimators.k_means import first_centres
from clustering.estimators.lloyd import label_tree
from clustering.estimators.search import search_centres
from clustering.spatial.index import Index, build_index
from clustering.spatial.kernels import Floats

CORE_RADIUS = 0.5  # As a share of the cluster's root mean square radius.
BLOCK_TOL = 1e-3  # A block's centres only say where to merge points, so they may be rough.
RIDGE = 1e-9


class Recipe(NamedTuple):
    """The settings of a Bayesian fuzzy fit."""

    n_clusters: int
    descent: Descent
    gamma: float
    seed: int

    @property
    def digest_size(self) -> int:
        """The most points that a digest holds."""
        return 4 * summary_size(self.n_clusters)


class Moments(NamedTuple):
    """The total weight of some points, their mean, and their (d, d) scatter about it."""

    weight: float
    mean: Floats
    scatter: Floats

    def prior(self, gamma: float) -> Prior:
        """Return the Gaussian at the mean whose covariance is `gamma` times the points'."""
        variances, axes = np.linalg.eigh(gamma * self.scatter / self.weight)
        # The ridge lets points lie on a line, or all in one place.
        return Prior(self.mean, axes, 1 / (variances + (RIDGE * variances.max() or 1)))


class Digest(NamedTuple):
    """Weighted points that stand for many rows, and the exact moments of those rows."""

    points: Floats
    weights: Floats
    moments: Moments


def measure_moments(points: Floats, weights: Floats) -> Moments:
    """Return the moments of weighted points."""
    weight = float(weights.sum())
    mean = np.einsum("i,ij->j", weights, points) / weight
    offsets = (points - mean).T.copy()
    return Moments(weight, mean, np.einsum("ji,ki->jk", offsets * weights, offsets))


def merge_moments(parts: Sequence[Moments]) -> Moments:
    """Return the moments of all the parts' points together."""
    weights, means, scatters = map(np.array, zip(*parts, strict=True))
    between = measure_moments(means, weights)
    return between._replace(scatter=between.scatter + scatters.sum(axis=0))


def reduce_block(points: Floats, weights: Floats, recipe: Recipe) -> Digest:
    """Cluster a block, and merge each cluster's core into one point. Some weight must be positive.

    The digest has the block's total weight and mean.
    """
    index = build_index(points, weights)
    points, weights, count = index.tree.points, index.tree.weights, recipe.n_clusters
    moments = measure_moments(points, weights)
    whole = Digest(points, weights, moments)
    if len(points) <= 10 * count:  # Too few to tell a core from the rest.
        return whole
    start = first_centres(index, count, "k-means++", recipe.seed)
    descent = recipe.descent._replace(tol=max(recipe.descent.tol, BLOCK_TOL))
    centres = descend_in_stages(index, start, descent, moments.prior(recipe.gamma)).centres

    labels, totals = label_tree(index.tree, centres)
    offsets = points - centres[labels]
    squares = np.einsum("ij,ij->i", offsets, offsets)
    inside = squares * totals.weights[labels] < CORE_RADIUS**2 * totals.errors[labels]
    held = weights * inside
    masses = np.bincount(labels, held, count)
    pulls = np.column_stack([np.bincount(labels, held * axis, count) for axis in offsets.T])
    used = masses > 0
    cores = centres[used] + pulls[used] / masses[used, None]
    reduced = Digest(np.r_[cores, points[~inside]], np.r_[masses[used], weights[~inside]], moments)
    return merge_digests([reduced if len(reduced.points) >= count else whole], recipe)


def merge_digests(digests: Sequence[Digest], recipe: Recipe) -> Digest:
    """Pool digests. Past the recipe's size, the closest neighbours merge into their centroids."""
    points, weights, moments = zip(*digests, strict=True)
    pooled = build_index(np.concatenate(points), np.concatenate(weights))
    summary = pooled.summary(recipe.digest_size)
    return Digest(summary.points, summary.weights, merge_moments(moments))


def fit_digest(digest: Digest, recipe: Recipe) -> Fit:
    """Fit a digest's points, under the prior of the rows that it stands for."""
    return fit_points(build_index(digest.points, digest.weights), digest.moments, recipe)


def fit_points(index: Index, moments: Moments, recipe: Recipe) -> Fit:
    """Fit an index under the prior from `moments`, with at most one centre for each point."""
    count = min(recipe.n_clusters, len(index.tree.points))
    # From k-means++ alone, the luck of the start matters more than anything that blocks lose.
    summary = index.summary(recipe.digest_size)
    coarse, random = build_index(summary.points, summary.weights), check_random_state(recipe.seed)
    start = search_centres(coarse, count, "adaptive-cuckoo", "squared", random)[0]
    return descend_in_stages(index, start, recipe.descent, moments.prior(recipe.gamma))
