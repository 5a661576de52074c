"""How sure each assignment is: the borders of rough clusters, and the certainty of fuzzy ones."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustering.clusters.locations import Locations
from clustering.spatial.kernels import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Below this membership, the other clusters together have the greater claim on a case.
UNSURE = 0.5


class Borders:
    """`sets` says which clusters each location may belong to. With several, it is borderline.

    `cases` counts each cluster's borderline cases, by nearest centre, and `cores` the rest.
    """

    def __init__(self, source: Locations, labels: Ints, sets: "csr_array") -> None:
        self.source, self.labels, self._sets = source, labels, sets
        self.is_borderline = np.diff(sets.indptr) > 1
        self.cases = np.bincount(labels, source.cases * self.is_borderline).astype(np.int64)
        self.cores = np.bincount(labels, source.cases).astype(np.int64) - self.cases

    def cluster_columns(self) -> dict[str, NDArray[Any]]:
        """Return what a table of the clusters gains."""
        return {"core_cases": self.cores, "borderline_cases": self.cases}

    def case_columns(self) -> dict[str, pa.Array]:
        """Return what a table of the cases gains. `between` lists ranks, such as "2; 7"."""
        sets, rows = self._sets.sorted_indices(), self.source.index.row_point
        ranks = pa.ListArray.from_arrays(sets.indptr, pa.array(sets.indices + 1).cast(pa.string()))
        return {
            "assignment": pc.if_else(self.is_borderline[rows], "borderline", "core"),
            "between": pc.binary_join(ranks, "; ").take(
                pa.array(rows, mask=~self.is_borderline[rows])
            ),
        }


class Certainty:
    """`values` is each location's membership of its own cluster, from 0 to 1.

    `mean` is taken over the cases, and `unsure` counts those below `UNSURE`.
    """

    def __init__(self, source: Locations, labels: Ints, values: Floats) -> None:
        self.source, self.labels, self.values = source, labels, values
        self.mean = float(np.average(values, weights=source.cases))
        self.unsure = int(source.cases[values < UNSURE].sum())

    def cluster_columns(self) -> dict[str, NDArray[Any]]:
        """Return what a table of the clusters gains."""
        cases = self.source.cases
        means = np.bincount(self.labels, cases * self.values) / np.bincount(self.labels, cases)
        return {"mean_certainty": means.round(4)}

    def case_columns(self) -> dict[str, pa.Array]:
        """Return what a table of the cases gains."""
        return {"certainty": pa.array(self.values.round(4)[self.source.index.row_point])}
