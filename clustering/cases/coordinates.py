"""Two columns of coordinates, in any system, as WGS84 longitude and latitude."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from clustering.cases.audit import Ledger, Reason
from clustering.cases.options import NeedsAnswer, Question
from clustering.cases.projection import transform, unwrap
from clustering.cases.roles import Roles
from clustering.cases.values import read_numbers
from clustering.errors import CaseheatError
from clustering.spatial.kernels import Floats, run_each

WGS84 = "EPSG:4326"
_AREA_MARGIN = 10  # Degrees. Countries do use a system somewhat outside its official area.


@lru_cache(maxsize=32)
def find_crs(name: str) -> CRS:
    """Return the system that a code, a PROJ string or WKT names."""
    try:
        crs = CRS(f"EPSG:{name}" if name.isdigit() else name)
        if crs.is_projected or crs.is_geographic:
            _to_wgs84(crs)
            return crs
    except ProjError:
        pass
    raise _ask(
        f"{name[:60]!r} is not a known coordinate system for maps; give a code such as EPSG:2056."
    )


@lru_cache(maxsize=32)
def _to_wgs84(crs: CRS) -> Transformer:
    return Transformer.from_crs(crs, WGS84, always_xy=True)


def read_lonlat(
    table: pa.Table, roles: Roles, name: str | None, lat_first: bool | None, ledger: Ledger
) -> tuple[Floats, bool]:
    """Return (n, 2) degrees for every row, and enter the rows that have none in the ledger."""
    crs = find_crs(name) if name else None
    (x, no_x), (y, no_y) = run_each(read_numbers, (table[roles.x], table[roles.y]))
    ledger.exclude(no_x | no_y, Reason.NO_COORDINATES)
    ledger.exclude(~(np.isfinite(x) & np.isfinite(y)), Reason.UNREADABLE)
    ledger.exclude((x == y) & ((x == 0) | (x == -1)), Reason.PLACEHOLDER)
    rows = ledger.rows()
    _check_units(x[rows], y[rows], crs, f"{roles.x!r} and {roles.y!r}")
    lonlat = np.column_stack((x, y))
    if crs is not None and crs != find_crs(WGS84):
        lonlat = _convert(lonlat, crs)
        _check_area(lonlat.take(rows, axis=0), crs)
    inside = (np.abs(lonlat[:, 0]) <= 180) & (np.abs(lonlat[:, 1]) <= 90)
    ledger.exclude(~inside, Reason.OUT_OF_RANGE)
    return lonlat, False


def _convert(points: Floats, crs: CRS) -> Floats:
    """Convert each distinct point once: addresses repeat, and a datum shift is slow."""
    pairs = pa.Array.from_buffers(pa.binary(16), len(points), [None, pa.py_buffer(points)])
    encoded = pairs.dictionary_encode()
    distinct = np.frombuffer(encoded.dictionary.buffers()[1], count=2 * len(encoded.dictionary))
    return transform(_to_wgs84(crs), distinct).take(encoded.indices.to_numpy(), axis=0)


def _check_units(x: Floats, y: Floats, crs: CRS | None, columns: str) -> None:
    def mostly(holds: np.ndarray) -> bool:
        return bool(np.count_nonzero(holds) > len(holds) / 2)

    x, y = np.abs(x), np.abs(y)
    if crs is not None and crs.is_projected:
        if mostly((x <= 180) & (y <= 90)):
            raise _ask(
                f"{columns} hold degrees, but {crs.name} is a projected system; "
                "leave the coordinate system out."
            )
    elif mostly((x <= 90) & (y > 90) & (y <= 180)):
        raise CaseheatError(
            f"{columns} seem to be swapped, since a latitude cannot pass 90; "
            "choose the longitude as x and the latitude as y."
        )
    elif mostly((x > 180) | (y > 90)):
        raise _ask(
            f"{columns} hold projected coordinates, not degrees; give their coordinate system "
            "(CRS) as the publisher states it, in a form such as EPSG:2056."
        )


def _check_area(lonlat: Floats, crs: CRS) -> None:
    area = crs.area_of_use
    if area is None:
        return
    width = area.east - area.west + 360 * (area.east < area.west)
    lon, lat = np.clip(lonlat.T, -999, 999)  # A point that cannot be converted is infinite.
    middle = area.west + width / 2
    inside = np.abs(unwrap(lon, middle) - middle) <= width / 2 + _AREA_MARGIN
    inside &= (lat >= area.south - _AREA_MARGIN) & (lat <= area.north + _AREA_MARGIN)
    if np.count_nonzero(inside) < len(inside) / 2:
        raise _ask(
            f"In {crs.name} the cases would lie far outside the area that it covers; "
            "check the coordinate system, and which columns are x and y."
        )


def _ask(message: str) -> NeedsAnswer:
    return NeedsAnswer(Question(message, "crs"))
