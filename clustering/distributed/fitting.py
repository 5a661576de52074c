"""How each method is fitted to cases that only the workers hold."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from clustering.distributed.pieces import SUMMARY_SIZE, Piece, Pieces
from clustering.errors import CaseheatError
from clustering.estimators.base import CentreClusterer, Rule, check_cluster_count
from clustering.estimators.bayesian_fuzzy import BayesianFuzzy
from clustering.estimators.blocks import Weighted
from clustering.estimators.k_means import KMeans, first_centres, given_centres
from clustering.estimators.lloyd import Farthest, farthest_points, settle, take_steps
from clustering.limits import SAMPLER_ROWS
from clustering.spatial.assign import Totals, assign
from clustering.spatial.index import Index, build_index
from clustering.spatial.kernels import Floats


class Fitted(NamedTuple):
    """How a fit labels a case, and a sentence on how it was found."""

    rule: Rule
    note: str
    estimator: CentreClusterer | None = None  # Without its points, for the certainty.
    steps: int = 0  # Lloyd steps over all the cases.


def fit_pieces(estimator: Any, pieces: Pieces) -> Fitted:
    """Fit a method that labels by the nearest centre."""
    if pieces.most_locations < (count := getattr(estimator, "n_clusters", 1)):
        check_cluster_count(count, _summary(pieces))
    if isinstance(estimator, KMeans):
        return _by_steps(estimator, pieces)
    if isinstance(estimator, BayesianFuzzy):
        if estimator.solver == "map":
            return _by_blocks(estimator, pieces)
        if pieces.most_locations > SUMMARY_SIZE or pieces.grid.side:
            raise CaseheatError(
                f"The sampler takes at most {SAMPLER_ROWS:,} distinct points, and there are over "
                f'{SUMMARY_SIZE:,}. Use the closed form (solver "map"), or fewer cases.'
            )
    return _on_summary(estimator, pieces)


def total(pieces: Pieces, centres: Floats, label: str) -> Totals:
    """Return each centre's totals over all the cases."""
    parts = pieces.gather(partial(_assign, centres), label)
    return Totals(*(np.sum(values, axis=0) for values in zip(*parts, strict=True)))


def _by_steps(model: KMeans, pieces: Pieces) -> Fitted:
    count, steps = model.n_clusters, 0
    if isinstance(model.init, str):
        index = _summary(pieces)
        start = first_centres(index, count, model.init, model.random_state)
        if pieces.grid.side:  # Beside steps over all the cases, these cost next to nothing.
            start, _ = settle(index.tree, start, model.max_iter, model.tol)
    else:
        start = given_centres(model.init, (count, 2))

    def step(centres: Floats) -> Totals:
        nonlocal steps
        steps += 1
        return total(pieces, centres, f"Step {steps}")

    limit = 0.0
    if model.tol:
        limit = model.tol * np.trace(pieces.moments.scatter) / pieces.moments.weight / 2
    centres, _ = take_steps(step, partial(_farthest, pieces), start, model.max_iter, limit)
    note = f"Exact K-means steps over all the cases: {steps:,}."
    return Fitted(Rule(centres, np.arange(count, dtype=np.int32)), note, steps=steps)


def _farthest(pieces: Pieces, centres: Floats, count: int) -> Farthest:
    """A location among the farthest of all is among those of every piece, so its weight adds up."""
    parts = pieces.gather(partial(_far, centres, count), "Refilling")
    points, weights, _ = map(np.concatenate, zip(*parts, strict=True))
    return farthest_points(build_index(points, weights).tree, centres, count)


def _by_blocks(model: BayesianFuzzy, pieces: Pieces) -> Fitted:
    seed = model.draw_seed()
    summary = pieces.fold(partial(_reduce, model, seed), model.merge_blocks, "Clustering blocks")
    model.fit_blocks(summary, pieces.moments, seed)
    note = f"Fitted to the {len(summary.points):,} weighted points that the blocks reduce to."
    return Fitted(model.rule(), note, model.without_points())


def _on_summary(model: CentreClusterer, pieces: Pieces) -> Fitted:
    model.fit_index(_summary(pieces))
    count, side = len(pieces.grid.points), pieces.grid.side
    note = f"Fitted to all {count:,} distinct locations, at full resolution."
    if side:
        note = f"Fitted to a summary with a resolution of {side:,} m: {count:,} weighted cells."
    return Fitted(model.rule(), note, model.without_points())


def _summary(pieces: Pieces) -> Index:
    return build_index(pieces.grid.points, pieces.grid.weights)


def _assign(centres: Floats, piece: Piece) -> Totals:
    return assign(piece.tree, centres)


def _far(centres: Floats, count: int, piece: Piece) -> Farthest:
    return farthest_points(piece.tree, centres, count)


def _reduce(model: BayesianFuzzy, seed: int, piece: Piece) -> Weighted:
    return model.reduce_blocks(piece.block, seed)
