"""Generated exports in Chromium: questions, the Data view, and what a bad file leaves alone."""

import numpy as np
import pandas as pd
import pytest
from pyproj import Transformer

MARKUP = "<img src=x> ![a](x.png) **b** @@=c"


def cases(count, day="2024-03-25"):
    points = np.random.default_rng(count).normal((8.54, 47.38), 0.005, (count, 2))
    return pd.DataFrame(points, columns=["longitude", "latitude"]).assign(opened=day)


def cells(visit, style):
    rows = visit.page.locator(f".{style} tr").all_inner_texts()
    return [row.strip().split("\t") for row in rows]


@pytest.fixture
def visit(visit):
    """A tab on the Data view, with maps left bare since software WebGL is slow."""
    visit.page.goto(f"{visit.address}/?basemap=none&hide=heat,outlines,centres")
    visit.switch("Data")
    visit.shows("Every row accounted for")
    return visit


def test_questions_are_asked_over_the_map_and_can_be_corrected(visit, tmp_path):
    town, path = cases(300, "03/04/2024"), tmp_path / "swiss.csv"
    to_swiss = Transformer.from_crs(4326, 2056, always_xy=True)
    town["x"], town["y"] = to_swiss.transform(town.pop("longitude"), town.pop("latitude"))
    town.to_csv(path, index=False)
    visit.switch("Clusters")
    visit.wait_for_figure("Cases used", "50,000")
    visit.upload(path)
    visit.shows("swiss.csv", "[role=dialog]")
    visit.pick("Coordinate system", "LV95", "EPSG:2056")
    visit.answer()
    visit.pick("Date order", "April")
    visit.answer()
    visit.shows("swiss.csv · 3 Apr 2024")

    visit.page.get_by_role("link", name="300 of 300 rows used").click()
    visit.shows("Around 47.38° N, 8.54° E")
    visit.pick("Date order", "March 4")
    visit.shows("4 Mar 2024", ".facts")
    visit.pick("Coordinate system", "+proj=longlat +nadgrids=grid.gsb")
    visit.shows("Give the coordinate system as a code")
    visit.shows("Around 47.38° N, 8.54° E")
    visit.page.get_by_role("button", name="Undo").click()
    visit.shows("300 of 300 rows used", ".st-key-status")


def test_monthly_files_are_one_and_every_row_is_accounted_for(visit, tmp_path):
    march, april = cases(200, "2024-03-25"), cases(300, "2024-04-28")
    march.loc[0, ["longitude", "latitude"]] = 0
    march.loc[1, ["longitude", "latitude"]] = 11.5, 48.1
    march.loc[2, "opened"] = "1900-01-01"
    april.loc[:39, ["longitude", "latitude"]] = 8.5, 47.4
    paths = [tmp_path / name for name in ("03.csv", "04.csv", "empty.csv")]
    for month, path in zip((march, april), paths, strict=False):
        month.assign(note="=1+1").to_csv(path, index=False)
    paths[2].touch()

    visit.upload(*paths[:2])
    visit.shows("498 of 500 rows used", ".headline")
    assert [row[-2] for row in cells(visit, "sum")] == ["498", "1", "1", "500"]
    assert ["Period", "25 Mar 2024 to 28 Apr 2024"] in cells(visit, "facts")
    with visit.page.expect_download() as download:
        visit.page.get_by_role("button", name="Rows left out").click()
    left_out = pd.read_csv(download.value.path())
    assert sorted(left_out["longitude"]) == [0, 11.5]
    assert set(left_out["note"]) == {"'=1+1"}

    for switch, used in (("Restore the strays", 499), ("Leave out the piles", 459)):
        visit.page.get_by_text(switch).click()
        visit.shows(f"{used} of 500 rows used", ".headline")
    visit.page.get_by_text("Leave out the piles").click()
    visit.shows("499 of 500 rows used", ".headline")
    visit.page.get_by_text("Count each place once").click()
    visit.shows("Each place is counted once")
    visit.pick("Weight", "note")
    visit.shows("holds no positive numbers")
    visit.page.get_by_role("button", name="Undo").click()
    visit.shows("499 of 500 rows used", ".st-key-status")

    visit.upload(paths[2])
    visit.shows("This file cannot be read")
    visit.switch("Clusters")
    visit.shows("The map still shows 03.csv and 1 more")
    visit.shows("25 Mar 2024 to 28 Apr 2024 · each place counted once")
    visit.wait_for_figure("Cases used", "460")


def test_sheets_and_roles_are_chosen_and_their_markup_stays_text(visit, tmp_path):
    path, sheet = tmp_path / f"{MARKUP.replace('*', '_')}.xlsx", "<img src=x> __b__ @@=c"
    with pd.ExcelWriter(path) as workbook:
        for name, count in (("North", 30), (sheet, 50)):
            rows = cases(count).assign(**{MARKUP: [MARKUP, "a"] * (count // 2)})
            rows.to_excel(workbook, sheet_name=name, index=False)
    visit.upload(path)
    visit.shows("This file needs an answer")
    visit.pick("Sheets or layers", sheet)
    visit.page.locator(".headline").click()
    visit.answer()
    visit.shows("50 of 50 rows used", ".headline")
    visit.pick("Sheets or layers", "North")
    visit.shows("80 of 80 rows used", ".headline")
    visit.page.locator(".headline").click()
    visit.pick("Place name", MARKUP)
    visit.shows("Place name", ".preview")
    visit.pick("Weight", MARKUP)
    visit.shows(MARKUP, ".notice")

    assert visit.page.locator(".headline p").inner_text() == path.name
    assert [MARKUP in row for row in cells(visit, "preview")[1:4]] == [True, True, False]
    assert visit.page.locator('img[src^="x"]').count() == 0
