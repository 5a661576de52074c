"""How well EF-means recovers six public shape sets, with α and ρ tuned for each."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import labelled_set
from clustering import EFMeans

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


def main() -> None:
    print("| set | α | ρ | ARI, the five seeds tuned on | ARI, 40 other seeds | target |")
    for name, (alpha, rho, target) in TUNED.items():
        tuned, other = (
            median_agreement(*labelled_set(name), alpha, rho, seeds)
            for seeds in (range(5), range(5, 45))
        )
        print(f"| {name} | {alpha} | {rho} | {tuned:.3f} | {other:.3f} | {target} |")


if __name__ == "__main__":
    main()
