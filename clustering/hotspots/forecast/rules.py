"""The simple ways to rank cells for a period, which the forecast has to beat."""

import numpy as np

from clustering.hotspots.area import cell_centres
from clustering.hotspots.density import density_at
from clustering.hotspots.forecast.history import YEAR, Cells, History
from clustering.spatial.kernels import Floats
from clustering.spatial.keys import run_firsts


def simple_scores(history: History, cells: Cells, period: int) -> dict[str, list[np.ndarray]]:
    """Return each rule's score of the cells, and after it the scores that break its ties.

    Most cells tie on a plain count, and leaving those to chance would flatter the forecast.
    """
    last_period, last_year, ever = (
        cells.count(history.between(period - back, period)) for back in (1, YEAR, period)
    )
    locations = history.locations[history.between(period - YEAR, period)]
    density = np.zeros(len(cells.keys))
    if len(locations):
        ordered = np.sort(locations)
        radius = max(rule_of_thumb(history.points.take(ordered, axis=0)), cells.side)
        firsts = run_firsts(ordered)
        points = history.points.take(ordered[firsts], axis=0)
        cases = np.diff(firsts, append=len(ordered)).astype(float)
        density = density_at(cell_centres(cells.keys, cells.side), points, cases, radius)
    return {
        "last_year_cells": [last_year, ever, density],
        "last_period_cells": [last_period, last_year, ever, density],
        "kde_rule_of_thumb": [density, ever],
    }


def rule_of_thumb(points: Floats) -> float:
    """Return ArcGIS's default search radius for a kernel density."""
    squares = sum(np.square(axis - axis.mean()) for axis in points.T)
    spread = min(np.sqrt(np.mean(squares)), np.median(np.sqrt(squares)) / np.sqrt(np.log(2)))
    return float(0.9 * spread * len(points) ** -0.2)
