"""The Districts tab and the boundary control."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from shapely import box

from clustering.cases.options import Upload
from dashboard.maps.shading import Shading
from tests.dashboard.script import layer, switch, words

MARKUP = "@@=<img src=x> **Höngg**"
CASES = pd.DataFrame(
    {
        "longitude": [8.51, 8.52, 8.53, 8.58, 8.59, 8.49],
        "latitude": [47.36, 47.37, 47.39, 47.36, 47.39, 47.37],
        "status": ["Closed", "Closed", "Closed", "Open", "Open", "Open"],
    }
)
WARDS = gpd.GeoDataFrame(
    {"name": [MARKUP, "East"], "population": [6000, 500], "<b>homes": [1000, 0]},
    geometry=[box(8.50, 47.35, 8.55, 47.40), box(8.55, 47.35, 8.61, 47.40)],
    crs=4326,
)


def with_boundary(page, text):
    page.session_state["boundary"] = (Upload("wards.geojson", text.encode()),)
    assert not page.run().exception
    return page


@pytest.fixture
def page(show):
    return show(CASES.to_csv(index=False), "Hotspots", tab="districts")


def test_a_boundary_gives_rates_and_survives_another_view(page):
    assert "name no districts" in words(page)
    with_boundary(page, WARDS.to_json())
    assert "East has the most cases per 1,000 population: 4" in words(page)
    assert "1 case in no district" in words(page)
    assert MARKUP in words(page)
    assert not any(row["text"].startswith("@@") for row in layer(page, "names"))

    page.selectbox(key="district per").set_value("<b>homes").run()
    assert f"{MARKUP} has the most cases per 1,000 <b>homes: 3" in words(page)
    assert "Cases per 1,000 <b>homes · grey has no value" in words(page)
    page.selectbox(key="measure").set_value("open_cases").run()
    assert "East has the most open cases: 2" in words(page)

    switch(page, "Data").run()
    switch(page, "Hotspots").run()
    assert "Outside wards.geojson, and left out: 1 of 6 cases" in words(page)


def test_a_column_of_another_boundary_is_forgotten(show):
    text = CASES.assign(district=list("AAAABB")).to_csv(index=False)
    page = show(text, "Hotspots", tab="districts", per="homes")
    assert "A has the most cases: 4" in words(page)
    assert "approximate shapes" in words(page)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [("a,b\n1,2\n", "no polygons"), (WARDS.translate(20).to_json(), "same city")],
    ids=["table", "another city"],
)
def test_an_unusable_boundary_stops_nothing(show, text, sentence):
    page = with_boundary(show(CASES.to_csv(index=False), "Hotspots"), text)
    assert sentence in words(page)
    assert "No place stands out" in words(page)


def test_a_boundary_far_wider_than_the_cases_is_pointed_out(page):
    assert "districts with no case" not in words(with_boundary(page, WARDS.to_json()))
    wider = WARDS.set_geometry([WARDS.union_all(), box(8.7, 47, 9, 48)])
    assert "districts with no case" in words(with_boundary(page, wider.to_json()))


def test_one_extreme_district_does_not_wash_out_the_rest():
    shading = Shading.of(np.r_[np.arange(20.0), 5000], is_change=False, dark=False)
    assert shading.ticks == ["0", "10", "20", "30", "≥40"]
    assert shading.fill(5000) == shading.fill(40) != shading.fill(19)


def test_the_map_and_the_list_follow_each_other(visit, tmp_path):
    CASES.to_csv(tmp_path / "cases.csv", index=False)
    WARDS.to_file(tmp_path / "wards.gpkg")
    visit.open("?basemap=none")
    visit.switch("Hotspots")
    visit.page.locator(".st-key-tab").get_by_text("Districts").click()
    visit.shows("has the most cases per 1,000 population")
    visit.upload(tmp_path / "cases.csv")
    visit.shows("name no districts")
    uploader = visit.page.get_by_test_id("stFileUploader").filter(has_text="District boundaries")
    uploader.locator("input").set_input_files(tmp_path / "wards.gpkg")
    visit.shows("East has the most")
    east = visit.pixel((8.57, 47.37), (8.49, 47.36, 8.59, 47.39))
    visit.until(lambda: "East" in visit.tooltip(*east), "the tooltip")
    visit.click_map(*east)
    visit.page.locator(
        '.st-key-listing-districts [aria-pressed="true"]', has_text="East"
    ).wait_for()
    visit.page.locator(".st-key-listing-districts button", has_text=MARKUP).click()
    visit.wait_for_figure("Cases", "3")
