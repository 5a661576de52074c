"""The Hotspots view and its Places tab, on a generated town whose places are known."""

from io import BytesIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyproj import Transformer

from clustering.analysis import analyse
from clustering.settings import Settings
from dashboard import inputs
from dashboard.sidebar import frame
from dashboard.views.hotspots import places
from tests.dashboard.pages import SCREEN
from tests.dashboard.script import layer, switch, words

MARKUP = "@@=<img src=x> A & B $& {rank} **c**"
STREETS = [MARKUP, *(f"{letter * 3}gasse" for letter in "BCDEFGHIJKL")]
# In metres of EPSG:2056, busiest first.
SPOTS = [(2_681_000 + 1500 * (i % 4), 1_246_500 + 1500 * (i // 4)) for i in range(12)]
TO_LONLAT = Transformer.from_crs(2056, 4326, always_xy=True)


def town(spots=SPOTS):
    """Even noise over three years, and busy spots whose cases happen on Saturdays at 23:00."""
    random = np.random.default_rng(1)  # Up to one noise map in twenty has a place; seed 0 does.

    def cases(xy, street, category, times):
        rows = pd.DataFrame(xy.round(1), columns=["e", "n"])
        return rows.assign(street=street, category=category, opened=times)

    hours = random.integers(0, 3 * 365 * 24, 1500).astype("timedelta64[h]")
    noise = random.uniform((2_680_000, 1_245_500), (2_686_500, 1_250_500), (1500, 2))
    parts = [cases(noise, None, "Litter", np.datetime64("2022-01-01T00") + hours)]
    for number, spot in enumerate(spots):
        count = 400 - 25 * number
        weeks = random.integers(0, 156, count).astype("timedelta64[W]")
        times = np.datetime64("2022-01-01T23") + weeks
        parts.append(cases(random.normal(spot, 35, (count, 2)), STREETS[number], "Noise", times))
    return pd.concat(parts, ignore_index=True)


def as_text(rows):
    longitude, latitude = TO_LONLAT.transform(rows["e"], rows["n"])
    rows = rows.drop(columns=["e", "n"]).assign(longitude=longitude, latitude=latitude)
    return rows.to_csv(index=False)


def choose(page, rank):
    page.session_state["place choice"].toggle(rank)
    assert not page.run().exception
    return page


def chart_data(page):
    charts = page.get("vega_lite_chart")
    return [pa.ipc.open_stream(chart.proto.data.data).read_pandas() for chart in charts]


def test_ten_places_are_numbered_and_the_others_outlined(show):
    page = show(as_text(town()), "Hotspots")
    marks = layer(page, "place-marks")[::-1]

    assert [mark["text"] for mark in marks] == [str(rank) for rank in range(1, 11)]
    expected = np.column_stack(TO_LONLAT.transform(*np.transpose(SPOTS[:10])))
    np.testing.assert_allclose([mark["at"] for mark in marks], expected, atol=0.002)
    assert [row["rank"] for row in layer(page, "other-places")] == [11, 12]
    assert "10 places, " in words(page)
    assert "by more than chance. So are 2 more" in words(page)
    assert marks[0]["label"].startswith("1. ")


def test_a_cut_in_the_outlines_is_stated(show, monkeypatch):
    monkeypatch.setattr(places, "MAX_OUTLINED", 11)
    page = show(as_text(town()), "Hotspots")
    assert [row["rank"] for row in layer(page, "other-places")] == [11]
    assert "down to rank 11" in words(page)


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ({}, "No place stands out"),
        ({"categories": "Graffiti"}, "No case passes the filters"),
        ({"reach": "1"}, "The link has a setting that was not used"),
        ({"tab": "nonsense"}, "No place stands out"),
    ],
)
def test_nothing_to_show_gets_a_sentence(show, query, sentence):
    assert sentence in words(show(as_text(town([])), "Hotspots", **query))


@pytest.mark.parametrize(
    ("row", "tag"),
    [
        ({"change": "up", "change_percent": 35.2}, "▲ up 35%"),
        ({"change": "up", "change_percent": np.nan}, "▲ up"),
        ({"change": "down", "change_percent": -20.0}, "▼ down 20%"),
        ({"change": "usual", "change_percent": -60.0}, "no clear change"),
        ({}, ""),
    ],
)
def test_a_change_is_claimed_only_beyond_chance(row, tag):
    assert places.change_tag(row) == tag


def test_a_place_shows_when_its_cases_happen(show):
    page = choose(show(as_text(town()), "Hotspots"), 2)
    trend, rhythm = chart_data(page)
    assert rhythm.loc[rhythm["Cases"].idxmax()].tolist()[:2] == ["Sat", 23]
    assert rhythm["Cases"].max() == pytest.approx(375, abs=3)
    assert trend["Pace"].sum() == pytest.approx(trend["Cases"].sum(), rel=0.1)
    assert "Mainly Noise" in words(page)


@pytest.mark.parametrize(
    ("letters", "columns"), [(10, ["From", "Day"]), (7, ["From"]), (0, [])], ids=str
)
def test_a_place_shows_no_finer_time_than_the_file_has(show, letters, columns):
    rows = town(SPOTS[:2])
    rows["opened"] = rows["opened"].astype(str).str[:letters]
    charts = chart_data(choose(show(as_text(rows), "Hotspots"), 1))
    assert [chart.columns[0] for chart in charts] == columns
    assert not any("Hour" in chart for chart in charts)


def test_a_choice_does_not_outlive_its_list(show):
    page = choose(show(as_text(town()), "Hotspots"), 12)
    assert layer(page, "place-marks")[0]["text"] == "12"
    page.multiselect[0].set_value(["Litter"]).run()
    assert not page.exception
    assert layer(page, "chosen-place") == []


def test_another_tab_opens_on_the_whole_map(show):
    page = choose(show(as_text(town()), "Hotspots"), 1)
    camera = page.session_state["hotspot camera"]
    whole = camera.view.zoom
    camera.view.zoom += 4  # As a click on the row does.
    page.segmented_control("tab").set_value("over_time").run()
    assert camera.view.zoom == pytest.approx(whole)


def test_places_without_streets_come_with_a_hint(show):
    hint = "To name these places, add district boundaries"
    assert hint in words(show(as_text(town().drop(columns="street")), "Hotspots"))
    assert hint not in words(show(as_text(town()), "Hotspots"))


def test_a_busy_address_is_listed_but_is_no_place(show):
    rows = town([])
    page = show(as_text(pd.concat([rows, rows.iloc[[0] * 59]])), "Hotspots")
    assert "No place stands out" in words(page)
    page.pills("place list").set_value("addresses").run()
    [mark] = layer(page, "address-marks")
    assert mark["label"].endswith("60 cases")


def test_settings_survive_a_change_of_view(show):
    page = show(as_text(town()), "Hotspots", alpha="0.05", cell="200", basemap="none")
    page.select_slider("option reach").set_value(400.0).run()
    page.segmented_control("tab").set_value("districts").run()
    link = {"alpha": "0.05", "cell": "200", "basemap": "none", "reach": "400"}
    link |= {"tab": "districts", "data": "file"}
    for view in ("Clusters", "Data", "Hotspots"):
        assert not switch(page, view).run().exception
        assert page.query_params == link
    assert page.segmented_control("tab").value == "districts"


def test_saved_settings_reach_every_control(show, monkeypatch):
    page = show(as_text(town()), alpha="0.05", categories="Litter")
    switch(page, "Hotspots").run()
    saved = Settings().changed(
        categories="Noise", start="2023-01-01", reach=500, algorithm="dbscan", eps=70, place=""
    )
    draw_frame = frame.draw_frame
    with monkeypatch.context() as patch:
        patch.setattr(
            frame, "draw_frame", lambda view: inputs.apply_settings(saved) or draw_frame(view)
        )
        page.run()
    for view in ("Hotspots", "Clusters"):
        assert Settings.from_query(switch(page, view).run().query_params) == (saved, [])


def test_from_an_upload_to_the_brief(visit, tmp_path):
    path, page = tmp_path / "town.csv", visit.page
    town().to_csv(path, index=False)
    analysis = analyse(path, crs="EPSG:2056")
    found = analysis.hotspots.table()
    visit.open("?basemap=none&hide=heat,outlines,centres")
    visit.upload(path)
    visit.pick("Coordinate system", "LV95", "EPSG:2056")
    visit.answer()
    visit.shows("town.csv", ".headline")
    visit.switch("Hotspots")
    visit.shows(analysis.hotspots.headline, ".headline")

    entries, chosen = page.locator(".listing button"), page.locator(".listing [aria-pressed=true]")
    visit.until(
        lambda: entries.locator(".name").all_inner_texts() == list(found["name"][:10]), "names"
    )
    for box in (entries.last.bounding_box(), visit.map.bounding_box()):
        assert box["y"] + box["height"] <= SCREEN["height"]
    spot = visit.pixel(found.loc[0, ["longitude", "latitude"]], analysis.cases.bounds)
    first = f"1. {MARKUP} · {found['cases'][0]} cases"
    visit.until(lambda: visit.tooltip(*spot) == first, "the first place's tooltip")
    visit.click_map(*spot)
    visit.until(lambda: chosen.locator(".name").all_inner_texts() == [MARKUP], "the list to follow")
    entries.nth(1).click()
    y, x = (side // 2 for side in visit.marks().shape[:2])
    visit.until(lambda: visit.tooltip(x, y).startswith("2. BBBgasse"), "the map to follow")

    page.get_by_role("button", name="See its").click()
    visit.shows("the first 100 of", "[role=dialog]")
    cases = pd.read_csv(
        BytesIO(visit.save(page.get_by_role("dialog").get_by_role("button", name="Download")))
    )
    assert len(cases) == found["cases"][1]
    assert (cases["street"] == "BBBgasse").sum() == pytest.approx(375, abs=3)
    page.get_by_role("dialog").get_by_role("button", name="Close").click()

    brief = visit.save(page.get_by_role("button", name="brief")).decode()
    assert analysis.hotspots.headline in brief
    assert page.locator('img[src^="x"]').count() == 0
    assert visit.outside == []
