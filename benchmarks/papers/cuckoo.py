"""Cuckoo-search K-means and its rivals, with the same budget. Means of 20 seeds."""

import numpy as np

from benchmarks.harness import labelled_set, real_cases
from clustering import KMeans, SwarmKMeans
from clustering.estimators.proposals import RULES
from clustering.estimators.search import OBJECTIVES

SETS = ("iris", "wine", "haberman", "synthetic_control")
SEEDS = range(20)
EVALUATIONS = 400  # The paper's 20 nests for 20 generations.


def generations(history: np.ndarray) -> int:
    """Return the first generation that is within 0.01% of the last."""
    return int(np.argmax(history <= history[-1] * 1.0001)) + 1


def plain_k_means(rows: np.ndarray, k: int, objective: str, seed: int) -> float:
    model = KMeans(k, random_state=seed).fit(rows)
    distances = np.linalg.norm(rows - model.cluster_centers_[model.labels_], axis=1)
    return np.sum(distances**2 if objective == "squared" else distances)


def compare(name: str, rows: np.ndarray, k: int, objective: str, evaluations: int | None) -> None:
    """Print each search's excess over the best run of any, and its generations to converge."""
    options = {"objective": objective, "evaluations": evaluations}
    runs = [
        [SwarmKMeans(k, search=rule, random_state=seed, **options).fit(rows) for seed in SEEDS]
        for rule in RULES
    ]
    best = min(model.objective_ for models in runs for model in models)
    plain = np.mean([plain_k_means(rows, k, objective, seed) for seed in SEEDS])
    cells = [f"{name} ({k})", objective, f"{best:.7g}", f"{100 * (plain / best - 1):.3f}"]
    for models in runs:
        excess = 100 * (np.array([model.objective_ for model in models]) / best - 1)
        error = excess.std(ddof=1) / np.sqrt(len(excess))
        spread = f" ± {error:.3f}" if error >= 0.0005 else ""
        speed = np.mean([generations(model.history_) for model in models])
        cells.append(f"{excess.mean():.3f}{spread} ({speed:.1f})")
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    print("Per cent above the best run ± standard error (generations to converge)\n")
    print(f"| set (k) | objective | best | K-means | {' | '.join(RULES)} |")
    print("|---" * (4 + len(RULES)) + "|")
    for name in SETS:
        rows, truth = labelled_set(name)
        for objective in OBJECTIVES:
            compare(name, rows, len(set(truth)), objective, EVALUATIONS)
    compare("Zürich", real_cases("zurich").xy, 100, "squared", None)


if __name__ == "__main__":
    main()
