"""Chooses the algorithm and its parameters, all from the catalog."""

from typing import NamedTuple

import streamlit as st

from clustering.catalog import ALGORITHMS, Parameter, Value
from dashboard.sidebar import link
from dashboard.widgets.slider import live_slider


class Method(NamedTuple):
    """An algorithm with its parameters, and whether a slider is still being dragged."""

    algorithm: str
    parameters: dict[str, Value]
    moving: bool


def choose_method() -> Method:
    """Draw the algorithm's controls. Each algorithm keeps its values while another is tried."""
    opened = link.opened().settings
    remembered = st.session_state.setdefault(
        "parameters", {opened.algorithm: dict(opened.parameters)}
    )
    algorithm = ALGORITHMS[
        st.selectbox(
            "Method",
            list(ALGORITHMS),
            index=list(ALGORITHMS).index(opened.algorithm),
            format_func=lambda name: ALGORITHMS[name].label,
            help="\n\n".join(f"**{each.label}.** {each.help}" for each in ALGORITHMS.values()),
            key="method",
        )
    ]
    values = algorithm.complete(remembered.get(algorithm.name, {}))
    front = st.container()
    advanced = any(parameter.advanced for parameter in algorithm.parameters)
    more = st.expander("More settings", type="compact") if advanced else st.container()
    moving = False
    for parameter in algorithm.parameters:
        with more if parameter.advanced else front:
            key = f"{algorithm.name}-{parameter.name}"
            values[parameter.name], held = _control(parameter, values[parameter.name], key)
            moving |= held
    remembered[algorithm.name] = values
    return Method(algorithm.name, values, moving)


def _control(parameter: Parameter, start: Value, key: str) -> tuple[Value, bool]:
    if not parameter.choices:
        return live_slider(parameter, start, key)
    index = parameter.choices.index(str(start))
    choice = st.selectbox(parameter.label, parameter.choices, index, help=parameter.help, key=key)
    return choice, False
