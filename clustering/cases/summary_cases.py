"""A summary's rows as `Cases`, each of which stands for some of the archive's."""

from dataclasses import replace

import numpy as np

from clustering.cases.columns.roles import Roles
from clustering.cases.columns.values import read_categories
from clustering.cases.options import ReadOptions
from clustering.cases.records import Cases, extend_digest
from clustering.cases.repeats import Repeats
from clustering.cases.sources import Source
from clustering.cases.summary_file import DISTINCT, Summary
from clustering.errors import CaseheatError


def summary_cases(source: Source, summary: Summary, options: ReadOptions) -> Cases:
    """Return a row for each of the summary's. How to read the archive was settled in making it."""
    table, cell = source.table, summary.cell_metres
    if options != ReadOptions():
        raise CaseheatError(
            "This file is a summary, whose columns and rows are settled; leave out the reading "
            "options, or give them to `caseheat summarise`."
        )
    column = {name: table[name].to_numpy() for name in table.column_names if name != "category"}
    lonlat = np.column_stack([column["longitude"], column["latitude"]])
    xy, counts = summary.projection.to_metres(lonlat), column["cases"]
    weights = column.get("weight", counts).astype(np.float64)
    amounts = np.array([*(column[name] for name in DISTINCT), weights])
    is_sound = np.isfinite(xy).all() and np.isfinite(amounts).all() and (amounts >= 0).all()
    if not (len(table) and is_sound and counts.min() > 0 and counts.sum() == summary.cases):
        raise CaseheatError(
            "This summary's rows do not add up to its total, so it was changed or damaged; "
            "run `caseheat summarise` again."
        )
    rows = np.arange(len(table))
    category, weight = (n if n in table.column_names else None for n in ("category", "weight"))
    time = ("period",) * bool(summary.period)
    roles = Roles("longitude", "latitude", time=time, category=category, weight=weight)
    names, codes = read_categories(table[category], rows) if category else ((), None)
    note = (
        f"This is a summary of {summary.cases:,} cases, in {summary.resolution}. Each case counts "
        "at the middle of its cell, and there are no addresses, hours or single cases."
    )
    if summary.period in ("month", "year"):
        note += f" A date filter keeps whole {summary.period}s."
    return Cases(
        digest=extend_digest(source.digest, options),
        source=source,
        roles=roles,
        audit=replace(summary.audit, notes=(note, *summary.audit.notes)),
        verdicts=np.zeros(len(table), np.uint8),
        repeats=Repeats(table, roles, rows[:0], lonlat[:0]),
        projection=summary.projection,
        time_precision=summary.period,
        time_zone=None,
        category_names=names,
        rows=rows,
        xy=(np.floor(xy / cell) + 0.5) * cell,
        lonlat=lonlat,
        weights=weights,
        times=column["period"].astype("datetime64[s]") if time else None,
        closed=None,
        has_hour=None,
        category_codes=codes,
        summary=summary,
        counts=counts,
        **{name: column[name] for name in DISTINCT},
    )
