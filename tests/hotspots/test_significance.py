"""The test behind a hotspot, against known values, SciPy and noise."""

import numpy as np
import pytest
from scipy import ndimage, stats

from benchmarks.calibration import NOISES, false_alarms
from clustering.hotspots.area import Area
from clustering.hotspots.significance import discoveries, gi_star
from clustering.hotspots.tally import Tally
from clustering.hotspots.windows import Windows
from clustering.spatial.keys import ROW


def z_of(grid):
    """Return Gi* for the windows that hold something, and which those are."""
    starts = ROW * np.arange(len(grid))
    area = Area(100, starts, starts + grid.shape[1])
    windows = Windows.around(area.keys()[grid.ravel() > 0], area)
    return gi_star(grid[grid > 0], windows, area), np.isin(area.keys(), windows.keys)


def test_gi_star_has_the_known_value():
    grid = np.pad(np.full((3, 3), 10), 2, constant_values=1)
    assert z_of(grid)[0][24] == pytest.approx(6.9282, abs=5e-5)


def test_gi_star_follows_its_formula_with_empty_cells():
    grid = np.random.default_rng(0).poisson(0.1, (30, 20))
    sums, sizes = (
        ndimage.convolve(g, np.ones((3, 3)), mode="constant") for g in (grid, 1 + 0 * grid)
    )
    spread = grid.std() * np.sqrt((grid.size * sizes - sizes**2) / (grid.size - 1))
    z, listed = z_of(grid)
    np.testing.assert_allclose(
        z, ((sums - grid.mean() * sizes) / spread).ravel()[listed], atol=1e-9
    )


@pytest.mark.parametrize("seed", range(5))
def test_discoveries_are_benjamini_and_hochbergs(seed):
    p_values = np.random.default_rng(seed).random(300) ** 4
    adjusted = stats.false_discovery_control(np.append(p_values, np.ones(200)))[:300]
    np.testing.assert_array_equal(discoveries(p_values, 500, 0.05), adjusted <= 0.05)


def test_tallies_of_separate_locations_add_up():
    random = np.random.default_rng(0)
    locations, cases = random.normal(0, 400, (3000, 2)), random.geometric(0.3, 3000)
    parts = [Tally.of(locations[part::4], cases[part::4], 100) for part in range(4)]
    np.testing.assert_equal(Tally.merged(parts), Tally.of(locations, cases, 100))


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("cases", [250, 2500, 25_000])
def test_noise_seldom_shows_a_hotspot(noise, cases):
    # With a true rate of 5%, more than 7 of 60 maps has a chance of 1%.
    assert false_alarms(noise, cases, maps=60) <= 7 / 60
