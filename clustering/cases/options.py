"""How to read a file, and which of its cases to keep."""

from dataclasses import dataclass, field
from datetime import date

from clustering.errors import CaseheatError


class NeedsCRS(CaseheatError):
    """The coordinates need a coordinate system, or do not fit the one given."""


@dataclass(frozen=True)
class Upload:
    """A file that arrived as bytes."""

    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class ReadOptions:
    """Column names and conventions. None lets the reader propose one.

    An empty name for `time` or `category` means "use no column". A weight is never proposed.
    """

    crs: str | None = None
    x: str | None = None
    y: str | None = None
    time: str | None = None
    category: str | None = None
    weight: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class Filters:
    """Which cases to keep. No categories means all of them; `end` includes its whole day."""

    categories: tuple[str, ...] = ()
    start: date | None = None
    end: date | None = None
