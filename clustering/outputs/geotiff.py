"""The density as a GeoTIFF, in the equal-area projection that it was measured in."""

import io
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, TiffImagePlugin, TiffTags

from clustering.cases.projection import Projection
from clustering.hotspots.density import Grid, density_grid
from clustering.hotspots.study import Study
from clustering.spatial.kernels import Floats

MAX_SIDE = 3000  # Cells, before the margin.
CELLS_PER_RADIUS = 8
_OUTLYING = 0.01
_OWN = 32767  # GeoTIFF's "user-defined".
_DESCRIPTION, _PIXEL_SCALE, _TIE_POINT, _KEYS, _KEY_NUMBERS = 270, 33550, 33922, 34735, 34736


@dataclass(frozen=True, eq=False)
class Raster:
    """A study's cases and a grid of bounded size for them. `notes` say what that bound cost."""

    points: Floats
    weights: Floats
    radius: float
    grid: Grid
    projection: Projection
    description: str
    notes: tuple[str, ...]

    @classmethod
    def of(cls, study: Study, radius: float) -> "Raster":
        """Leave off a few far cases, and failing that spread all of them further."""
        points, cases, notes = study.locations, study.cases, []
        weights = np.bincount(study.location_of_case, cases.weights).astype(float)
        widest = MAX_SIDE * radius / CELLS_PER_RADIUS
        if _extent(points) > widest:
            near = (np.abs(points - np.median(cases.xy, axis=0)) <= widest / 2).all(axis=1)
            if (far := study.location_cases[~near].sum()) <= _OUTLYING * len(cases):
                points, weights = points[near], weights[near]
                notes.append(f"Cases too far from the rest to fit on the density raster: {far:,}.")
        if (extent := _extent(points)) > widest:
            radius = 10 * math.ceil(radius * extent / widest / 10)
            notes.append(f"The area is large, so the density raster's radius is {radius:,} m.")
        cell = radius / CELLS_PER_RADIUS
        grid = Grid.covering(points, cell, margin=radius + 2 * cell)
        unit = "Cases" if cases.weights is None else "Weight"
        description = f"{unit} per square km, under a quartic kernel of radius {radius:g} m."
        return cls(points, weights, radius, grid, cases.projection, description, tuple(notes))

    def geotiff(self) -> bytes:
        """Return one band of compressed 32-bit floats."""
        grid, tags = self.grid, TiffImagePlugin.ImageFileDirectory_v2()
        north = grid.south + grid.rows * grid.cell
        keys = [  # Each is a key, the tag that holds its value or 0, a count, and a value or place.
            (1024, 0, 1, 1),  # Projected,
            (1025, 0, 1, 1),  # with pixels that are areas,
            (2048, 0, 1, 4326),  # on WGS84,
            (3072, 0, 1, _OWN),
            (3074, 0, 1, _OWN),
            (3075, 0, 1, 10),  # by Lambert's azimuthal equal-area projection,
            (3076, 0, 1, 9001),  # in metres,
            (3082, _KEY_NUMBERS, 1, 0),  # with no false easting
            (3083, _KEY_NUMBERS, 1, 1),  # or northing,
            (3088, _KEY_NUMBERS, 1, 2),  # about this longitude
            (3089, _KEY_NUMBERS, 1, 3),  # and latitude.
        ]
        for tag, kind, value in (
            (_DESCRIPTION, TiffTags.ASCII, " ".join([self.description, *self.notes])),
            (_PIXEL_SCALE, TiffTags.DOUBLE, (grid.cell, grid.cell, 0.0)),
            (_TIE_POINT, TiffTags.DOUBLE, (0.0, 0.0, 0.0, grid.west, north, 0.0)),
            (_KEYS, TiffTags.SHORT, sum(keys, (1, 1, 0, len(keys)))),
            (_KEY_NUMBERS, TiffTags.DOUBLE, (0.0, 0.0, self.projection.lon, self.projection.lat)),
        ):
            tags.tagtype[tag] = kind
            tags[tag] = value
        file = io.BytesIO()
        values = density_grid(self.points, self.weights, grid, self.radius)
        image = Image.fromarray(values[::-1].astype(np.float32))
        image.save(file, "TIFF", tiffinfo=tags, compression="tiff_adobe_deflate")
        return file.getvalue()


def _extent(points: Floats) -> float:
    return max(float(np.ptp(axis)) for axis in points.T)
