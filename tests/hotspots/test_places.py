"""Ranked places, from a table of cases to outlines and names."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import shapely

import sample_data
from clustering import CaseheatError, analyse
from clustering.cases import Projection
from clustering.hotspots.naming import compose_names, count_labels
from clustering.hotspots.ranking import percent


def city(*spots, noise=2500, seed=0, lon=10, lat=50):
    """Even noise over 6 km, and a Gaussian spot for each (east, north, width, cases)."""
    random = np.random.default_rng(seed)
    parts = [random.normal((east, north), width, (count, 2)) for east, north, width, count in spots]
    points = np.vstack([random.uniform(-3000, 3000, (noise, 2)), *parts])
    return pd.DataFrame(Projection(lon, lat).to_lonlat(points), columns=["lon", "lat"])


def members(hotspots, frame):
    return np.array([shapely.contains_xy(o, frame["lon"], frame["lat"]) for o in hotspots.outlines])


@pytest.fixture(scope="module")
def sample():
    return analyse(sample_data.CASES).hotspots


def test_planted_spots_are_ranked_and_counted():
    frame = city((1000, 1000, 60, 150), (-1500, 200, 60, 300))
    hotspots = analyse(frame).hotspots
    table, inside = hotspots.table(), members(hotspots, frame)
    assert table["cases"].tolist() == inside.sum(axis=1).tolist()
    assert table["cases"][:2].tolist() == pytest.approx([310, 160], abs=15)
    assert table["name"][0] in {
        f"{km} km west of the centre" for km in (1.2, 1.3, 1.4)
    }  # The median.
    assert (table["gi_z"][:2] > 10).all()
    share = percent(inside.sum() / len(frame))
    assert hotspots.headline.startswith(f"{len(table)} places, ")
    assert hotspots.headline.endswith(f"% of the area, {share} of cases")


@pytest.mark.parametrize("reach", [125, 250, 600])
def test_places_are_whole_apart_and_within_reach(reach):
    frame = city((0, 0, 700, 6000), (500, 300, 80, 600), (900, 300, 80, 600))
    hotspots = analyse(frame, reach=reach).hotspots
    assert {outline.geom_type for outline in hotspots.outlines} == {"Polygon"}
    assert members(hotspots, frame).sum(axis=0).max() == 1
    metres = shapely.transform(hotspots.outlines, Projection(10, 50).to_metres)
    assert shapely.minimum_bounding_radius(metres).max() < 1.2 * reach
    np.testing.assert_allclose(shapely.area(metres) / 1e6, hotspots.table()["area_km2"], rtol=1e-4)


def test_neither_row_order_nor_weights_change_the_places():
    frame = city((0, 0, 300, 900)).round(4).assign(cost=np.arange(3400) % 7 + 0.5)
    shuffled = analyse(frame.sample(frac=1, random_state=0), weight="cost").hotspots
    pd.testing.assert_frame_equal(shuffled.table(), analyse(frame).hotspots.table())


def test_a_pile_is_one_busy_address_and_no_hotspot():
    hotspots = analyse(city((0, 0, 0, 50_000), noise=1000)).hotspots
    assert (len(hotspots), hotspots.headline) == (0, "No place stands out")
    assert hotspots.table().empty and len(hotspots.outlines) == 0
    busy = hotspots.busy_addresses()
    assert (busy["cases"].tolist(), busy["name"].tolist()) == ([50_000], ["50.00000, 10.00000"])


@pytest.mark.parametrize("decimals", [2, 3])
def test_rounded_coordinates_neither_hide_nor_invent_a_hotspot(decimals):
    hotspots = analyse(city((0, 0, 40, 300)).round(decimals)).hotspots
    assert hotspots.outlines[0].intersects(shapely.Point(10, 50).buffer(1e-6))
    assert "rounded" in hotspots.notes[0]
    assert len(analyse(city().round(decimals)).hotspots) == 0


def test_coordinates_snapped_to_street_points_do_not_hide_a_hotspot():
    frame, points = city((0, 0, 120, 500), noise=5000), city(noise=2500, seed=1)
    nearest = shapely.STRtree(shapely.points(points)).nearest(shapely.points(frame))
    hotspots = analyse(points.iloc[nearest]).hotspots
    assert hotspots.outlines[0].distance(shapely.Point(10, 50)) < 1e-3
    assert "snapped" in hotspots.notes[0]


def test_londons_snapped_points_show_bishopsgate(shared_data):
    hotspots = analyse(shared_data / "incidents/london_city_police_2020-01.csv").hotspots
    assert shapely.distance(hotspots.outlines, shapely.Point(-0.080, 51.518)).min() < 0.002


def test_a_place_on_longitude_180_is_cut_there():
    hotspots = analyse(city((0, 0, 80, 300), lon=180, lat=-17)).hotspots
    assert [part.area < 1e-4 for part in hotspots.outlines[0].geoms] == [True, True]


def test_filters_keep_the_study_area():
    frame = city().assign(category=lambda table: np.where(table["lon"] < 9.97, "West", "Rest"))
    assert analyse(frame, categories="West").study.area.km2 == analyse(frame).study.area.km2
    with pytest.raises(CaseheatError, match="No case passes"):
        _ = analyse(frame, categories="None").hotspots


@pytest.mark.parametrize("count", [1, 2, 50])
def test_one_point_is_no_hotspot(count):
    assert len(analyse(city((0, 0, 0, count), noise=0)).hotspots) == 0


def test_the_samples_planted_hotspots_are_found(sample):
    table = sample.table()
    for planted in json.loads(sample_data.TRUTH.read_text())["hotspots"]:
        shape = shapely.geometry.shape(planted["geometry"])
        found = table[shapely.intersects(sample.outlines, shape)]
        assert found["cases"].sum() > 0.7 * planted["cases"]
        assert found["main_categories"].iloc[0].startswith(planted["category"])


def test_a_places_story_matches_its_rows(sample):
    rows = sample.cases_of(2).table().to_pandas()
    opened, place, rhythm = pd.to_datetime(rows["opened"]), sample.table().iloc[1], sample.rhythm(2)
    assert place["name"] == f"{rows['street'].mode()[0]}, {rows['district'].mode()[0]}"
    assert place["addresses"] == len(rows.drop_duplicates(["longitude", "latitude"]))
    assert rhythm.weekdays.tolist() == np.bincount(opened.dt.day_of_week).tolist()
    assert rhythm.hours.tolist() == np.bincount(opened.dt.hour, minlength=24).tolist()


def test_dates_without_hours_make_no_midnight_peak():
    frame = city((0, 0, 60, 300)).assign(date=["2024-03-04", "2024-03-05"] * 1400)
    rhythm = analyse(frame).hotspots.rhythm(1)
    assert rhythm.hours is None
    assert np.flatnonzero(rhythm.weekdays).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("address", "street"),
    [
        ("On or near Charterhouse Street", "Charterhouse Street"),
        ("11XX BURNABY ST", "BURNABY ST"),
        ("800 Block of BRYANT ST", "BRYANT ST"),
        ("34-12 5 AVENUE", "5 AVENUE"),
        ("5 AVENUE", "5 AVENUE"),
        ("5th Avenue", "5th Avenue"),
        ("Calle 50", "Calle 50"),
        ("Bahnhofstrasse 12a, 8001 Zürich", "Bahnhofstrasse"),
        ("12, rue de Rivoli", "rue de Rivoli"),
        ('"大同區重慶北路3段137巷12號"', "大同區重慶北路3段"),
    ],
)
def test_a_name_holds_no_house_number(address, street):
    counts = count_labels(pa.chunked_array([[address]]), np.array([0]), are_addresses=True)
    assert counts["label"].to_pylist() == [street]


def test_names_tell_places_apart_and_quote_no_single_case():
    streets = [[("Mill Lane", 9), ("Quay", 4)]] * 3 + [[("Flat above the baker", 1)]]
    assert compose_names(streets, ["Old Town"] * 4, np.full((4, 2), 1000.0)).tolist() == [
        "Mill Lane, Old Town",
        "Mill Lane and Quay, Old Town",
        "Mill Lane, Old Town, 1.4 km north-east of the centre",
        "Old Town",
    ]


def test_shares_have_two_digits():
    assert [percent(share) for share in (0.0184, 0.232, 1, 0.00042)] == [
        "1.8%",
        "23%",
        "100%",
        "0.042%",
    ]
