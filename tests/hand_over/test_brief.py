import base64
import io
import re

import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image

from clustering.analysis import analyse
from clustering.hotspots.density import Grid
from clustering.outputs.brief import brief_html
from clustering.outputs.brief_heat import SafeHeat
from clustering.outputs.brief_map import lay_out
from dashboard.cli import main
from tests.hand_over.towns import FIRST_DAY, ORIGIN, SPOTS, frame_at, town

SHEET = Grid(-1000, -1000, 10, 1000, 660)


def words(html):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]*>", " ", html.decode(), flags=re.S).split())


def test_the_brief_gives_the_finding_and_accounts_for_every_row(folder, capsysbinary):
    cases = town()
    cases.loc[4190:, "latitude"] = None
    cases.to_csv("town.csv", index=False)
    assert main(["report", "town.csv", "--categories", "Noise"]) == 0
    html = capsysbinary.readouterr().out
    noise = (cases["category"][:4190] == "Noise").sum()
    assert re.search(rb"<h1>3 places, [\d.]+% of the area, 3\d% of cases</h1>", html)
    for part in (
        "town.csv · Noise · 1 Jan 2023 to 31 Dec 2024",
        "2 中山路, East Noise 100%",
        "New Place Cases A Cedar Walk, West",
        f"Rows read 4,200 Left out: no coordinates −10 Outside the filters −{4190 - noise:,} "
        f"Cases in this brief {noise:,}",
    ):
        assert part in words(html)


def test_the_order_of_rows_changes_nothing():
    assert brief_html(analyse(town())) == brief_html(analyse(town().sample(frac=1, random_state=0)))


@pytest.mark.parametrize("count", [1, 2, 3000])
def test_bare_coordinates_with_no_place_get_sentences(count):
    text = words(brief_html(analyse(town((0, 0, 0))[["longitude", "latitude"]][:count])))
    assert "No place stands out" in text
    assert "no dates" in text
    assert "Main categories" not in text


def test_no_case_s_text_or_coordinates_are_in_it():
    cases = town()
    numbers = pd.Series(range(len(cases))).astype(str)
    cases = cases.assign(
        street="7" + numbers + " Ash Road", case_id="ID-" + numbers, remark="private " + numbers
    )
    cases.loc[0, ["category", "district"]] = "private"
    html = re.sub(rb"base64,[^\"]*", b"", brief_html(analyse(cases)))
    assert b">Ash Road, West<" in html
    assert not re.search(rb"private|ID-\d|\d Ash Road|(10|50)\.0\d\d", html)


def test_heat_shows_no_lone_case_or_address():
    crowd = np.random.default_rng(0).normal(0, 100, (2000, 2))
    lone, pile, few = [[3000, 0]], [[5000, 3000]] * 50, [[3000 + step, 3000] for step in range(4)]
    study = analyse(frame_at(np.r_[crowd, lone, pile, few])).study
    heat = SafeHeat.of(study, SHEET, 200)
    png = Image.open(io.BytesIO(base64.b64decode(heat.image().split(",")[1]))).convert("RGBA")
    seen = np.flatnonzero(np.asarray(png)[..., 3].any(axis=0))
    east = heat.grid.west + seen / png.width * heat.grid.columns * heat.grid.cell
    assert -600 < east.min() < -200
    assert 200 < east.max() < 600


def test_heat_cannot_tell_where_in_its_cell_a_case_is():
    cells = np.random.default_rng(0).integers(0, 8, (2000, 2))
    images = set()
    for seed in (1, 2):
        metres = 100 * cells + np.random.default_rng(seed).uniform(1, 99, cells.shape)
        images.add(SafeHeat.of(analyse(frame_at(metres)).study, SHEET, 200).image())
    assert len(images) == 1


def test_crowded_places_get_a_close_up_and_a_true_scale():
    study = analyse(frame_at(np.random.default_rng(0).uniform(0, 20_000, (500, 2)))).study
    top = {str(n): shapely.box(9000 + 500 * n, 9000, 9500 + 500 * n, 9500) for n in range(3)}
    overview, close_up = lay_out(study, top, {"A": shapely.box(0, 0, 500, 500)})
    assert [mark.label for mark in overview.marks] == ["A"]
    first, _, third = close_up.marks
    length, text = close_up.scale
    assert text == "500 m"
    assert third.x - first.x == pytest.approx(2 * length, abs=0.2)
    # East of the projection's middle, meridians lean west: by the longitude times sin(latitude).
    longitude = ORIGIN.to_lonlat([9750, 9250])[0, 0]
    assert close_up.north == round(-(longitude - 10) * np.sin(np.radians(50)), 1)


def test_the_fullest_brief_is_inert_and_prints_on_two_pages(browser):
    random = np.random.default_rng(0)
    spot = random.integers(0, 24, 6000)
    spots = 1000 * np.c_[spot % 6, spot // 6] + SPOTS[0]
    days = np.where(spot < 8, random.integers(560, 731, 6000), random.integers(0, 731, 6000))
    days[(spot > 15) & (random.random(6000) < 0.3)] = 725
    markup = '</text></svg><script>alert(1)</script><img src="x">{{ 1 }}' + "很长的名称 long" * 50
    cases = frame_at(
        np.r_[random.normal(spots, 50), random.uniform(0, 7000, (6000, 2))],
        opened=FIRST_DAY + np.r_[days, random.integers(0, 731, 6000)],
        district=[f"{markup}{number}" for number in np.tile(spot, 2)],
        category=markup,
    )
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(brief_html(analyse(cases), markup).decode())
    assert page.locator("script, img").count() == 0
    assert page.locator("td.name").count() == page.locator("svg circle").count() == 20
    assert page.locator("td.name").first.inner_text().startswith(markup[:50])
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 2
    page.close()
    assert all(url.startswith("data:") for url in requests)
