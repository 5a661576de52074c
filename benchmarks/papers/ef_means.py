"""EF-means on six shape sets, against DBSCAN, OPTICS, affinity propagation and K-means.

Every method is tuned for each set by its adjusted Rand index, and K-means is told k.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, fowlkes_mallows_score

from benchmarks.harness import labelled_set
from clustering import DBSCAN, EFMeans, KMeans

# α, ρ, and the target for the median adjusted Rand index.
TUNED = {
    "aggregation": (0.12, 0.85, 0.99),
    "flame": (0.07, 0.6, 0.98),
    "jain": (0.08, 0.25, 1),
    "spiral": (0.1, 0.85, 1),
    "d31": (0.04, 0.55, 0.93),
    "pathbased": (0.09, 0.6, 0.9),
}


def median_agreement(rows: np.ndarray, truth: np.ndarray, alpha: float, rho: float, seeds=range(5)):
    fits = (EFMeans(alpha, rho, random_state=seed).fit_predict(rows) for seed in seeds)
    return np.median([adjusted_rand_score(truth, labels) for labels in fits])


def dbscan_runs(rows: np.ndarray, k: int) -> Iterator[np.ndarray]:
    for eps in np.ptp(rows) * np.geomspace(0.01, 0.15, 25):
        for least in (3, 5, 8, 12, 20, 40):
            yield DBSCAN(eps, min_samples=least).fit_predict(rows)


def optics_runs(rows: np.ndarray, k: int) -> Iterator[np.ndarray]:
    for least in (4, 10, 25):
        fit = cluster.OPTICS(min_samples=least).fit(rows)
        graph = {"reachability": fit.reachability_, "ordering": fit.ordering_}
        for xi in (0.01, 0.03, 0.1, 0.2):
            for size in (0.02, 0.1, 0.2):
                options = {"min_samples": least, "min_cluster_size": size, "xi": xi}
                yield cluster.cluster_optics_xi(**graph, predecessor=fit.predecessor_, **options)[0]
        for eps in np.ptp(rows) * np.geomspace(0.01, 0.15, 25):
            yield cluster.cluster_optics_dbscan(
                **graph, core_distances=fit.core_distances_, eps=eps
            )


def affinity_runs(rows: np.ndarray, k: int) -> Iterator[np.ndarray]:
    # A cluster's error in an even split: the preference that gives about k exemplars.
    typical = len(rows) * rows.var(axis=0).sum() / k**2
    for factor in (2,) if len(rows) > 1000 else (0.5, 1, 2, 4, 8):
        model = cluster.AffinityPropagation(damping=0.9, preference=-factor * typical)
        yield model.set_params(random_state=0).fit_predict(rows)


def k_means_runs(rows: np.ndarray, k: int) -> Iterator[np.ndarray]:
    return (KMeans(k, random_state=seed).fit_predict(rows) for seed in range(10))


RIVALS = {
    "DBSCAN": dbscan_runs,
    "OPTICS": optics_runs,
    "affinity propagation": affinity_runs,
    "K-means": k_means_runs,
}


def scores(truth: np.ndarray, fits: list[np.ndarray]) -> str:
    measures = (adjusted_mutual_info_score, adjusted_rand_score, fowlkes_mallows_score)
    return " / ".join(f"{np.median([m(truth, fit) for fit in fits]):.3f}" for m in measures)


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    print("AMI / ARI / FMI. EF-means has the median of five seeds, and a rival its best run.\n")
    print(f"| set | α, ρ | EF-means | its ARI on 40 other seeds | {' | '.join(RIVALS)} |")
    for name, (alpha, rho, _) in TUNED.items():
        rows, truth = labelled_set(name)
        ours = [EFMeans(alpha, rho, random_state=seed).fit_predict(rows) for seed in range(5)]
        other = median_agreement(rows, truth, alpha, rho, range(5, 45))
        cells = [name, f"{alpha}, {rho}", scores(truth, ours), f"{other:.3f}"]
        for runs in RIVALS.values():
            best = max(runs(rows, len(set(truth))), key=lambda fit: adjusted_rand_score(truth, fit))
            cells.append(scores(truth, [best]))
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
