"""EF-means as a scikit-learn estimator. Its steps are in `landscape`."""

from numbers import Integral

import numpy as np
from sklearn.utils import check_random_state

from clustering.estimators.base import CentreClusterer, Rule, check_number
from clustering.estimators.landscape import evolve_and_fuse
from clustering.spatial.index import Index
from clustering.spatial.kernels import Ints


class EFMeans(CentreClusterer):
    """Find clusters of any shape, and their number (Shi and Jin's EF-means).

    Parameters
    ----------
    alpha : the size of detail. A point opens a small cluster when its nearest centre is farther
        than `alpha` times the mean distance between centres.
    rho : two neighbouring groups fuse when the density between them is above `rho` times the
        lower of their peaks. A higher `rho` fuses less.
    random_state : seeds the order in which the points are taken.

    Cluster 0 is the heaviest. `cluster_centers_` are centroids, which can lie outside a concave
    cluster, so `predict` goes through the nearest of `small_centers_`. Once the index is built,
    the cost depends mostly on the number of small clusters, about 2 / alpha².

    >>> line = [[x, y] for x in range(40) for y in (0, 30)]
    >>> EFMeans(alpha=0.1, rho=0.3).fit(line).cluster_weights_.tolist()
    [40.0, 40.0]
    """

    def __init__(
        self,
        alpha: float = 0.03,
        rho: float = 0.8,
        *,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.alpha = alpha
        self.rho = rho
        self.random_state = random_state

    def _cluster(self, index: Index) -> Ints:
        check_number("alpha", self.alpha, 0.001, 1)
        check_number("rho", self.rho, 0, 1)
        state = self.random_state
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
        fused = evolve_and_fuse(index, self.alpha, self.rho, int(seed))
        self.cluster_centers_, self.cluster_weights_ = fused[:2]
        self.small_centers_, self.small_labels_ = fused.small_centers_, fused.small_labels_
        return fused.point_labels_

    def rule(self) -> Rule:
        return Rule(self.small_centers_, self.small_labels_)
