"""Keeps the map's numbered marks and the districts' names clear of each other."""

import json
import math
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
# Where a mark may go: its own spot, or else the rings around that, nearest first.
_AROUND = [(0, 0)] + [
    (round(far * math.cos(turn * math.tau / 12)), round(far * math.sin(turn * math.tau / 12)))
    for far in (5, 10, 15, 20)
    for turn in range(12)
]


def spread(layers: Sequence[pydeck.Layer], camera: Camera) -> None:
    """Shift the marks that would hide each other. The one on top keeps its spot."""
    taken: list[tuple[float, float]] = []
    for mark in reversed([mark for mark in _marks(layers) if "shift" in mark]):
        x, y = camera.pixel(mark["at"])
        room = [
            min([2 * mark["size"] - 2, *(math.dist((x + dx, y + dy), spot) for spot in taken)])
            for dx, dy in _AROUND
        ]
        dx, dy = mark["shift"] = _AROUND[room.index(max(room))]
        taken.append((x + dx, y + dy))


def _marks(layers: Sequence[pydeck.Layer]) -> Rows:
    return [row for layer in layers for row in layer.data if "size" in row and "text" in row]


def with_sample_names(
    layers: Sequence[pydeck.Layer], camera: Camera, dark: bool
) -> list[pydeck.Layer]:
    """Add the names of the sample's backdrop, beside the numbered marks."""
    taken = [
        _box(np.add(camera.pixel(mark["at"]), mark.get("shift", 0)), mark["size"], mark["size"])
        for mark in _marks(layers)
    ]
    return [*layers, _layer(_placed(_sample_districts(), taken, camera, _SHIFTS), dark)]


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


def _box(middle: Any, half_width: float, half_height: float) -> shapely.Polygon:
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
