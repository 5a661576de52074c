"""The Hotspots view's files, as a visitor saves and reuses them."""

import json
from io import BytesIO

import geopandas
import pytest
import rasterio

from clustering.analysis import analyse
from tests.hand_over.towns import town


def load(visit, path, text):
    path.write_text(text)
    uploader = visit.page.get_by_test_id("stFileUploader").filter(has_text="Use saved settings")
    uploader.locator("input").set_input_files(path)


def test_saved_settings_move_the_controls_of_the_clusters_view(visit, tmp_path):
    settings = {"algorithm": "k-means", "n_clusters": "6", "heat_radius": "400"}
    saved = {"format": 1, "settings": settings}
    visit.open("?hide=heat,outlines,centres")
    visit.page.get_by_text("Saved settings", exact=True).click()
    load(visit, tmp_path / "s.json", json.dumps(saved))
    visit.wait_for_figure("Clusters", "6")
    visit.slider("Clusters").press("ArrowRight")
    visit.wait_for_figure("Clusters", "7")
    visit.until(lambda: visit.query()["n_clusters"] == ["7"], "the slider to rest")
    visit.rest()

    load(visit, tmp_path / "s.json", json.dumps(saved))
    visit.wait_for_figure("Clusters", "6")
    visit.rest()
    assert visit.slider("Clusters").input_value() == "6"
    assert json.loads(visit.save(visit.page.get_by_role("button", name="Save these"))) == saved


def test_settings_saved_this_week_rerun_on_the_next_export(visit, tmp_path):
    page, cases = visit.page, town()
    cases["kind"] = cases["category"].where(cases["district"] == "West", "Other")
    cases.to_csv(tmp_path / "next.csv", index=False)
    saved = {"format": 1, "settings": {"category": "kind", "categories": ["Noise"], "reach": "400"}}
    expected = analyse(cases, **saved["settings"])

    visit.open("?basemap=none&hide=heat,outlines,centres")
    visit.upload(tmp_path / "next.csv")
    visit.shows("next.csv", ".headline")
    visit.switch("Hotspots")
    visit.shows("3 places", ".headline")
    page.get_by_text("Saved settings", exact=True).click()
    load(visit, tmp_path / "s.json", '{"format": 99}')
    visit.shows("from a later caseheat")
    load(visit, tmp_path / "s.json", json.dumps(saved))
    visit.shows(expected.hotspots.headline, ".headline")
    assert json.loads(visit.save(page.get_by_role("button", name="Save these"))) == saved

    page.get_by_test_id("stPopoverButton").filter(has_text="Export").click()
    places = geopandas.read_file(BytesIO(visit.save(page.get_by_role("button", name="GeoJSON"))))
    assert places["cases"].tolist() == expected.hotspots.columns()["cases"].tolist()
    with rasterio.open(BytesIO(visit.save(page.get_by_role("button", name="GeoTIFF")))) as file:
        assert file.read(1).sum() * 25**2 / 1e6 == pytest.approx(len(expected.cases), rel=1e-4)
