"""Fuzzy C-means against scikit-fuzzy, and Bayesian fuzzy clustering against K-means."""

import numpy as np
from skfuzzy import cmeans
from sklearn.cluster import KMeans

from benchmarks.harness import best_time, city_points, report
from clustering import BayesianFuzzy, FuzzyCMeans


def same_steps(points: np.ndarray, count: int, steps: int) -> None:
    """Time both from one start. scikit-fuzzy starts from memberships, so it gets ours."""
    start = FuzzyCMeans(count, init=points[:count], max_iter=1).fit(points)
    shares = start.memberships(points).T
    ours = FuzzyCMeans(count, init=start.cluster_centers_, max_iter=steps, tol=0)
    found = []
    peer = best_time(lambda: found.append(cmeans(points.T, count, 2, 0, steps, init=shares)[0]), 2)
    time = best_time(lambda: ours.fit(points), 5)
    assert ours.n_iter_ == steps
    np.testing.assert_allclose(ours.cluster_centers_, found[0], rtol=0, atol=1e-6)
    work = f"Fuzzy C-means, {len(points):,} points, k = {count}, {steps} steps"
    report(work, time, "scikit-fuzzy", peer, 20)


def main() -> None:
    same_steps(city_points(100_000), 20, 30)
    points = city_points(1_000_000)
    peer = best_time(lambda: KMeans(100, random_state=0).fit(points), 1)
    for model in (BayesianFuzzy(100), BayesianFuzzy(100, block_size=0.05), FuzzyCMeans(100)):
        time = best_time(lambda model=model: model.fit(points))
        report(f"`{model}`, a million generated cases", time, "scikit-learn's KMeans", peer, 5)


if __name__ == "__main__":
    main()
