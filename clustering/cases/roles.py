"""Which column holds what: the user's choice, or a proposal from the columns' names."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clustering.cases.options import ReadOptions
from clustering.cases.times import propose_closed, propose_time
from clustering.cases.values import read_numbers
from clustering.errors import CaseheatError

# Each pattern is searched in a name's lower-case words. Earlier patterns win.
_GEOMETRY = [("^geometry x$", "^geometry y$")]
_DEGREES = [(r"\b(longitude?|lon|long|lng)\b|经度|經度", r"\b(latitude?|lat)\b|纬度|緯度")]
_PLANE = [
    (r"\b(x|xcoord\w*)\b", r"\b(y|ycoord\w*)\b"),
    (r"\beasting\b|^(e|east)$", r"\bnorthing\b|^(n|north)$"),
]
_TIME = [
    r"occur|发生|發生",
    r"\b(open|creat|request|receiv)",
    r"\b(report|start)",
    r"date ?time|timestamp",
    r"date|datum|fecha|日期",
    r"time|month|时间|時間",
]
_LATER_TIME = r"\b(clos|resol|updat|modif|complet|due\b|end\b|birth)"
_CATEGORY = [
    r"category|类别|類別",
    r"\b(complaint|crime|offen[cs]e|incident|request|case|service|primary) (type|name|group)\b",
    r"\b(offen[cs]e|crime|service)\b.*\bgroup\b",
    r"\b(offen[cs]e|crime|service)\b.*\bdescription\b",
    r"^(type|group|class|kind|offen[cs]e|crime|service|service code)$|类型|類型",
]
_OTHER_CATEGORY = r"\b(outcome|status|resol|age\b)"
_PROBED_ROWS = 1000


@dataclass(frozen=True)
class Roles:
    """The name of the column in each role."""

    x: str | None = None
    y: str | None = None
    point: str | None = None
    time: tuple[str, ...] = ()
    closed: str | None = None
    category: str | None = None
    id: str | None = None
    status: str | None = None
    place: str | None = None
    district: str | None = None
    weight: str | None = None


def assign_roles(table: pa.Table, options: ReadOptions, crs: str | None) -> Roles:
    """Check the chosen columns and propose the rest. `projected` favours x and y over degrees."""
    names = table.column_names
    for chosen in (options.x, options.y, *(options.time or ()), options.category, options.weight):
        if chosen and chosen not in names:
            raise CaseheatError(f"There is no column {chosen!r}; choose from {_listed(names)}.")
    probe = table.take(np.unique(np.linspace(0, len(table) - 1, _PROBED_ROWS).astype(int)))
    time, category = options.time, options.category
    if time is None:
        time = propose_time(probe)
    if category is None:
        category = next(iter(_matches(names, _CATEGORY, unless=_OTHER_CATEGORY)), None)
    x, y = _coordinate_columns(probe, options, crs not in (None, "EPSG:4326"))
    return Roles(
        x,
        y,
        None,
        time,
        propose_closed(probe, time),
        category or None,
        weight=options.weight or None,
    )


def _coordinate_columns(probe: pa.Table, options: ReadOptions, projected: bool) -> tuple[str, str]:
    names = probe.column_names
    pairs = [
        (x, y)
        for across, up in _GEOMETRY + (_PLANE + _DEGREES if projected else _DEGREES + _PLANE)
        for x in ([options.x] if options.x else _matches(names, [across])[:3])
        for y in ([options.y] if options.y else _matches(names, [up])[:3])
        if x != y
    ]
    if not pairs:
        raise CaseheatError(
            f"No pair of coordinate columns was found among {_listed(names)}; "
            "name them longitude and latitude, or choose the x and y columns."
        )
    filled = (pair for pair in pairs if all(_holds_numbers(probe[name]) for name in pair))
    return next(filled, pairs[0])


def _holds_numbers(column: pa.ChunkedArray) -> bool:
    return bool(np.isfinite(read_numbers(column)[0]).any())


def _matches(names: list[str], patterns: list[str], unless: str = "^$") -> list[str]:
    """Return the names that match, by pattern and then with the fewest words first."""
    allowed = [name for name in names if not re.search(unless, _words(name))]
    plainest = sorted(allowed, key=lambda name: len(_words(name).split()))
    return [name for pattern in patterns for name in plainest if re.search(pattern, _words(name))]


def _words(name: str) -> str:
    """Spell `DateOccur`, `DATE_OCCUR` and `date.occur` alike, as `date occur`."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + (" and more" * (len(names) > 12))
