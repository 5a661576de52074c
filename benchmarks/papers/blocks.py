"""Bayesian fuzzy clustering in blocks, against its unblocked form and fuzzy C-means."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score, rand_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.harness import best_time, labelled_set, real_cases
from clustering import BayesianFuzzy, FuzzyCMeans
from clustering.estimators.blocks import Weighted, block_moments
from clustering.estimators.fuzzy_sweep import sweep

SHARES = (0.01, 0.05, 0.1, 0.2)
SEEDS = range(5)


def objective(rows: np.ndarray, model: BayesianFuzzy) -> float:
    """Return J over all rows, whatever the model was fitted on."""
    whole, centres = Weighted(rows, np.ones(len(rows))), model.cluster_centers_
    penalty = block_moments(whole).prior(model.gamma).penalties(centres).sum()
    return (sweep(*whole, centres, model.m).error + penalty) / 2


def blocked_losses(rows: np.ndarray, k: int, seed: int = 0) -> list[float]:
    """Return the rise in J with 5% blocks: in `fit`, in a sorted stream and in a shuffled one."""
    models = [BayesianFuzzy(k, block_size=0.05, random_state=seed).fit(rows)]
    for order in (np.lexsort(rows.T), np.random.default_rng(seed).permutation(len(rows))):
        models.append(BayesianFuzzy(k, random_state=seed))
        for block in np.array_split(rows[order], 20):
            models[-1].partial_fit(block)
    whole = BayesianFuzzy(k, random_state=seed).fit(rows).objective_
    return [objective(rows, model) / whole - 1 for model in models]


def measure(model, rows: np.ndarray, truth: np.ndarray) -> list[float]:
    seconds = best_time(lambda: model.fit(rows), 1)
    table = contingency_matrix(truth, model.labels_)
    accuracy = table[linear_sum_assignment(table, maximize=True)].sum() / len(rows)
    scores = [score(truth, model.labels_) for score in (normalized_mutual_info_score, rand_score)]
    return [accuracy, *scores, model.objective_, seconds]


def compare_methods() -> None:
    print("| set | method | block | accuracy | NMI | Rand | objective over unblocked | time |")
    for name in ("skin", "pendigits"):
        rows, truth = labelled_set(name)
        k = len(set(truth))
        for method in (BayesianFuzzy, FuzzyCMeans):
            for share in (1.0, *SHARES):
                models = (method(k, m=1.2, block_size=share, random_state=s) for s in SEEDS)
                runs = [measure(model, rows, truth) for model in models]
                accuracy, nmi, rand, value, _ = np.mean(runs, axis=0)
                if share == 1:
                    whole = value
                print(
                    f"| {name} | {method.__name__} | {share:.0%} | {accuracy:.3f} | {nmi:.3f} "
                    f"| {rand:.3f} | {value / whole - 1:+.2%} "
                    f"| {np.median(runs, axis=0)[-1] * 1000:.0f} ms |",
                    flush=True,
                )


def compare_orders() -> None:
    print("\n| set | k | `fit` | sorted stream | shuffled stream |")
    sets = {"skin": labelled_set("skin")[0], "stlouis": real_cases("stlouis").xy}
    for name, k in (("skin", 2), ("skin", 10), ("stlouis", 20), ("stlouis", 100)):
        rows = np.ascontiguousarray(sets[name])
        worst = np.max([blocked_losses(rows, k, seed) for seed in range(3)], axis=0)
        print(f"| {name} | {k} | {' | '.join(f'{loss:+.2%}' for loss in worst)} |", flush=True)


def compare_solvers() -> None:
    print("\n| Iris, k | J, closed form | J, 1,000 sweeps |")
    rows, _ = labelled_set("iris")
    for k in (3, 10):
        fits = (BayesianFuzzy(k, solver=s, max_iter=1000).fit(rows) for s in ("map", "mcmc"))
        print(f"| {k} | {' | '.join(f'{fit.objective_:.2f}' for fit in fits)} |")


def main() -> None:
    compare_methods()
    compare_orders()
    compare_solvers()


if __name__ == "__main__":
    main()
