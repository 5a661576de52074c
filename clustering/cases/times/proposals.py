"""Which columns say when a case occurred or was opened, and when it was closed."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clustering.cases.columns.names import matches, words
from clustering.cases.times.cells import NONE, UNITS, Cells
from clustering.cases.times.parts import (
    CLOCK,
    PARTS,
    holds_clocks,
    holds_halves,
    part_named,
    read_clocks,
    read_part,
)
from clustering.spatial.kernels import Floats

# Each pattern is searched in a name's `words`.
_DATE = r"date|datum|\b(dat|dt|dttm|ts|data|dato|fecha|epoch|when|period[eo]?)\b|日期"
_TIME = "|".join((_DATE, *PARTS.values()))
_MOMENT = (
    rf"{_DATE}|{CLOCK}|(month|monat|mois|mes)\b|月份?$"
    r"|\b(occurred|created|opened|reported|received|closed|resolved)( at| on)?$"
)
_OCCURRED = (
    r"occur|\bocc\b|ocurr|ocorr|hecho|\bfaits?\b|\btat(zeit|datum|tag)|ereignis|unfall|accadi"
    r"|commit|\b(fr|from)\b|发生|發生|案发|案發|发案"
)
_EVENT = r"incident|offen[cs]e|crime|crash|accident|collision|event|事故|肇事"
_OPENED = (
    r"\b(open|crea[tcz]|cria|request|receiv|submit|ouvert|apert|abert|erstell|erfass|eingang)"
    r"|\b(aangemaakt|solicit)|创建|創建|建立|受理|立案|成案|接警"
)
_STARTED = r"\b(start|begin|inici|inizio|debut)|开始|開始"
_REPORTED = (
    r"\b(report|rpt|call|regist|denunc|signal|segnal)|meld|报案|報案|报警|上报|通報|登[记記]"
)
_CLOSED = [
    r"\b(clos|clotur|ferme|cierre|cerrad|chius|encerr|fechamento|fechado|gesloten|zamkn)"
    r"|schlo(ss|s)en|abschluss|结案|結案|办结|辦結|关闭|關閉",
    r"\b(resol|risol|complet(?!a\b)|finish|conclu|erledig|afgehandeld|afgerond|cleared|clearance)"
    r"|完成|解决|解決",
]
_UNRELATED = (
    r"updat|modif|edit(ed)?\b|\b(due|target|expected|deadline|sla|dob|load|export|extract)"
    r"|birth|geburt|naiss|nacim|nasci|actualiz|atualiz|aktualis|aggiorn|geandert|\bmaj\b|a jour"
    r"|built|更新|修改|出生|期限|截止"
)
_LATER = "|".join((*_CLOSED, _UNRELATED, r"\b(end|ende|to|bis|fin|fine)\b|结束|結束"))
_NO_MOMENT = (
    r"week|woche|seman|semaine|settiman|\bdow\b|of year|星期|\b(id|no|nr|number|code|zone|age)\b"
    r"|duration|elapsed|response|dauer|duree|durac"
)
_RANKS = (_OCCURRED, _EVENT, _OPENED, _STARTED, _REPORTED, _TIME)
_RANGES = {"year": (0, 2199), "month": (1, 12), "day": (1, 31), "hour": (0, 23), "minute": (0, 59)}
_NAMELESS = r"column \d+"
_LINKS = {"of", "on", "at", "de", "del", "du", "di", "da", "la", "u"}
_PROBED_ROWS = 250


@dataclass(frozen=True)
class _Candidate:
    names: tuple[str, ...]
    unit: str
    readable: int
    has_hours: bool = False


def propose_time(probe: pa.Table) -> tuple[str, ...]:
    """Return the columns of the time when cases occurred or were opened, or none."""
    probe = probe.select(sorted(_allowed(probe, _LATER), key=probe.column_names.index))
    dates = [_as_date(probe, name) for name in probe.column_names]
    found = [_with_clock(probe, date) for date in dates + _spread_dates(probe) if date]
    fullest = max((date.readable for date in found), default=0)

    def merit(date: _Candidate) -> tuple[int, ...]:
        name = words(date.names[0])
        rank = next((i for i, rank in enumerate(_RANKS) if re.search(rank, name)), len(_RANKS))
        sparse = 2 * date.readable < fullest
        return sparse, -UNITS.index(date.unit), rank, not date.has_hours, len(date.names)

    return min(found, key=merit).names if found else ()


def propose_closed(probe: pa.Table, time: tuple[str, ...]) -> str | None:
    """Return the column of the time when cases were closed, if there is one."""
    names = [name for name in _allowed(probe, _UNRELATED) if name not in time]
    dates = (_as_date(probe, name) for name in matches(names, _CLOSED))
    return next((date.names[0] for date in dates if date and date.unit == "day"), None)


def add_clock(probe: pa.Table, date: str) -> tuple[str, ...]:
    """Return a column of dates, and any that give its time of day under a like name."""
    alike = [name for name in probe.column_names if _subject(name) == _subject(date)]
    return _with_clock(probe.select(alike), _Candidate((date,), "day", 0)).names


def _allowed(probe: pa.Table, unless: str) -> list[str]:
    return matches(probe.column_names, [""], unless)


def _thinned(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.take(np.arange(0, len(column), len(column) // _PROBED_ROWS + 1))


def _as_date(probe: pa.Table, name: str) -> _Candidate | None:
    """Judge one column as a date. The less its name says, the more its values must."""
    spelt = words(name)
    other = re.search(_NO_MOMENT, spelt)
    says_time = not other and re.search(f"{_MOMENT}|{PARTS['year']}", spelt)
    cells = Cells(probe[name] if says_time else _thinned(probe[name]))
    stamps = max(map(cells.read, ("mdy", "dmy", "ymd")), key=lambda read: read.dated.sum())
    dated, needed = stamps.dated, 0.25 if says_time else 0.8
    if 2 * cells.numeric.sum() > cells.written():
        needed = 0.8 if says_time else 0.98
        if not says_time:  # Any number could be a serial or an epoch, but few look like 20240331.
            dated &= (cells.numbers() > 1e7) & (stamps.offsets == NONE) & (not other)
        elif not re.search(_MOMENT, spelt):
            dated &= stamps.clocks == NONE
    if dated.sum() <= needed * cells.written():
        return None
    if stamps.unit == "year" and not re.search(f"{PARTS['year']}|{_DATE}", spelt):
        return None
    # Local midnights in UTC show two clocks, one for summer and one for winter.
    clocks = np.unique(stamps.clocks[dated & (stamps.clocks > 0)])
    has_hours = len(clocks) > 2 or bool((clocks % 1800).any())
    return _Candidate((name,), stamps.unit, round(dated.mean() * len(probe)), has_hours)


def _spread_dates(probe: pa.Table) -> list[_Candidate | None]:
    """Return a date for each column of years that has a column of months."""
    dates: list[_Candidate | None] = []
    for year in _parts(probe, "year"):
        if month := _partner(year, _parts(probe, "month")):
            day = _partner(year, _parts(probe, "day"))
            names = (year, month, day) if day else (year, month)
            readable = int(np.isfinite(read_part(probe[year], "year")).sum())
            dates.append(_Candidate(names, UNITS[len(names) - 1], readable))
    nameless = matches(probe.column_names, [_NAMELESS])
    return dates + [_run_of_parts(probe, nameless[i:]) for i in range(len(nameless))]


def _run_of_parts(probe: pa.Table, names: list[str]) -> _Candidate | None:
    """Without a header, find a year, a month, a day and perhaps a clock, side by side."""
    run: list[str] = []
    for name, part, least_top in zip(names, _RANGES, (1990, 1, 13, 13, 24), strict=False):
        numbers = read_part(probe[name], part)
        if _share_within(numbers, part) < 0.95 or np.nanmax(numbers) < least_top:
            break
        run.append(name)
    return _Candidate(tuple(run), "day", len(probe), True) if len(run) >= 3 else None


def _parts(probe: pa.Table, part: str) -> list[str]:
    """Return the columns whose name and values both fit `part`."""
    named = (name for name in _allowed(probe, _NO_MOMENT) if part_named(name) == part)
    return [name for name in named if _share_within(read_part(probe[name], part), part) > 0.5]


def _share_within(numbers: Floats, part: str) -> float:
    low, high = _RANGES[part]
    return np.count_nonzero((numbers >= low) & (numbers <= high)) / max(len(numbers), 1)


def _with_clock(probe: pa.Table, date: _Candidate) -> _Candidate:
    """Add the columns that give the time of day, if the date lacks it."""
    if date.has_hours or date.unit == "year":
        return date
    others = [name for name in _allowed(probe, _NO_MOMENT) if name not in date.names]
    named = matches(others, [CLOCK, PARTS["hour"]], unless=r"\bdate\b")
    clock = _partner(date.names[0], [name for name in named if _tells_hours(probe[name])])
    if not clock and re.fullmatch(_NAMELESS, date.names[0]):
        clock = next((name for name in others if holds_clocks(Cells(probe[name]))), None)
    if not clock:
        return date
    minute = _partner(clock, _parts(probe, "minute"), strict=True)
    beside = probe.column_names[probe.column_names.index(minute or clock) + 1 :][:1]
    half = next((name for name in beside if holds_halves(probe[name])), None)
    names = tuple(filter(None, (*date.names, clock, minute, half)))
    return _Candidate(names, date.unit, date.readable, True)


def _tells_hours(column: pa.ChunkedArray) -> bool:
    clocks = read_clocks(column).clocks
    return bool((clocks > 0).any() and (clocks != NONE).sum() > 0.75 * Cells(column).written())


def _partner(name: str, others: list[str], strict: bool = False) -> str | None:
    """Return the column about the same event: TIME OCC goes with DATE OCC, not with Date Rptd."""
    subject = _subject(name)
    fitting = [other for other in others if _subject(other) == subject]
    if not strict:
        fitting += [other for other in others if not _subject(other)]
        if not subject or re.search(f"{_OCCURRED}|{_EVENT}", words(name)):
            fitting += matches(others, [_OCCURRED, _EVENT])
    return next(iter(fitting), None)


def _subject(name: str) -> set[str]:
    """Return what a name says besides the kind of time, with each word cut to its stem."""
    rest = re.sub(_TIME, " ", words(name)).split()
    return {word[:3] for word in rest} - _LINKS
