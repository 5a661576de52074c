"""Every method in the catalog, from the command line to the exports and the tiles."""

import math
from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageColor

from clustering import Settings, analyse
from clustering.catalog import ALGORITHMS
from clustering.clusters.locations import Locations
from clustering.clusters.summary import Clusters
from clustering.outputs.dots import certainty_colours
from clustering.outputs.tables import cases_csv
from dashboard.cli import main

VARIANTS = [
    (algorithm.name, [f"--{parameter.name}", choice])
    for algorithm in ALGORITHMS.values()
    for parameter in algorithm.parameters
    for choice in list(parameter.choices)[1:]
]


@pytest.fixture
def field(frame_at):
    """Cases spread evenly, so that many lie between clusters, and some share a location."""
    metres = np.random.default_rng(0).uniform(0, 4000, (400, 2))
    return frame_at(np.vstack([metres, metres[:50]]), zone="mine")


def fitted(analysis):
    settings = analysis.settings
    return ALGORITHMS[settings.algorithm].build(settings.parameters).fit(analysis.cases.xy)


def pixel_of(lon, lat, z):
    """Return a place's tile as (z, x, y), and its (column, row) there."""
    world = lon / 360 + 0.5, 0.5 - math.asinh(math.tan(math.radians(lat))) / math.tau
    tile, pixel = zip(*(divmod(int(part * 512 * 2**z), 512) for part in world), strict=True)
    return (z, *tile), pixel


@pytest.mark.parametrize(("name", "options"), [(name, []) for name in ALGORITHMS] + VARIANTS)
def test_each_method_finds_the_three_groups(name, options, town_file, tmp_path):
    if "n_clusters" in ALGORITHMS[name].complete({}):
        options = [*options, "--n-clusters", "3"]
    options = {"ef-means": ["--alpha", "0.08"], "hdbscan": ["--min-cluster-size", "60"]}.get(
        name, options
    )
    out = tmp_path / "ranked.csv"
    assert main(["cluster", str(town_file), "--algorithm", name, *options, "-o", str(out)]) == 0
    assert pd.read_csv(out)["cases"].tolist() == pytest.approx([300, 200, 100], abs=10)


@pytest.mark.parametrize("name", ["kmeans", "K-Means", "k_means"])
def test_obvious_spellings_are_one_setting(name):
    assert Settings().changed(algorithm=name) == Settings(algorithm="k-means")


def test_an_impossible_count_is_refused_by_its_option(field, tmp_path, capsys):
    field.to_csv(path := tmp_path / "field.csv", index=False)
    assert main(["cluster", str(path), "--algorithm", "roughcmeans", "--n-clusters", "401"]) == 1
    assert "--n-clusters must be from 1 to 400" in capsys.readouterr().err


def test_rough_exports_say_between_which_clusters(field):
    analysis = analyse(field, algorithm="rough-c-means", n_clusters=12, ratio=1.3)
    offsets = analysis.cases.xy[:, None] - fitted(analysis).cluster_centers_
    distances = np.linalg.norm(offsets, axis=2)
    near = distances <= 1.3 * distances.min(axis=1, keepdims=True)
    between = ["|".join(map(str, np.flatnonzero(row) + 1)) * int(row.sum() > 1) for row in near]
    cases = pd.read_csv(BytesIO(cases_csv(analysis)), keep_default_na=False)
    assert cases["between_clusters"].tolist() == between
    assert cases["zone_2"].tolist() == ["borderline" if pair else "core" for pair in between]
    counts, table = pd.crosstab(cases["cluster"], cases["zone_2"]), analysis.clusters.table()
    assert table["core_cases"].tolist() == counts["core"].tolist()
    assert table["borderline_cases"].tolist() == counts["borderline"].tolist()
    assert analysis.clusters.certainty.unsure == counts["borderline"].sum() > 20


@pytest.mark.parametrize("name", ["fuzzy-c-means", "bayesian-fuzzy"])
def test_fuzzy_exports_hold_the_highest_membership(field, name):
    analysis = analyse(field, algorithm=name, n_clusters=6)
    highest = fitted(analysis).memberships(analysis.cases.xy).max(axis=1)
    cases = pd.read_csv(BytesIO(cases_csv(analysis)))
    np.testing.assert_allclose(cases["certainty"], highest, atol=1e-4)
    means = cases.groupby("cluster")["certainty"].mean()
    np.testing.assert_allclose(analysis.clusters.table()["mean_certainty"], means, atol=1e-4)
    assert len(analysis.clusters.history)


def test_a_dot_lies_on_its_case_in_the_legends_colour(field):
    analysis = analyse(field, algorithm="rough-c-means", n_clusters=12, ratio=1.3)
    cases = pd.read_csv(BytesIO(cases_csv(analysis))).groupby("zone_2").head(4)
    for case in cases.itertuples():
        tile, pixel = pixel_of(case.longitude, case.latitude, 17)
        picture = Image.open(BytesIO(analysis.dots.tile(*tile, 1))).convert("RGBA")
        colour = certainty_colours(dark=False)[-1 if case.zone_2 == "core" else 0]
        assert picture.getpixel(pixel)[:3] == ImageColor.getrgb(colour)
        assert 0 < np.count_nonzero(np.asarray(picture)[..., 3]) < 1000
    assert analyse(field, algorithm="k-means").dots is None


def test_heat_of_centres_is_each_clusters_cases_under_one_kernel(town):
    analysis = analyse(town, algorithm="k-means", n_clusters=3, heat_radius=300)
    for centre, cases in zip(analysis.clusters.centres_lonlat, [300, 200, 100], strict=True):
        tile, (column, row) = pixel_of(*centre, 14)
        peak = 3 * cases / (math.pi * 0.3**2)
        assert analysis.centre_heat.values(*tile)[row, column] == pytest.approx(peak, rel=0.03)


def test_a_centre_that_is_nobodys_nearest_is_left_out(town):
    source = Locations(analyse(town).cases)
    model = ALGORITHMS["k-means"].build({"n_clusters": 3}).fit_index(source.index)
    with_empty = SimpleNamespace(
        point_labels_=model.point_labels_,
        cluster_centers_=np.vstack([model.cluster_centers_, [9e3, 9e3]]),
        cluster_weights_=np.append(model.cluster_weights_, 0),
    )
    clusters = Clusters.found_by(with_empty, source, 0)
    assert (clusters.cases.tolist(), clusters.empty) == ([300, 200, 100], 1)
    assert len(clusters.outlines) == 3
