"""Whether 01/02/03 is day-first, month-first or year-first, settled from its whole column."""

from collections.abc import Callable
from functools import cache

import numpy as np

from clustering.cases.options import NeedsAnswer, Question
from clustering.cases.times.cells import Cells, Stamps
from clustering.spatial.kernels import Ints


def read_dates(cells: Cells, name: str, day_first: bool | None) -> tuple[Stamps, str]:
    """Return the stamps and their order: "dmy", "mdy", "ymd", or "" where it does not matter."""
    read = cache(cells.read)
    order = cells.conventions.settle("order", lambda: _find_order(cells, read, name, day_first))
    if isinstance(order, Question):
        raise NeedsAnswer(order)
    return read(order or "mdy"), "" if order in (None, "minguo") else str(order)


def _find_order(
    cells: Cells, read: Callable[[str], Stamps], name: str, day_first: bool | None
) -> str | Question | None:
    minguo = cells.rows([layout.in_order("mdy").minguo for layout in cells.layouts])
    if 20 * minguo.sum() > len(minguo):  # Beside 100/01/01, 99/12/31 is the day before.
        return "minguo"
    if not any("first" in layout.spans for layout in cells.layouts):
        return None
    if day_first is not None:
        return "dmy" if day_first else "mdy"

    by_month, by_day = read("mdy"), read("dmy")
    open_rows = cells.rows(["first" in layout.spans for layout in cells.layouts])
    if any(layout.short_year for layout in cells.layouts) and all(
        _year_is_first(read("ymd"), other, open_rows) for other in (by_month, by_day)
    ):
        return "ymd"
    if np.array_equal(by_month.days, by_day.days):
        return None
    only_by_day = np.count_nonzero(by_day.dated & ~by_month.dated)
    only_by_month = np.count_nonzero(by_month.dated & ~by_day.dated)
    if only_by_day > 10 * only_by_month:
        return "dmy"
    if only_by_month > 10 * only_by_day:
        return "mdy"
    return _question(name, mixed=bool(only_by_day))


def period_starts(days: Ints, unit: str) -> bool:
    """Whether `days` cover several months ("M") or years ("Y"), and only the first day of each."""
    first = days.min()
    dates = (np.flatnonzero(np.bincount(days - first)) + first).astype("datetime64[D]")
    return len(dates) > 1 and bool((dates == dates.astype(f"datetime64[{unit}]")).all())


def _year_is_first(by_year: Stamps, other: Stamps, rows: np.ndarray) -> bool:
    """24-03-05 is valid in every order, but days mistaken for years scatter over three decades."""
    days, other_days = by_year.days[by_year.dated & rows], other.days[other.dated & rows]
    if not len(days) or len(days) < 0.99 * len(other_days):
        return False
    if len(other_days) < 0.9 * len(days):
        return True
    return bool(days.std() < other_days.std() / 2) and not period_starts(other_days, "M")


def _question(name: str, mixed: bool) -> Question:
    trouble = "mix day-first and" if mixed else "could be day-first or"
    return Question(
        f"The dates in {name!r} {trouble} month-first, so they are not used; say which they are.",
        "day_first",
        (("yes", "Day first: 03/04 is 3 April"), ("no", "Month first: 03/04 is March 4")),
    )
