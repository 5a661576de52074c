"""The coordinate systems that a file can be in."""

import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
from pyproj import CRS, Transformer
from pyproj.datadir import get_data_dir
from pyproj.exceptions import ProjError

from clustering.cases.coordinates import china
from clustering.cases.ground.projection import transform, unwrap
from clustering.cases.options import NeedsAnswer, Question
from clustering.spatial.kernels import Floats


@dataclass(frozen=True)
class System:
    """What the reader needs to know of a coordinate system."""

    name: str
    projected: bool = False
    area: tuple[float, float, float, float] | None = None  # West, south, east, north.
    to_wgs84: Callable[[Floats], Floats] | None = None  # None for WGS84 itself.

    def covers(self, points: Floats, margin: float) -> bool:
        """Whether most of `points`, in this system, lie within `margin` degrees of its area."""
        lonlat = self.to_wgs84(points) if self.to_wgs84 else points
        lon, lat = np.clip(lonlat.T, -999, 999)  # A point that cannot be converted is infinite.
        west, south, east, north = self.area or (-180, -90, 180, 90)
        width = east - west + 360 * (east < west)
        middle = west + width / 2
        inside = np.abs(unwrap(lon, middle) - middle) <= width / 2 + margin
        return bool(np.mean(inside & (lat >= south - margin) & (lat <= north + margin)) >= 0.5)


WGS84 = System("WGS 84")
_BY_NAME = {
    "GCJ02": System("GCJ-02", area=china.AREA, to_wgs84=china.wgs84_from_gcj02),
    "BD09": System("BD-09", area=china.AREA, to_wgs84=china.wgs84_from_bd09),
} | dict.fromkeys(("", "4326", "EPSG4326", "WGS84", "OGCCRS84"), WGS84)

_UNITS = {"Meter": "metre", "Foot": "foot", "Foot_US": "US survey foot"}
_CATALOGUE = """
    SELECT crs.auth_name || ':' || crs.code, crs.name, unit.name, crs.text_definition,
        coalesce(min(extent.description), '')
    FROM (
        SELECT 'projected_crs' AS kind, auth_name, code, name, text_definition,
            coordinate_system_auth_name AS axes_auth_name, coordinate_system_code AS axes_code
        FROM projected_crs WHERE NOT deprecated OR auth_name = 'ESRI'
        UNION ALL
        SELECT 'geodetic_crs', auth_name, code, name, text_definition,
            coordinate_system_auth_name, coordinate_system_code
        FROM geodetic_crs WHERE type = 'geographic 2D' AND NOT deprecated AND auth_name = 'EPSG'
    ) AS crs
    LEFT JOIN axis ON (axis.coordinate_system_auth_name, axis.coordinate_system_code)
        = (axes_auth_name, axes_code) AND coordinate_system_order = 1
    LEFT JOIN unit_of_measure AS unit ON (unit.auth_name, unit.code) = (uom_auth_name, uom_code)
    LEFT JOIN usage ON (object_table_name, object_auth_name, object_code)
        = (kind, crs.auth_name, crs.code)
    LEFT JOIN extent ON (extent.auth_name, extent.code) = (extent_auth_name, extent_code)
    WHERE crs.auth_name IN ('EPSG', 'ESRI')
    GROUP BY crs.auth_name, crs.code
"""


def ask_for_crs(message: str) -> NeedsAnswer:
    return NeedsAnswer(Question(message, "crs"))


@lru_cache(maxsize=32)
def find_system(crs: str | None) -> System:
    """Return the system that a code, a PROJ string, WKT, GCJ-02 or BD-09 names. None is WGS84."""
    name = str(crs or "").strip()
    if known := _BY_NAME.get(re.sub(r"[\s:_-]", "", name).upper()):
        return known
    if code := re.fullmatch(r"(EPSG|ESRI)?[\s:]*(\d+)", name, re.IGNORECASE):
        authority = code[1] or ("ESRI" if code[2][:2] == "10" and len(code[2]) == 6 else "EPSG")
        name = f"{authority.upper()}:{code[2]}"
    try:
        # PROJ would take a loose name, such as "Amersfoort", for whichever system is most alike.
        found = CRS(name) if re.search(r"[:=\[{]", name) else None
        if found and (found.is_projected or found.is_geographic):
            return _describe(found)
    except ProjError:
        pass
    raise ask_for_crs(
        f"{name[:60]!r} is not a known coordinate system for maps; give a code such as EPSG:2056."
    )


def _describe(crs: CRS) -> System:
    if crs.equals("EPSG:4326", ignore_axis_order=True):
        return WGS84
    transformer = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    area = crs.area_of_use.bounds if crs.area_of_use else None
    return System(crs.name, crs.is_projected, area, partial(transform, transformer))


@cache
def list_systems() -> tuple[tuple[str, str], ...]:
    """Return each system's code, and a label with its name, unit and area to search in."""
    systems = [
        ("GCJ-02", "GCJ-02 · Amap, Tencent 高德 腾讯 · degree · China"),
        ("BD-09", "BD-09 · Baidu 百度 · degree · China"),
    ]
    # Through pyproj, the units alone take five seconds, since each system has to be built.
    database = Path(get_data_dir().split(os.pathsep)[0], "proj.db").resolve()
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        for code, name, unit, definition, area in connection.execute(_CATALOGUE):
            unit = unit or re.findall(r'UNIT\["([^"]+)', definition)[-1]
            unit = _UNITS.get(unit.split(" (")[0], unit.split(" (")[0])
            systems.append((code, f"{code} · {name} · {unit} · {area[:100]}".replace("_", " ")))
    return tuple(systems)
