"""The fixed plan of the fictional city, in metres east and north of its middle."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.interpolate import CubicSpline

MIDDLE = np.array([108.35, 22.805])
METRES_PER_DEGREE = np.array([102_673.0, 110_741.0])  # on the WGS84 ellipsoid, at MIDDLE


class District(NamedTuple):
    name: str
    centre: tuple[float, float]
    block: float  # usual metres between streets
    bend: float  # metres by which its streets wander
    bustle: float  # how much busier its centre is than a suburb
    population: int


def to_lonlat(xy: np.ndarray) -> np.ndarray:
    return MIDDLE + xy / METRES_PER_DEGREE


def curve(*kilometres: tuple[float, float]) -> shapely.LineString:
    """A smooth line through these points, or a loop if it ends where it starts."""
    knots = np.array(kilometres) * 1000.0
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(knots, axis=0).T))]
    ends = "periodic" if kilometres[0] == kilometres[-1] else "natural"
    steps = np.linspace(0, along[-1], int(along[-1] / 40))
    points = CubicSpline(along, knots, bc_type=ends)(steps)
    points[-1] = knots[-1]
    return shapely.LineString(points).simplify(7)


def blob(x: float, y: float, width: float, height: float, phase: float) -> shapely.Polygon:
    """An uneven oval, given in kilometres."""
    angle = np.linspace(0, 2 * np.pi, 22, endpoint=False)
    radius = 1 + 0.16 * np.sin(2 * angle + phase) + 0.11 * np.sin(3 * angle + 2 * phase)
    ring = np.c_[x + width / 2 * radius * np.cos(angle), y + height / 2 * radius * np.sin(angle)]
    return shapely.Polygon(ring * 1000)


DISTRICTS = [
    District("Lantern Quarter", (-300, 700), 115, 22, 9.0, 96_000),
    District("Kilnside", (-3200, 1500), 165, 0, 4.5, 61_000),
    District("Banyan Heights", (-900, 3000), 175, 60, 2.5, 44_000),
    District("Station Fields", (2100, 2100), 145, 0, 6.0, 78_000),
    District("Eastwharf", (4500, 900), 205, 0, 3.0, 35_000),
    District("Reedwater", (1900, -100), 140, 25, 4.0, 42_000),
    District("Southbank", (-600, -1600), 135, 0, 6.5, 83_000),
    District("Lychee Gardens", (-3600, -1700), 175, 55, 3.0, 47_000),
    District("Millpond", (2900, -2600), 180, 35, 3.0, 39_000),
]

# fmt: off
EDGE = shapely.Polygon(curve(
    (-5.9, 0.6), (-5.3, 2.0), (-4.4, 3.1), (-3.0, 3.1), (-2.0, 3.9), (-0.4, 4.3), (0.9, 3.6),
    (2.4, 3.9), (3.8, 3.3), (4.4, 2.3), (5.7, 1.8), (6.1, 0.5), (5.2, -0.8), (5.0, -2.2),
    (4.1, -3.6), (2.5, -3.8), (1.2, -3.3), (-0.3, -3.9), (-1.8, -3.3), (-3.2, -3.4),
    (-4.8, -2.7), (-5.1, -1.1), (-5.9, 0.6),
)).simplify(18)

RIVER_NAME = "Heron River"
RIVER = curve(
    (-7.2, -0.9), (-5.8, -0.5), (-4.5, 0.1), (-3.2, -0.1), (-2.2, 0.3), (-1.4, -0.1),
    (-0.5, -0.55), (0.5, -0.3), (1.0, -0.7), (1.4, -1.35), (2.2, -1.5), (2.9, -1.0), (3.1, -0.2),
    (3.7, 0.05), (4.5, -0.5), (5.6, -0.9), (7.2, -0.5),
)
RIVER_WIDTH = 190.0
EMBANKMENT = curve((1.15, -1.4), (1.55, -1.72), (2.25, -1.76), (2.85, -1.43), (3.2, -0.95))

MAIN_STREETS = {
    "Ring Road": curve(
        (-3.9, 0.9), (-3.3, 2.2), (-1.5, 2.6), (0.6, 2.7), (2.8, 2.8), (3.8, 1.6), (4.0, 0.2),
        (3.8, -1.6), (2.6, -2.6), (0.4, -2.5), (-1.8, -2.5), (-3.4, -1.8), (-3.9, -0.4),
        (-3.9, 0.9),
    ),
    "Long Avenue": curve((-6.7, 1.5), (-3.2, 1.3), (-0.3, 0.85), (2.0, 1.0), (6.9, 1.2)),
    "Meridian Avenue": curve((-0.9, 4.9), (-0.6, 2.6), (-0.3, 0.7), (-0.5, -1.6), (-0.1, -4.5)),
    "Orchard Avenue": curve((-5.8, -2.5), (-3.6, -1.4), (-0.6, -1.5), (1.0, -2.0), (2.0, -4.4)),
    "Kiln Road": curve((-3.9, 3.9), (-2.5, 1.9), (-2.1, 0.3), (-2.1, -1.6), (-2.7, -4.0)),
    "Station Road": curve((3.2, 4.4), (2.2, 2.1), (1.9, -0.1), (2.1, -1.6), (4.6, -4.0)),
    "Bell Tower Road": curve((1.1, 4.3), (0.9, 2.0), (0.7, 0.6), (0.35, -0.9), (0.6, -4.2)),
    "Foundry Road": curve((5.3, 2.9), (4.9, 1.1), (4.6, -0.6), (5.5, -2.6)),
}
# fmt: on

PARKS = {
    "Banyan Park": blob(0.15, 1.85, 0.85, 0.75, 0.4),
    "Egret Marsh": blob(-2.95, -0.7, 1.1, 0.65, 2.0),
    "Pagoda Hill": blob(3.0, 0.5, 0.8, 0.6, 4.0),
    "Camphor Wood": blob(-2.2, 3.15, 1.0, 0.7, 1.0),
    "Lotus Green": blob(-1.35, -2.0, 0.55, 0.45, 3.0),
    "Millpond Common": blob(4.3, -2.4, 0.8, 0.9, 5.2),
    "Drum Garden": blob(-1.3, 0.55, 0.4, 0.35, 2.5),
}

STREET_WORDS = """
    Amber Anchor Apricot Bamboo Barley Basket Beacon Bellows Birch Brick Bronze Camellia Canal
    Candle Cedar Chalk Cinnamon Cistern Cloud Cobble Copper Cotton Crane Cricket Cypress Dew Drum
    Egret Elm Fern Ferry Fig Firefly Flint Fountain Ginger Ginkgo Granary Harvest Honey Indigo Ink
    Kapok Kettle Kingfisher Kite Lacquer Lamp Linen Longan Loom Lotus Magnolia Mango Maple Meadow
    Millet Mint Moon Moss Mulberry Oar Otter Palm Paper Peach Pebble Pepper Pine Plum Pomelo
    Quarry Rain Rice Rope Saffron Sail Salt Silk Slate Sparrow Spindle Spring Sugar Swallow Tea
    Thistle Tile Timber Walnut Well Wheel Willow Wren
"""
STREET_KINDS = "Street Road Lane Way Row Walk Terrace Passage Rise Close Drive Parade Court Path"
