"""How sure a rough or a fuzzy method is of each case's cluster."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustering.cache import cached_property
from clustering.spatial.kernels import Floats, Ints


class Certainty:
    """A fuzzy method's membership of each location in its own cluster, measured on first use.

    `cases` are how many cases lie on each of the `points`.
    """

    def __init__(self, points: Floats, cases: Ints, estimator: Any, labels: Ints) -> None:
        self._points, self.cases, self._estimator, self._labels = points, cases, estimator, labels

    @cached_property
    def values(self) -> Floats:
        """From 0 to 1 for each of the points."""
        return self._estimator.certainty(self._points)

    @cached_property
    def mean(self) -> float:
        """The mean over all cases."""
        return float(np.average(self.values, weights=self.cases))

    @cached_property
    def unsure(self) -> int:
        """How many cases belong more to all other clusters together than to their own."""
        return int(self.cases[self.values < 0.5].sum())

    def cluster_columns(self) -> dict[str, NDArray[Any]]:
        """Return what exports add for each cluster."""
        return certainty_columns(
            self._estimator, self._by_cluster(self.values), self._by_cluster(1)
        )

    def location_columns(self) -> dict[str, NDArray[Any]]:
        """Return what exports add for the cases at each location."""
        return {"certainty": self.values.round(4)}

    def _by_cluster(self, values: Floats | float) -> Floats:
        return np.bincount(self._labels, self.cases * values).astype(np.float64)


class Borders(Certainty):
    """A rough method's verdict: 1 in a cluster's sure core, and 0 between several clusters.

    `kept` are the estimator's clusters that hold a case, in the order of their ranks.
    """

    def __init__(
        self, points: Floats, cases: Ints, estimator: Any, labels: Ints, kept: Ints
    ) -> None:
        super().__init__(points, cases, estimator, labels)
        self._kept = kept

    @cached_property
    def values(self) -> Floats:
        return (np.diff(self._upper_sets.indptr) == 1).astype(np.float64)

    def location_columns(self) -> dict[str, NDArray[Any]]:
        borderline = np.flatnonzero(self.values == 0)
        sets = self._upper_sets[borderline].sorted_indices()
        ranks = pa.LargeListArray.from_arrays(
            sets.indptr, pa.array(sets.indices + 1).cast("string")
        )
        # A spreadsheet would read "1-2" or "1/2" as a date, and "1,2" as a number.
        spelt = pc.binary_join(ranks, "|").dictionary_encode()
        between = np.full(len(self.values), None)
        between[borderline] = np.array(spelt.dictionary.to_pylist(), object)[spelt.indices]
        zones = np.array(["borderline", "core"], object)[self.values.astype(np.intp)]
        return {"zone": zones, "between_clusters": between}

    @cached_property
    def _upper_sets(self) -> Any:
        return self._estimator.upper_sets(self._points)[:, self._kept]


def find_certainty(
    points: Floats, cases: Ints, estimator: Any, labels: Ints, kept: Ints
) -> Certainty | None:
    """Return what a fitted estimator can say of its certainty, if anything."""
    if hasattr(estimator, "upper_sets"):
        return Borders(points, cases, estimator, labels, kept)
    return Certainty(points, cases, estimator, labels) if hasattr(estimator, "certainty") else None


def certainty_columns(estimator: Any, sure: Floats, cases: Floats) -> dict[str, NDArray[Any]]:
    """Return what exports add for clusters of so many `cases`, whose certainties sum to `sure`."""
    if hasattr(estimator, "upper_sets"):
        core, borderline = sure.astype(np.int64), (cases - sure).astype(np.int64)
        return {"core_cases": core, "borderline_cases": borderline}
    return {"mean_certainty": (sure / cases).round(4)} if hasattr(estimator, "certainty") else {}
