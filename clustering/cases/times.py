"""Dates and times written in digits: year first, day first or month first."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clustering.cases.values import as_text
from clustering.spatial.kernels import Ints, kernel, run_each

Times = NDArray[np.datetime64]

_NO_TIME = np.iinfo(np.int64).min  # NaT, seen as an integer.
_DAYS_BEFORE_MONTH = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_ZERO, _NINE, _SPACE, _QUOTE, _PLUS, _COMMA, _DASH, _DOT, _SLASH, _COLON = b'09 "+,-./:'
_A, _H, _M, _P, _T, _Z = b"ahmptz"
_LOWER_CASE = 32


def holds_times(column: pa.ChunkedArray) -> bool:
    """Whether a fair share of the cells that hold a digit can be read as a date."""
    readable = np.count_nonzero(~np.isnat(_readings(column)).all(axis=0))
    written = sum(any(map(str.isdigit, text)) for text in as_text(column).to_pylist())
    return bool(readable > written / 4)


def read_times(column: pa.ChunkedArray, day_first: bool | None) -> Times | None:
    """Return the clock times as written, NaT where unreadable.

    Unless `day_first` is given, the order is the one that clearly reads more of the column.
    The answer is None when the two orders differ and the column does not decide between them.
    """
    by_month, by_day, by_short_year = _readings(column)
    if day_first is None:
        if _fits_better(by_short_year, by_month) and _fits_better(by_short_year, by_day):
            return by_short_year
        only_by_day = np.count_nonzero(np.isnat(by_month) & ~np.isnat(by_day))
        only_by_month = np.count_nonzero(np.isnat(by_day) & ~np.isnat(by_month))
        fewer, more = sorted((int(only_by_day), int(only_by_month)))
        if more <= 10 * fewer and not np.array_equal(by_month, by_day, equal_nan=True):
            return None
        day_first = bool(only_by_day > only_by_month)
    return by_day if day_first else by_month


def _fits_better(times: Times, other: Times) -> bool:
    """Whether `times` reads more cells, or as many in a shorter period.

    24-03-05 is valid in every order, but days mistaken for years scatter over three decades.
    """
    count, other_count = (np.count_nonzero(~np.isnat(values)) for values in (times, other))
    if count != other_count or not count:
        return bool(count > other_count)
    return bool(np.nanmax(times) - np.nanmin(times) < np.nanmax(other) - np.nanmin(other))


def _readings(column: pa.ChunkedArray) -> Times:
    """Return each cell read month-first, day-first and with a two-digit year first, as (3, n)."""

    def scan(chunk: pa.StringArray) -> Ints:
        _, offsets, characters = chunk.buffers()
        starts = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)
        seconds = np.full((3, len(chunk)), _NO_TIME)
        text = np.frombuffer(characters or b"", np.uint8)
        _scan(text.copy(), starts.copy(), np.zeros((2, 6), np.int64), seconds)
        return seconds

    chunks = [chunk for chunk in as_text(column).chunks if len(chunk)]
    return np.concatenate(run_each(scan, chunks), axis=1).view("datetime64[s]")


@kernel
def _scan(text: Ints, starts: Ints, scratch: Ints, seconds: Ints) -> None:
    parts, digits = scratch[0], scratch[1]
    for row in range(len(starts) - 1):
        for part in range(6):
            parts[part] = digits[part] = 0
        count, in_number, half_day = 0, False, 0
        for position in range(starts[row], starts[row + 1]):
            character = text[position]
            if _ZERO <= character <= _NINE:
                count += not in_number
                in_number = True
                if count <= 6:  # What follows is a fraction of a second.
                    parts[count - 1] = 10 * parts[count - 1] + (character - _ZERO)
                    digits[count - 1] += 1
                continue
            in_number = False
            letter = character | _LOWER_CASE
            if count > 3 and (character == _COLON or letter == _H):
                continue
            if count > 3 and (character in (_PLUS, _DASH) or _A <= letter <= _Z):
                # The clock ends here. "PM" and "p.m." change it; "PST" and "+01:00" do not.
                after = text[position + 1] if position + 1 < starts[row + 1] else _DOT
                if letter in (_A, _P) and (after == _DOT or after | _LOWER_CASE == _M):
                    half_day = letter
                break
            punctuation = character in (_SPACE, _QUOTE) or _COMMA <= character <= _SLASH
            if not (punctuation or (count == 3 and letter in (_T, _Z))):
                count = 0
                break

        hour, minute, second = parts[3], parts[4], parts[5]
        if digits[3] == 4 and count == 4:  # 2130
            hour, minute = hour // 100, hour % 100
        elif digits[3] > 2 or digits[4] > 2 or digits[5] > 2:
            continue
        if half_day and hour <= 12:
            hour = hour % 12 + (12 if half_day == _P else 0)
        clock = 3600 * hour + 60 * minute + second
        if count < 2 or minute > 59 or second > 59 or clock > 86400 or digits[1] > 2:
            continue
        if digits[0] == 4 and digits[2] <= 2 and (count > 2 or digits[1] == 2):
            day = parts[2] if count > 2 else 1
            seconds[0, row] = seconds[1, row] = _moment(parts[0], parts[1], day, clock)
        elif digits[0] <= 2 and (digits[2] == 2 or digits[2] == 4):
            year = parts[2]
            if digits[2] == 2:  # Short years run from 1969 to 2068.
                year = 1969 + (year + 31) % 100
                seconds[2, row] = _moment(1969 + (parts[0] + 31) % 100, parts[1], parts[2], clock)
            seconds[0, row] = _moment(year, parts[0], parts[1], clock)
            seconds[1, row] = _moment(year, parts[1], parts[0], clock)


@kernel
def _moment(year: int, month: int, day: int, clock: int) -> int:
    """Return the seconds since 1970, or NaT for a date that does not exist."""
    if not (1 <= year < 9999 and 1 <= month <= 12):  # 9999 stands for "never".
        return _NO_TIME
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    day_of_year = _DAYS_BEFORE_MONTH[month - 1] + (leap and month > 2) + day
    if day < 1 or day_of_year > _DAYS_BEFORE_MONTH[month] + (leap and month > 1):
        return _NO_TIME
    past = year - 1
    days = 365 * past + past // 4 - past // 100 + past // 400 + day_of_year - 719163
    return 86400 * days + clock
