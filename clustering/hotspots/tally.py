"""What each cell holds. Tests and places need no more, so the rows may be anywhere."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clustering.spatial.kernels import Floats, Ints, run_spans
from clustering.spatial.keys import Keys, cell_keys, run_firsts

LEVELS = 256
LEVELS_PER_DOUBLING = 6  # Tells 1 to 9 cases apart, and reaches far past any real pile.


class Tally(NamedTuple):
    """Sums for the cells that hold a case, in the order of their keys."""

    keys: Keys
    cases: Ints
    locations: Ints
    busyness: Ints  # The sum of the locations' levels. A level is the logarithm of its cases.
    busiest: Ints  # The highest of those levels.
    levels: Ints  # Not for each cell: how many locations are at each level.

    @classmethod
    def of(
        cls, locations: Floats, cases: Ints, cell: float, addresses: Ints | None = None
    ) -> "Tally":
        """Count distinct `locations`, each with some `cases`.

        A summary's location stands for some `addresses`. Where it has several,
        all the cases may be at one of them, so their number is no sign of busy addresses.
        """

        def count(start: int, stop: int) -> "Tally":
            some = cases[start:stop].astype(np.int64, copy=False)
            stand_for = np.ones_like(some) if addresses is None else addresses[start:stop]
            levels = np.rint(LEVELS_PER_DOUBLING * np.log2(some / stand_for)).astype(np.int64)
            known = levels * (stand_for == 1)
            sums = _reduce_runs(
                cell_keys(locations[start:stop], cell), some, stand_for, known, known
            )
            return cls._make([*sums, np.bincount(levels, stand_for, LEVELS).astype(np.int64)])

        # Locations come in the index's order, where neighbours often share a cell: fewer to sort.
        return cls.merged(run_spans(count, max(len(cases), 1)))

    @classmethod
    def merged(cls, parts: Iterable["Tally"]) -> "Tally":
        """Add up tallies that have no location in common."""
        *per_cell, levels = zip(*parts, strict=True)
        return cls._make([*_gather(*map(np.concatenate, per_cell)), np.sum(levels, axis=0)])


def count_distinct(keys: Ints, amounts: Ints | None) -> tuple[Ints, Ints]:
    """Return the distinct keys in order, with how often each occurs, or its sum of `amounts`."""
    if amounts is None:
        return np.unique(keys, return_counts=True)
    distinct, which = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(which, amounts).astype(np.int64)


def _gather(keys: Keys, *columns: Ints) -> list[np.ndarray]:
    """Return the distinct keys in order, and the tally's columns reduced over each."""
    order = np.argsort(keys)
    return _reduce_runs(keys[order], *(values[order] for values in columns))


def _reduce_runs(keys: Keys, *columns: Ints) -> list[np.ndarray]:
    starts = run_firsts(keys)
    *summed, busiest = columns
    sums = [np.add.reduceat(values, starts) for values in summed]
    return [keys[starts], *sums, np.maximum.reduceat(busiest, starts)]
