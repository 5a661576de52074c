"""Lays out the fictional city's districts and streets from its plan."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import RandomState

from sample_data import plan

WATER = plan.RIVER.buffer(plan.RIVER_WIDTH / 2, cap_style="flat").simplify(8)
UNBUILT = shapely.union_all([WATER.buffer(25).simplify(8), *plan.PARKS.values()])


class City(NamedTuple):
    districts: list[shapely.Geometry]  # in the order of plan.DISTRICTS
    side_streets: list[shapely.LineString]
    streets: np.ndarray  # side streets, then main streets
    street_names: np.ndarray


def lay_out(random: RandomState) -> City:
    """Cut the land along the river and main streets, and give each piece a grid of its own."""
    centres = np.array([district.centre for district in plan.DISTRICTS])
    pieces: list[list[shapely.Polygon]] = [[] for _ in plan.DISTRICTS]
    side_streets = []
    for piece in _pieces():
        nearest = int(np.argmin(np.hypot(*(centres - piece.centroid.coords[0]).T)))
        pieces[nearest].append(piece)
        land = piece.difference(UNBUILT)
        for line in _grid(piece, plan.DISTRICTS[nearest], random):
            parts = _in_order(shapely.get_parts(line.intersection(land)))
            side_streets += [part.simplify(7) for part in parts if part.length > 110]
    side_streets = [*_connected(side_streets), plan.EMBANKMENT]

    words = product(plan.STREET_WORDS.split(), plan.STREET_KINDS.split())
    names = random.permutation([" ".join(pair) for pair in words])[: len(side_streets) - 1]
    return City(
        districts=list(shapely.coverage_simplify(list(map(shapely.union_all, pieces)), 5)),
        side_streets=side_streets,
        streets=np.array([*side_streets, *plan.MAIN_STREETS.values()]),
        street_names=np.array([*names, "Heron Embankment", *plan.MAIN_STREETS]),
    )


def _in_order(shapes: np.ndarray) -> list[shapely.Geometry]:
    """An order and direction that do not depend on the geometry library's version."""
    return sorted(shapely.normalize(shapes), key=lambda shape: shape.bounds)


def _connected(streets: list[shapely.LineString]) -> list[shapely.LineString]:
    """Without the stubs that meet no other street."""
    network = shapely.STRtree([*streets, *plan.MAIN_STREETS.values()])
    meetings = np.bincount(network.query(streets, predicate="dwithin", distance=10)[0])
    return [street for street, count in zip(streets, meetings, strict=True) if count > 1]


def _pieces() -> list[shapely.Polygon]:
    cuts = shapely.union_all([plan.EDGE.exterior, plan.RIVER, *plan.MAIN_STREETS.values()])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(cuts)))
    return _in_order(faces[shapely.contains(plan.EDGE, shapely.point_on_surface(faces))])


def _grid(
    piece: shapely.Polygon, district: plan.District, random: RandomState
) -> Iterator[shapely.LineString]:
    """Streets over a piece of land, square to its borders, and sparser towards the city's edge."""
    sides = np.diff(piece.exterior.coords, axis=0) @ [1, 1j]
    # Directions a quarter turn apart are one grid, so average them at four times their angle.
    heading = np.angle(np.sum(abs(sides) * np.exp(4j * np.angle(sides)))) / 4
    turn = np.exp(1j * (heading + random.normal(0, 0.06)))
    border = (np.array(piece.exterior.coords) @ [1, 1j]) / turn
    spacing = district.block * (1 + np.hypot(*piece.centroid.coords[0]) / 14_000)
    stretch = random.permutation([0.9, 1.35])
    xs = _ticks(border.real, spacing * stretch[0], random)
    ys = _ticks(border.imag, spacing * stretch[1], random)
    phase = random.uniform(0, 2 * np.pi, 2)

    def place(z: np.ndarray) -> np.ndarray:
        wander = np.sin(z.imag / 330 + phase[0]) + 1j * np.sin(z.real / 390 + phase[1])
        z = (z + district.bend * wander) * turn
        return np.c_[z.real, z.imag]

    for line in [*(x + 1j * ys for x in xs), *(xs + 1j * y for y in ys)]:
        junctions = place(line)
        middles = shapely.points((junctions[1:] + junctions[:-1]) / 2)
        inland = shapely.distance(middles, plan.EDGE.exterior)
        built = random.uniform(size=len(middles)) < np.interp(inland, [0, 450], [0.45, 0.9])
        changes = np.r_[0, np.flatnonzero(np.diff(built)) + 1, len(built)]
        for first, last in pairwise(changes):
            if built[first]:
                yield shapely.LineString(junctions[first : last + 1])


def _ticks(span: np.ndarray, spacing: float, random: RandomState) -> np.ndarray:
    even = np.arange(span.min() - spacing, span.max() + 2 * spacing, spacing)
    return even + random.uniform(-0.22, 0.22, len(even)) * spacing
