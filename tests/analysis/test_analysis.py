import json

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import sample_data
from clustering import CaseheatError, analyse
from clustering.cases import Upload
from clustering.catalog import ALGORITHMS
from clustering.outputs.geojson import centres_geojson, outlines_geojson

THREE = {"algorithm": "k-means", "n_clusters": 3}
EACH = [{}, {"algorithm": "k-means", "n_clusters": 1}, {"algorithm": "dbscan", "min_samples": 1}]


def degrees(*places):
    return pd.DataFrame(places, columns=["longitude", "latitude"])


def test_the_table_ranks_the_planted_groups(town):
    clusters = analyse(town, **THREE).clusters
    table = clusters.table()
    assert table[["rank", "cases"]].to_numpy().tolist() == [[1, 300], [2, 200], [3, 100]]
    assert table["share"].tolist() == pytest.approx([1 / 2, 1 / 3, 1 / 6])
    assert table["longitude"][1] == pytest.approx(town["longitude"][300:500].mean(), abs=1e-6)
    assert table["radius_m"][0] == pytest.approx(60 * np.sqrt(np.pi / 2), rel=0.1)
    assert clusters.row_ranks().tolist() == [1] * 300 + [2] * 200 + [3] * 100


def test_weights_decide_the_rank_and_cases_stay_counts(town):
    town["cost"] = [1] * 500 + [0] + [10] * 99
    table = analyse(town, weight="cost", **THREE).clusters.table()
    assert table["cases"].tolist() == [100, 300, 200]
    assert table["weight"].tolist() == [990, 300, 200]


def test_a_geodataframe_in_another_system_gives_the_same_clusters(town):
    places = geopandas.GeoSeries.from_xy(town["longitude"], town["latitude"], crs=4326)
    found = analyse(geopandas.GeoDataFrame(geometry=places.to_crs(25832)), **THREE).clusters
    assert found.centres_lonlat == pytest.approx(analyse(town, **THREE).clusters.centres_lonlat)


def test_a_setting_repeats_only_the_stages_that_depend_on_it(town_file):
    first, moved = analyse(town_file), analyse(town_file, rho=0.5)
    assert moved.all_cases is first.all_cases
    assert moved.index is first.index
    assert moved.heat is first.heat
    assert moved.clusters is not first.clusters
    assert analyse(town_file, heat_radius=90).clusters is first.clusters
    assert analyse(town_file, categories="Noise").clusters.cases.sum() == 300


def test_a_changed_file_or_upload_is_read_again(town, town_file):
    for count in (600, 10):
        town[:count].to_csv(town_file, index=False)
        assert len(analyse(town_file).cases) == count
        assert len(analyse(Upload("town.csv", town_file.read_bytes())).cases) == count


def test_distances_are_metres_at_sixty_north():
    cases = degrees((10, 60), (10.0015, 60), (10, 60.0015))
    clusters = analyse(cases, algorithm="dbscan", eps=100, min_samples=2).clusters
    assert clusters.row_ranks().tolist() == [1, 1, 0]
    assert clusters.noise == 1


def test_two_centres_split_north_from_south():
    cases = degrees((10, 60), (10.015, 60), (10, 60.01), (10.015, 60.01))
    a, b, c, d = analyse(cases, algorithm="k-means", n_clusters=2).clusters.row_ranks()
    assert a == b != c == d


def test_a_cluster_spans_longitude_180():
    cases = degrees((179.9997, -16.8), (-179.9997, -16.8))
    clusters = analyse(cases, algorithm="dbscan", min_samples=2).clusters
    assert clusters.cases.tolist() == [2]
    assert np.abs(clusters.centres_lonlat[0]) == pytest.approx([180, 16.8], abs=1e-6)
    [outline] = clusters.outlines
    assert shapely.contains_xy(outline, cases["longitude"], cases["latitude"]).all()
    assert outline.bounds[::2] == (-180, 180)
    assert [np.ptp(part.bounds[::2]) < 0.01 for part in outline.geoms] == [True, True]
    assert np.ptp(np.array(clusters.map_outlines[0][0][0])[:, 0]) < 0.01


# The pile is past HDBSCAN's stated limit, and its refusal has a test of its own.
@pytest.mark.parametrize("algorithm", [name for name in ALGORITHMS if name != "hdbscan"])
def test_a_pile_is_counted_in_full_at_every_extreme(frame_at, algorithm):
    scattered = np.random.default_rng(0).uniform(-3000, 3000, (1000, 2))
    cases = analyse(frame_at(np.vstack([np.zeros((50_000, 2)), scattered]))).all_cases
    for parameter in ALGORITHMS[algorithm].parameters:
        for value in parameter.choices or (parameter.low, parameter.high):
            clusters = analyse(cases, algorithm=algorithm, **{parameter.name: value}).clusters
            assert clusters.cases.sum() + clusters.noise == 51_000
            assert clusters.cases[0] - clusters.locations[0] == 49_999
            assert clusters.outlines[0].contains(shapely.Point(10, 50))


@pytest.mark.parametrize("settings", [{}, THREE, {"algorithm": "dbscan", "eps": 30}])
def test_the_order_of_rows_changes_nothing(town, settings):
    shuffled = town.sample(frac=1, random_state=0)
    one, other = analyse(town, **settings), analyse(shuffled, **settings)
    assert outlines_geojson(one) == outlines_geojson(other)
    assert one.quality == other.quality
    assert (one.clusters.anchors == other.clusters.anchors).all()
    assert (one.clusters.row_ranks()[shuffled.index] == other.clusters.row_ranks()).all()


def test_a_placeholder_at_zero_changes_nothing(frame_at):
    cases = frame_at(np.random.default_rng(0).uniform(0, 200, (40, 2)))
    spoiled = analyse(pd.concat([cases, degrees((0, 0))]))
    assert centres_geojson(spoiled) == centres_geojson(analyse(cases))
    assert sum(spoiled.all_cases.audit.excluded.values()) == 1


def test_a_filter_includes_its_last_minute(town):
    assert analyse(town, start="2024-03-31", end="2024-03-31").clusters.cases.sum() == 200


@pytest.mark.parametrize("stage", ["index", "heat", "clusters", "quality"])
def test_an_empty_filter_gets_a_sentence(town, stage):
    analysis = analyse(town, start="2030-01-01")
    assert len(analysis.cases) == 0
    with pytest.raises(CaseheatError, match="No case passes the filters"):
        getattr(analysis, stage)


@pytest.mark.parametrize("settings", EACH)
@pytest.mark.parametrize("count", [1, 30])
def test_one_location_is_one_small_cluster(count, settings):
    analysis = analyse(degrees(*[(8.5, 47.4)] * count), **settings)
    clusters = analysis.clusters
    assert (clusters.cases.tolist(), clusters.locations.tolist()) == ([count], [1])
    assert shapely.Point(8.5, 47.4).within(clusters.outlines[0])
    assert np.ptp(clusters.outlines[0].bounds[1::2]) < 0.001
    assert not clusters.centre_is_outside[0]
    assert analysis.quality.silhouette is None
    assert analysis.quality.within_metres == pytest.approx(0, abs=1e-6)


def test_all_noise_gives_empty_results(town):
    analysis = analyse(town, algorithm="dbscan", min_samples=5000)
    clusters = analysis.clusters
    assert (len(clusters), clusters.noise, clusters.map_outlines) == (0, 600, [])
    assert clusters.table().empty
    assert analysis.quality.within_metres is None
    for export in (centres_geojson, outlines_geojson):
        assert json.loads(export(analysis)) == {"type": "FeatureCollection", "features": []}


def test_large_clusters_keep_their_anchors_as_sliders_move():
    before = analyse(sample_data.CASES, alpha=0.03, rho=0.75).clusters
    after = analyse(sample_data.CASES, alpha=0.032, rho=0.7).clusters
    assert np.isin(before.anchors[:10], after.anchors).sum() >= 7
    assert len(set(before.anchors % 12)) >= 8
