"""Whether pairs of numbers suit their coordinate system, and which of the two is the latitude."""

import re

import numpy as np

from clustering.cases.coordinates.systems import System, ask_for_crs
from clustering.cases.options import NeedsAnswer, Question
from clustering.cases.times.zones import zone_at
from clustering.spatial.kernels import Floats

# Degrees around a system's official area. Countries do use one well outside it.
_MARGINS = (0.5, 10)
_ANTARCTICA = -60


def are_degrees(points: Floats) -> bool:
    """Whether most pairs could be degrees, in one order or the other."""
    size = np.abs(points)
    return bool(np.mean((size.min(axis=1) <= 90) & (size.max(axis=1) <= 360)) >= 0.5)


def settle_order(
    points: Floats, system: System, said: bool | None, chosen: bool | None, columns: str
) -> bool:
    """Return whether the latitude, or northing, comes first in a sample of `points`.

    The user's `chosen` order stands if it is possible. The values overrule what the names `said`.
    """
    _check_units(points, system, columns)
    if said is not None and not system.projected and _casts_doubt(points, said):
        said = None
    orders = (False, True) if chosen is None else (chosen,)
    for margin in _MARGINS:
        possible = [order for order in orders if _suits(points, order, system, margin)]
        if len(possible) == 1:
            return possible[0]
        if possible:
            return _break_tie(points, system, said, columns)
    if chosen is not None and _suits(points, not chosen, system, margin):
        raise _ask_order(f"The order chosen for {columns} is impossible", points, system)
    raise ask_for_crs(
        f"In {system.name} the cases would lie far outside the area that it covers; "
        "check the coordinate system, and which columns are x and y."
    )


def _break_tie(points: Floats, system: System, said: bool | None, columns: str) -> bool:
    """Both orders are on the globe. Swapped, many cities lie on the open sea or in Antarctica."""
    ashore = None if system.projected else _order_ashore(points)
    if ashore is None or ashore == said:
        if said is None:
            raise _ask_order(f"Nothing says which number in {columns} is which", points, system)
        return said
    if said is not None and np.median(points[:, 0 if said else 1]) > _ANTARCTICA:
        raise _ask_order(f"Read as named, {columns} put the cases at sea", points, system)
    return ashore


def _order_ashore(points: Floats) -> bool | None:
    """Return whether the latitude is first, if one order is inhabited and the other nowhere."""
    some = points[:: len(points) // 25 + 1]
    shares = {
        order: np.mean([_is_inhabited(*pair) for pair in (some[:, ::-1] if order else some)])
        for order in (False, True)
    }
    return next((order for order in shares if shares[order] > 0.5 and not shares[not order]), None)


def _is_inhabited(lon: float, lat: float) -> bool:
    return _ANTARCTICA < lat <= 90 and "Etc/" not in zone_at(lon, lat)


def _casts_doubt(points: Floats, lat_first: bool) -> bool:
    """Whether many latitudes pass 90 and no longitude does, as in a swapped file of all the US."""
    lon, lat = np.abs(points[:, ::-1] if lat_first else points).T
    beyond = np.unique(lat[(lat > 90) & (lat <= 180)])
    return len(beyond) >= max(10, len(lat) / 20) and lon.max() <= 90


def _suits(points: Floats, lat_first: bool, system: System, margin: float) -> bool:
    points = points[:, ::-1] if lat_first else points
    if not system.projected and np.mean(np.abs(points[:, 1]) > 90) > 0.5:
        return False
    return system.covers(points, margin)


def _check_units(points: Floats, system: System, columns: str) -> None:
    if system.projected and are_degrees(points):
        raise ask_for_crs(
            f"The numbers in {columns} are degrees, but {system.name} is a projected system; "
            "leave the coordinate system out."
        )
    if not system.projected and not are_degrees(points):
        # A spreadsheet set to another language turns 52.512345 into 52.512.345.
        lost = ", or degrees that lost their decimal mark" * bool(re.search("(?i)lat", columns))
        raise ask_for_crs(
            f"The numbers in {columns} are projected coordinates{lost or ', not degrees'}; "
            "give their coordinate system (CRS) as the publisher states it, such as EPSG:2056."
        )


def _ask_order(cause: str, points: Floats, system: System) -> NeedsAnswer:
    def middle(pairs: Floats) -> str:
        lon, lat = np.median(system.to_wgs84(pairs) if system.to_wgs84 else pairs, axis=0)
        north, east = "S" if lat < 0 else "N", "W" if lon < 0 else "E"
        return f"cases around {abs(lat):.2f}°{north}, {abs(lon):.2f}°{east}"

    up, across = ("northing", "easting") if system.projected else ("latitude", "longitude")
    choices = (
        ("yes", f"{up.title()} first: {middle(points[:, ::-1])}"),
        ("no", f"{across.title()} first: {middle(points)}"),
    )
    return NeedsAnswer(
        Question(f"{cause}; say whether the {up} comes first.", "lat_first", choices)
    )
