"""The days that a file covers in full.

An export often has thin ends: old cases that were reported late, or last days that are only
partly in. By their dates those periods look complete, and by their counts they are not.
"""

from datetime import date

import numpy as np
from scipy.special import pdtr

from clustering.cases import Cases
from clustering.spatial.kernels import Ints

STRAGGLING, PARTIAL = 1 / 4, 2 / 3  # Of the usual pace.
CERTAINTY = 0.001
_TICKS = {"year": "Y", "month": "M"}


def tick_of(cases: Cases) -> str:
    """Return NumPy's code for the shortest period that the dates tell apart: D, M or Y."""
    return _TICKS.get(cases.time_precision or "", "D")


def covered(cases: Cases, days: tuple[date, date]) -> tuple[np.datetime64, np.datetime64]:
    """Return the first day that is fully covered, and the day after the last, within `days`."""
    assert cases.times is not None
    tick = tick_of(cases)
    first, last = np.array(days, f"datetime64[{tick}]")
    ticks = cases.times.astype(first.dtype)
    steps = np.where((ticks >= first) & (ticks <= last), (ticks - first).view(np.int64), -1)
    counts = cases.count_by(steps + 1, (last - first).astype(int) + 2)[1:]
    cycle, longest = (7, 35) if tick == "D" else (1, 1)

    start, stop = _stragglers(counts, cycle), len(counts) - _stragglers(counts[::-1], cycle)
    start += _partial(counts[start:stop], cycle, longest)
    stop -= _partial(counts[start:stop][::-1], cycle, longest)
    ends = (first + np.array([start, stop], f"timedelta64[{tick}]")).astype("datetime64[D]")
    return ends[0], ends[1]


def _stragglers(counts: Ints, cycle: int) -> int:
    """Return the length of a long, thin start. The usual pace is that of the cases just after."""
    running = counts.cumsum()
    early, later = running.searchsorted(np.array([0.05, 0.25]) * running[-1])
    pace = counts[early : later + cycle].mean()
    length = _shortfall(running[:early], STRAGGLING * pace * np.arange(1, early + 1))
    return length if length >= cycle else 0  # A quiet weekend is no sign.


def _partial(counts: Ints, cycle: int, longest: int) -> int:
    """Return the length of a start that falls well short of the same weekdays just after it."""
    running = np.r_[0, counts.cumsum()]
    lengths = np.arange(1, min(longest, len(counts) // (3 * cycle) * cycle) + 1)
    shifts = -(-lengths // cycle) * cycle * np.array([[1], [2]])
    usual = (running[shifts + lengths] - running[shifts]).min(axis=0)
    return _shortfall(running[lengths], PARTIAL * usual)


def _shortfall(running: Ints, least: np.ndarray) -> int:
    """Return where a running count lags most behind `least`, or 0 if chance explains every lag."""
    lags = np.where(pdtr(running, least) < CERTAINTY, least - running, 0)
    return int(np.argmax(np.r_[0, lags]))
