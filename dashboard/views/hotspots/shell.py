"""What the Hotspots view gives to each of its tabs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import pydeck
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clustering.analysis import Analysis
from clustering.settings import PlaceOptions
from dashboard.maps import chart
from dashboard.maps.camera import Camera
from dashboard.maps.layers import district_names
from dashboard.maps.style import Basemap, map_style
from dashboard.maps.tiles import Tiles, publish
from dashboard.sidebar import link
from dashboard.sidebar.frame import Frame
from dashboard.widgets.choice import held
from dashboard.widgets.text import headline


def place_options() -> PlaceOptions:
    """The visitor's options. They outlive their controls, which only the open tab draws."""
    return st.session_state.setdefault("place options", link.opened().settings.places)


def set_option(name: str, value: Any) -> None:
    """Set one field of the options, for the next run."""
    st.session_state["place options"] = replace(place_options(), **{name: value})


def option(name: str) -> dict[str, Any]:
    """Return the keywords that tie a control to a field of `PlaceOptions`, and so to the link."""
    return held(f"option {name}", getattr(place_options(), name), lambda new: set_option(name, new))


@dataclass
class Scene:
    """The analysis and the page. `below` lies under the first screen, at full width."""

    analysis: Analysis
    frame: Frame
    dark: bool
    basemap: Basemap | None
    camera: Camera
    map_area: DeltaGenerator
    panel: DeltaGenerator
    below: DeltaGenerator
    title_area: DeltaGenerator
    progress: DeltaGenerator
    has_headline: bool = False
    has_map: bool = False

    option = staticmethod(option)

    def headline(self, title: str) -> None:
        """Show the tab's finding, over the cases that it is about."""
        self.has_headline = True
        with self.title_area:
            headline(title, self.frame.subject)

    @contextmanager
    def waiting(self, words: str) -> Iterator[None]:
        """Say `words` over the map if the block takes long."""
        with self.progress, st.spinner(words, show_time=True):
            yield

    def heat(self) -> Tiles:
        """The heat of the filtered cases."""
        heat = self.analysis.heat
        return publish(heat, heat.top, self.dark, key="heat")

    def draw_map(
        self,
        layers: Sequence[pydeck.Layer],
        tiles: Tiles | None = None,
        tooltip: str = "",
        on_click: Callable[[dict[str, Any]], None] | None = None,
        legend: str | None = None,
    ) -> None:
        """Draw `layers` over `tiles`, once a run. `legend` is markup to replace the tiles' own."""
        self.has_map = True
        is_sample = self.frame.dataset.kind == "sample"
        stack = list(layers)
        if is_sample:
            # The sample's names lie over areas, and under marks.
            areas = sum(layer.type in ("PolygonLayer", "GeoJsonLayer") for layer in stack)
            stack.insert(areas, district_names(self.dark))
        with self.map_area:
            chart.draw_map(
                stack,
                map_style(tiles, self.basemap, backdrop=is_sample, dark=self.dark),
                self.camera,
                tooltip=tooltip,
                on_click=on_click or (lambda _: None),
                key="hotspot map",
            )
            chart.draw_legend(tiles, False, self.basemap, legend)
