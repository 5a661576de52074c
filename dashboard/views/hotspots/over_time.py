"""The Over time tab: each place's pattern, what is unusual now, and the periods on the map."""

import streamlit as st

from dashboard.views.hotspots.over_time_periods import draw_difference, draw_periods
from dashboard.views.hotspots.over_time_places import draw_patterns, draw_unusual
from dashboard.views.hotspots.shell import Scene, let_go

_PARTS = {
    "Patterns": draw_patterns,
    "Unusual now": draw_unusual,
    "Play": draw_periods,
    "Difference": draw_difference,
}


def show(scene: Scene) -> None:
    """Draw the tab."""

    def start_anew() -> None:
        st.session_state.pop("player", None)
        let_go()

    with scene.panel:
        part = st.pills(
            "Show",
            list(_PARTS),
            default="Patterns",
            required=True,
            label_visibility="collapsed",
            key="over time",
            on_change=start_anew,
        )
        _PARTS[part](scene)
