"""K-means with centres found by a swarm search, after Yang, Wang, Li, Wei and He."""

import numpy as np
from sklearn.utils import check_random_state

from clustering.errors import CaseheatError
from clustering.estimators.base import Clusterer, check_cluster_count, check_number
from clustering.estimators.lloyd import label_tree, nearest_centres, settle
from clustering.estimators.moves import MASS
from clustering.estimators.proposals import RULES
from clustering.estimators.search import OBJECTIVES, descend, measure, search_centres
from clustering.spatial.index import Index
from clustering.spatial.kernels import Floats, Ints, look_up
from clustering.spatial.tree import Tree

FINAL_STEPS = 100


class SwarmKMeans(Clusterer):
    """Search for the `n_clusters` centres that lie closest to the points.

    Parameters
    ----------
    n_clusters : from 1 to the number of distinct points.
    search : "adaptive-cuckoo", "cuckoo", "genetic", "particle-swarm", "ant-colony", "fruit-fly",
        or "random", which is the control.
    objective : "squared" distances, for means, or plain "distance", for geometric medians.
    evaluations : how many moves to try. None is 24 for each cluster, and at least 800.
    random_state : seeds the search.

    Besides `labels_` and `cluster_centers_`, a fit stores `cluster_weights_`, `objective_`,
    `inertia_` (always squared), `n_iter_` (generations) and `history_`: the best objective on the
    search's summary, at first and after each generation. Only the last steps use every point.

    >>> SwarmKMeans(2).fit([[0, 0], [0, 1], [0, 8], [50, 0]]).cluster_centers_.round(2).tolist()
    [[0.0, 3.0], [50.0, 0.0]]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        search: str = "adaptive-cuckoo",
        objective: str = "squared",
        evaluations: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.search = search
        self.objective = objective
        self.evaluations = evaluations
        self.random_state = random_state

    def _cluster(self, index: Index) -> Ints:
        self._check(index)
        random, plain = check_random_state(self.random_state), self.objective == "distance"
        centres, self.history_ = search_centres(
            index, self.n_clusters, self.search, self.objective, random, self.evaluations
        )
        self.n_iter_ = len(self.history_) - 1
        self._centres = _finish(index.tree, centres, plain)
        labels, totals = label_tree(index.tree, self._centres)
        self.inertia_ = float(totals.errors.sum())
        self.objective_ = measure(index.tree, self._centres, True).cost if plain else self.inertia_
        self._names = self._store_ranked(self._centres, totals.weights)
        return look_up(self._names, labels)

    def _label(self, points: Floats) -> Ints:
        return look_up(self._names, nearest_centres(points, self._centres))

    def _check(self, index: Index) -> None:
        check_cluster_count(self.n_clusters, index)
        for name, choices in (("search", tuple(RULES)), ("objective", OBJECTIVES)):
            if (value := getattr(self, name)) not in choices:
                raise CaseheatError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        if self.evaluations is not None:
            check_number("evaluations", self.evaluations, 1, whole=True)


def _finish(tree: Tree, centres: Floats, plain: bool) -> Floats:
    """Take exact steps on every point."""
    if not plain:
        return settle(tree, centres, FINAL_STEPS, 1e-7)[0]
    nest = measure(tree, centres, plain)
    if not nest.totals[:, MASS].all():
        nest = measure(tree, settle(tree, centres, FINAL_STEPS, 1e-7)[0], plain)
    return descend(tree, nest, plain, FINAL_STEPS, 1e-7).centres
