"""Chooses categories and dates."""

from datetime import date

import streamlit as st

from clustering.cases.options import Filters
from dashboard.sidebar import link
from dashboard.sidebar.data import Dataset
from dashboard.widgets.text import say

_EARLIEST, _LATEST = date(1800, 1, 1), date(2200, 1, 1)


def choose_filters(dataset: Dataset) -> Filters:
    """Draw the filters that this file allows. Another file starts with none set."""
    cases, opened = dataset.cases, link.opened()
    start = opened.settings.filters if opened.data == dataset.kind else Filters()
    categories: list[str] = []
    if cases.category_names or start.categories:
        # A link's category stays on offer even if no case has it: dropping it would show all.
        categories = st.multiselect(
            "Categories",
            list(dict.fromkeys([*cases.category_names, *start.categories])),
            default=list(start.categories),
            placeholder="All categories",
            key=f"categories {cases.digest}",
        )
    if cases.date_range is None:
        say("These cases have no dates to filter by.")
        return Filters(tuple(categories))

    def day(label: str, chosen: date | None, limit: date) -> date | None:
        """The end of the range stands for "no limit", which keeps undated cases too."""
        picked = st.date_input(
            label,
            min(max(chosen or limit, _EARLIEST), _LATEST),
            _EARLIEST,
            _LATEST,
            format="YYYY-MM-DD",
            key=f"{label} {cases.digest}",
        )
        return None if picked == limit and picked != chosen else picked

    with st.container(key="dates", horizontal=True, wrap=False, gap="xsmall"):
        first = day("From", start.start, cases.date_range[0])
        last = day("To", start.end, cases.date_range[1])
    return Filters(tuple(categories), first, last)
