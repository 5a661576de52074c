"""The page on an archive's summary."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

import dashboard
from clustering.settings import Settings
from dashboard.serve import LAUNCH
from tests.cases.test_summary_file import FORMAT_1
from tests.dashboard.pages import PATIENCE_S
from tests.dashboard.script import switch, words


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr(LAUNCH, "paths", (FORMAT_1,))
    monkeypatch.setattr(LAUNCH, "settings", Settings())
    script = Path(dashboard.__file__).with_name("page.py")
    return AppTest.from_file(script, default_timeout=PATIENCE_S)


@pytest.mark.parametrize(
    ("view", "tab", "said"),
    [
        ("Clusters", "", "Cases used 1,300"),
        ("Hotspots", "places", "named without its streets"),
        ("Hotspots", "over_time", "Places: 1 persistent"),
        ("Hotspots", "districts", "Add a boundary file"),
        ("Hotspots", "where_next", "Looking ahead needs single cases"),
        ("Compare", "", "on the same cases"),
        ("Data", "", "1,300 of 1,301 rows used"),
    ],
)
def test_each_view_counts_cases_and_gives_the_resolution(page, view, tab, said):
    page.query_params["tab"] = tab
    assert not switch(page, view).run().exception
    assert said in words(page)
    assert "in 25 m cells, by month" in words(page)
    assert not [toggle for toggle in page.toggle if "once" in toggle.label]


def test_a_place_offers_no_single_cases(page):
    switch(page, "Hotspots").run()
    page.session_state["place choice"].rank = 1
    assert "A summary has no hours or single cases." in words(page.run())
    assert not [button for button in page.button if "See its" in button.label]
