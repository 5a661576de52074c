"""A generated town, and ways to split it into files and compare its clusters."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from clustering.cases.ground.projection import Projection
from clustering.distributed.archive import open_archive
from clustering.distributed.parquet_files import LEAST_ROW_BYTES
from clustering.settings import Settings

PROJECTION = Projection(8.0, 47.0)
ROWS = 3000


def town():
    """Generated cases on repeated addresses. The first quarter are graffiti without weight."""
    random = np.random.default_rng(0)
    places = random.normal(0, 1500, (8, 2)).repeat(150, axis=0) + random.normal(0, 200, (1200, 2))
    lon, lat = PROJECTION.to_lonlat(places[random.integers(1200, size=ROWS)]).T
    later = np.arange(ROWS) >= ROWS // 4
    return pa.table(
        {
            "number": np.arange(ROWS),
            "longitude": lon,
            "latitude": lat,
            "category": np.where(later, random.choice(["Litter", "Noise"], ROWS), "Graffiti"),
            "hours": random.integers(1, 9, ROWS) * later / 4,
        }
    )


def write_parts(table, folder, count):
    paths = [folder / f"{number:02}.parquet" for number in range(count)]
    for path, rows in zip(paths, np.array_split(np.arange(len(table)), count), strict=True):
        pq.write_table(table.take(rows), path)
    return paths


def archive_of(session, paths, **settings):
    """Open the files with a partition for each."""
    tables = map(pq.read_table, paths)
    largest = max(max(table.nbytes, LEAST_ROW_BYTES * len(table)) for table in tables)
    archive = open_archive(session, paths, Settings().changed(**settings), int(1.2 * largest))
    assert archive.partitions == len(paths)
    return archive


def assert_same_columns(found, expected):
    assert list(found) == list(expected)
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=1e-9, err_msg=name)
