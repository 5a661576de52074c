"""Generated case files in shapes that nothing was tuned to."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import city_points

METRES_PER_DEGREE = np.array([75_350, 111_200])
MIDDLE = np.array([8.5, 47.4])
YEARS = 3


def _distinct(rows, random):
    return city_points(rows)


def _repeats(rows, random):
    """A hundred cases at the average address, and far more at a few."""
    addresses = city_points(max(rows // 100, 50))
    return addresses[(len(addresses) * random.random(rows) ** 3).astype(int)]


def _pile(rows, random):
    """Nine cases in ten on one point, as when a geocoder falls back on the town hall."""
    return np.where(random.random((rows, 1)) < 0.9, [[300.0, -200.0]], city_points(rows))


def _line(rows, random):
    """A straight road of 50 km, about a metre wide."""
    return random.uniform(-25_000, 25_000, (rows, 1)) * [0.8, 0.6] + random.random((rows, 2))


def _country(rows, random):
    """A thousand towns of very unequal size within 800 km, and a tenth in the countryside."""
    sizes = 1 / np.arange(1, 1001)
    town = random.choice(1000, rows, p=sizes / sizes.sum())
    spread = random.normal(size=(rows, 2)) * (5000 * sizes[town, None] ** 0.4)
    points = random.uniform(-400_000, 400_000, (1000, 2))[town] + spread
    rural = random.random(rows) < 0.1
    points[rural] = random.uniform(-400_000, 400_000, (rural.sum(), 2))
    return points


SHAPES = {each.__name__[1:]: each for each in (_distinct, _repeats, _pile, _line, _country)}


def write_cases(path: Path, shape: str, rows: int) -> None:
    """Write a CSV file with places, times, categories and districts."""
    random = np.random.default_rng(1)
    points = SHAPES[shape](rows, random)
    longitude, latitude = (MIDDLE + points / METRES_PER_DEGREE).round(7).T
    seconds = random.integers(0, YEARS * 365 * 86_400, rows)
    bands = (19.99 * (points[:, 0] - points[:, 0].min()) / np.ptp(points[:, 0])).astype(int)
    table = {
        "longitude": longitude,
        "latitude": latitude,
        "reported": np.datetime64("2021-01-01", "s") + seconds.astype("timedelta64[s]"),
        "category": pa.array([f"Kind {n}" for n in range(12)]).take(random.integers(0, 12, rows)),
        "district": pa.array([f"Ward {n}" for n in range(20)]).take(bands),
    }
    csv.write_csv(pa.table(table), path, csv.WriteOptions(quoting_style="none"))
