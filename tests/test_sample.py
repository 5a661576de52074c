"""The sample is what its generator makes, and what its truth file says."""

import gzip
import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.stats import binom, kendalltau

from sample_data import BACKDROP, CASES, TRUTH
from sample_data.generate import generate

UTM = "EPSG:32649"
REACH = 250
truth = json.loads(TRUTH.read_text())
hotspots = {spot["kind"]: spot for spot in truth["hotspots"]}


def in_metres(shape):
    return gpd.GeoSeries([shape], crs=4326).to_crs(UTM)[0]


@pytest.fixture(scope="module")
def cases():
    table = pd.read_csv(CASES, parse_dates=["opened", "closed"])
    points = gpd.points_from_xy(table["longitude"], table["latitude"], crs=4326)
    return gpd.GeoDataFrame(table, geometry=points).to_crs(UTM)


@pytest.fixture(scope="module")
def backdrop():
    return gpd.read_file(BACKDROP).to_crs(UTM).set_index(["kind", "name"]).sort_index()


def in_reach(cases, lonlat):
    return cases.dwithin(in_metres(shapely.Point(lonlat)), REACH)


def history(cases, backdrop, lonlat, months=1):
    """An H for each step with more distinct addresses in reach than an even spread explains.

    The level allows for testing each 100 m cell of the city.
    """
    area = backdrop.loc["district"].area.sum()
    month = (cases["opened"].dt.year - 2024) * 12 + cases["opened"].dt.month - 1
    steps = cases.assign(step=month // months, near=in_reach(cases, lonlat))
    near = steps.drop_duplicates(["step", "longitude", "latitude"]).groupby("step")["near"]
    chance = binom.sf(near.sum() - 1, near.size(), np.pi * REACH**2 / area)
    return "".join(np.where(chance < 0.05 / (area / 100**2), "H", "."))


def test_the_generator_makes_the_committed_files(tmp_path):
    generate(tmp_path)
    made = gzip.decompress((tmp_path / CASES.name).read_bytes())
    assert made.splitlines() == gzip.decompress(CASES.read_bytes()).splitlines()
    for path in BACKDROP, TRUTH:
        assert json.loads((tmp_path / path.name).read_text()) == json.loads(path.read_text())


def test_the_files_are_small_and_labelled(cases):
    assert sum(path.stat().st_size for path in CASES.parent.glob("*.*")) < 2_000_000
    assert BACKDROP.stat().st_size < 80_000
    assert "Generated" in truth["description"]
    assert "Generated" in json.loads(BACKDROP.read_text())["description"]
    assert cases["case_id"].str.startswith("GEN-").all()


def test_cases_cover_two_whole_years_within_the_nanning_extent(cases):
    assert cases["case_id"].nunique() == len(cases) == 50_000
    assert set(cases["opened"].dt.normalize()) == set(pd.date_range("2024-01-01", "2025-12-31"))
    assert cases["longitude"].between(108.1802, 108.5152).all()
    assert cases["latitude"].between(22.7224, 22.8887).all()


def test_status_agrees_with_the_closing_time(cases):
    assert set(cases["status"]) == {"Open", "Closed"}
    assert (cases["closed"].isna() == (cases["status"] == "Open")).all()
    assert not (cases["closed"] <= cases["opened"]).any()
    assert cases["closed"].max().year == 2025


def test_cases_lie_by_streets_in_their_district_and_out_of_the_water(cases, backdrop):
    assert backdrop.is_valid.all()
    streets = backdrop.loc[["street", "main street"]].explode()
    _, metres = streets.sindex.nearest(cases.geometry, return_distance=True, return_all=False)
    assert np.mean(metres < 30) > 0.95
    for shape in backdrop.loc[["river", "park"]].geometry:
        assert not shapely.contains(shape.buffer(-2), cases.geometry).any()
    districts = backdrop.loc["district"]
    assert set(districts.index) == set(cases["district"])
    assert (districts["population"] > 0).all()
    for name, own in cases.groupby("district"):
        assert shapely.contains(districts.geometry[name].buffer(2), own.geometry).all()


def test_categories_keep_their_own_hours(cases):
    at_night = ~cases["opened"].dt.hour.between(4, 19)
    share = at_night.groupby(cases["category"]).mean()
    assert share["Noise"] > 0.7
    assert share["Road damage"] < 0.1


def test_the_repeat_addresses_are_the_busiest(cases):
    busiest = cases.value_counts(["longitude", "latitude"]).head(4)
    for (lonlat, count), repeat in zip(busiest.items(), truth["repeat_addresses"], strict=True):
        assert lonlat == (repeat["longitude"], repeat["latitude"])
        assert count >= repeat["cases"]


@pytest.mark.parametrize("kind", ["round", "curved", "new", "fading"])
def test_a_planted_hotspot_is_where_its_truth_says(cases, backdrop, kind):
    spot = hotspots[kind]
    shape = in_metres(shapely.geometry.shape(spot["geometry"]))
    active = cases[cases["opened"].dt.normalize().between(spot["start"], spot["end"])]
    inside = active[active.dwithin(shape, spot["radius_metres"])]
    assert 0.95 < len(inside) / spot["cases"] < 1.4
    assert len(inside.drop_duplicates(["longitude", "latitude"])) > 300
    assert inside["category"].mode()[0] == spot["category"]
    assert history(cases, backdrop, spot["centre"], months=24) == "H"


def test_the_round_hotspot_is_hot_in_every_month(cases, backdrop):
    assert history(cases, backdrop, hotspots["round"]["centre"]) == "H" * 24


def test_the_curved_hotspot_is_hot_along_a_bend(cases, backdrop):
    line = shapely.geometry.shape(hotspots["curved"]["geometry"])
    assert (
        in_metres(line).distance(in_metres(line).centroid) > 2 * hotspots["curved"]["radius_metres"]
    )
    for share in 0.15, 0.5, 0.85:
        place = line.interpolate(share, normalized=True).coords[0]
        assert history(cases, backdrop, place, months=3) == "H" * 8


def test_the_new_hotspot_is_hot_in_the_last_three_months_only(cases, backdrop):
    centre = hotspots["new"]["centre"]
    assert history(cases, backdrop, centre) == "." * 21 + "HHH"
    assert history(cases, backdrop, centre, months=3) == "." * 7 + "H"


def test_the_fading_hotspot_dwindles_and_ends(cases, backdrop):
    centre = hotspots["fading"]["centre"]
    months = history(cases, backdrop, centre)
    assert months.startswith("H" * 12)
    assert months.endswith("." * 6)
    share = in_reach(cases, centre).groupby(cases["opened"].dt.to_period("M")).mean()
    assert kendalltau(range(24), share).statistic < -0.7
