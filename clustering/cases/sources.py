"""A path, an upload or a data frame, opened as one table."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from clustering.cases.delimited import check_size, read_delimited
from clustering.cases.options import ReadOptions, Upload
from clustering.errors import CaseheatError

GEOMETRY_X, GEOMETRY_Y = "geometry_x", "geometry_y"


@dataclass(frozen=True)
class Source:
    """A source's rows as written, and what it says about itself."""

    name: str
    digest: str
    table: pa.Table
    malformed: tuple[str, ...] = ()  # The text of the rows that could not be split into columns.
    crs: str | None = None
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()  # All the sheets or layers on offer.


def open_source(source: Any, options: ReadOptions) -> Source:
    """Open a path, an `Upload`, a DataFrame or a GeoDataFrame."""
    if isinstance(source, str | os.PathLike):
        source = _load(Path(source).expanduser())
    if isinstance(source, Upload):
        table, malformed = read_delimited(source.data)
        digest = hashlib.sha256(source.data).hexdigest()
        return Source(source.name, digest, _name_apart(table), malformed)
    return _from_frame(source)


def _load(path: Path) -> Upload:
    try:
        check_size(path.stat().st_size)
        return Upload(path.name, path.read_bytes())
    except OSError as error:
        raise CaseheatError(f"Cannot open {path} ({error.strerror}); check the path.") from None


def _from_frame(frame: Any) -> Source:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise CaseheatError(
            f"Cases cannot be read from a {type(frame).__name__}; give a path or a data frame."
        )
    crs = None
    if geometry := getattr(frame, "active_geometry_name", None):
        crs = frame.crs.to_wkt() if frame.crs else None
        points = frame.geometry.where(~frame.geometry.is_empty)
        if (points.geom_type.dropna() != "Point").any():
            raise CaseheatError(
                "Some geometries are not points; convert them first, "
                "for example with representative_point()."
            )
        frame = frame.drop(columns=geometry).assign(**{GEOMETRY_X: points.x, GEOMETRY_Y: points.y})
    columns = [_to_arrow(column) for _, column in frame.items()]
    table = _name_apart(pa.table(columns, names=[str(name) for name in frame.columns]))
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    digest = hashlib.sha256(stream.getvalue())
    digest.update(str(crs).encode())
    return Source("data frame", digest.hexdigest(), table, crs=crs)


def _to_arrow(column: Any) -> pa.Array:
    mixed = column.dtype in ("object", "category") or column.dtype.name == "geometry"
    return pa.array(column.astype("string") if mixed else column, from_pandas=True)


def _name_apart(table: pa.Table) -> pa.Table:
    """Number the columns that repeat an earlier name, so that each can be chosen."""
    names: dict[str, None] = {}
    for written in table.column_names:
        name, copy = written, 1
        while name in names:
            copy += 1
            name = f"{written} ({copy})"
        names[name] = None
    return table.rename_columns(list(names))
