"""Areas kept as runs, against dense grids."""

import numpy as np
import pytest
import shapely
from scipy import ndimage

from clustering.hotspots.area import Area, cell_centres, columns_and_rows
from clustering.spatial.keys import ROW, cell_keys, positions

KEYS = np.add.outer(np.arange(-30, 30) * ROW, np.arange(-30, 30))


def scattered(seed, share):
    grid = np.zeros(KEYS.shape, bool)
    grid[10:-10, 10:-10] = np.random.default_rng(seed).random((40, 40)) < share
    return grid


def test_keys_name_their_cells_on_every_side_of_the_origin():
    points = np.random.default_rng(0).uniform(-2.5e6, 2.5e6, (1000, 2))
    keys = cell_keys(points, 100)
    np.testing.assert_array_equal(columns_and_rows(keys), points // 100)
    assert np.abs(cell_centres(keys, 100) - points).max() <= 50


def test_the_cell_at_the_origin_is_not_found_where_it_is_missing():
    assert positions(np.array([-5]), np.array([-9, -5, 0])).tolist() == [-1, 0, -1]
    assert positions(KEYS[0, :0], np.array([0])).tolist() == [-1]


@pytest.mark.parametrize(("seed", "cells"), list(enumerate([1, 1, 2, 3, 5, 7])))
def test_widening_and_the_interior_are_dilation_and_erosion(seed, cells):
    grid = scattered(seed, 0.3 / cells**2)
    area = Area.of_runs(100, KEYS[grid], KEYS[grid] + 1).widened(cells)
    wide = ndimage.maximum_filter(grid, 2 * cells + 1)
    np.testing.assert_array_equal(area.keys(), KEYS[wide])
    np.testing.assert_array_equal(area.holds(KEYS), wide)
    inner = ndimage.minimum_filter(wide, 2 * cells + 3, mode="constant")
    np.testing.assert_array_equal(area.interior.keys(), KEYS[inner])


def test_the_footprint_widens_only_for_sparse_cases():
    assert Area.footprint(KEYS[scattered(0, 0.5)], 100).margin == 1
    sparse = Area.footprint(KEYS[scattered(0, 0.03)], 100)
    assert sparse.holds(KEYS[10:-10, 10:-10]).mean() > 0.85


def test_a_far_point_adds_only_its_own_cells():
    town = KEYS[:10, :10].ravel()
    assert len(Area.footprint(np.append(town, 20_000 * ROW), 100)) == 12 * 12 + 9


def test_a_boundary_holds_the_cells_whose_centre_is_inside():
    ring = shapely.Point(30, -70).buffer(2000) - shapely.box(-420, -310, 515, 777)
    inside = shapely.contains_xy(ring, *cell_centres(KEYS.ravel(), 100).T)
    np.testing.assert_array_equal(Area.inside(ring, KEYS[0, :0], 100).keys(), KEYS.ravel()[inside])
