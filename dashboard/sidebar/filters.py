"""Chooses categories and dates."""

from datetime import date
from functools import partial

import streamlit as st

from clustering.cases.options import Filters
from dashboard.inputs import Dataset, Input
from dashboard.sidebar import link
from dashboard.widgets.choice import held
from dashboard.widgets.text import say

_EARLIEST, _LATEST = date(1800, 1, 1), date(2200, 1, 1)


def choose_filters(dataset: Dataset, shown: Input) -> Filters:
    """Draw the filters that this file allows. Another file starts with none set.

    A filter outlasts a change in how the file is read, as long as its choices stay the same.
    """
    if once := shown.once_per_place:
        turn = partial(setattr, shown, "once_per_place")
        st.toggle("Each place is counted once", **held("counted once", once, turn))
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
            key=f"categories {shown.key} {hash(frozenset(cases.category_names))}",
        )
    if cases.date_range is None:
        say("These cases have no dates to filter by.")
        return Filters(tuple(categories), once_per_place=once)

    def day(label: str, chosen: date | None, limit: date) -> date | None:
        """The end of the range stands for "no limit", which keeps undated cases too."""
        picked = st.date_input(
            label,
            min(max(chosen or limit, _EARLIEST), _LATEST),
            _EARLIEST,
            _LATEST,
            format="YYYY-MM-DD",
            key=f"{label} {shown.key} {limit}",
        )
        return None if picked == limit and picked != chosen else picked

    with st.container(key="dates", horizontal=True, wrap=False, gap="xsmall"):
        first = day("From", start.start, cases.date_range[0])
        last = day("To", start.end, cases.date_range[1])
    return Filters(tuple(categories), first, last, once)
