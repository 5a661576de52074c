"""The Hotspots view's files, as a visitor saves and reuses them."""

import json
from io import BytesIO

import geopandas
import pytest
import rasterio

from clustering.analysis import analyse
from tests.hand_over.towns import town


def test_settings_saved_this_week_rerun_on_the_next_export(visit, tmp_path):
    page, cases = visit.page, town()
    cases["kind"] = cases["category"].where(cases["district"] == "West", "Other")
    cases.to_csv(tmp_path / "next.csv", index=False)
    saved = {"format": 1, "settings": {"category": "kind", "categories": ["Noise"], "reach": "400"}}
    expected = analyse(cases, **saved["settings"])

    def load(text):
        (tmp_path / "s.json").write_text(text)
        uploader = page.get_by_test_id("stFileUploader").filter(has_text="Use saved settings")
        uploader.locator("input").set_input_files(tmp_path / "s.json")

    visit.open("?basemap=none&hide=heat,outlines,centres")
    visit.upload(tmp_path / "next.csv")
    visit.shows("next.csv", ".headline")
    visit.switch("Hotspots")
    visit.shows("3 places", ".headline")
    page.get_by_text("Saved settings", exact=True).click()
    load('{"format": 99}')
    visit.shows("from a later caseheat")
    load(json.dumps(saved))
    visit.shows(expected.hotspots.headline, ".headline")
    assert json.loads(visit.save(page.get_by_role("button", name="Save these"))) == saved

    page.get_by_test_id("stPopoverButton").filter(has_text="Export").click()
    places = geopandas.read_file(BytesIO(visit.save(page.get_by_role("button", name="GeoJSON"))))
    assert places["cases"].tolist() == expected.hotspots.columns()["cases"].tolist()
    with rasterio.open(BytesIO(visit.save(page.get_by_role("button", name="GeoTIFF")))) as file:
        assert file.read(1).sum() * 25**2 / 1e6 == pytest.approx(len(expected.cases), rel=1e-4)
