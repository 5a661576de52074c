import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from pyproj import CRS, Geod, Transformer

from clustering.cases import NeedsAnswer, read_cases
from clustering.cases.coordinates import china
from clustering.cases.coordinates.systems import find_system, list_systems

BOSTON, ZURICH, TAIPEI = (-71.0625, 42.3575), (8.54, 47.37), (121.54, 25.05)


def town(centre, count=50):
    return (centre + np.random.default_rng(0).uniform(-0.05, 0.05, (count, 2))).round(6)


def read(rows, names=("x", "y"), **options):
    return read_cases(pd.DataFrame(rows, columns=list(names)), **options)


def question(*arguments, **options):
    with pytest.raises(NeedsAnswer) as asked:
        read(*arguments, **options)
    return asked.value.question


def projected(lonlat, crs):
    return np.column_stack(Transformer.from_crs(4326, crs, always_xy=True).transform(*lonlat.T))


def metres_apart(one, other):
    # As lists, since pyproj would coerce an array of one point to floats, which NumPy warns of.
    axes = np.transpose(one).tolist() + np.transpose(other).tolist()
    return np.max(Geod(ellps="WGS84").inv(*axes)[2])


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("where", "(42.3575, -71.0625)"),
        ("where", "(42,3575; -71,0625)"),
        ("where", "(42.3575°, −71.0625°)"),
        ("where", "12 MAIN ST (REAR)\nBoston, MA\n(42.3575, -71.0625)"),
        ("where", "POINT (-71.0625 42.3575)"),
        ("where", "Point Z(-71.0625 42.3575 12)"),
        ("where", "SRID=4326;POINT(-71.0625 42.3575)"),
        ("where", "c(-71.0625, 42.3575)"),
        ("where", '{"type": "Point", "coordinates": [-71.0625, 42.3575]}'),
        ("where", "{'latitude': '42.3575', 'longitude': '-71.0625'}"),
        ("where", '{"lng": -71.0625, "lat": 42.3575}'),
        ("where", "42°21'27\"N 71°03'45\"W"),
        ("where", "W71.0625 N42.3575"),
        ("where", "71.0625° W, 42.3575° N"),
        ("LatLng", "42.3575,-71.0625"),
        ("lat/lon", "42,3575 -71,0625"),
        ("geo_point_2d", "42.3575, -71.0625"),
        ("lon_lat", "[-71.0625, 42.3575]"),
        ("lonlat", "(-71.0625, 42.3575)"),
        ("经纬度", "-71.0625，42.3575"),
    ],
)
def test_one_column_of_points(name, cell):
    cases = read([cell, cell, "", "NA", "POINT EMPTY", "(, )", "uptown"], [name])
    np.testing.assert_allclose(cases.lonlat, [BOSTON] * 2, atol=1e-9)
    assert cases.audit.excluded == {"no coordinates": 4, "unreadable": 1}
    assert (cases.roles.point, cases.roles.x) == (name, None)


def test_forms_with_opposite_orders_can_share_a_column():
    cells = ["(42.3575, -71.0625)", "POINT (-71.0625 42.3575)"]
    for more in cells:
        assert read([*cells, more], ["where"]).lonlat.tolist() == [list(BOSTON)] * 3


@pytest.mark.parametrize(
    "row",
    [
        ("-71,0625", "42,3575"),
        ("71.0625W", "42.3575 n"),
        ("-71.0625°", "42.3575º"),
        ("71°3′45″W", "42° 21' 27.0'' N"),
        ("W 71 03.75", "N 42 21,45"),
        ("-71:03:45", "42:21:27"),
        ("西经71度3分45秒", "北纬42度21分27秒"),
        ("42.3575N", "71.0625W"),
        ("288.9375", "42.3575"),
    ],
)
def test_two_columns_of_degrees(row):
    cases = read([row, row, ("71°61'W", "42°N"), ("71.06 O", "42.3"), ("(null)", "42")])
    np.testing.assert_allclose(cases.lonlat, [BOSTON] * 2, atol=1e-9)
    assert cases.audit.excluded == {"no coordinates": 1, "unreadable": 2}


def test_less_than_a_degree_west_keeps_its_sign():
    assert read([("-0°07'30\"", "51°30'")]).lonlat.tolist() == [[-0.125, 51.5]]


def test_three_digits_are_decimals_in_degrees_and_thousands_in_metres():
    assert read([("8,541", "47,376")]).lonlat.tolist() == [[8.541, 47.376]]
    clean = read([(490320, 5458606)], crs="32610").lonlat
    for row in [("490,320", "5,458,606"), ("490.320", "5.458.606")]:
        np.testing.assert_array_equal(read([row], crs="32610").lonlat, clean)


def test_placeholders():
    stand_ins = [(0, 0), (-1, -1), (6e-9, 5e-9), (0, 47.37), (8.54, 0), (999, 999), (-999, 47.37)]
    cases = read([*town(ZURICH, 3), *town(ZURICH, 9), *stand_ins, (181, 47), (8.5, 91)])
    assert cases.audit.excluded == {"placeholder": 7, "out of range": 2}


@pytest.mark.parametrize("centre", [(0, 51.48), (-78.45, 0), (-1, 53.9), (36.8, -1)])
def test_real_places_on_round_lines_are_kept(centre):
    assert len(read([*town(centre), centre])) == 51
    assert len(read([centre])) == 1


@pytest.mark.parametrize("centre", [(0, 51.5), (180, -16.8), BOSTON])
def test_longitudes_up_to_360(centre):
    places = town(centre)
    turned = np.column_stack((places[:, 0] % 360, places[:, 1]))
    assert metres_apart(read(turned).lonlat, places) < 1e-6


@pytest.mark.parametrize(("centre", "crs"), [(TAIPEI, None), (ZURICH, 2056), (ZURICH, 21781)])
def test_swapped_axes_are_put_right_when_certain(centre, crs):
    rows = projected(town(centre), crs or 4326)
    right, swapped = (read(pairs, crs=crs and str(crs)) for pairs in (rows, rows[:, ::-1]))
    np.testing.assert_array_equal(swapped.lonlat, right.lonlat)
    assert metres_apart(right.lonlat, town(centre)) < 0.01
    assert not right.audit.notes
    assert "swapped" in swapped.audit.notes[0]


def test_an_open_order_is_asked_for():
    cells = [f"{lat},{lon}" for lon, lat in town(ZURICH)]
    asked = question(cells, ["where"])
    assert asked.option == "lat_first"
    assert "47.3" in dict(asked.choices)["yes"].split("°N")[0]
    np.testing.assert_array_equal(read(cells, ["where"], lat_first=True).lonlat, town(ZURICH))
    assert len(read([f"{lat},{lon}" for lon, lat in town(TAIPEI)], ["where"])) == 50


def test_a_swap_that_only_some_rows_betray_is_put_right():
    rows = np.vstack([town(BOSTON), town((-95.4, 29.8), 20)])
    np.testing.assert_array_equal(read(rows[:, ::-1]).lonlat, rows)


def test_a_choice_that_contradicts_the_names_is_asked_about():
    assert question(town(ZURICH), ["lon", "lat"], x="lat", y="lon").option == "lat_first"


def test_an_absurd_projected_number_is_out_of_range():
    cases = read([(2683920, 1245604), (2683920, 1245605), (2683920123, 1245604)], crs="2056")
    assert cases.audit.excluded == {"out of range": 1}


def test_an_impossible_order_is_refused():
    assert question(town(TAIPEI), lat_first=True).option == "lat_first"


@pytest.mark.parametrize(
    ("row", "crs", "cause"),
    [
        ((2683920, 1245604), None, "projected coordinates"),
        ((2683920, 1245604), "EPSG:4326", "projected coordinates"),
        ((2683920, 1245604), "GCJ-02", "projected coordinates"),
        ((2683920, 1245604), "Amersfoort", "not a known"),
        ((2683920, 1245604), "EPSG:4978", "not a known"),
        ((490320, 5458606), "EPSG:2056", "far outside"),
        (ZURICH, "EPSG:2056", "are degrees"),
    ],
)
def test_a_system_is_never_guessed(row, crs, cause):
    asked = question([row], crs=crs)
    assert asked.option == "crs"
    assert cause in asked.message


@pytest.mark.parametrize("crs", ["2263", "epsg 2263", "102718", CRS(2263).to_wkt()])
def test_feet_are_honoured(crs):
    cases = read([(988212.237, 211939.279), (989212.237, 211939.279)], crs=crs)
    np.testing.assert_allclose(cases.lonlat[0], [-73.9857, 40.7484], atol=2e-5)
    assert np.hypot(*(cases.xy[1] - cases.xy[0])) == pytest.approx(304.8, abs=0.05)


def test_extended_wkt_brings_its_system():
    cases = read(["SRID=2263;POINT(988212.237 211939.279)"], ["geom"])
    np.testing.assert_allclose(cases.lonlat, [[-73.9857, 40.7484]], atol=2e-5)


def test_a_layer_uses_its_geometry_unless_columns_are_chosen():
    places = town(ZURICH)
    geometry = gpd.points_from_xy(*projected(places, 2056).T, crs=2056)
    layer = gpd.GeoDataFrame(places + 0.01, columns=["lon", "lat"], geometry=geometry)
    assert metres_apart(read_cases(layer).lonlat, places) < 0.01
    np.testing.assert_array_equal(read_cases(layer, x="lon", y="lat").lonlat, places + 0.01)


def test_chinese_systems_give_the_known_answers():
    assert (
        metres_apart(read([(116.410244, 39.916404)], crs="gcj02").lonlat[0], (116.404, 39.915)) < 2
    )
    baidu, amap = (
        read([(116.410369, 39.921337)], crs="BD-09"),
        read([(116.404, 39.915)], crs="GCJ-02"),
    )
    assert metres_apart(baidu.lonlat, amap.lonlat) < 0.2


def test_chinese_shifts_are_undone_to_a_centimetre_and_only_in_china():
    places = np.random.default_rng(0).uniform((74, 18), (135, 53), (5000, 2))
    shifted = china.gcj02_from_wgs84(places)
    assert metres_apart(china.wgs84_from_gcj02(shifted), places) < 0.01
    assert metres_apart(china.wgs84_from_bd09(china.bd09_from_gcj02(shifted)), places) < 0.01
    assert china.wgs84_from_bd09(np.array([ZURICH])).tolist() == [list(ZURICH)]


def test_a_name_that_speaks_of_a_shifted_system_is_asked_about():
    assert "BD-09" in question(town(TAIPEI), ["百度经度", "百度纬度"]).message


def test_the_list_of_systems_agrees_with_pyproj():
    labels = dict(list_systems())
    assert list(labels)[:2] == ["GCJ-02", "BD-09"]
    assert "Missouri East FIPS 2401 Feet · US survey foot · United States" in labels["ESRI:102696"]
    for code in [code for code in labels if code.startswith("EPSG")][::400]:
        crs = CRS(code)
        assert crs.name in labels[code]
        assert labels[code].split(" · ")[2] in crs.axis_info[0].unit_name
        assert find_system(code).projected == crs.is_projected
