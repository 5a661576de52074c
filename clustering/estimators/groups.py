"""Clusters in order of weight."""

from typing import NamedTuple

import numpy as np

from clustering.spatial.kernels import Floats, Ints, as_floats


class Ranked(NamedTuple):
    """The clusters in their new order, and the label that each of the old ones got."""

    centres: Floats
    weights: Floats
    names: Ints


def rank_centres(centres: Floats, weights: Floats, rank: bool = True) -> Ranked:
    """Put the heaviest first if `rank`, and otherwise keep the order."""
    order = np.argsort(-weights, kind="stable") if rank else np.arange(len(weights))
    return Ranked(centres[order], weights[order], np.argsort(order).astype(np.int32))


def rank_groups(groups: Ints, points: Floats, weights: Floats) -> Ranked:
    """Rank the groups of some points by weight, at their centroids. Noise, -1, stays -1."""
    bins = groups.astype(np.intp) + 1
    totals = as_floats(np.bincount(bins, weights)[1:])
    sums = np.column_stack([np.bincount(bins, weights * values)[1:] for values in points.T])
    ranked = rank_centres(sums / totals[:, None], totals)
    return ranked._replace(names=np.append(ranked.names, np.int32(-1)))
