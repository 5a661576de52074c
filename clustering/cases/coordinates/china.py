"""GCJ-02 (Amap, Tencent) and BD-09 (Baidu): WGS84 shifted by some hundred metres within China."""

from collections.abc import Callable

import numpy as np

from clustering.spatial.kernels import Floats

AREA = (72.004, 0.8293, 137.8347, 55.8271)  # West, south, east, north. Nothing is shifted beyond.
_RADIUS, _ECCENTRICITY_SQUARED = 6378245.0, 0.00669342162296594323  # Krasovsky's ellipsoid.


def gcj02_from_wgs84(lonlat: Floats) -> Floats:
    lon, lat = lonlat.T
    x, y = lon - 105, lat - 35

    def waves(along: Floats, *terms: tuple[float, float]) -> Floats:
        sines = [size * np.sin(along * np.pi / length) for size, length in terms]
        return np.sum(sines, axis=0) * 2 / 3

    ripple = waves(x, (20, 1 / 6), (20, 1 / 2))
    east = 300 + x + 2 * y + 0.1 * x * x + 0.1 * x * y + 0.1 * np.sqrt(np.abs(x))
    east += ripple + waves(x, (20, 1), (40, 3), (150, 12), (300, 30))
    north = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * np.sqrt(np.abs(x))
    north += ripple + waves(y, (20, 1), (40, 3), (160, 12), (320, 30))

    squash = 1 - _ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    parallel = _RADIUS / np.sqrt(squash) * np.cos(np.radians(lat))
    meridian = _RADIUS * (1 - _ECCENTRICITY_SQUARED) / squash**1.5
    return lonlat + np.degrees(np.column_stack((east / parallel, north / meridian)))


def bd09_from_gcj02(lonlat: Floats) -> Floats:
    lon, lat = lonlat.T
    radius = np.hypot(lon, lat) + 2e-5 * np.sin(np.radians(3000 * lat))
    angle = np.arctan2(lat, lon) + 3e-6 * np.cos(np.radians(3000 * lon))
    return np.column_stack((radius * np.cos(angle) + 0.0065, radius * np.sin(angle) + 0.006))


def wgs84_from_gcj02(lonlat: Floats) -> Floats:
    return _undo(gcj02_from_wgs84, lonlat)


def wgs84_from_bd09(lonlat: Floats) -> Floats:
    return _undo(lambda points: bd09_from_gcj02(gcj02_from_wgs84(points)), lonlat)


def _undo(shift: Callable[[Floats], Floats], lonlat: Floats) -> Floats:
    """Find the points that `shift` takes to `lonlat`. Each round cuts the error about 40-fold."""
    inside = ((lonlat >= AREA[:2]) & (lonlat <= AREA[2:])).all(axis=1)
    shifted = guess = lonlat[inside]
    for _ in range(4):
        guess = guess + (shifted - shift(guess))
    result = lonlat.copy()
    result[inside] = guess
    return result
