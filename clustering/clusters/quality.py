"""How compact and how distinct clusters are. A whole weight counts as that many cases."""

from dataclasses import dataclass

import numpy as np

from clustering.spatial.kernels import Floats, Ints, kernel, run_spans

SILHOUETTE_SAMPLE = 4000
SILHOUETTE_SEED = 0
# Scores that compare every pair of clusters are left out beyond this many.
MOST_CLUSTERS_COMPARED = 20_000


@dataclass(frozen=True)
class Quality:
    """Scores over the cases that are in a cluster. None where a score is undefined.

    Attributes
    ----------
    silhouette : from -1 to 1, and higher is better.
    silhouette_sample : how many cases the silhouette was measured on.
    davies_bouldin : from 0 up, and lower is better.
    within_metres : the mean distance from a case to the centre of its cluster.
    between_metres : the mean distance between two centres, weighted by both clusters' sizes.
    """

    silhouette: float | None = None
    silhouette_sample: int = 0
    davies_bouldin: float | None = None
    within_metres: float | None = None
    between_metres: float | None = None


def measure_quality(
    points: Floats, weights: Floats, cases: Ints, labels: Ints, centres: Floats, radii: Floats
) -> Quality:
    """Score distinct points in the index's order. `radii` are mean distances to `centres`."""
    members = np.flatnonzero((labels >= 0) & (weights > 0))
    if not len(members):
        return Quality()
    sizes = np.bincount(labels[members], weights[members], len(centres)).astype(np.float64)
    within = float(np.average(radii, weights=sizes))
    if not 2 <= np.count_nonzero(sizes) <= MOST_CLUSTERS_COMPARED:
        return Quality(within_metres=within)
    worst, distance_sums = np.zeros(len(centres)), np.zeros(len(centres))
    _compare_centres(centres, radii, sizes, worst, distance_sums)
    between = float(sizes @ distance_sums / (sizes @ (sizes.sum() - sizes)))

    if len(members) <= SILHOUETTE_SAMPLE:
        chosen, counts, sample = members, weights[members], int(cases[members].sum())
    else:
        drawn, repeats = np.unique(_draw(weights[members]), return_counts=True)
        chosen, counts, sample = members[drawn], repeats.astype(np.float64), SILHOUETTE_SAMPLE
    silhouette = _silhouette(points[chosen], counts, labels[chosen])
    return Quality(silhouette, sample, float(worst[sizes > 0].mean()), within, between)


def _draw(weights: Floats) -> Ints:
    """Draw one case from each equal slice of the weight. The index's order ignores row order."""
    offsets = np.random.default_rng(SILHOUETTE_SEED).random(SILHOUETTE_SAMPLE)
    running = np.cumsum(weights)
    marks = (np.arange(SILHOUETTE_SAMPLE) + offsets) * (running[-1] / SILHOUETTE_SAMPLE)
    return np.searchsorted(running, marks)


def _silhouette(points: Floats, weights: Floats, labels: Ints) -> float | None:
    order = np.argsort(labels, kind="stable")
    points, weights = points[order], weights[order]
    firsts = np.unique(labels[order], return_index=True)[1]
    if len(firsts) < 2:
        return None
    starts, sizes = np.append(firsts, len(points)), np.add.reduceat(weights, firsts)
    scores = np.zeros(len(points))
    run_spans(
        lambda start, stop: _score_points(points, weights, starts, sizes, start, stop, scores),
        len(points),
        size=512,
    )
    return float(np.average(scores, weights=weights))


@kernel
def _score_points(
    points: Floats,
    weights: Floats,
    starts: Ints,
    sizes: Floats,
    start: int,
    stop: int,
    scores: Floats,
) -> None:
    for point in range(start, stop):
        own, other, company = 0.0, np.inf, 0.0
        for cluster in range(len(sizes)):
            total = 0.0
            for peer in range(starts[cluster], starts[cluster + 1]):
                east, north = points[point, 0] - points[peer, 0], points[point, 1] - points[peer, 1]
                total += weights[peer] * np.sqrt(east * east + north * north)
            if starts[cluster] <= point < starts[cluster + 1]:
                own, company = total, sizes[cluster] - min(weights[point], 1.0)
            else:
                other = min(other, total / sizes[cluster])
        if company > 0:  # A case alone in its cluster scores 0.
            scores[point] = (other - own / company) / max(other, own / company)


@kernel
def _compare_centres(
    centres: Floats, radii: Floats, sizes: Floats, worst: Floats, distance_sums: Floats
) -> None:
    for one in range(len(centres)):
        for other in range(len(centres)):
            east, north = centres[one, 0] - centres[other, 0], centres[one, 1] - centres[other, 1]
            distance = np.sqrt(east * east + north * north)
            if distance > 0 and sizes[other] > 0:
                worst[one] = max(worst[one], (radii[one] + radii[other]) / distance)
                distance_sums[one] += sizes[other] * distance
