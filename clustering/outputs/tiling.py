"""What every layer of Web Mercator tiles shares: finding a tile's points, and writing its PNG."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from clustering.spatial.kernels import Floats

TILE = 512


class WorldPoints:
    """Places on the unit square of the world, north to south. `order` lists the given rows so."""

    def __init__(self, lonlat: Floats) -> None:
        lon, lat = lonlat.T
        world_y = 0.5 - np.arcsinh(np.tan(np.radians(lat))) / (2 * np.pi)
        self.order = np.argsort(world_y)
        self._x, self._y = lon[self.order] / 360 + 0.5, world_y[self.order]

    @property
    def nbytes(self) -> int:
        """The memory that this holds."""
        return self.order.nbytes + self._x.nbytes + self._y.nbytes

    def near(self, z: int, x: int, y: int, margin: float) -> tuple[NDArray[np.intp], Floats]:
        """Return the places within `margin` pixels of a tile, and their pixels from its corner."""
        world = TILE * 2**z
        half = (TILE / 2 + margin) / world
        middle_x, middle_y = (x + 0.5) / 2**z, (y + 0.5) / 2**z
        first, last = self._y.searchsorted([middle_y - half, middle_y + half])
        across = self._x[first:last] - middle_x
        across -= np.rint(across)  # The world wraps at longitude 180.
        near = np.flatnonzero(np.abs(across) <= half)
        down = self._y[first + near] - middle_y
        return first + near, np.column_stack((across[near], down)) * world + TILE / 2


def blend(ramp: Sequence[str], levels: Floats) -> NDArray[np.uint8]:
    """Return the RGB at each level from 0 to 1 along evenly spaced colours, such as "#1f6fd0"."""
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in ramp]).T
    stops = np.linspace(0, 1, len(ramp))
    mixed = np.column_stack([np.interp(levels, stops, channel) for channel in channels])
    return np.rint(mixed).astype(np.uint8)


def palette_png(
    pixels: NDArray[np.uint8], colours: NDArray[np.uint8], opacities: NDArray[np.uint8]
) -> bytes:
    """Return a PNG whose `pixels` pick from a palette, which is far quicker to write than RGBA."""
    image = Image.fromarray(pixels)
    image.putpalette(colours.tobytes())
    png = io.BytesIO()
    image.save(png, "PNG", transparency=opacities.tobytes(), compress_level=1)
    return png.getvalue()
