"""Layers for places: their outlines, and numbered marks.

Each row has a `rank` for clicks, and a `label` for the tooltip "{label}".
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pydeck
import shapely
from numpy.typing import ArrayLike
from pydeck.types import String

from dashboard.maps.layers import text_layer

MARK = (11, 107, 138)
_WHITE = [255, 255, 255]


def ink(dark: bool) -> list[int]:
    """The colour of a line that must show on any heat."""
    return _WHITE if dark else [20, 26, 36]


def outline_layer(
    name: str, outlines: ArrayLike, ranks: Sequence[int], labels: Sequence[str], **paint: Any
) -> pydeck.Layer:
    """Draw shapely polygons in WGS84. `ranks` and `labels` have an entry for each."""
    parts, owners = shapely.get_parts(outlines, return_index=True)
    rings, of_part = shapely.get_rings(parts, return_index=True)
    corners, of_ring = shapely.get_coordinates(rings, return_index=True)
    rows: list[dict[str, Any]] = [
        _facts(ranks[owner], labels[owner]) | {"rings": []} for owner in owners
    ]
    pieces = np.split(corners.round(5), np.flatnonzero(np.diff(of_ring)) + 1)
    for part, ring in zip(of_part, pieces, strict=False):
        rows[part]["rings"].append(ring.tolist())
    return pydeck.Layer(
        "PolygonLayer",
        rows,
        id=name,
        get_polygon="rings",
        line_width_units=String("pixels"),
        line_joint_rounded=True,
        # An invisible fill lets a click anywhere inside find the place.
        **{"get_fill_color": [0, 0, 0, 0], "pickable": True} | paint,
    )


def mark_layers(
    name: str,
    lonlat: ArrayLike,
    ranks: Sequence[int],
    labels: Sequence[str],
    colour: Sequence[int] = MARK,
) -> list[pydeck.Layer]:
    """A numbered disc at each point. Where they overlap, the first lies on top."""
    rows = [
        _facts(rank, label) | {"at": at, "text": str(rank)}
        for at, rank, label in zip(np.asarray(lonlat).round(6).tolist(), ranks, labels, strict=True)
    ][::-1]
    return [
        pydeck.Layer(
            "ScatterplotLayer",
            rows,
            id=name,
            get_position="at",
            get_radius=10,
            radius_units=String("pixels"),
            get_fill_color=list(colour),
            stroked=True,
            get_line_color=_WHITE,
            get_line_width=1.5,
            line_width_units=String("pixels"),
            pickable=True,
        ),
        text_layer(f"{name}-numbers", rows, get_size=12, get_color=_WHITE, font_weight=700),
    ]


def _facts(rank: int, label: str) -> dict[str, Any]:
    # The rank goes first, since deck.gl evaluates a text that starts with @@.
    return {"rank": int(rank), "label": f"{rank}. {label}"}
