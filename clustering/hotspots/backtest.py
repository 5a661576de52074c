"""Where cases are likely to be reported next, and how well such a map held in past periods."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from clustering.cases.projection import Projection
from clustering.cases.shapes import to_wgs84
from clustering.errors import CaseheatError
from clustering.hotspots.area import Keys, cell_centres, cell_keys, positions
from clustering.hotspots.forecast import forecasts
from clustering.hotspots.history import DAYS, YEAR, History
from clustering.hotspots.replay import OURS, Replay, flagged_cells, ranked
from clustering.hotspots.rules import count_cells, simple_scores
from clustering.hotspots.study import Study, study_area
from clustering.spatial.kernels import Floats, Ints

if TYPE_CHECKING:
    import pandas as pd

PERIODS = 12
LEAD_IN = 3  # The fewest complete periods before the first that is replayed.
FEWEST_CASES = 30  # Both before the replay and in it.
MAX_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Backtest:
    """The cells flagged for the coming period, best first, and the replay of earlier periods."""

    replay: Replay
    history: History
    projection: Projection
    cell: float
    keys: Keys
    expected: Floats
    last_year: Ints
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def verdict(self) -> str:
        """How the map held against the best simple rule, in plain words."""
        return self.replay.verdict

    @property
    def coming(self) -> tuple[date, date]:
        """The first and last day of the period that the cells are flagged for."""
        first = self.history.opening(self.history.coming)
        return first, first + timedelta(DAYS - 1)

    @cached_property
    def outlines(self) -> NDArray[Any]:
        """A shapely square for each flagged cell, in WGS84."""
        import shapely

        centres, half = cell_centres(self.keys, self.cell), self.cell / 2
        return to_wgs84(shapely.box(*(centres - half).T, *(centres + half).T), self.projection)

    def columns(self) -> dict[str, NDArray[Any]]:
        """Return a value for each flagged cell, by name."""
        centres = self.projection.to_lonlat(cell_centres(self.keys, self.cell))
        longitude, latitude = centres.round(6).T
        return {
            "rank": np.arange(1, len(self) + 1),
            "expected_cases": self.expected.round(2),
            "cases_last_year": self.last_year,
            "longitude": longitude,
            "latitude": latitude,
        }

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.columns())

    def summary(self) -> dict[str, Any]:
        """Return the replay's figures and what is flagged next, ready for JSON."""
        start, end = map(str, self.coming)
        return {
            **self.replay.summary(),
            "cell_metres": self.cell,
            "coming": {"start": start, "end": end, "cells": len(self)},
            "notes": list(self.notes),
        }


def run_backtest(
    study: Study,
    cell: float = 100.0,
    flagged: float = 1.0,
    progress: Callable[[int, int], None] | None = None,
) -> Backtest:
    """Flag `flagged` percent of the area in each of the last periods, and in the coming one."""
    history = History.of(study)
    periods = _replayed(history)
    report = progress or (lambda done, steps: None)
    steps = len(periods) + 1
    report(0, steps)

    keys, cell_of_case = _cells(study, history, cell, periods[0])
    replay = Replay(history.opening(periods[0]), len(keys), flagged)
    for period, expected in zip(periods, forecasts(history, keys, cell, periods), strict=True):
        scores = {OURS: [expected], **simple_scores(history, keys, cell, cell_of_case, period)}
        happened = cell_of_case[history.between(period, period + 1)]
        replay.add(scores, count_cells(happened, len(keys)), len(happened))
        report(period + 1 - periods[0], steps)

    coming = history.coming
    keys, cell_of_case = _cells(study, history, cell, coming)
    (expected,) = forecasts(history, keys, cell, range(coming, coming + 1))
    top = ranked([expected], flagged_cells(len(keys), flagged))
    last_year = count_cells(cell_of_case[history.between(coming - YEAR, coming)], len(keys))
    report(steps, steps)
    notes = _notes(study, history, replay)
    projection = study.cases.projection
    return Backtest(
        replay, history, projection, cell, keys[top], expected[top], last_year[top], notes
    )


def _replayed(history: History) -> range:
    count = min(PERIODS, history.complete - LEAD_IN)
    if count < 1:
        raise CaseheatError(
            f"Looking ahead needs at least {(LEAD_IN + 1) * DAYS} days of cases, to learn from "
            "some and be checked on the rest. Widen the dates or use a longer export."
        )
    periods = range(history.coming - count, history.coming)
    while periods and history.between(0, periods[0]).stop < FEWEST_CASES:
        periods = periods[1:]
    if not periods or len(history.days[history.between(periods[0], periods.stop)]) < FEWEST_CASES:
        raise CaseheatError(
            f"Looking ahead needs at least {FEWEST_CASES} earlier cases to learn from and "
            f"{FEWEST_CASES} recent ones to be checked on. Widen the dates or the categories."
        )
    return periods


def _cells(study: Study, history: History, cell: float, period: int) -> tuple[Keys, Ints]:
    """Return the area as it was known before `period`, and each case's cell in it or -1."""
    area = study_area(history.before(period, study.cases), cell, study.boundary)
    if len(area) > MAX_CELLS:
        raise CaseheatError(
            f"The area has {len(area):,} cells of {cell:,.0f} m, and looking ahead takes at most "
            f"{MAX_CELLS:,}. Choose larger cells."
        )
    keys = area.keys()
    return keys, positions(keys, cell_keys(history.points, cell))[history.locations]


def _notes(study: Study, history: History, replay: Replay) -> tuple[str, ...]:
    notes = []
    if len(replay.cases) < PERIODS:
        notes.append(f"The cases allow a replay of only {len(replay.cases)} of {PERIODS} periods.")
    if undated := len(study.cases) - len(history.days):
        notes.append(f"Cases left out, with no date or one far from the rest: {undated:,}.")
    if replay.outside:
        notes.append(
            "Cases outside the area known before the replay, which every rule missed: "
            f"{replay.outside:,}."
        )
    return tuple(notes)
