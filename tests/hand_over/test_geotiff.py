"""GDAL, through rasterio, is the judge of what the file says."""

import numpy as np
import pytest
import rasterio
from rasterio.warp import transform

from clustering.analysis import analyse
from clustering.cases import Projection
from clustering.outputs.geotiff import MAX_SIDE, Raster
from dashboard.cli import main
from tests.hand_over.towns import frame_at, town


def total(file):
    return file.read(1).sum(dtype=float) * np.prod(file.res) / 1e6


def opened(frame, **settings):
    raster = Raster.of(analyse(frame, **settings).study, 200)
    return rasterio.MemoryFile(raster.geotiff())


@pytest.mark.parametrize("origin", [(10.3, 50.4), (-70.6, -33.4), (179.99, -17), (121.5, 25)])
def test_a_lone_case_peaks_where_it_is(origin):
    cases = frame_at([[0, 0], [900, 2000], [900, 2000]], Projection(*origin))
    with opened(cases) as memory, memory.open() as file:
        x, y = transform("EPSG:4326", file.crs, cases["longitude"], cases["latitude"])
        peaks = [value for (value,) in file.sample(zip(x, y, strict=True))]
        assert peaks == pytest.approx([23.87, 47.75, 47.75], rel=0.03)
        values = file.read(1)
        rows, columns = np.indices(values.shape)
        middle = (np.average(steps + 0.5, weights=values) for steps in (columns, rows))
        assert np.array(file.transform[:6]).reshape(2, 3) @ [*middle, 1] == pytest.approx(
            [np.mean(x), np.mean(y)], abs=0.05
        )


def test_the_command_writes_a_density_that_adds_up_to_the_filtered_cases(folder):
    assert main(["hotspots", "town.csv", "--categories", "Noise", "--density", "d.tif"]) == 0
    with rasterio.open("d.tif") as file:
        assert file.res == (25, 25)
        assert total(file) == pytest.approx((town()["category"] == "Noise").sum())


def test_weights_are_counted_and_named():
    cases = frame_at([[0, 0], [500, 0]], cost=[5, 2])
    with opened(cases, weight="cost") as memory, memory.open() as file:
        assert total(file) == pytest.approx(7)
        assert file.tags()["TIFFTAG_IMAGEDESCRIPTION"].startswith("Weight per")


@pytest.mark.parametrize(
    ("far", "kept", "note"), [(1, 500, "to fit on the density raster: 1."), (200, 700, "is large")]
)
def test_far_cases_never_make_a_huge_raster(far, kept, note):
    metres = np.random.default_rng(0).normal(0, 500, (500 + far, 2))
    metres[500:] += (900_000, 100_000)
    with opened(frame_at(metres), keep_strays=True) as memory, memory.open() as file:
        assert max(file.shape) < MAX_SIDE + 30
        assert total(file) == pytest.approx(kept)
        assert note in file.tags()["TIFFTAG_IMAGEDESCRIPTION"]
