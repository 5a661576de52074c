"""Expected cases in each cell, from earlier periods only."""

from collections.abc import Iterator

import numpy as np

from clustering.hotspots.area import Keys, cell_keys, positions
from clustering.hotspots.history import DAYS, History
from clustering.spatial.kernels import Floats


def forecasts(history: History, keys: Keys, cell: float, periods: range) -> Iterator[Floats]:
    cells = positions(keys, cell_keys(history.points, cell))[history.locations]
    for period in periods:
        past = history.between(0, period)
        weights = 0.5 ** ((period * DAYS - history.days[past]) / 365) * 0.052
        yield np.bincount(cells[past] + 1, weights, len(keys) + 1)[1:]
