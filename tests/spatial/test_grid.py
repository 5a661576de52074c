"""Grid summaries against grouping by cell."""

import numpy as np
import pytest

from clustering.spatial.grid import Grid, merge_grids
from clustering.spatial.index import build_index


def ordered(points, weights):
    return np.column_stack([points, weights])[np.lexsort(points.round(4).T)]


@pytest.mark.parametrize("seed", range(12))
def test_any_division_gives_the_finest_cells_that_fit(seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(4, 700))
    points = random.choice(random.normal(0, 10 ** random.uniform(1, 5.5), (500, 2)), 900)
    weights = random.uniform(0.1, 3, 900)
    for side in (0, *2 ** np.arange(24)):
        _, cells = np.unique(points // side if side else points, axis=0, return_inverse=True)
        if cells.max() < size:
            break
    totals = np.bincount(cells, weights)
    means = np.column_stack([np.bincount(cells, weights * axis) / totals for axis in points.T])

    parts = np.array_split(np.argsort(points[:, 0]) if seed % 2 else np.arange(900), 1 + seed)
    indexes = [build_index(points[part], weights[part]) for part in parts]
    grid = merge_grids([merge_grids([Grid(i.points, i.weights)], size) for i in indexes], size)
    assert grid.side == side
    np.testing.assert_allclose(ordered(*grid[:2]), ordered(means, totals), atol=1e-6)
