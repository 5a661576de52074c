"""The fuzzy and rough estimators against scikit-fuzzy and scikit-learn's K-means."""

import numpy as np
from skfuzzy import cmeans
from sklearn.cluster import KMeans

from benchmarks.harness import best_time, city_points, report
from clustering import FuzzyCMeans
from clustering.catalog import ALGORITHMS


def against_scikit_fuzzy() -> None:
    rows = city_points(100_000)
    shares = np.random.default_rng(0).dirichlet(np.full(20, 0.1), len(rows)).T.copy()
    # scikit-fuzzy starts from memberships, so its first centres are our start.
    start = cmeans(rows.T, 20, 2, 0, 1, init=shares)[0]
    ours, found = FuzzyCMeans(20, init=start, max_iter=30, tol=0), []
    peer = best_time(lambda: found.append(cmeans(rows.T, 20, 2, 0, 31, init=shares)[0]), 2)
    seconds = best_time(lambda: ours.fit(rows), 5)
    np.testing.assert_allclose(ours.cluster_centers_, found[0], atol=1e-3)
    report("FuzzyCMeans, 100,000 points, k = 20, 30 steps", seconds, "scikit-fuzzy", peer, 20)


def main() -> None:
    against_scikit_fuzzy()
    rows = city_points(1_000_000)
    peer = best_time(lambda: KMeans(100, random_state=0).fit(rows), 2)
    for name in ("fuzzy-c-means", "bayesian-fuzzy", "rough-c-means"):
        model = ALGORITHMS[name].build({"n_clusters": 100})
        seconds = best_time(lambda model=model: model.fit(rows))
        report(f"{type(model).__name__}, a million points, k = 100", seconds, "KMeans", peer, 5)


if __name__ == "__main__":
    main()
