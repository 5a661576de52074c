import json

import numpy as np
import pytest
import shapely
from scipy.spatial import Delaunay

from clustering import analyse, read_cases
from clustering.clusters import locations
from clustering.clusters.delaunay import triangulate
from clustering.clusters.summary import Clusters

RANDOM = np.random.default_rng(0)
CITIES = np.repeat([[-1.5e6, 0], [1.5e6, 9e5], [0, -1e6]], 400, axis=0)
LAYOUTS = {
    "scattered": RANDOM.normal(0, 1000, (1500, 2)),
    "lattice": np.mgrid[:30, :30].reshape(2, -1).T * 50.0,
    "line": np.column_stack([np.zeros(200), np.arange(200) * 10.0]),
    "pair": np.array([[0, 0], [0, 5000.0]]),
    "near repeats": np.repeat(RANDOM.normal(0, 900, (99, 2)), 5, 0)
    + RANDOM.normal(0, 0.01, (495, 2)),
    "far cities": CITIES + RANDOM.normal(0, 500, CITIES.shape),
    "country": RANDOM.uniform(-1e6, 1e6, (1000, 2)),
}


def labelled(frame, label):
    """Return the cases, and the clusters that `label(points)` makes of them."""
    cases = read_cases(frame)
    source = locations.Locations(cases)
    points = source.index.points
    labels = label(points)
    labels[labels >= 0] = np.unique(labels[labels >= 0], return_inverse=True)[1]
    centres = np.array([points[labels == k].mean(axis=0) for k in range(labels.max() + 1)])
    return cases, Clusters(source, labels.astype(np.int32), centres, 0)


def assert_sound(cases, clusters):
    outlines, ranks = clusters.outlines, clusters.row_ranks()
    assert shapely.is_valid(outlines).all()
    rows, holders = shapely.STRtree(outlines).query(shapely.points(cases.lonlat), "within")
    assert rows.tolist() == np.flatnonzero(ranks).tolist()
    assert (holders + 1 == ranks[rows]).all()
    assert shapely.union_all(outlines).area == pytest.approx(shapely.area(outlines).sum())
    for polygon in shapely.get_parts(outlines):
        assert polygon.exterior.is_ccw
        assert not any(hole.is_ccw for hole in polygon.interiors)


def test_triangles_are_those_of_qhull():
    points, corners, _ = triangulate(LAYOUTS["scattered"])
    ours = {frozenset(triangle) for triangle in corners.reshape(-1, 3).tolist()}
    assert ours == {frozenset(triangle) for triangle in Delaunay(points).simplices.tolist()}


@pytest.mark.parametrize("layout", ["lattice", "line"])
def test_awkward_points_still_tile_the_frame(layout):
    points, corners, _ = triangulate(np.tile(LAYOUTS[layout], (2, 1)))
    triangles = shapely.polygons(points[corners.reshape(-1, 3)])
    assert len(triangles) == 2 * len(LAYOUTS[layout]) + 2
    assert shapely.is_ccw(shapely.get_exterior_ring(triangles)).all()
    assert shapely.area(triangles).sum() == pytest.approx(np.ptp(points, axis=0).prod())


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("run", [1, 40])
def test_any_labels_get_sound_outlines(frame_at, layout, run):
    def label(points):
        runs = np.random.default_rng(1).integers(-1, 6, len(points))
        return np.repeat([0, *runs], run)[: len(points)]

    assert_sound(*labelled(frame_at(LAYOUTS[layout]), label))


def test_exports_hold_the_cases_that_the_live_mesh_skips(frame_at, monkeypatch):
    monkeypatch.setattr(locations, "LIVE_LOCATIONS", 100)
    assert_sound(*labelled(frame_at(LAYOUTS["scattered"]), lambda p: np.arange(len(p)) // 9))


def test_each_hole_belongs_to_the_polygon_around_it(frame_at):
    def label(points):  # Nested bands, with rows of specks in them
        bands = np.linalg.norm(points - points.mean(axis=0), axis=1) // 500 % 2
        return np.where((points // 130 % 3 == 0).all(axis=1), -1, bands).astype(int)

    points = np.random.default_rng(5).uniform(-2000, 2000, (8000, 2))
    cases, clusters = labelled(frame_at(points), label)
    assert_sound(cases, clusters)
    polygons = [polygon for outline in clusters.map_outlines for polygon in outline]
    assert sum(len(holes) > 2 for _, *holes in polygons) >= 3
    for shell, *holes in polygons:
        assert all(shapely.Polygon(shell).contains(shapely.Point(hole[0])) for hole in holes)


def test_a_ring_has_a_hole_and_is_smooth(frame_at):
    random = np.random.default_rng(2)
    angles, radii = random.uniform(0, 2 * np.pi, 6000), random.uniform(1700, 2000, 6000)
    ring = frame_at(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
    cases, clusters = labelled(ring, lambda points: np.zeros(len(points), int))
    assert clusters.centre_is_outside.tolist() == [True]
    [[(shell, *holes)]] = clusters.map_outlines
    for outline in (clusters.outlines[0], shapely.Polygon(shell, holes)):
        outline = shapely.transform(outline, cases.projection.to_metres)
        assert len(outline.interiors) == 1
        assert 1 < outline.area / (np.pi * (2000**2 - 1700**2)) < 1.3
        assert outline.length < 1.03 * 2 * np.pi * (2000 + 1700)  # A staircase is 1.27 times.


def test_far_cities_keep_their_detail(frame_at):
    cases, clusters = labelled(frame_at(LAYOUTS["far cities"]), lambda p: np.zeros(len(p), int))
    assert shapely.transform(clusters.outlines[0], cases.projection.to_metres).area < 100e6


def test_thousands_of_clusters_fit_the_live_map(frame_at):
    cases = frame_at(np.random.default_rng(3).uniform(0, 9000, (20_000, 2)), lon=-120, lat=-40)
    clusters = analyse(cases, algorithm="dbscan", eps=40, min_samples=2).clusters
    drawn = [polygon for outline in clusters.map_outlines for polygon in outline]
    assert len(clusters.map_outlines) == len(clusters) > 3000
    assert all(clusters.map_outlines[:100])
    assert all(len(ring) >= 4 and ring[0] == ring[-1] for polygon in drawn for ring in polygon)
    assert len(json.dumps(clusters.map_outlines, separators=(",", ":"))) < 150_000


def test_zurich_has_sound_outlines(shared_data):
    path = shared_data / "incidents" / "zurich_zueriwieneu_2016_2025.csv"
    analysis = analyse(path, crs="EPSG:2056", start="2025-01-01")
    assert_sound(analysis.cases, analysis.clusters)
