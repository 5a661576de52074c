"""The parts of the page that Streamlit lacks."""

from pathlib import Path
from typing import Any

import streamlit as st


def component(name: str) -> Any:
    """Register the component whose script, and style if it has one, lie in this folder."""
    script = Path(__file__).with_name(f"{name}.js")
    style = script.with_suffix(".css")
    return st.components.v2.component(
        f"caseheat_{name}",
        js=script.read_text("utf-8"),
        css=style.read_text("utf-8") if style.exists() else None,
    )
