"""Districts' names on the map, kept clear of each other and of the numbered marks."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pydeck
import shapely
from numpy.typing import NDArray
from shapely.geometry import shape

import sample_data
from dashboard.maps.camera import Camera
from dashboard.maps.paint import Rows, text_layer

_MOST_NAMES, _MOST_LETTERS = 40, 24
# In pixels: half a letter's width, half a name's height, and how far down a name may be moved.
_HALF_LETTER, _HALF_LINE = 3.1, 8
_SHIFTS = (0, 10, -10, 20, -20, 30, -30)


def with_sample_names(
    layers: Sequence[pydeck.Layer], camera: Camera, dark: bool
) -> list[pydeck.Layer]:
    """Add the names of the sample's backdrop, over the areas and beside the numbered marks."""
    areas = [layer for layer in layers if layer.type == "PolygonLayer"]
    marks = [layer for layer in layers if layer.type != "PolygonLayer"]
    taken = [
        _box(camera.pixel(row["at"]), row["size"], row["size"])
        for layer in marks
        for row in layer.data
        if "size" in row and "text" in row
    ]
    return [*areas, _layer(_placed(_sample_districts(), taken, camera, _SHIFTS), dark), *marks]


def name_layer(
    outlines: NDArray[Any], names: NDArray[Any], camera: Camera, dark: bool
) -> pydeck.Layer:
    """Write the first names in their shapes. A shape may be small, so its name is never moved."""
    drawn = np.flatnonzero(~shapely.is_missing(outlines))[:_MOST_NAMES]
    spots = shapely.get_coordinates(shapely.point_on_surface(outlines[drawn])).round(5)
    rows = [
        # deck.gl would evaluate a text that starts with @@.
        {"at": spot, "text": name[:_MOST_LETTERS].replace("@@", "@ @")}
        for spot, name in zip(spots.tolist(), names[drawn], strict=True)
    ]
    return _layer(_placed(rows, [], camera, [0]), dark)


def _placed(rows: Rows, taken: list[Any], camera: Camera, shifts: Sequence[int]) -> Rows:
    """Give each name the first shift that is free. A name without one is left out."""
    placed = []
    for row in rows:
        x, y = camera.pixel(row["at"])
        # A Chinese character is as wide as two letters.
        letters = sum(1 + (letter >= "\u2e80") for letter in row["text"])
        for shift in shifts:
            box = _box((x, y + shift), _HALF_LETTER * letters + 4, _HALF_LINE)
            if not shapely.intersects(box, taken).any():
                taken.append(box)
                placed.append(row | {"shift": [0, shift]})
                break
    return placed


def _box(middle: tuple[float, float], half_width: float, half_height: float) -> shapely.Polygon:
    x, y = middle
    return shapely.box(x - half_width, y - half_height, x + half_width, y + half_height)


def _layer(rows: Rows, dark: bool) -> pydeck.Layer:
    """Names on a backing that keeps them legible over any colour."""
    layer = text_layer(
        "names",
        rows,
        get_pixel_offset="shift",
        get_size=12,
        get_color=[225, 231, 240] if dark else [40, 48, 62],
        font_weight=600,
        background=True,
        get_background_color=[21, 26, 34, 190] if dark else [255, 255, 255, 200],
        background_padding=[4, 1],
        background_border_radius=4,
    )
    layer.character_set = "auto"  # deck.gl would draw only ASCII.
    return layer


@cache
def _sample_districts() -> Rows:
    features = json.loads(sample_data.BACKDROP.read_bytes())["features"]
    return [
        {
            "at": list(shape(feature["geometry"]).centroid.coords[0]),
            "text": feature["properties"]["name"],
        }
        for feature in features
        if feature["properties"]["kind"] == "district"
    ]
