"""Shapes in metres, as valid RFC 7946 shapes in WGS84."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustering.cases.ground.projection import Projection, unwrap
from clustering.spatial.kernels import Floats


def to_wgs84(shapes: NDArray[Any], projection: Projection) -> NDArray[Any]:
    """Return shapely polygons in degrees, cut at longitude 180 and wound anticlockwise."""
    import shapely

    def convert(points: Floats) -> Floats:
        # PROJ's inverse is off by tenths of a millimetre, enough to move a border past a case.
        drift = projection.to_metres(projection.to_lonlat(points)) - points
        return unbroken_lonlat(points - drift, projection)

    shapes = shapely.transform(shapes, convert)
    # Projecting bends long sides a little, which can make rings that nearly touched cross.
    bent = ~shapely.is_valid(shapes)
    shapes[bent] = shapely.make_valid(shapes[bent], method="structure", keep_collapsed=False)
    for number in np.flatnonzero(np.abs(shapely.bounds(shapes)[:, ::2]).max(axis=1) > 180):
        shapes[number] = _cut_at_180(shapes[number])
    single = shapely.get_num_geometries(shapes) == 1
    shapes[single] = shapely.get_geometry(shapes[single], 0)
    return shapely.orient_polygons(shapes)


def unbroken_lonlat(points: Floats, projection: Projection) -> Floats:
    """Let longitudes run past ±180, so that a ring across that line stays in one piece."""
    lonlat = projection.to_lonlat(points)
    lonlat[:, 0] = unwrap(lonlat[:, 0], projection.lon)
    return lonlat


def _cut_at_180(shape: Any) -> Any:
    import shapely
    from shapely.affinity import translate

    world = shapely.box(-180, -90, 180, 90)
    parts = shapely.get_parts([translate(shape, turn) & world for turn in (-360, 0, 360)])
    return shapely.MultiPolygon([part for part in parts if part.area > 0])
