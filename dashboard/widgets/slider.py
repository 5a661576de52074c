"""A slider that the page follows while it is dragged. `st.slider` reports only on release."""

import streamlit as st

from clustering.catalog import Parameter, Value
from clustering.errors import CaseheatError
from dashboard.widgets import component

_slider = component("slider")


def live_slider(parameter: Parameter, start: Value, key: str) -> tuple[Value, bool]:
    """Draw the slider, first at `start`. Return its value, and whether it is still moving."""
    position = st.session_state.get(key, {}).get("position") or {}
    try:
        value = parameter.parse(position.get("value", start))
    except CaseheatError:
        value = start
    _slider(
        key=key,
        data={
            "label": parameter.label,
            "help": parameter.help,
            "low": parameter.low,
            "high": parameter.high,
            "step": parameter.step,
            "value": value,
        },
        on_position_change=lambda: None,
    )
    return value, bool(position.get("moving"))
