"""Controls that show a value kept elsewhere."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def held(key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Return the keywords that make a control show `value`, and pass on the visitor's change."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}
