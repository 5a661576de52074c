"""Every row accounted for: it is used, or it is left out for one reason."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from clustering.cases.options import Question
from clustering.cases.projection import REACH
from clustering.errors import CaseheatError
from clustering.spatial.kernels import Floats

STRAY_METRES = 100_000.0


class Reason(StrEnum):
    NO_COORDINATES = "no coordinates"
    UNREADABLE = "unreadable"
    PLACEHOLDER = "placeholder"
    OUT_OF_RANGE = "out of range"
    STRAY = "stray"
    MALFORMED = "malformed row"
    NO_WEIGHT = "unusable weight"
    REPEATED_ID = "repeated id"
    PILE = "pile"


VERDICTS = ("used", *(reason.value for reason in Reason))


@dataclass(frozen=True)
class Audit:
    """What became of a source's rows. Filters do not change it."""

    rows_read: int
    rows_used: int
    excluded: dict[str, int]  # Only the reasons that occur.
    notes: tuple[str, ...] = ()  # Sentences on what else the user should know.
    questions: tuple[Question, ...] = ()  # Left open, without keeping the cases off the map.


class Ledger:
    """The first reason, if any, that each row of a table was left out for."""

    def __init__(self, rows: int, malformed: int = 0) -> None:
        self.verdicts = np.zeros(rows, np.uint8)  # Positions in `VERDICTS`.
        self._counts = dict.fromkeys(Reason, 0) | {Reason.MALFORMED: malformed}
        self.notes: list[str] = []
        self.questions: list[Question] = []

    def exclude(self, which: NDArray, reason: Reason) -> None:
        """Leave out the rows that a mask or a list of row numbers picks."""
        rows = np.flatnonzero(which) if which.dtype == bool else which
        rows = rows[self.verdicts[rows] == 0]
        self._counts[reason] += len(rows)
        self.verdicts[rows] = VERDICTS.index(reason)

    def rows(self) -> NDArray[np.intp]:
        """Return the numbers of the rows still in use, or refuse a source that has none."""
        if len(used := np.flatnonzero(self.verdicts == 0)):
            return used
        causes = ", ".join(
            f"{reason}: {count:,}" for reason, count in self.audit().excluded.items()
        )
        if not causes:
            raise CaseheatError("There is a header but no rows; export the cases again.")
        raise CaseheatError(
            f"No row can be used ({causes}); check that each has a value for every column, "
            "with coordinates as plain numbers such as 47.3769."
        )

    def audit(self) -> Audit:
        used = len(self.verdicts) - int(np.count_nonzero(self.verdicts))
        excluded = {reason.value: count for reason, count in self._counts.items() if count}
        read = used + sum(excluded.values())
        return Audit(read, used, excluded, tuple(self.notes), tuple(self.questions))


def find_strays(metres_from_median: Floats) -> NDArray[np.bool_]:
    """Mark the few cases far from the rest. If many are far, the file is regional: keep them."""
    # A lost minus sign puts a row on another continent, and may strike more than 1% of them.
    strays = metres_from_median > 2 * REACH
    if strays.mean() >= 0.1 and not strays.sum() == 1 < len(strays) - 1:
        strays[:] = False
    far = metres_from_median > STRAY_METRES
    return far if (far & ~strays).mean() < 0.01 else strays
