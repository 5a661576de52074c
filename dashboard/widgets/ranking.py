"""A ranked table whose chosen row Python can set, so that it can follow the map."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

from dashboard.widgets import component

_ranking = component("ranking")


class Row(NamedTuple):
    """One line of the table. `bar` runs from 0 to 1, and `cells` follow it as plain text."""

    rank: int
    colour: str
    bar: float
    cells: Sequence[str]


def ranking(
    headings: Sequence[str],
    rows: Sequence[Row],
    *,
    chosen: int | None,
    on_choose: Callable[[int], None],
    key: str,
) -> None:
    """Draw the table. A click on a row, or Enter, calls `on_choose` with its rank."""

    def clicked() -> None:
        if rank := st.session_state[key].get("rank"):
            on_choose(int(rank))

    _ranking(
        key=key,
        data={"headings": headings, "rows": rows, "chosen": chosen},
        on_rank_change=clicked,
    )
