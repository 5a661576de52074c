"""How to read a file, what a file may leave open, and which of its cases to keep."""

from dataclasses import dataclass, field
from datetime import date

from clustering.errors import CaseheatError


@dataclass(frozen=True)
class Question:
    """Something that a file leaves open. The field `option` of `ReadOptions` answers it.

    `choices` pairs each possible answer, spelt as on the command line, with plain words for it.
    """

    message: str
    option: str
    choices: tuple[tuple[str, str], ...] = ()


class NeedsAnswer(CaseheatError):
    """No case can be placed until `question` is answered."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)  # Prints as the message, and pickles whole.
        self.question = question

    def __str__(self) -> str:
        return self.question.message


@dataclass(frozen=True)
class Upload:
    """A file that arrived as bytes."""

    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class ReadOptions:
    """Column names and conventions. None lets the reader propose one.

    An empty name means "use no column". A weight is never proposed.
    """

    sheets: tuple[str, ...] = ()  # Sheets or layers, read as one table.
    encoding: str | None = None
    crs: str | None = None  # Also "GCJ-02" or "BD-09".
    x: str | None = None
    y: str | None = None
    point: str | None = None  # One column with both coordinates, as a pair or as WKT.
    lat_first: bool | None = None  # Whether `x`, or the first of a pair, is the latitude.
    time: tuple[str, ...] | None = None  # Several columns are parts of one time.
    closed: str | None = None
    day_first: bool | None = None
    time_zone: str | None = None  # Where times with an offset go. "none" ignores offsets.
    category: str | None = None
    id: str | None = None
    status: str | None = None
    place: str | None = None
    district: str | None = None
    weight: str | None = None
    keep_strays: bool = False
    drop_repeated_ids: bool = False
    drop_piles: bool = False

    def __post_init__(self) -> None:
        for name in ("sheets", "time"):
            if (value := getattr(self, name)) is not None:
                names = (value,) if isinstance(value, str) else value
                object.__setattr__(self, name, tuple(filter(None, names)))


@dataclass(frozen=True)
class Filters:
    """Which cases to keep. No categories means all of them; `end` includes its whole day."""

    categories: tuple[str, ...] = ()
    start: date | None = None
    end: date | None = None
    once_per_place: bool = False
