"""The coordinate systems that a file can be in."""


def list_systems() -> tuple[tuple[str, str], ...]:
    """Return each system's code and label."""
    from pyproj.database import query_crs_info

    return tuple((f"EPSG:{i.code}", i.name) for i in query_crs_info("EPSG"))
