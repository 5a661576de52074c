"""Rough C-means and its searches, on UCI sets scaled by a logarithm. Means of 20 seeds."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist
from sklearn.metrics import davies_bouldin_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.harness import labelled_set
from clustering import RoughCMeans

SETS = ("iris", "wine", "seeds", "glass")
# The last three differ from the paper's method only in their proposals.
VARIANTS = (
    ("classic", "classic"),
    ("genetic", "classic"),
    ("ant-colony", "classic"),
    ("fruit-fly", "adaptive"),
    ("genetic", "adaptive"),
    ("ant-colony", "adaptive"),
    ("random", "adaptive"),
)


def measure(model: RoughCMeans, rows: np.ndarray, truth: np.ndarray) -> list[float]:
    table = contingency_matrix(truth, model.fit_predict(rows))
    return [
        table[linear_sum_assignment(table, maximize=True)].sum() / len(rows),
        model.objective_ / len(rows),
        pdist(model.cluster_centers_).mean(),
        model.n_iter_,
        davies_bouldin_score(rows, model.labels_),
    ]


def main() -> None:
    print("| set | search | update | accuracy | within | between | updates | Davies-Bouldin |")
    for name in SETS:
        raw, truth = labelled_set(name)
        rows, k = np.log1p(raw - raw.min(axis=0)) / np.log1p(np.ptp(raw, axis=0)), len(set(truth))
        for search, update in VARIANTS:
            models = (
                RoughCMeans(k, search=search, update=update, random_state=s) for s in range(20)
            )
            accuracy, within, between, updates, index = np.mean(
                [measure(model, rows, truth) for model in models], axis=0
            )
            print(
                f"| {name} | {search} | {update} | {accuracy:.1%} | {within:.4f} | {between:.3f} "
                f"| {updates:.1f} | {index:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
