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
    """The density of a study on a grid of bounded size. `notes` say what that bound cost."""

    values: Floats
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
        near = (np.abs(points - np.median(cases.xy, axis=0)) <= widest / 2).all(axis=1)
        far = study.location_cases[~near].sum()
        if np.ptp(points, axis=0).max() > widest and far <= _OUTLYING * len(cases):
            points, weights = points[near], weights[near]
            notes.append(f"Cases too far from the rest to fit on the density raster: {far:,}.")
        if (extent := np.ptp(points, axis=0).max()) > widest:
            radius = 10 * math.ceil(radius * extent / widest / 10)
            notes.append(f"The area is large, so the density raster's radius is {radius:,} m.")
        cell = radius / CELLS_PER_RADIUS
        grid = Grid.covering(points, cell, margin=radius + 2 * cell)
        unit = "Cases" if cases.weights is None else "Weight"
        description = f"{unit} per square km, under a quartic kernel of radius {radius:g} m."
        values = density_grid(points, weights, grid, radius)
        return cls(values, grid, cases.projection, description, tuple(notes))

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
        image = Image.fromarray(self.values[::-1].astype(np.float32))
        image.save(file, "TIFF", tiffinfo=tags, compression="tiff_adobe_deflate")
        return file.getvalue()
