"""The part of the sidebar that every view shares: the data and the filters.

The page draws it, and not a view, since Streamlit forgets a view's controls when it is left.
"""

from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clustering.cases.options import Filters, ReadOptions
from clustering.settings import Settings
from dashboard.serve import LAUNCH
from dashboard.sidebar import link
from dashboard.sidebar.data import Dataset, choose_data
from dashboard.sidebar.filters import choose_filters
from dashboard.widgets.text import say


@dataclass(frozen=True)
class Frame:
    """The chosen cases. A view puts its own controls `above` and `below` the filters."""

    dataset: Dataset
    filters: Filters
    above: DeltaGenerator
    below: DeltaGenerator

    @property
    def subject(self) -> str:
        """Which cases the view shows, so that a picture of it stands by itself."""
        parts, filters = [self.dataset.name], self.filters
        if len(filters.categories) > 2:
            parts.append(f"{len(filters.categories)} categories")
        elif filters.categories:
            parts.append(" and ".join(filters.categories))
        if days := self.dataset.cases.date_range:
            first, last = filters.start or days[0], filters.end or days[1]
            parts.append(f"{first.day} {first:%b %Y} to {last.day} {last:%b %Y}")
        return " · ".join(parts)

    def write_link(self, settings: Settings, page: dict[str, str]) -> None:
        """Put the data, `settings` and the open view's own choices in the address."""
        kind = self.dataset.kind
        if kind != "sample" or LAUNCH.path:
            page = page | {"data": kind}
        # How to read an upload must not be applied, after a reload, to the file named at the start.
        link.write(settings if kind == "file" else replace(settings, reading=ReadOptions()), page)


def draw_frame() -> Frame | None:
    """Draw the data controls and the filters. Return None while there are no cases."""
    with st.sidebar:
        with st.container():
            dataset = choose_data()
            link.draw_problems(dataset.kind if dataset else None)
        if not dataset:
            return None
        above = st.container()
        filters = choose_filters(dataset)
        below = st.container()
        for note in dataset.cases.audit.notes:
            say(note)
    return Frame(dataset, filters, above, below)
