"""The heat of single periods, and their difference."""

import math
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from clustering.analysis import analyse
from clustering.outputs.period_heat import PeriodHeat

WEST, EAST = (30.0, 1.0), (30.1, 1.0)
LONE_PEAK = 23.87


@pytest.fixture(scope="module")
def heats():
    """January has 10 cases in the west and 10 in the east. February has 30 and 10. March none."""
    counts = [10, 10, 30, 10, 20]
    rows = pd.DataFrame(
        np.repeat([WEST, EAST, WEST, EAST, WEST], counts, 0), columns=["lon", "lat"]
    )
    dates = np.repeat(["2024-01", "2024-01", "2024-02", "2024-02", "2024-04"], counts)
    return PeriodHeat.of(analyse(rows.assign(date=dates)).study, "month", 200)


def tile_and_pixel(lon, lat, z=15):
    x, y = lon / 360 + 0.5, 0.5 - math.asinh(math.tan(math.radians(lat))) / math.tau
    (x, column), (y, row) = (divmod(int(value * 2**z * 512), 512) for value in (x, y))
    return (z, x, y), (row, column)


def cases_at(layer):
    spots = (tile_and_pixel(*spot) for spot in (WEST, EAST))
    return pytest.approx([layer.values(*t)[pixel] / LONE_PEAK for t, pixel in spots], abs=0.5)


def test_each_period_has_its_own_cases_under_one_scale(heats):
    assert heats.cases.tolist() == [20, 40, 0, 20]
    assert [cases_at(heats.heat(period)) for period in range(3)] == [[10, 10], [30, 10], [0, 0]]
    assert heats.top == 800  # The round figure above 30 cases' peak.


def test_the_difference_with_and_without_the_citys_change(heats):
    assert cases_at(heats.difference(0, 1)) == [10, -10]
    assert cases_at(heats.difference(0, 1, at_city_pace=False)) == [20, 0]
    assert cases_at(heats.difference(2, 3)) == [20, 0]


@pytest.mark.parametrize("dark", [False, True])
def test_more_is_warm_fewer_is_cool_and_the_same_is_clear(heats, dark):
    def colour(difference, spot):
        tile, pixel = tile_and_pixel(*spot)
        png = difference.tile(*tile, difference.top, dark)
        return np.asarray(Image.open(BytesIO(png)).convert("RGBA"))[pixel].astype(int)

    more, fewer = (colour(heats.difference(0, 1), spot) for spot in (WEST, EAST))
    assert more[0] > more[2] and fewer[2] > fewer[0] and more[3] == fewer[3] > 200
    assert colour(heats.difference(1, 1), WEST)[3] == 0
