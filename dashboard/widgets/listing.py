"""A numbered list of named places, whose chosen entry Python sets so that it can follow the map."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

from dashboard.widgets import component

_listing = component("listing")


class Entry(NamedTuple):
    """One place, all as plain text. `note` stands under the name, and `tag` under the figure.

    `tone` colours the tag: up, down, or "" for neither. `colour` is the number's, as CSS.
    """

    rank: int
    name: str
    note: str
    figure: str
    tag: str = ""
    tone: str = ""
    colour: str = ""


def listing(
    entries: Sequence[Entry], *, chosen: int | None, on_choose: Callable[[int], None], key: str
) -> None:
    """Draw the list, which scrolls in a panel. A click or Enter calls `on_choose` with a rank."""

    def clicked() -> None:
        if rank := st.session_state[name].get("rank"):
            on_choose(int(rank))

    name = f"listing-{key}"
    _listing(key=name, data={"entries": entries, "chosen": chosen}, on_rank_change=clicked)
