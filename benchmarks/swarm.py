"""SwarmKMeans against breathing k-means and scikit-learn, at k = 100."""

import time

import numpy as np
from bkmeans import BKMeans
from sklearn.cluster import KMeans

from benchmarks.harness import city_points, real_cases, report
from clustering import SwarmKMeans

CLUSTERS = 100


def medians(estimator: type, rows: np.ndarray, seeds: int) -> tuple[float, float]:
    """Return the median time of a fit, and the median sum of squared distances."""
    runs = []
    for seed in range(seeds):
        start = time.perf_counter()
        fitted = estimator(n_clusters=CLUSTERS, random_state=seed).fit(rows)
        runs.append((time.perf_counter() - start, fitted.inertia_))
    return tuple(np.median(runs, axis=0))


def compare(work: str, rows: np.ndarray, name: str, peer: type, seeds: int, target: float) -> None:
    ours, error = medians(SwarmKMeans, rows, seeds)
    theirs, their_error = medians(peer, rows, seeds)
    work = f"SwarmKMeans, {work}: SSE {error / their_error:.4f} of the peer's"
    report(work, ours, name, theirs, target)


def main() -> None:
    SwarmKMeans(CLUSTERS).fit(city_points(20_000))
    compare("Zürich", real_cases("zurich").xy, "bkmeans", BKMeans, 5, 5)
    compare("St. Louis", real_cases("stlouis").xy, "bkmeans", BKMeans, 3, 25)
    compare("a million generated cases", city_points(1_000_000), "scikit-learn", KMeans, 3, 5)


if __name__ == "__main__":
    main()
