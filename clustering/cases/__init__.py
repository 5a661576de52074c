"""Case records: a source's table, its column roles, places and times, the audit, and `Cases`.

The heavy names load on first use, so that the options can be imported without NumPy or Arrow.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clustering.cases.options import Filters, NeedsAnswer, Question, ReadOptions, Upload

if TYPE_CHECKING:
    from clustering.cases.audit import Audit
    from clustering.cases.ground.projection import Projection
    from clustering.cases.reader import read_cases
    from clustering.cases.records import Cases

_HOMES = {
    "Audit": "audit",
    "Cases": "records",
    "Projection": "ground.projection",
    "read_cases": "reader",
}
__all__ = [
    "Audit",
    "Cases",
    "Filters",
    "NeedsAnswer",
    "Projection",
    "Question",
    "ReadOptions",
    "Upload",
    "read_cases",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
