"""An archive, reduced on the workers to a summary that the dashboard can open."""

from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from clustering.cases import Cases, Filters
from clustering.cases.summary_file import DISTINCT, SCHEMA, TICKS, Summary
from clustering.distributed.archive import Archive
from clustering.distributed.shuffle import by_location
from clustering.errors import CaseheatError
from clustering.hotspots.study import nothing_to_study

MOST_ROWS = 1_000_000
FINEST_CELL = 25.0  # It and its first doublings fit whole into the hotspot test's 100 m.
_MONTHLY_UP_TO = 400  # Metres. Wider cells are a greater loss than the months.
_WIDEST_CELL = 100_000
_UNDATED = np.iinfo(np.int32).min
_KEYS = ["x", "y", "day", "category"]
_COLUMNS = {
    "x": "float64",
    "y": "float64",
    "day": "int32",
    "category": "int32",
    "cases": "int64",
    "weight": "float64",
}


class Resolution(NamedTuple):
    """A cell's side in metres, and a period among `TICKS`."""

    cell: float
    period: str


class _Counts(NamedTuple):
    """Sums by `_KEYS`, at the first of `steps`. The others are ever coarser, and nest."""

    rows: pd.DataFrame
    steps: list[Resolution]


def summarise_archive(
    archive: Archive,
    cell: float | None = None,
    period: str | None = None,
    most_rows: int = MOST_ROWS,
) -> tuple[pa.Table, Summary]:
    """Count the filtered cases at the finest resolution that takes at most `most_rows`.

    A `cell` or a `period` that is given is kept. `Summary.to_parquet` makes the file.
    """
    filters, names = archive.settings.filters, archive.category_names
    if filters.once_per_place:
        raise CaseheatError("A summary counts every case; leave out --once-per-place.")
    steps = _steps(cell, period, archive.time_precision)
    task = partial(_count, filters, pd.Index(names))
    counts = archive.session.merge(
        by_location(
            archive,
            archive.map(task, "Reading the cases", uses=("time", "category")),
            _COLUMNS,
            partial(_summarise, steps, most_rows),
        ),
        partial(reduce, partial(_add, most_rows)),
        "Counting by cell",
    )
    if counts.rows.empty:
        raise nothing_to_study(outside=0)
    rows, (cell, period) = counts.rows.sort_values(_KEYS), counts.steps[0]
    longitude, latitude = archive.projection.to_lonlat(rows[["x", "y"]]).round(7).T
    days = rows["day"].to_numpy()
    columns = {"longitude": longitude, "latitude": latitude}
    if dated := bool((days != _UNDATED).any()):
        columns["period"] = pa.array(days, pa.date32(), mask=days == _UNDATED)
    if archive.roles.category:
        columns["category"] = pa.array(names).take(rows["category"].to_numpy())
    for name in ("cases", *DISTINCT, *["weight"] * bool(archive.roles.weight)):
        columns[name] = rows[name].to_numpy()
    table = pa.table(columns, schema=pa.schema(map(SCHEMA.field, columns)))
    notes = archive.audit.notes + archive.notes + _filter_notes(filters)
    notes += tuple(question.message for question in archive.audit.questions)
    return table, Summary(
        archive.name,
        cell,
        period if dated else None,
        archive.projection,
        archive.rounded,
        int(rows["cases"].sum()),
        replace(archive.audit, notes=notes, questions=()),
    )


def _steps(cell: float | None, period: str | None, precision: str | None) -> list[Resolution]:
    """Give up the days first, then the finer cells, and the months only where cells grow wide."""
    periods = list(TICKS)
    periods = periods[periods.index(precision) :] if precision in periods else periods
    if period and period not in periods:
        raise CaseheatError(
            f"These dates give only the {precision}, so a summary cannot go by the {period}."
        )
    periods = [period] if period else periods
    steps = [Resolution(cell or FINEST_CELL, periods.pop(0))]
    while periods or not (cell or steps[-1].cell > _WIDEST_CELL):
        side, unit = steps[-1]
        if periods and (cell or unit == "day" or side >= _MONTHLY_UP_TO):
            steps.append(Resolution(side, periods.pop(0)))
        else:
            steps.append(Resolution(2 * side, unit))
    return steps


def _count(filters: Filters, names: pd.Index, everything: Cases) -> pd.DataFrame:
    """Return a partition's cases at each location, day and category."""
    cases = everything.filter(filters)
    day, category = np.full(len(cases), _UNDATED), np.zeros(len(cases), np.intp)
    if cases.times is not None:
        day = cases.times.astype("datetime64[D]").view(np.int64).clip(_UNDATED)
    if cases.category_codes is not None:
        category = names.get_indexer(cases.category_names)[cases.category_codes]
    x, y = cases.xy.T + 0.0  # -0.0 would be sent elsewhere than 0.0.
    values = x, y, day, category, 1, 1 if cases.weights is None else cases.weights
    return _sum(pd.DataFrame(dict(zip(_COLUMNS, values, strict=True))).astype(_COLUMNS))


def _summarise(steps: list[Resolution], most_rows: int, part: pd.DataFrame) -> _Counts:
    """Count each of `DISTINCT` in the latest row that holds it. A hash breaks ties."""
    rows = _sum(part)
    hashes = pd.util.hash_pandas_object(rows[_KEYS], index=False)
    rows = rows.iloc[np.lexsort([hashes, rows["day"]])[::-1]]
    rows = rows.assign(
        addresses=(~rows.duplicated(["x", "y"])).astype(np.int32),
        category_addresses=(~rows.duplicated(["x", "y", "category"])).astype(np.int32),
        address_days=(~rows.duplicated(["x", "y", "day"])).astype(np.int32),
    )
    return _fit(rows, steps, most_rows)


def _add(most_rows: int, one: _Counts, other: _Counts) -> _Counts:
    steps = min(one.steps, other.steps, key=len)
    return _fit(pd.concat([one.rows, other.rows]), steps, most_rows)


def _fit(rows: pd.DataFrame, steps: list[Resolution], most_rows: int) -> _Counts:
    """Take the first step that leaves few enough rows.

    A part never has more rows than the whole, so the parts' order and number change nothing.
    """
    for at, (cell, period) in enumerate(steps):
        days = rows["day"].to_numpy()
        starts = days.astype("datetime64[D]").astype(f"datetime64[{TICKS[period]}]")
        days = np.where(days == _UNDATED, days, starts.astype("datetime64[D]").astype(np.int32))
        centres = {axis: (np.floor(rows[axis].to_numpy() / cell) + 0.5) * cell for axis in "xy"}
        rows = _sum(rows.assign(day=days, **centres))
        if len(rows) <= most_rows:
            return _Counts(rows, steps[at:])
    raise CaseheatError(
        f"In {cell:,g} m cells by {period}, the summary would have over {most_rows:,} rows; "
        'choose wider cells, a longer period, or no categories with --category "".'
    )


def _sum(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby(_KEYS, sort=False, as_index=False).sum()


def _filter_notes(filters: Filters) -> tuple[str, ...]:
    limits = [
        *([f"in {', '.join(filters.categories)}"] if filters.categories else []),
        *([f"from {filters.start}"] if filters.start else []),
        *([f"up to {filters.end}"] if filters.end else []),
    ]
    return (f"The summary holds only the cases {' '.join(limits)}.",) * bool(limits)
