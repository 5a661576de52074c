"""The heat layer: density as Web Mercator tiles, and the legend that reads them.

Each tile is computed on its own pixels from the cases that reach it, so there is no master image
to stretch, and memory follows the number of cases and not the area that they cover.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from clustering.cache import cached_property
from clustering.cases.ground.projection import Projection
from clustering.hotspots.density import Grid, density_at, density_grid, peak
from clustering.outputs.tiling import TILE, WorldPoints, blend, palette_png
from clustering.spatial.kernels import Floats
from clustering.spatial.keys import cell_keys, distinct_keys, positions

MAX_ZOOM = 24
MEAN_REACH = 16 / 35  # The kernel's mean distance from its middle, in radii.
_EQUATOR = 40_075_016.686
_ECCENTRICITY_SQUARED = 0.00669438
_DETAIL = 8  # Spots, and the cells that close tiles are enlarged from, to a radius.
_SHAPE_FROM = 3  # Pixels to a radius, below which pixel centres would miss the peaks.
_TOP_SAMPLE = 8192

# Both ramps change evenly in lightness, away from their basemap's, so that more contrast means
# more cases, in grey and to colour-blind eyes too.
_ON_LIGHT = ("#fde586", "#fbab4c", "#ee6f47", "#c93a62", "#8c1d74", "#43126b")
_ON_DARK = ("#46308f", "#9036a0", "#d34a80", "#f77c54", "#fdbb4a", "#fbf7b0")


class _Spots(NamedTuple):
    """Cases merged at their centre of mass, north to south."""

    metres: Floats
    weights: Floats
    world: WorldPoints


class Heat:
    """The density of `points` (metres in `projection`) under a kernel of `radius` metres."""

    def __init__(
        self, points: Floats, weights: Floats | None, projection: Projection, radius: float
    ) -> None:
        self.radius = radius
        self._lone_peak = peak(radius)
        self._spots = _merge(points, weights, projection, radius / _DETAIL)

    @property
    def nbytes(self) -> int:
        """The most memory that this holds, however many tiles are drawn."""
        return sum(values.nbytes for values in self._spots) + self._spots.weights.nbytes

    @cached_property
    def top(self) -> float:
        """A round density for the legend's upper end, which one busy address does not set."""
        metres, weights = self._spots.metres, self._spots.weights
        if not len(metres):
            return _round_up(self._lone_peak)
        sample = metres[:: math.ceil(len(metres) / _TOP_SAMPLE)]
        densities = density_at(sample, metres, weights, self.radius)
        return _round_up(float(np.quantile(densities, 0.995)))

    def tile(self, z: int, x: int, y: int, top: float, dark: bool = False) -> bytes:
        """Return a tile as a palette PNG. Densities from `top` up take the last colour."""
        share = np.clip(self.values(z, x, y) / np.float32(top), 0, 1)
        return palette_png((np.sqrt(share) * 255 + 0.5).astype(np.uint8), *_palette(dark))

    def values(self, z: int, x: int, y: int) -> NDArray[np.float32]:
        """Return a tile's pixels in cases per km², north first. A tile off the world is empty.

        A pixel too large to show the kernel's shape takes the highest density at a case inside it,
        so that a place keeps its colour as the map zooms out.
        """
        empty = np.zeros((TILE, TILE), np.float32)
        if not (0 <= z <= MAX_ZOOM and 0 <= x < 2**z and 0 <= y < 2**z):
            return empty
        pixel = _metres_per_world((y + 0.5) / 2**z) / (TILE * 2**z)
        reach = self.radius / pixel
        step = 2 ** max(math.floor(math.log2(reach / _DETAIL)), 0)
        spots, pixels = self._spots.world.near(z, x, y, margin=reach + 5 * step)
        if not len(spots):
            return empty

        # Cells line up across tiles, with two to spare on each side for the enlargement.
        spare = 2 * step if step > 1 else 0
        left, upper = spare + x * TILE % step, spare + y * TILE % step
        count = math.ceil((TILE + 2 * spare) / step)
        grid = Grid(-left * pixel, -upper * pixel, step * pixel, count, count)
        values = density_grid(pixels * pixel, self._spots.weights[spots], grid, self.radius)
        if reach < _SHAPE_FROM:
            columns, rows = np.floor(pixels.T).astype(np.intp)
            inside = (columns >= 0) & (columns < TILE) & (rows >= 0) & (rows < TILE)
            np.maximum.at(
                values.ravel(), (rows * TILE + columns)[inside], self._peaks[spots[inside]]
            )
        if step == 1:
            return values.astype(np.float32)
        box = (left / step, upper / step, (left + TILE) / step, (upper + TILE) / step)
        image = Image.fromarray(values.astype(np.float32))
        return np.maximum(np.asarray(image.resize((TILE, TILE), Image.Resampling.BICUBIC, box)), 0)

    @cached_property
    def _peaks(self) -> Floats:
        return density_at(self._spots.metres, self._spots.metres, self._spots.weights, self.radius)


def legend_stops(top: float, dark: bool = False) -> list[tuple[float, float, str]]:
    """Return (position from 0 to 1, cases per km², colour), evenly spaced along the legend.

    Colour follows the square root of density, so that quiet streets show beside the centre.
    """
    ramp = _ON_DARK if dark else _ON_LIGHT
    last = len(ramp) - 1
    return [(stop / last, top * stop**2 / last**2, colour) for stop, colour in enumerate(ramp)]


@cache
def _palette(dark: bool) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    levels = np.linspace(0, 1, 256)
    opacities = 200 * np.tanh(4 * levels)  # Streets stay legible under the densest places.
    return blend(_ON_DARK if dark else _ON_LIGHT, levels), np.rint(opacities).astype(np.uint8)


def _merge(points: Floats, weights: Floats | None, projection: Projection, cell: float) -> _Spots:
    """Merge the cases in each small cell, which bounds a tile's work whatever their number."""
    if weights is None:
        weights = np.ones(len(points))
    elif not weights.all():
        points, weights = points[weights > 0], weights[weights > 0]
    keys = cell_keys(points, cell)
    spot = positions(distinct_keys(keys), keys)
    totals = np.bincount(spot, weights).astype(np.float64)
    metres = np.column_stack([np.bincount(spot, weights * axis) / totals for axis in points.T])
    world = WorldPoints(projection.to_lonlat(metres))
    return _Spots(metres.take(world.order, axis=0), totals[world.order], world)


def _metres_per_world(world_y: float) -> float:
    """Return the ground length of the world's width, at the map's scale at one latitude."""
    sine = math.tanh(2 * math.pi * (0.5 - world_y))
    # Web Mercator takes the Earth for a sphere. This factor gives a pixel its true area.
    flattening = math.sqrt(1 - _ECCENTRICITY_SQUARED) / (1 - _ECCENTRICITY_SQUARED * sine**2)
    return _EQUATOR * math.sqrt(1 - sine**2) * flattening


def _round_up(value: float) -> float:
    exponent = math.floor(math.log10(value))
    rounds = (float(f"{digits}e{exponent}") for digits in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10))
    return next(candidate for candidate in rounds if candidate >= value)
