"""Puts a map on the page, with its legend, and reports clicks on it."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import pydeck
import streamlit as st
from pydeck.bindings.json_tools import serialize

from clustering.outputs.heat import legend_stops
from dashboard.maps.camera import Camera
from dashboard.maps.style import Basemap
from dashboard.maps.tiles import Tiles


class _CompactDeck(pydeck.Deck):
    """pydeck indents its JSON, which multiplies the size and the time."""

    def to_json(self) -> str:
        return serialize(self, compact=True)


def draw_map(
    layers: Sequence[pydeck.Layer],
    style: str,
    camera: Camera,
    *,
    tooltip: str,
    on_click: Callable[[dict[str, Any]], None],
    key: str,
) -> None:
    """Draw the map. A click on a pickable layer calls `on_click` with that row of its data."""
    state = st.session_state
    clicks = state.get(f"{key} clicks", 0)

    def selected() -> None:
        for rows in state[key]["selection"]["objects"].values():
            state[f"{key} clicks"] = clicks + 1
            on_click(rows[0])

    # The chart keeps a selection of its own, by row number, which Python cannot set and which
    # goes stale as the data changes. It lets go of it when the layer's id changes.
    for layer in layers:
        if getattr(layer, "pickable", False):
            layer.id = f"{layer.id}-{clicks}"
    deck = _CompactDeck(
        layers=list(layers),
        initial_view_state=camera.view,
        map_provider="maplibre",
        map_style=style,
        tooltip={"text": tooltip, "style": {"borderRadius": "6px", "color": "white"}},
    )
    st.pydeck_chart(deck, height="stretch", on_select=selected, key=key, alt="Map of the cases")


def draw_legend(tiles: Tiles | None, locked: bool, basemap: Basemap | None) -> None:
    """Lay the heat's scale and the basemap's credit over the map."""
    parts = ['<div class="over-map">']
    if tiles:
        stops = legend_stops(tiles.top, dark=tiles.dark)
        ramp = ", ".join(f"{colour} {position:.1%}" for position, _, colour in stops)
        ticks = "".join(
            f'<span style="left: {position:.1%}">{_short(value)}</span>'
            for position, value, _ in stops
        )
        parts.append(
            f'<div class="legend"><b>Cases per km²</b>{" · scale locked" if locked else ""}'
            f'<div class="ramp" style="background: linear-gradient(90deg, {ramp})"></div>'
            f'<div class="ticks">{ticks}</div></div>'
        )
    if basemap and basemap.credit:
        link = f' href="{basemap.credit_url}" target="_blank"' if basemap.credit_url else ""
        parts.append(f'<a class="credit"{link}>{escape(basemap.credit)}</a>')
    st.html("".join([*parts, "</div>"]))


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
