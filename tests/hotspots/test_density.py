import numpy as np
import pytest

from clustering.errors import CaseheatError
from clustering.hotspots.density import BINNED_FROM, Grid, density_at, density_grid


def brute_force(places, points, weights, radius):
    squared = ((places[:, None] - points) ** 2).sum(axis=2) / radius**2
    return np.where(squared < 1, (1 - squared) ** 2, 0) @ weights * 3e6 / (np.pi * radius**2)


def scatter(count=150):
    random = np.random.default_rng(0)
    return random.normal(0, 300, (count, 2)), random.integers(0, 6, count).astype(float)


@pytest.mark.parametrize("cell", [50, 20, 5])
def test_one_case_peaks_at_the_known_value_and_integrates_to_one(cell):
    point = np.full((1, 2), cell / 2)
    density = density_grid(point, None, Grid.covering(point, cell, 250), 200)
    assert density.max() == pytest.approx(23.87, abs=0.05)
    assert density.sum() * cell**2 / 1e6 == pytest.approx(1, abs=0.003)


@pytest.mark.parametrize("cell", [500, 100, 34, 33, 15, 9])
def test_a_grid_agrees_with_brute_force(cell):
    tolerance = 1e-12 if cell > 200 / BINNED_FROM else (cell / 200) ** 2
    points, weights = scatter()
    grid = Grid(-410, -230, cell, 67, 70)  # Some of the cases lie outside.
    centres = np.stack(np.meshgrid(*grid.centres()), axis=-1).reshape(-1, 2)
    expected = brute_force(centres, points, weights, 200).reshape(70, 67)
    density = density_grid(points, weights, grid, 200)
    np.testing.assert_allclose(density, expected, atol=tolerance * expected.max())
    beyond = brute_force(centres, points, weights, 200 + 2 * cell) == 0
    assert not density.ravel()[beyond].any()


@pytest.mark.parametrize("radius", [20, 200, 5000])
def test_places_agree_with_brute_force(radius):
    points, weights = scatter()
    places = np.vstack([points, np.random.default_rng(1).normal(0, 900, (500, 2))])
    expected = brute_force(places, points, weights, radius)
    np.testing.assert_allclose(density_at(places, points, weights, radius), expected, atol=1e-6)


@pytest.mark.parametrize("cell", [100, 20, 8])
def test_weights_equal_repeats(cell):
    points, weights = scatter()
    grid = Grid.covering(points, cell)
    repeated = density_grid(points.repeat(weights.astype(int), axis=0), None, grid, 200)
    np.testing.assert_allclose(density_grid(points, weights, grid, 200), repeated, atol=1e-8)


def test_a_filter_moves_no_cell():
    points, _ = scatter()
    whole, part = Grid.covering(points, 100), Grid.covering(points[:5], 100)
    assert set(part.centres()[0]) < set(whole.centres()[0])
    assert set(part.centres()[1]) < set(whole.centres()[1])


def test_refusals():
    points, _ = scatter()
    with pytest.raises(CaseheatError, match="radius"):
        density_grid(points, None, Grid.covering(points, 100), 0)
    with pytest.raises(CaseheatError, match="larger cells"):
        density_grid(points, None, Grid.covering(points, 0.01), 200)
