"""K-means, EF-means and DBSCAN against their fastest peers. Our times include the index."""

import dbscan
import faiss
import numpy as np
from sklearn import cluster

from benchmarks.harness import best_time, city_points, real_cases, report
from clustering import DBSCAN, EFMeans, KMeans

K, STEPS, SEEDS = 100, 30, range(5)


def lloyd_steps(name: str, points: np.ndarray, target: float) -> None:
    distinct = np.unique(points, axis=0)
    start = distinct[np.random.default_rng(0).choice(len(distinct), K, replace=False)]
    options = {"init": start, "max_iter": STEPS, "tol": 0}
    ours, theirs = KMeans(K, **options), cluster.KMeans(K, n_init=1, **options)
    elkan = cluster.KMeans(K, n_init=1, algorithm="elkan", **options)
    narrow = points.astype(np.float32)

    def with_faiss() -> None:
        model = faiss.Kmeans(2, K, niter=STEPS, max_points_per_centroid=len(points))
        model.train(narrow, init_centroids=start.astype(np.float32))
        model.assign(narrow)

    seconds = best_time(lambda: ours.fit(points), 5)
    peers = {
        "scikit-learn": best_time(lambda: theirs.fit(points), 5),
        "scikit-learn, Elkan": best_time(lambda: elkan.fit(points), 2),
        "faiss": best_time(with_faiss, 5),
    }
    fastest = min(peers, key=peers.get)
    gap = np.abs(ours.cluster_centers_ - theirs.cluster_centers_).max()
    work = f"K-means, {STEPS} steps, {name}, centres within {gap:.0e} m"
    report(work, seconds, fastest, peers[fastest], target)


def defaults(name: str, points: np.ndarray) -> None:
    def medians(models: list, repeats: int) -> tuple[float, float]:
        times = [best_time(lambda model=model: model.fit(points), repeats) for model in models]
        return np.median(times), np.median([getattr(model, "inertia_", 0) for model in models])

    peer, peer_error = medians([cluster.KMeans(K, random_state=seed) for seed in SEEDS], 1)
    ours, error = medians([KMeans(K, random_state=seed) for seed in SEEDS], 2)
    work = f"K-means, defaults, {name}, SSE {error / peer_error - 1:+.1%}"
    report(work, ours, "scikit-learn", peer, 20)
    ours, _ = medians([EFMeans(random_state=seed) for seed in SEEDS], 2)
    report(f"EF-means, defaults, {name}", ours, "scikit-learn K-means", peer, 20)


def density_chains(name: str, points: np.ndarray) -> None:
    ours = DBSCAN(100, min_samples=50)
    seconds = best_time(lambda: ours.fit(points), 5)
    labels, is_core = dbscan.DBSCAN(points, 100, 50)
    assert np.array_equal(ours.core_sample_indices_, np.flatnonzero(is_core))
    assert np.array_equal(ours.labels_ < 0, labels < 0)
    peer = best_time(lambda: dbscan.DBSCAN(points, 100, 50))
    report(f"DBSCAN, 100 m, 50 points, {name}", seconds, "dbscan", peer, 2)


def main() -> None:
    lloyd_steps("10,000 points", city_points(10_000), 2)
    for name, points in (
        ("St. Louis", real_cases("stlouis").xy),
        ("a million points", city_points(1_000_000)),
    ):
        lloyd_steps(name, points, 20)
        defaults(name, points)
        density_chains(name, points)


if __name__ == "__main__":
    main()
