"""From a source to `Cases`: table, roles, coordinates, time, audit."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from clustering.cases.audit import Ledger, Reason, find_strays
from clustering.cases.coordinates import find_crs, read_lonlat
from clustering.cases.options import ReadOptions
from clustering.cases.projection import Projection, cover, distances_from, median_location
from clustering.cases.records import Cases, extend_digest
from clustering.cases.roles import assign_roles
from clustering.cases.sources import open_source
from clustering.cases.times import Times, read_times
from clustering.cases.values import read_categories, read_numbers
from clustering.errors import CaseheatError
from clustering.spatial.kernels import Floats


def read_cases(source: Any, options: ReadOptions | None = None, **option_fields: Any) -> Cases:
    """Read a CSV file (a path or an `Upload`), a DataFrame or a GeoDataFrame.

    Keywords are the fields of `ReadOptions`, as in `read_cases("311.csv", crs="EPSG:2263")`.
    Rows that cannot be used are counted in the result's `audit`. A source that cannot be used
    raises `CaseheatError`, or its subclass `NeedsCRS` when a coordinate system would help.
    """
    options = replace(options or ReadOptions(), **option_fields)
    opened = open_source(source)
    table = opened.table
    ledger = Ledger(len(table), opened.malformed)
    ledger.rows()  # An empty table is refused before its columns are judged.

    crs_name = options.crs or opened.crs
    crs = find_crs(str(crs_name).strip()) if crs_name else None
    roles = assign_roles(table, options, projected=crs is not None and crs.is_projected)
    lonlat = read_lonlat(table, roles, crs, ledger)
    weights = _read_weights(table, roles.weight, ledger) if roles.weight else None
    projection, lonlat, xy = _place(lonlat, ledger)
    rows = ledger.rows()
    times = _read_times(table, roles.time, options.day_first, ledger) if roles.time else None
    names, codes = read_categories(table[roles.category], rows) if roles.category else ((), None)
    return Cases(
        name=opened.name,
        digest=extend_digest(opened.digest, options),
        roles=roles,
        audit=ledger.audit(),
        projection=projection,
        source_table=table,
        rows=rows,
        xy=xy,
        lonlat=lonlat,
        weights=None if weights is None else weights[rows],
        times=times,
        category_names=names,
        category_codes=codes,
    )


def _place(lonlat: Floats, ledger: Ledger) -> tuple[Projection, Floats, Floats]:
    """Leave out the strays, and return the projection, degrees and metres of the rest."""
    rows = ledger.rows()
    lonlat = lonlat.take(rows, axis=0)
    median = median_location(lonlat)
    projection = Projection.near(*median)
    xy = projection.to_metres(lonlat)
    strays = find_strays(distances_from(tuple(projection.to_metres(median)[0]), xy))
    if strays.any():
        ledger.exclude(rows[strays], Reason.STRAY)
        lonlat, xy = lonlat.compress(~strays, axis=0), xy.compress(~strays, axis=0)
    projection, xy = cover(projection, lonlat, xy)
    return projection, lonlat, xy


def _read_weights(table: pa.Table, name: str, ledger: Ledger) -> Floats:
    weights, _ = read_numbers(table[name])
    usable = np.isfinite(weights) & (weights >= 0)
    if not (usable & (weights > 0))[ledger.rows()].any():
        raise CaseheatError(f"{name!r} holds no positive numbers; choose another weight column.")
    ledger.exclude(~usable, Reason.NO_WEIGHT)
    return weights


def _read_times(table: pa.Table, name: str, day_first: bool | None, ledger: Ledger) -> Times | None:
    times = read_times(table[name], day_first)
    if times is None:
        ledger.notes.append(
            f"The dates in {name!r} could be day-first or month-first, so they are not used; "
            "say which they are, or write them as 2024-03-31."
        )
        return None
    times = times[ledger.rows()]
    missing = np.count_nonzero(np.isnat(times))
    if missing == len(times):
        ledger.notes.append(
            f"No date in {name!r} can be read; choose another column, or write them as 2024-03-31."
        )
        return None
    if missing:
        ledger.notes.append(
            f"{name!r} has no readable date for {missing:,} of the cases; "
            "they are on the map unless dates are filtered."
        )
    return times
