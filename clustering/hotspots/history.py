"""Dated cases in 28-day periods, which are counted back from the last day."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from clustering.cases import Cases
from clustering.errors import CaseheatError
from clustering.hotspots.study import Study
from clustering.spatial.kernels import Floats, Ints

DAYS = 28
YEAR = 13  # Periods.


@dataclass(frozen=True, eq=False)
class History:
    """Cases by day and then by location. Day 0 opens period 0, the only one that may be partial."""

    first_day: date
    complete: int  # The number of complete periods.
    coming: int  # The period after the last day.
    positions: Ints  # Among the study's cases.
    days: Ints
    locations: Ints
    points: Floats  # Of each location.

    @classmethod
    def of(cls, study: Study) -> "History":
        """Leave out the cases with no date, or with one far from the rest."""
        cases = study.cases
        if cases.times is None or study.days is None:
            raise CaseheatError(
                "Looking ahead needs dates, and these cases have none. Choose a time column."
            )
        if cases.time_precision in ("month", "year"):
            raise CaseheatError(
                f"Looking {DAYS} days ahead needs the day of each case, and this file gives only "
                f"the {cases.time_precision}. Export it with full dates."
            )
        first, last = study.days
        span = (last - first).days + 1
        coming = -(-span // DAYS)
        first_day = last - timedelta(coming * DAYS - 1)
        dates = cases.times.astype("datetime64[D]")
        dated = np.flatnonzero((dates >= np.datetime64(first)) & (dates <= np.datetime64(last)))
        days = (dates[dated] - np.datetime64(first_day)).astype(np.int64)
        locations = study.location_of_case[dated]
        order = np.argsort(days * len(study.locations) + locations)
        return cls(
            first_day,
            span // DAYS,
            coming,
            dated[order],
            days[order],
            locations[order],
            study.locations,
        )

    def between(self, start: int, stop: int) -> slice:
        """Return the cases from period `start` up to period `stop`."""
        return slice(*self.days.searchsorted([start * DAYS, stop * DAYS]))

    def before(self, period: int, cases: Cases) -> Cases:
        """Return those of the study's `cases` that came before `period`."""
        return cases.take(self.positions[self.between(0, period)], ("before", period))

    def opening(self, period: int) -> date:
        return self.first_day + timedelta(period * DAYS)
