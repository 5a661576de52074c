"""The simple ways to rank cells for a period, which the forecast has to beat."""

import numpy as np

from clustering.hotspots.area import Keys, cell_centres
from clustering.hotspots.density import density_at
from clustering.hotspots.history import YEAR, History
from clustering.spatial.kernels import Floats, Ints


def simple_scores(
    history: History, keys: Keys, cell: float, cell_of_case: Ints, period: int
) -> dict[str, list[np.ndarray]]:
    """Return each rule's score of the cells, and after it the scores that break its ties.

    Most cells tie on a plain count, and leaving those to chance would flatter the forecast.
    """
    last_period, last_year, ever = (
        count_cells(cell_of_case[history.between(period - back, period)], len(keys))
        for back in (1, YEAR, period)
    )
    locations = history.locations[history.between(period - YEAR, period)]
    density = np.zeros(len(keys))
    if len(locations):
        points = history.points[locations]
        radius = max(rule_of_thumb(points), cell)
        density = density_at(cell_centres(keys, cell), points, None, radius)
    return {
        "last_year_cells": [last_year, ever, density],
        "last_period_cells": [last_period, last_year, ever, density],
        "kde_rule_of_thumb": [density, ever],
    }


def count_cells(cell_of_case: Ints, cells: int) -> Ints:
    """Return the cases in each cell, leaving out those at -1."""
    return np.bincount(cell_of_case + 1, minlength=cells + 1)[1:]


def rule_of_thumb(points: Floats) -> float:
    """Return ArcGIS's default search radius for a kernel density."""
    distances = np.hypot(*(points - points.mean(axis=0)).T)
    spread = min(np.sqrt(np.mean(distances**2)), np.median(distances) / np.sqrt(np.log(2)))
    return float(0.9 * spread * len(points) ** -0.2)
