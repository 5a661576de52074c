"""The first rows of an input, with the role of each column."""

from dataclasses import asdict

import pyarrow as pa

from clustering.analysis import opened
from clustering.cases.sources import Source
from clustering.errors import CaseheatError
from dashboard.inputs import Input
from dashboard.widgets.table import table
from dashboard.widgets.text import say

ROLES = {
    "x": "Longitude or x",
    "y": "Latitude or y",
    "point": "Both in one column",
    "time": "Date and time",
    "category": "Category",
    "id": "Case id",
    "status": "Status",
    "closed": "Closing time",
    "place": "Place name",
    "district": "District",
    "weight": "Weight",
}
_ROWS, _COLUMNS, _LETTERS = 5, 100, 60


def contents(chosen: Input) -> Source | None:
    """Return the input's table and sheets, if it opens at all."""
    if chosen.dataset and not chosen.problem:
        return chosen.dataset.cases.source
    if chosen.question and chosen.question.option == "sheets":
        return None  # A refusal is not cached, and a workbook is slow to open.
    try:
        return opened(chosen.source, chosen.reading)
    except CaseheatError:
        return None


def roles_of(chosen: Input) -> dict[str, tuple[str, ...]]:
    """Return each role's columns: those in use, or those asked for while reading fails."""
    found = asdict(chosen.dataset.cases.roles) if chosen.dataset else {}
    if chosen.problem:
        asked = {role: name for role, name in asdict(chosen.reading).items() if name is not None}
        if asked.keys() & {"x", "y", "point"}:
            found |= dict.fromkeys(("x", "y", "point"))
        found |= asked
    names = {role: found.get(role) or () for role in ROLES}
    return {role: (name,) if isinstance(name, str) else name for role, name in names.items()}


def draw_preview(rows: pa.Table, roles: dict[str, tuple[str, ...]], count: int = _ROWS) -> None:
    """Show the first rows as written. Columns with a role come first."""
    names = rows.column_names
    used = [name for columns in roles.values() for name in columns if name in names]
    order = list(dict.fromkeys([*used, *names]))[:_COLUMNS]
    labels = [", ".join(ROLES[role] for role in roles if name in roles[role]) for name in order]
    first = rows.select(order).slice(0, count)
    columns = [[_cell(value) for value in column.to_pylist()] for column in first.columns]
    table([labels, order] if used else [order], zip(*columns, strict=True), "preview")
    if len(names) > _COLUMNS:
        say(f"The preview has {_COLUMNS} of the {len(names):,} columns.")


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= _LETTERS else f"{text[:_LETTERS]}…"
