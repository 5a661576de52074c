"""The layers above the heat: outlines, centres and names."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pydeck
from pydeck.types import String
from shapely.geometry import shape

import sample_data
from clustering.clusters.summary import Clusters

# This keeps a slider move small whatever the number of clusters.
MAX_MARKED = 1000
_NUMBERED = 10
_LARGEST_PIXELS = 17
# The least radius that a number fits in.
_NUMBER_PIXELS = 8

# Cool colours, which stand apart from the heat, and are dark enough to carry white numbers.
_PALETTE = (
    "#1f6fd0", "#0f8a7a", "#5b5bd6", "#2f8f3e", "#0b7fa8", "#7a4fc4",
    "#3f6c8f", "#668a14", "#2b4fb3", "#14866b", "#8b5fbf", "#137f91",
)  # fmt: skip
_WHITE, _INK = [255, 255, 255], [20, 26, 36]


def colour(anchor: int) -> str:
    """The colour of the cluster at a place. It does not depend on rank, so it holds steady."""
    return _PALETTE[int(anchor) % len(_PALETTE)]


def outline_layers(clusters: Clusters, chosen: int | None, dark: bool) -> list[pydeck.Layer]:
    """A line around each cluster, and a strong one around the chosen cluster."""

    def polygons(name: str, ranks: Iterable[int], **paint: Any) -> pydeck.Layer:
        data = [
            {"rings": rings, **_facts(clusters, rank)}
            for rank in ranks
            for rings in clusters.map_outlines[rank - 1]
        ]
        return pydeck.Layer(
            "PolygonLayer",
            data,
            id=name,
            get_polygon="rings",
            line_width_units=String("pixels"),
            line_joint_rounded=True,
            **paint,
        )

    layers = [
        polygons(
            "outlines",
            range(1, min(len(clusters), MAX_MARKED) + 1),
            # An invisible fill lets a click anywhere inside find the cluster.
            get_fill_color=[0, 0, 0, 0],
            get_line_color="rgb",
            get_line_width=1.2,
            opacity=0.25 if chosen else 0.7,
            pickable=True,
        )
    ]
    if chosen:
        ink = _WHITE if dark else _INK
        layers.append(
            polygons(
                "chosen",
                [chosen],
                filled=False,
                get_line_color=ink,
                get_line_width=2.5,
            )
        )
    return layers


def centre_layers(clusters: Clusters, chosen: int | None) -> list[pydeck.Layer]:
    """A disc for each cluster, with an area that follows its cases, and the first ranks."""
    ranks = np.arange(min(len(clusters), MAX_MARKED), 0, -1)
    places = clusters.centres_lonlat.round(6)
    radii = np.maximum(
        _LARGEST_PIXELS * np.sqrt(clusters.cases / clusters.cases.max(initial=1)), 2.5
    ).round(1)
    numbered = [rank for rank in ranks.tolist() if rank <= _NUMBERED or rank == chosen]
    for rank in numbered:
        radii[rank - 1] = max(radii[rank - 1], _NUMBER_PIXELS)
    discs: list[dict[str, Any]] = [
        {"at": places[rank - 1].tolist(), "size": float(radii[rank - 1]), **_facts(clusters, rank)}
        for rank in ranks.tolist()
    ]
    numbers = [{"at": places[rank - 1].tolist(), "text": str(rank)} for rank in numbered]
    return [
        pydeck.Layer(
            "ScatterplotLayer",
            discs,
            id="centres",
            get_position="at",
            get_radius="size",
            radius_units=String("pixels"),
            get_fill_color="rgb",
            stroked=True,
            get_line_color=_WHITE,
            get_line_width=1.2,
            line_width_units=String("pixels"),
            pickable=True,
        ),
        text_layer("ranks", numbers, get_size=11, get_color=_WHITE, font_weight=700),
    ]


def district_names(dark: bool) -> pydeck.Layer:
    """The names on the sample's backdrop."""
    return label_layer("districts", _sample_districts(), dark)


def label_layer(name: str, rows: list[dict[str, Any]], dark: bool) -> pydeck.Layer:
    """Names on a backing that keeps them legible over any colour."""
    return text_layer(
        name,
        rows,
        get_size=12,
        get_color=[225, 231, 240] if dark else [58, 66, 80],
        font_weight=600,
        background=True,
        get_background_color=[21, 26, 34, 170] if dark else [255, 255, 255, 190],
        background_padding=[4, 1],
        background_border_radius=4,
    )


def extent(clusters: Clusters, rank: int) -> tuple[float, ...]:
    """West, south, east and north of one cluster as the map draws it."""
    corners = [corner for rings in clusters.map_outlines[rank - 1] for corner in rings[0]]
    places = np.array(corners or [clusters.centres_lonlat[rank - 1]])
    return (*places.min(axis=0), *places.max(axis=0))


def _facts(clusters: Clusters, rank: int) -> dict[str, Any]:
    return {
        "rank": rank,
        "cases": f"{clusters.cases[rank - 1]:,.0f}",
        "rgb": list(bytes.fromhex(colour(clusters.anchors[rank - 1])[1:])),
    }


def text_layer(name: str, data: list[dict[str, Any]], **paint: Any) -> pydeck.Layer:
    """Write each row's `text` at its `at`."""
    return pydeck.Layer(
        "TextLayer",
        data,
        id=name,
        get_position="at",
        get_text="text",
        font_family=String("Source Sans, sans-serif"),
        font_settings={"fontSize": 28},
        **paint,
    )


@cache
def _sample_districts() -> list[dict[str, Any]]:
    features = json.loads(sample_data.BACKDROP.read_bytes())["features"]
    return [
        {
            "at": list(shape(feature["geometry"]).centroid.coords[0]),
            "text": feature["properties"]["name"],
        }
        for feature in features
        if feature["properties"]["kind"] == "district"
    ]
