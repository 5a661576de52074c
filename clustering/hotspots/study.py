"""The cases under study, with the area and the days in which they could have happened."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from clustering.cache import STAGES
from clustering.cases import Cases, Filters
from clustering.cases.values import read_numbers
from clustering.errors import CaseheatError
from clustering.hotspots.area import Area, cell_keys
from clustering.hotspots.places import CELLS_PER_REACH
from clustering.hotspots.tally import Tally
from clustering.spatial.kernels import Floats, Ints
from clustering.spatial.ordering import distinct_rows

if TYPE_CHECKING:
    from clustering.cases.boundary import Boundary

Result = TypeVar("Result")
_PROBED = 1000


@dataclass(frozen=True, eq=False)
class Study:
    """`cases` pass the filters and lie in the boundary, if there is one. There is at least one."""

    digest: str
    everything: Cases  # Before the filters and the boundary.
    cases: Cases
    outside: int  # Cases that pass the filters, but lie outside the boundary.
    boundary: "Boundary | None"
    area: Area
    days: tuple[date, date] | None  # The whole file's dates, cut to the filters.
    rounded: bool
    locations: Floats  # The distinct points, in an order that ignores the rows'.
    location_cases: Ints
    location_of_case: Ints
    tally: Tally

    @classmethod
    def of(
        cls,
        everything: Cases,
        cases: Cases,
        filters: Filters,
        reach: float,
        boundary: "Boundary | None",
    ) -> "Study":
        """Take the area and the days from `everything`, so that no filter changes them."""
        cell, inside = reach / CELLS_PER_REACH, cases
        if boundary:
            within = boundary.holds(cases.lonlat)
            inside = cases.take(np.flatnonzero(within), boundary.digest)
        if not len(inside):
            raise CaseheatError(
                "No case lies inside the boundary. Check that both files are of the same city."
                if len(cases)
                else "No case passes the filters. Widen the dates or the categories."
            )
        distinct = distinct_rows(inside.xy)
        counts = np.bincount(distinct.row_point)
        area = STAGES.get(
            ("area", everything.digest, cell, boundary and boundary.digest),
            lambda: study_area(everything, cell, boundary),
        )
        days = everything.date_range
        if days:
            days = max(days[0], filters.start or date.min), min(days[1], filters.end or date.max)
        return cls(
            digest=f"{inside.digest} {cell}",
            everything=everything,
            cases=inside,
            outside=len(cases) - len(inside),
            boundary=boundary,
            area=area,
            days=days if days and days[0] <= days[1] else None,
            rounded=is_rounded(everything),
            locations=distinct.points,
            location_cases=counts,
            location_of_case=distinct.row_point,
            tally=Tally.of(distinct.points, counts, cell),
        )

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Return `compute()`, which is kept under this study and `key` while memory allows."""
        return STAGES.get((self.digest, key), compute)


def study_area(cases: Cases, cell: float, boundary: "Boundary | None") -> Area:
    """Return the boundary's cells, or else the footprint of `cases`."""
    if not boundary:
        return Area.footprint(np.unique(cell_keys(cases.xy, cell)), cell)
    occupied = np.unique(cell_keys(cases.xy[boundary.holds(cases.lonlat)], cell))
    return Area.inside(boundary.outline(cases.projection), occupied, cell)


def is_rounded(cases: Cases) -> bool:
    """Whether the coordinates were cut to three decimals of a degree, or to steps of 50 m."""
    rows = np.linspace(0, len(cases) - 1, _PROBED).astype(int)
    steps = [1000 * cases.lonlat[rows]]
    if cases.roles.x and cases.roles.y:
        table = cases.source.table.select([cases.roles.x, cases.roles.y]).take(cases.rows[rows])
        steps.append(np.column_stack([read_numbers(column)[0] for column in table.columns]) / 50)
    for values in steps:
        distinct = np.unique(values, axis=0)
        if len(distinct) >= 10 and np.isclose(distinct, distinct.round(), 0, 1e-5).mean() > 0.95:
            return True
    return False
