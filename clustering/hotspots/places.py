"""Places: significant cells around one density peak, within a crew's reach."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustering.hotspots.area import WINDOW, columns_and_rows
from clustering.hotspots.tally import Tally, Windows
from clustering.spatial.kernels import Floats, Ints
from clustering.spatial.keys import ROW, Keys, cell_keys, distinct_keys, positions

CELLS_PER_REACH = 2.5  # The default reach of 250 m has cells of 100 m.
_SMOOTHING = np.outer([1, 2, 1], [1, 2, 1]).ravel()
_SIDES = np.array([-ROW, -1, 1, ROW])
_SQUARE = np.mgrid[-2:3, -2:3].reshape(2, -1)
_WITHIN_REACH = np.array([ROW, 1]) @ _SQUARE[:, np.hypot(*_SQUARE) <= CELLS_PER_REACH]


@dataclass(frozen=True, eq=False)
class Places:
    """Sets of cells that never overlap, numbered from 0 for the one with the most cases."""

    cell: float
    keys: Keys  # The cells of all the places, in order.
    numbers: Ints  # Each of those cells' place.
    peaks: Keys  # Each place's densest cell.

    def __len__(self) -> int:
        return len(self.peaks)

    def at(self, xy: Floats) -> Ints:
        """Return the place that each point lies in, or -1."""
        return self.of_cells(cell_keys(xy, self.cell))

    def of_cells(self, keys: Keys) -> Ints:
        """Return the place that each cell is part of, or -1."""
        return np.append(self.numbers, -1)[positions(self.keys, keys)]

    def totals(self, keys: Keys, values: np.ndarray) -> np.ndarray:
        """Add up some cells' values for each place."""
        sums = np.bincount(self.of_cells(keys) + 1, values, len(self) + 1)
        return sums[1:].astype(values.dtype)

    @property
    def km2(self) -> Floats:
        return np.bincount(self.numbers, minlength=len(self)) * self.cell**2 / 1e6

    def outlines(self) -> NDArray[Any]:
        """Return a shapely Polygon for each place, in metres."""
        import shapely

        # Few shapes fit within the reach, so each is merged once and then moved into place.
        offsets = self.keys - self.peaks[self.numbers]
        forms = np.zeros(len(self), np.int64)
        np.add.at(forms, self.numbers, 1 << _WITHIN_REACH.searchsorted(offsets))
        distinct, form_of_place = np.unique(forms, return_inverse=True)
        west, south = columns_and_rows(_WITHIN_REACH).T
        has_cell = distinct[:, None] >> np.arange(len(west)) & 1
        squares = np.where(has_cell, shapely.box(west, south, west + 1, south + 1), np.array(None))
        shapes = shapely.simplify(shapely.union_all(squares, axis=1), 0)[form_of_place]
        corners, owners = shapely.get_coordinates(shapes, return_index=True)
        corners += columns_and_rows(self.peaks)[owners]
        return shapely.set_coordinates(shapes, corners * self.cell)


def gather_places(
    tally: Tally, windows: Windows, significant: NDArray[np.bool_], cell: float
) -> Places:
    """Share the significant cells among their density peaks. A cell beyond reach is left out."""
    keys = windows.keys[significant]
    density = _SMOOTHING @ windows.members(tally.cases)[:, significant]
    height = np.argsort(np.argsort(density, kind="stable")) + 1  # No two are equal.

    def highest(values: Ints, offsets: Keys) -> Ints:
        return np.append(values, 0)[positions(keys, keys + offsets[:, None])].max(axis=0)

    summits = height * (height == highest(height, WINDOW))
    peaks = keys[height == highest(summits, _WITHIN_REACH)]
    # A peak's whole window was the evidence, so a place holds at least that.
    around = (peaks + WINDOW[:, None]).ravel()
    keys = distinct_keys(keys, around[positions(windows.keys, around) >= 0])
    numbers = _spread(keys, peaks)
    places = Places(cell, keys[numbers >= 0], numbers[numbers >= 0], peaks)

    cases = places.totals(tally.keys, tally.cases)
    ranked = np.argsort(-cases, kind="stable")[: np.count_nonzero(cases)]
    rank = np.full(len(peaks), -1)
    rank[ranked] = np.arange(len(ranked))
    numbers = rank[places.numbers]
    return Places(cell, places.keys[numbers >= 0], numbers[numbers >= 0], peaks[ranked])


def _spread(keys: Keys, peaks: Keys) -> Ints:
    """Grow all places from side to side, so that each stays in one piece. The nearest peak wins."""
    numbers = np.append(positions(peaks, keys), -1)
    sides = positions(keys, keys + _SIDES[:, None])
    steps, peak_steps = columns_and_rows(keys), columns_and_rows(peaks)
    while len(free := np.flatnonzero(numbers[:-1] < 0)) and len(peaks):
        offers = numbers[sides[:, free]]
        gaps = np.where(offers < 0, np.inf, np.hypot(*(steps[free] - peak_steps[offers]).T).T)
        joins = gaps.min(axis=0) <= CELLS_PER_REACH
        if not joins.any():
            break
        numbers[free[joins]] = offers[gaps.argmin(axis=0), np.arange(len(free))][joins]
    return numbers[:-1]
