"""What every format is read into, and the limits on its size."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa
from numpy.typing import NDArray

from clustering.errors import CaseheatError

MAX_BYTES = 2 * 10**9
MAX_UNPACKED = 4 * 10**9
MAX_COLUMNS = 2000
FORMATS = "CSV, Excel, Parquet, JSON, GeoJSON, GeoPackage or a zipped shapefile"


@dataclass(frozen=True)
class Part:
    """The rows of one file, sheet or layer."""

    table: pa.Table
    geometry: NDArray | None = None  # A Shapely geometry of any type, or None, for each row.
    crs: str | None = None
    malformed: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sheet:
    """A table that a file offers. The name is empty in formats that hold only one."""

    name: str
    read: Callable[[], Part]
    cases: bool = True  # False for a layer that holds no points.


class NoTable(CaseheatError):
    """The file is sound, but holds no table. An archive may hold such files beside its data."""


class Allowance:
    """Counts the bytes unpacked from one source, however its archives are nested."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, size: int) -> None:
        self._spent += size
        if self._spent > MAX_UNPACKED:
            raise CaseheatError(
                f"The data unpacks to over {MAX_UNPACKED / 1e9:g} GB, which is the limit; "
                "export fewer columns or a shorter period, or read CSV or Parquet with --scheduler."
            )


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise CaseheatError(
            f"The data is over {MAX_BYTES / 1e9:g} GB, which is the limit; "
            "compress it, or export fewer columns or a shorter period."
        )


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise CaseheatError(
            f"The file has over {MAX_COLUMNS:,} columns, which is the limit; export fewer."
        )


def check_crs(stated: str | None) -> str | None:
    """Pass on a file's coordinate system, unless it could make PROJ open another file."""
    if stated and re.search(r'(?i)=|PARAMETERFILE|_GRIDS|"value"\s*:\s*"|\\u00[0-7]', stated):
        raise CaseheatError(
            "The file's coordinate system depends on another file or a PROJ string; "
            "export it in a system that has an EPSG code."
        )
    return stated


def unrelated(what: str) -> NoTable:
    return NoTable(f"The file is {what}; export the cases as {FORMATS}.")


def damaged(kind: str) -> CaseheatError:
    return CaseheatError(f"The {kind} is cut off or damaged; download or export it again.")


@contextmanager
def intact(kind: str, *errors: type[BaseException]) -> Iterator[None]:
    """Report a library's `errors` as damage to the file."""
    try:
        yield
    except CaseheatError:
        raise
    except BaseException as error:
        # A panic in a Rust library has no class that can be imported.
        if isinstance(error, errors) or type(error).__name__ == "PanicException":
            raise damaged(kind) from error
        raise
