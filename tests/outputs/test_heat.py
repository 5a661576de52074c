import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageColor
from pyproj import Transformer

from clustering.cases import Projection
from clustering.hotspots.density import density_at
from clustering.outputs.heat import Heat, legend_stops

MERCATOR = Transformer.from_crs(4326, 3857, always_xy=True)
WORLD = 2 * np.pi * 6378137
ZURICH = (8.5417, 47.3769)


def heat_around(place, offsets=((0, 0),), weights=None):
    projection = Projection.near(*place)
    points = projection.to_metres(place) + offsets
    return Heat(points, weights, projection, 200), points, projection


def locate(place, z):
    """Return the tile (z, x, y) of a place, and its pixel there."""
    east, north = MERCATOR.transform(*place)
    tile, part = np.divmod(np.array([0.5 + east / WORLD, 0.5 - north / WORLD]) * 2**z, 1)
    return (z, *tile.astype(int).tolist()), part * 512


def picture(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


@pytest.mark.parametrize("place", [ZURICH, (-78.5, -0.2), (15.63, 78.22)])
@pytest.mark.parametrize("z", [0, 4, 8, 10, 11, 13, 16, 20, 24])
def test_a_case_has_its_value_on_its_pixel_at_every_zoom(place, z):
    tile, (column, row) = locate(place, z)
    value = heat_around(place)[0].values(*tile)[int(row), int(column)]
    assert value == pytest.approx(23.87, rel=0.02 if z > 11 else 0.11)


@pytest.mark.parametrize("z", [11, 12, 14])
def test_heat_is_centred_on_the_case(z):
    (_, x, y), pixel = locate(ZURICH, z)
    heat = heat_around(ZURICH)[0]
    values = np.block([[heat.values(z, x + i, y + j) for i in (-1, 0, 1)] for j in (-1, 0, 1)])
    steps = np.arange(-512, 1024) + 0.5
    centre = [np.average(steps, weights=values.sum(axis=axis, dtype=float)) for axis in (0, 1)]
    np.testing.assert_allclose(centre, pixel, atol=0.05)


@pytest.mark.parametrize("place", [ZURICH, (179.9999, -16.8), (-179.9999, 66)])
@pytest.mark.parametrize("z", [11, 13, 15, 18, 23])
def test_pixels_hold_the_density_of_their_ground(place, z):
    offsets = np.random.default_rng(0).normal(0, 250, (2000, 2))
    heat, points, projection = heat_around(place, offsets)
    (_, x, y), _ = locate(place, z)
    steps = (np.arange(0, 512, 7) + 0.5) / 512  # Includes both edges.
    east, north = np.meshgrid((x + steps) / 2**z - 0.5, 0.5 - (y + steps) / 2**z)
    lonlat = MERCATOR.transform(east.ravel() * WORLD, north.ravel() * WORLD, direction="INVERSE")
    expected = density_at(projection.to_metres(np.column_stack(lonlat)), points, None, 200)
    values = heat.values(z, x, y)[::7, ::7].ravel()
    np.testing.assert_allclose(values, expected, atol=0.015 * expected.max())


def test_street_zoom_is_smooth():
    heat = heat_around(ZURICH)[0]
    levels = np.asarray(Image.open(io.BytesIO(heat.tile(*locate(ZURICH, 17)[0], heat.top))), int)
    assert np.ptp(levels) > 100
    assert max(np.abs(np.diff(levels, axis=axis)).max() for axis in (0, 1)) <= 3


@pytest.mark.parametrize("dark", [False, True])
def test_the_legend_reads_the_tiles(dark):
    tile, (column, row) = locate(ZURICH, 8)
    stops = legend_stops(1000, dark)
    for _, value, colour in stops[1:]:
        heat = heat_around(ZURICH, weights=np.array([value / 23.873]))[0]
        pixels = picture(heat.tile(*tile, 1000, dark))
        assert tuple(pixels[int(row), int(column), :3]) == ImageColor.getrgb(colour)
        assert 0 < np.count_nonzero(pixels[..., 3]) < 5
    channels = np.array([ImageColor.getrgb(colour) for *_, colour in stops]) / 255
    lightness = np.cbrt(((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722])
    steps = np.diff(lightness) * (1 if dark else -1)
    assert steps.min() > 0.7 * steps.max()


def test_one_busy_address_does_not_set_the_top():
    offsets = np.random.default_rng(0).uniform(-5000, 5000, (5000, 2))
    weights = np.r_[50_000, np.ones(4999)]
    assert heat_around(ZURICH)[0].top == 25
    assert 100 <= heat_around(ZURICH, offsets, weights)[0].top <= 300


def test_no_cases_and_tiles_off_the_world_are_transparent():
    nothing = heat_around(ZURICH, np.zeros((0, 2)))[0]
    assert not picture(nothing.tile(0, 0, 0, nothing.top))[..., 3].any()
    for tile in [(-1, 0, 0), (2, 4, 1), (2, 2, -1), (10**6, 0, 0)]:
        assert not heat_around(ZURICH)[0].values(*tile).any()


def test_a_country_costs_no_more_memory_than_a_city():
    offsets = np.random.default_rng(0).uniform(-1e6, 1e6, (20_000, 2))
    heat_around(ZURICH)[0].values(*locate(ZURICH, 3)[0])  # Compiling allocates too.
    tracemalloc.start()
    heat = heat_around(ZURICH, offsets)[0]
    assert all(heat.values(*locate(ZURICH, z)[0]).max() > 23 for z in (3, 6, 8))
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < 20e6
