"""Puts rows in one canonical order, along a Morton curve, and merges the equal ones."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from clustering.spatial.kernels import Floats, Ints, kernel, run_each, run_spans
from clustering.spatial.tree import Axes, axes_of

KEY_BITS = 32
# A ticket is a row's key above its number, so that one plain integer sort orders the rows.
ROW_BITS = 31
ROW_MASK = (1 << ROW_BITS) - 1
SPAN = 1 << 17


class Distinct(NamedTuple):
    """The distinct rows, in an order that depends on their values alone."""

    points: Floats
    repeats: Floats
    keys: Ints
    cell: float
    row_point: Ints


def distinct_rows(rows: Floats) -> Distinct:
    """Merge and order `rows`, a finite, C-ordered array with at least one row."""
    count, axes = len(rows), axes_of(rows)
    tickets, cell = _sorted_tickets(rows, axes)
    edges = [*np.searchsorted(tickets, tickets[::SPAN] & ~ROW_MASK).tolist(), count]
    spans = list(pairwise(edges))
    is_first = np.empty(count, np.bool_)
    found = run_each(lambda span: _order_cells(axes, rows, tickets, is_first, *span), spans)
    *offsets, total = accumulate(found, initial=0)
    distinct = Distinct(
        np.empty((total, rows.shape[1])),
        np.empty(total),
        np.empty(total, np.uint32),
        cell,
        np.empty(count, np.int32),
    )
    run_each(
        lambda i: _merge(axes, rows, tickets, is_first, *spans[i], offsets[i], distinct),
        range(len(spans)),
    )
    return distinct


def _sorted_tickets(rows: Floats, axes: Axes) -> tuple[Ints, float]:
    count, dimensions = rows.shape
    boxes = np.array(run_spans(lambda start, stop: _box(axes, rows[start:stop]), count, SPAN))
    low = boxes[:, 0].min(axis=0)
    side = max(float((boxes[:, 1].max(axis=0) - low).max()), 1e-290)
    keyed = min(dimensions, KEY_BITS)
    bits = min(16, KEY_BITS // keyed)
    cell = side / (2**bits - 0.5)
    places = np.arange(min(bits, 8))
    spread = ((np.arange(256)[:, None] >> places & 1) << places * keyed).sum(axis=1)
    tickets = np.empty(count, np.int64)
    run_spans(
        lambda a, b: _write_tickets(axes, rows, low, cell, spread, tickets, a, b), count, SPAN
    )
    if count > SPAN:
        tickets.partition(count // 2)
        run_each(np.ndarray.sort, np.split(tickets, [count // 2]))
    else:
        tickets.sort()
    return tickets, cell if keyed == dimensions else np.inf


@kernel
def _box(axes: Axes, rows: Floats) -> Floats:
    box = np.empty((2, len(axes)))
    for axis in range(len(axes)):
        low = high = rows[0, axis]
        for row in range(len(rows)):
            value = rows[row, axis]
            if value < low or value > high:
                low, high = min(low, value), max(high, value)
        box[0, axis], box[1, axis] = low, high
    return box


@kernel
def _write_tickets(
    axes: Axes,
    rows: Floats,
    low: Floats,
    cell: float,
    spread: Ints,
    tickets: Ints,
    start: int,
    stop: int,
) -> None:
    """`spread` spaces a byte's bits out, to leave room for those of the other axes."""
    keyed, scale = min(len(axes), KEY_BITS), 1 / cell
    for row in range(start, stop):
        key = 0
        for axis in range(keyed):
            step = int((rows[row, axis] - low[axis]) * scale)
            key |= (spread[step & 255] | spread[step >> 8 & 255] << min(8 * keyed, 32)) << axis
        tickets[row] = key << ROW_BITS | row


@kernel
def _order_cells(
    axes: Axes, rows: Floats, tickets: Ints, is_first: np.ndarray, start: int, stop: int
) -> int:
    """Order the rows within each cell, mark the first of each value, and count those.

    A cell is halved across its widest axis until only equal rows are together. That depends on
    the values that occur, and neither on their order nor on how often they repeat.
    """
    for position in range(start, stop):
        is_first[position] = (
            position == start or tickets[position] >> ROW_BITS != tickets[position - 1] >> ROW_BITS
        )
    found = 0
    while start < stop:
        end = start + 1
        while end < stop and not is_first[end]:
            end += 1
        widest, width, middle = 0, 0.0, 0.0
        if end - start > 1:
            for axis in range(len(axes)):
                low = high = rows[tickets[start] & ROW_MASK, axis]
                for position in range(start + 1, end):
                    value = rows[tickets[position] & ROW_MASK, axis]
                    low, high = min(low, value), max(high, value)
                if high - low > width:
                    widest, width, middle = axis, high - low, low / 2 + high / 2
                    middle = middle if low <= middle < high else low
        if width == 0:
            found += 1
            start = end
            continue
        split = start
        for position in range(start, end):
            if rows[tickets[position] & ROW_MASK, widest] <= middle:
                tickets[split], tickets[position] = tickets[position], tickets[split]
                split += 1
        is_first[split] = True
    return found


@kernel
def _merge(
    axes: Axes,
    rows: Floats,
    tickets: Ints,
    is_first: np.ndarray,
    start: int,
    stop: int,
    offset: int,
    distinct: Distinct,
) -> None:
    points, repeats, keys, _, row_point = distinct
    # Each loop that jumps about in memory is kept bare, so that many of its loads run at once.
    firsts = np.empty(stop - start + 1, np.uint32)
    count = 0
    for position in range(start, stop):
        firsts[count] = position
        count += is_first[position]
    firsts[count] = stop
    sources = np.empty(count, np.uint32)
    for i in range(count):
        ticket = tickets[firsts[i]]
        sources[i], keys[offset + i] = ticket & ROW_MASK, ticket >> ROW_BITS
        repeats[offset + i] = firsts[i + 1] - firsts[i]
    values, merged = rows.reshape(-1), points[offset:].reshape(-1)
    for i in range(count):
        for axis in range(len(axes)):
            source = np.uint64(sources[i] * len(axes) + axis)
            merged[i * len(axes) + axis] = values[source] + 0.0  # Makes -0.0 the same as 0.0.
    point = offset - 1
    for position in range(np.uint64(start), np.uint64(stop)):
        point += is_first[position]
        row_point[tickets[position] & ROW_MASK] = point
