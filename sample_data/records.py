"""Draws the cases: where they are, when they were opened, and what became of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from numpy.random import RandomState

from sample_data import plan
from sample_data.city import UNBUILT, City

DAYS = pd.date_range("2024-01-01", "2025-12-31")
EVERYDAY_CASES = 45_300
ADDRESSES = 60_000
BUSY_CORNERS = 50  # shops and bus stops; those near a planted hotspot are left out


class Category(NamedTuple):
    share: float
    central: float  # above 0 it leans to busy places, below 0 to quiet ones
    peak_hours: tuple[float, ...]
    weekend: float  # a weekend day's cases over a weekday's
    summer: float  # how far July lies above the year's mean
    days_to_close: float  # the median


CATEGORIES = {
    "Illegal parking": Category(0.24, 0.2, (8.5, 18), 0.7, 0.0, 0.3),
    "Litter": Category(0.20, 0.0, (7.5, 10, 15), 1.0, 0.15, 1.0),
    "Street vending": Category(0.14, 0.5, (12, 19, 20.5), 1.4, 0.2, 0.4),
    "Noise": Category(0.11, 0.2, (22, 23.5), 1.6, 0.25, 0.6),
    "Road damage": Category(0.10, -0.3, (9, 16), 0.6, 0.1, 12.0),
    "Illegal dumping": Category(0.08, -0.6, (6.5, 9), 0.9, 0.0, 4.0),
    "Broken streetlight": Category(0.07, -0.3, (20.5,), 0.9, -0.25, 6.0),
    "Blocked drain": Category(0.06, -0.1, (8, 14, 17), 0.9, 0.7, 2.5),
}


class Hotspot(NamedTuple):
    name: str
    shape: shapely.Point | shapely.LineString
    spread: float  # the standard deviation of its cases around the shape, in metres
    cases: int
    category: str  # of most of its cases
    start: str = "2024-01-01"
    end: str = "2025-12-31"
    final_rate: float = 1.0  # its rate at the end, over its rate at the start


# fmt: off
HOTSPOTS = {
    "round": Hotspot("Night market", shapely.Point(-1450, 1750), 95, 1150, "Street vending"),
    "curved": Hotspot("River bend", plan.EMBANKMENT, 32, 1900, "Litter"),
    "new": Hotspot(
        "Building site", shapely.Point(-4650, 1950), 85, 450, "Illegal dumping",
        start="2025-10-01"),
    "fading": Hotspot(
        "Worn-out streets", shapely.Point(3350, 2350), 90, 800, "Road damage",
        end="2025-06-30", final_rate=0.1),
}
# fmt: on

# Single addresses with many cases of one category: busy, but no hotspot.
REPEAT_ADDRESSES = [(150, "Noise"), (110, "Illegal parking"), (80, "Litter"), (60, "Noise")]


def draw_cases(city: City, random: RandomState) -> pd.DataFrame:
    """Every case in order of time, with what it was drawn for in the column `source`."""
    addresses = _addresses(city, random)
    parts = [_everyday(addresses, random)]
    parts += [_planted(kind, spot, city, random) for kind, spot in HOTSPOTS.items()]
    for count, category in REPEAT_ADDRESSES:
        address = addresses[random.choice(len(addresses), p=_shares(_bustle(addresses)))]
        parts.append(_cases("repeat", np.tile(address, (count, 1)), [category] * count, random))
    cases = pd.concat(parts).sort_values("opened", kind="stable", ignore_index=True)

    xy = cases[["x", "y"]].to_numpy()
    district = _nearest(xy, city.districts)
    cases["case_id"] = [f"GEN-{number:05}" for number in range(1, len(cases) + 1)]
    cases["street"] = city.street_names[_nearest(xy, city.streets)]
    cases["district"] = np.array([each.name for each in plan.DISTRICTS])[district]
    cases[["longitude", "latitude"]] = plan.to_lonlat(xy).round(5)
    _close(cases, random.uniform(0.7, 1.6, len(plan.DISTRICTS))[district], random)
    return cases


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)


def _nearest(xy: np.ndarray, shapes: np.ndarray | list[shapely.Geometry]) -> np.ndarray:
    """The index of each point's nearest shape; at a corner that two share, the earlier one's."""
    point, shape = shapely.STRtree(shapes).query_nearest(shapely.points(xy))
    return np.minimum.reduceat(shape, np.unique(point, return_index=True)[1])


def _on_land(xy: np.ndarray) -> np.ndarray:
    return xy[shapely.contains_xy(plan.EDGE, xy) & ~shapely.contains_xy(UNBUILT, xy)]


def _along(lines: np.ndarray | shapely.LineString, count: int, random: RandomState) -> np.ndarray:
    points = shapely.line_interpolate_point(lines, random.uniform(size=count), normalized=True)
    return shapely.get_coordinates(points)


def _addresses(city: City, random: RandomState) -> np.ndarray:
    frontage = shapely.length(city.streets)
    frontage[len(city.side_streets) :] *= 2.2  # main streets are lined with shops
    streets = random.choice(city.streets, ADDRESSES, p=_shares(frontage))
    return _on_land(_along(streets, ADDRESSES, random) + random.normal(0, 11, (ADDRESSES, 2)))


def _bell(xy: np.ndarray, centre: np.ndarray, spread: float) -> np.ndarray:
    return np.exp(-((xy - centre) ** 2).sum(axis=1) / (2 * spread**2))


def _bustle(xy: np.ndarray) -> np.ndarray:
    """How busy each place is: about 1 in a suburb, and less towards the city's edge."""
    bustle = np.ones(len(xy))
    for district in plan.DISTRICTS:
        bustle += district.bustle * _bell(xy, np.array(district.centre), 270 + 25 * district.bustle)
    inland = shapely.distance(shapely.points(xy), plan.EDGE.exterior)
    return bustle * np.interp(inland, [0, 1200], [0.3, 1])


def _everyday(addresses: np.ndarray, random: RandomState) -> pd.DataFrame:
    bustle = _bustle(addresses)
    habit = random.gamma(1.5, size=len(addresses))  # some addresses report far more than others
    for corner in addresses[random.choice(len(addresses), BUSY_CORNERS)]:
        if not any(spot.shape.dwithin(shapely.Point(corner), 700) for spot in HOTSPOTS.values()):
            habit *= 1 + random.uniform(1, 3) * _bell(addresses, corner, random.uniform(70, 150))
    counts = random.multinomial(EVERYDAY_CASES, [each.share for each in CATEGORIES.values()])
    chosen = [
        random.choice(len(addresses), count, p=_shares(habit * bustle ** (1 + each.central / 2)))
        for count, each in zip(counts, CATEGORIES.values(), strict=True)
    ]
    categories = np.repeat(list(CATEGORIES), counts).tolist()
    return _cases("everyday", addresses[np.concatenate(chosen)], categories, random)


def _planted(kind: str, spot: Hotspot, city: City, random: RandomState) -> pd.DataFrame:
    count = 2 * spot.cases
    if isinstance(spot.shape, shapely.LineString):
        xy = _along(spot.shape, count, random) + random.normal(0, spot.spread, (count, 2))
    else:
        xy = random.normal(spot.shape.coords[0], spot.spread, (count, 2))
        to_street = shapely.shortest_line(
            shapely.points(xy), city.streets[_nearest(xy, city.streets)]
        )
        xy = (xy + shapely.get_coordinates(to_street)[1::2]) / 2
    addresses = _on_land(xy)
    xy = addresses[random.randint(len(addresses), size=spot.cases)]

    mix = [each.share + 4 * (name == spot.category) for name, each in CATEGORIES.items()]
    categories = random.choice(list(CATEGORIES), spot.cases, p=_shares(np.array(mix))).tolist()
    active = DAYS.slice_indexer(spot.start, spot.end)
    rate = np.zeros(len(DAYS))
    rate[active] = np.linspace(1, spot.final_rate, len(DAYS[active]))
    return _cases(kind, xy, categories, random, rate)


def _cases(
    source: str,
    xy: np.ndarray,
    categories: list[str],
    random: RandomState,
    daily_rate: np.ndarray | float = 1.0,
) -> pd.DataFrame:
    """Cases at these places, each opened in its category's own season, weekday and hour."""
    cases = pd.DataFrame({"source": source, "x": xy[:, 0], "y": xy[:, 1], "category": categories})
    season = np.cos(2 * np.pi * (DAYS.day_of_year.to_numpy() - 196) / 365)
    minutes = np.zeros(len(cases), dtype=np.int64)
    for name, category in CATEGORIES.items():
        rows = np.flatnonzero(cases["category"] == name)
        week = np.where(DAYS.day_of_week >= 5, category.weekend, 1)
        rate = daily_rate * week * (1 + category.summer * season)
        day = random.choice(len(DAYS), len(rows), p=_shares(rate))
        hour = random.normal(random.choice(category.peak_hours, len(rows)), 1.7)
        off_peak = random.uniform(size=len(rows)) < 0.2
        hour[off_peak] = random.normal(14, 4.5, off_peak.sum())
        minutes[rows] = day * 1440 + np.floor(hour * 60) % 1440
    return cases.assign(opened=DAYS[0] + pd.to_timedelta(minutes, unit="min"))


def _close(cases: pd.DataFrame, slowness: np.ndarray, random: RandomState) -> None:
    """Add each case's status and closing time, as they stood at the end of the last day."""
    usual = np.array([CATEGORIES[name].days_to_close for name in cases["category"]])
    days = usual * slowness * random.lognormal(0, 1, len(cases))
    days[random.uniform(size=len(cases)) < 0.03] *= 150  # a backlog of forgotten cases
    closed = cases["opened"] + pd.to_timedelta(np.ceil(np.minimum(days, 999) * 1440), unit="min")
    still_open = closed >= DAYS[-1] + pd.Timedelta(days=1)
    cases["closed"] = closed.mask(still_open)
    cases["status"] = np.where(still_open, "Open", "Closed")
