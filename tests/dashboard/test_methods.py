"""The methods' own parts of the page."""

import numpy as np
from PIL import ImageColor

import sample_data
from clustering import analyse
from clustering.outputs.dots import certainty_colours


def pixels_of(visit, colour):
    return np.count_nonzero(abs(visit.picture() - ImageColor.getrgb(colour)).max(axis=2) < 25)


def test_cores_and_borderline_cases_then_heat_of_centres(visit):
    visit.open("?algorithm=rough-c-means&n_clusters=8")
    clusters = analyse(sample_data.CASES, algorithm="rough-c-means", n_clusters=8).clusters
    visit.wait_for_figure("Borderline", f"{clusters.certainty.unsure:,}")
    borderline, *_, core = certainty_colours(dark=False)
    visit.until(lambda: pixels_of(visit, core) > pixels_of(visit, borderline) > 500, "the dots")
    assert b'"zone","between_clusters"' in visit.download("Cases with their cluster")

    visit.pick("Colour shows", option="Heat of centres")
    visit.until(lambda: visit.query().get("colour") == ["centres"], "the link")
    visit.page.reload()
    visit.page.locator(".legend", has_text="from centres").wait_for()
