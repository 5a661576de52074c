"""One column's cells as dates and clocks, exactly as they are written."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustering.cases.columns.values import as_text
from clustering.cases.conventions import Conventions
from clustering.cases.times.shapes import FIELDS, NUMBER, PADDING, Layout, parse_shape
from clustering.spatial.kernels import Floats, Ints, run_each

DAY = 86400
NONE = np.iinfo(np.int32).min
UNITS = ("year", "month", "day")
_FIRST_DAY, _LAST_DAY = np.array(["1800-01-01", "2199-12-31"], "datetime64[D]").astype(np.int64)
_EXCEL_ZERO = -25569  # 30 December 1899.
_MONTH_STARTS = np.arange("1800-01", "2200-02", dtype="M8[M]").astype("M8[D]").astype(np.int32)
_ZERO = ord("0")
_PIECE = 1 << 17


@dataclass(frozen=True)
class Stamps:
    """A date, a clock and an offset for each row. Each is NONE where the row has none."""

    days: Ints  # Since 1970.
    clocks: Ints  # Seconds since midnight.
    offsets: Ints  # Seconds ahead of UTC.
    unit: str = "day"  # The finest part of the date that most rows have.

    @property
    def dated(self) -> NDArray[np.bool_]:
        return self.days != NONE


class Cells:
    """A column, sorted by shape so that it can be read quickly in any order of day and month."""

    def __init__(self, column: pa.ChunkedArray, conventions: Conventions | None = None) -> None:
        self._column, self.conventions = column, conventions or Conventions()
        self._typed = pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)
        text = pa.chunked_array([], pa.string()) if self._typed else _text(column)
        pieces = [c.slice(i, _PIECE) for c in text.chunks for i in range(0, len(c), _PIECE)]
        self._pieces, masked = [], []
        for piece, shapes in run_each(_mask, pieces):
            self._pieces.append(piece)
            masked.append(shapes)
        self._text = pa.chunked_array(self._pieces, pa.string())
        encoded = pa.chunked_array(masked, pa.string()).dictionary_encode().combine_chunks()
        kinds: dict[tuple[bool, bool, str], int] = {}
        self.layouts: list[Layout] = []
        recode = np.zeros(len(encoded.dictionary), np.int32)
        for position, shape in enumerate(encoded.dictionary.to_pylist()):
            layout = parse_shape(shape)
            # Free text has a shape for every row, so those that are no time share their layouts.
            kind = "0" in shape, bool(NUMBER.fullmatch(shape)), shape if layout.spans else ""
            if kind not in kinds:
                kinds[kind] = len(kinds)
                self.layouts.append(layout)
            recode[position] = kinds[kind]
        self._codes = recode[encoded.indices.to_numpy()]
        self._has_digit = [has_digit for has_digit, _, _ in kinds]
        self.numeric = self.rows([is_number for _, is_number, _ in kinds])

    def rows(self, by_shape: list[bool]) -> NDArray[np.bool_]:
        """Spread an answer for each of `layouts` over the rows."""
        if self._typed:
            return np.zeros(len(self._column), bool)
        return np.array(by_shape, bool)[self._codes]

    def written(self) -> int:
        """Return how many cells hold a digit."""
        if self._typed:
            return len(self._column) - self._column.null_count
        return int(self.rows(self._has_digit).sum())

    def numbers(self) -> Floats:
        """Return the cells that are plain numbers, and NaN for the others."""
        numbers = np.full(len(self._column), np.nan)
        if self.numeric.any():
            text = pc.replace_substring(self._text.filter(pa.array(self.numeric)), ",", ".")
            text = pc.utf8_trim(text, PADDING)
            numbers[self.numeric] = text.cast(pa.float64()).to_numpy()
        return numbers

    def read(self, order: str = "mdy") -> Stamps:
        """Return the stamps, with a date such as 01/02/03 taken in `order`."""
        if self._typed:
            return _typed_stamps(self._column)
        layouts = [layout.in_order(order) for layout in self.layouts]
        found = np.full((4, len(self._column)), NONE, np.int32)
        firsts = np.cumsum([0, *map(len, self._pieces)]).tolist()

        def scan(number: int) -> None:
            rows = slice(firsts[number], firsts[number + 1])
            _scan(self._pieces[number], self._codes[rows], layouts, found[:, rows])

        run_each(scan, range(len(self._pieces)))
        if self.numeric.any():
            _read_counts(self.numbers(), found, self.conventions)
        days, clocks, offsets, units = found
        days = plausible(days)
        unit = self.conventions.settle(("unit", order), lambda: _usual_unit(units[days != NONE]))
        unit = UNITS.index("day") if unit is None else unit
        days[units < unit] = NONE  # Among full dates, a bare 2024 does not mean 1 January.
        return Stamps(days, clocks, offsets, UNITS[unit])


def _usual_unit(units: Ints) -> int | None:
    return max((2, 1, 0), key=lambda unit: np.count_nonzero(units == unit)) if len(units) else None


def plausible(days: Ints) -> NDArray[np.int32]:
    """Drop what programs write for "no date": year 1, year 9999 and Excel's day zero."""
    unset = (days == _EXCEL_ZERO) | (days == _EXCEL_ZERO + 1)
    return np.where((days < _FIRST_DAY) | (days > _LAST_DAY) | unset, NONE, days).astype(
        np.int32, copy=False
    )


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_duration(column.type):  # A spreadsheet's clock.
        seconds = column.cast(pa.duration("s"), safe=False).cast(pa.int64())
        in_day = pc.and_(pc.greater_equal(seconds, 0), pc.less(seconds, DAY))
        column = pc.if_else(in_day, seconds, None).cast(pa.int32()).cast(pa.time32("s"))
    if pa.types.is_floating(column.type):  # Or 202403310805 would be printed with an exponent.
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 9e18))
        digits = pc.if_else(whole, column, None).cast(pa.int64(), safe=False).cast(pa.string())
        column = pc.coalesce(digits, column.cast(pa.string()))
    return as_text(column)


def _buffers(text: pa.StringArray) -> tuple[Ints, Ints]:
    _, offsets, characters = text.buffers()
    starts = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    used = np.frombuffer(characters or b"", np.uint8)[starts[0] : starts[-1]]
    return used.copy(), starts - starts[0]


def _mask(text: pa.StringArray) -> tuple[pa.StringArray, pa.StringArray]:
    """Return the cells and their shapes."""
    characters, starts = _buffers(text)
    if (characters == 0xEF).any():  # Full-width digits and punctuation begin with this byte.
        text = pc.utf8_normalize(text, "NFKC")
        characters, starts = _buffers(text)
    digits = characters - np.uint8(_ZERO)
    characters -= digits * (digits < 10)
    buffers = pa.py_buffer(starts), pa.py_buffer(characters)
    return text, pa.StringArray.from_buffers(len(text), *buffers)


def _typed_stamps(column: pa.ChunkedArray) -> Stamps:
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("s"), safe=False)
    utc = column.to_numpy().astype("datetime64[s]")
    written = pc.local_timestamp(column).to_numpy().astype(utc.dtype) if column.type.tz else utc
    days, clocks = np.divmod(written.view(np.int64), DAY)
    clocks = np.where(np.isnat(utc), NONE, clocks).astype(np.int32)
    offsets = (written - utc).view(np.int64) if column.type.tz else np.full(len(utc), NONE)
    return Stamps(plausible(days), clocks, offsets.astype(np.int32))


def _read_counts(numbers: Floats, found: Ints, conventions: Conventions) -> None:
    """Read Excel's days since 1899, and Unix time in any unit. Their sizes tell them apart."""
    days, clocks, offsets, units = found
    seconds = np.full(len(numbers), np.nan)
    for per_second in (1, 1e3, 1e6, 1e9):
        epoch = (numbers >= 3e8 * per_second) & (numbers < 4e9 * per_second)
        if conventions.settle(("epoch", per_second), partial(_are_epochs, days[epoch])):
            seconds[epoch] = np.floor(numbers[epoch] / per_second)
            offsets[epoch] = 0
    serial = (numbers >= 10_000) & (numbers < 80_000)
    seconds[serial] = np.round((numbers[serial] + _EXCEL_ZERO) * DAY)
    counted = np.isfinite(seconds)
    days[counted], clocks[counted] = np.divmod(seconds[counted].astype(np.int64), DAY)
    units[counted] = UNITS.index("day")


def _are_epochs(days: Ints) -> bool | None:
    """Whether most are no date as they stand, unlike 2024033108."""
    return bool(2 * np.count_nonzero(days != NONE) <= len(days)) if len(days) else None


def _scan(piece: pa.StringArray, codes: Ints, layouts: list[Layout], found: Ints) -> None:
    """Write the days, clocks, offsets and units of a piece's cells into `found`.

    This is NumPy and no kernel: Numba takes longer to start than a city's file takes to read.
    """
    text, starts = _buffers(piece)
    days, clocks, offsets, units = found
    for code in np.flatnonzero(np.bincount(codes)):
        if (layout := layouts[code]).spans:
            rows = np.flatnonzero(codes == code)
            firsts = starts[rows].astype(np.intp)
            parts = {name: _number(text, firsts, *span) for name, span in layout.spans.items()}
            if "hour" in parts:
                clock, offset, sound = _clocks(parts, layout)
                rows, parts = rows[sound], {name: part[sound] for name, part in parts.items()}
                clocks[rows] = clock[sound]
                offsets[rows] = offset[sound] if layout.zone_sign else NONE
            if "year" in parts:
                days[rows] = _days(parts, layout)
                units[rows] = 2 if "day" in parts else int("month" in parts or layout.month > 0)


def _number(text: Ints, firsts: Ints, start: int, stop: int) -> Ints:
    number = np.zeros(len(firsts), np.int32)
    for place in range(start, stop):
        number *= 10
        number += text[place:].take(firsts) - np.uint8(_ZERO)
    return number


def _clocks(parts: dict[str, Ints], layout: Layout) -> tuple[Ints, Ints, NDArray[np.bool_]]:
    """Return the clocks, their offsets, and which of them are possible."""
    zeros = np.zeros_like(parts["hour"])
    hour, minute, second, zone_hour, zone_minute = (parts.get(name, zeros) for name in FIELDS[3:])
    if layout.first_hour >= 0:
        hour = np.where(hour <= 12, layout.first_hour + (hour - layout.first_hour) % 12, hour)
    clock = 3600 * hour + 60 * minute + second
    sound = (minute < 60) & (second < 60) & (clock <= DAY) & (zone_hour <= 14) & (zone_minute < 60)
    return clock, layout.zone_sign * (3600 * zone_hour + 60 * zone_minute), sound


def _days(parts: dict[str, Ints], layout: Layout) -> Ints:
    year, (start, stop) = parts["year"], layout.spans["year"]
    if layout.minguo:
        year = np.where((year > 0) & (year < 150), year + 1911, 0)
    elif stop - start == 2:
        year = full_year(year)
    return to_days(year, parts.get("month", max(layout.month, 1)), parts.get("day", 1))


def full_year(year: NDArray) -> NDArray:
    """Two-digit years run from 1969 to 2068."""
    return 1969 + (year + 31) % 100


def to_days(year: Ints, month: Ints | int, day: Ints | int) -> Ints:
    """Return days since 1970, or NONE where the calendar from 1800 to 2199 has no such date."""
    months = 12 * (year - 1800) + month - 1
    days = _MONTH_STARTS.take(months, mode="clip") + day - 1
    # A month past either end of the table is clipped to one with no days.
    valid = (month >= 1) & (month <= 12) & (day >= 1)
    return np.where(valid & (days < _MONTH_STARTS.take(months + 1, mode="clip")), days, NONE)
