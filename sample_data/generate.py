"""Writes the sample's three files: `python -m sample_data.generate`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from sample_data import BACKDROP, CASES, TRUTH, plan
from sample_data.city import WATER, City, lay_out
from sample_data.records import HOTSPOTS, draw_cases

SEED = 2024
LABEL = "Generated data. Heronmere, its places and its cases are fictional."
COLUMNS = "case_id opened closed category status street district longitude latitude"


def generate(folder: Path) -> None:
    # Unlike NumPy's newer generators, RandomState gives the same numbers in every release.
    random = np.random.RandomState(SEED)
    city = lay_out(random)
    cases = draw_cases(city, random)
    cases[COLUMNS.split()].to_csv(
        folder / CASES.name,
        index=False,
        date_format="%Y-%m-%d %H:%M",
        float_format="%.5f",
        lineterminator="\n",
        compression={"method": "gzip", "mtime": 0},
    )
    (folder / BACKDROP.name).write_text(json.dumps(_backdrop(city), separators=(",", ":")) + "\n")
    (folder / TRUTH.name).write_text(json.dumps(_truth(cases), indent=1) + "\n")


def _geometry(shape: shapely.Geometry) -> dict[str, Any]:
    shape = shapely.orient_polygons(shapely.normalize(shape))
    return shapely.transform(shape, lambda xy: plan.to_lonlat(xy).round(5)).__geo_interface__


def _feature(kind: str, name: str, shape: shapely.Geometry, **more: int) -> dict[str, Any]:
    properties = {"kind": kind, "name": name, **more}
    return {"type": "Feature", "properties": properties, "geometry": _geometry(shape)}


def _backdrop(city: City) -> dict[str, Any]:
    """The map's features in drawing order, so that main streets bridge the river."""
    features = [
        _feature("district", district.name, shape, population=district.population)
        for district, shape in zip(plan.DISTRICTS, city.districts, strict=True)
    ]
    features += [_feature("park", name, shape) for name, shape in plan.PARKS.items()]
    features += [
        _feature("river", plan.RIVER_NAME, WATER),
        _feature("street", "Side streets", shapely.MultiLineString(city.side_streets)),
    ]
    features += [_feature("main street", name, line) for name, line in plan.MAIN_STREETS.items()]
    return {"type": "FeatureCollection", "description": LABEL, "features": features}


def _truth(cases: pd.DataFrame) -> dict[str, Any]:
    hotspots = []
    for kind, spot in HOTSPOTS.items():
        planted = cases[cases["source"] == kind]
        on_shape = shapely.shortest_line(spot.shape, spot.shape.centroid).coords[0]
        hotspots.append(
            {
                "kind": kind,
                "name": spot.name,
                "centre": plan.to_lonlat(np.array(on_shape)).round(5).tolist(),
                "geometry": _geometry(spot.shape),
                "radius_metres": 2.5 * spot.spread,
                "start": spot.start,
                "end": spot.end,
                "category": spot.category,
                "cases": len(planted),
                "addresses": len(planted.drop_duplicates(["longitude", "latitude"])),
            }
        )
    repeats = cases[cases["source"] == "repeat"].value_counts(["longitude", "latitude", "category"])
    return {
        "description": LABEL,
        "hotspots": hotspots,
        "repeat_addresses": repeats.reset_index(name="cases").to_dict("records"),
        "district_centres": {
            district.name: plan.to_lonlat(np.array(district.centre)).round(5).tolist()
            for district in plan.DISTRICTS
        },
    }


if __name__ == "__main__":
    generate(CASES.parent)
