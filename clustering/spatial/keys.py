"""Whole numbers for square cells, and quick ways to count and find them.

A cell's key is `row * ROW + column`, counted from the origin. Keys mostly come in the index's
order or sorted, so the next is usually at or near the last. Any order gives the same answers.
"""

import numpy as np
from numpy.typing import NDArray

from clustering.spatial.kernels import Floats, kernel, run_spans

Keys = NDArray[np.int64]

ROW = 1 << 32


def cell_keys(xy: Floats, cell: float) -> Keys:
    """Return the key of each point's cell."""
    keys = np.empty(len(xy), np.int64)

    def fill(start: int, stop: int) -> None:
        columns, rows = np.floor(xy[start:stop] / cell).astype(np.int64).T
        keys[start:stop] = rows * ROW + columns

    run_spans(fill, len(xy))
    return keys


def run_firsts(keys: Keys) -> NDArray[np.intp]:
    """Return where each run of equal keys starts."""
    return np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])


def distinct_keys(*parts: Keys) -> Keys:
    """Return the keys of all `parts`, each once and in order. `np.unique` is many times slower."""
    keys = np.concatenate([part[run_firsts(part)] for part in parts])
    keys.sort()
    return keys[run_firsts(keys)]


def positions(keys: Keys, wanted: Keys) -> NDArray[np.intp]:
    """Return where each of `wanted` stands in the sorted `keys`, or -1.

    So `np.append(values, 0)[positions(...)]` gives 0 for a cell that is not listed.
    """
    keys, flat = (np.require(each, np.int64, ["C", "W"]).ravel() for each in (keys, wanted))
    found = np.full(len(flat), -1, np.intp)
    if len(keys):
        run_spans(lambda a, b: _find(keys, flat[a:b], found[a:b]), len(flat), 1 << 17)
    return found.reshape(np.shape(wanted))


@kernel
def _find(keys: Keys, wanted: Keys, found: NDArray[np.intp]) -> None:
    at = 0  # The last key that is not above the one wanted, or else the first.
    for i in range(len(wanted)):
        key = wanted[i]
        if i == 0 or key != wanted[i - 1]:
            low, size = 0, len(keys)
            if at + 4 < len(keys) and keys[at] <= key < keys[at + 4]:
                low, size = at, 4
            while size > 1:
                half = size >> 1
                low += half * (keys[np.uint64(low + half)] <= key)
                size -= half
            at = low
        if keys[at] == key:
            found[i] = at
