"""What an archive's files have in common, whatever their format."""

import glob
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from clustering.cases.formats.detect import naming
from clustering.cases.formats.parts import Part
from clustering.cases.paths import cannot_open, expanded, shown_name
from clustering.errors import CaseheatError


@dataclass(frozen=True)
class Listed:
    """A file as the client sees it. Each worker must see the same at the same path."""

    path: Path
    name: str
    size: int

    @property
    def rough_bytes(self) -> int:
        """A guess at the unpacked size, which decides only how the first look is shared out."""
        return self.size * (1 if self.path.suffix.lower() in (".csv", ".tsv", ".txt") else 5)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Check the file, and name it in any refusal."""
        try:
            with naming(self.name):
                if self.path.stat().st_size != self.size:
                    raise CaseheatError(
                        "The file has changed, or a worker has another copy of it; "
                        "run this again once all have the same."
                    )
                yield
        except OSError as error:
            raise CaseheatError(
                f"A worker cannot open {self.path} ({error.strerror or error}); "
                "every worker must be able to read the files under the same paths."
            ) from None


class Stretch(Protocol):
    """Consecutive rows of one file, which one task reads as one or more pieces."""

    @property
    def file(self) -> Listed: ...

    @property
    def sizes(self) -> list[int]:
        """The bytes of each piece, unpacked."""

    def read(self, keys: frozenset[str] | None) -> Iterator[Part]:
        """Yield the pieces, with at least the columns whose `column_key` is given."""


@dataclass(frozen=True)
class Outline:
    """What a first look at a file finds."""

    file: Listed
    stretches: tuple[Stretch, ...]
    checksum: tuple[int, int]  # The length and CRC of the content, which tell a second copy.
    notes: tuple[str, ...] = ()


def extend_checksum(checksum: tuple[int, int], block: bytes) -> tuple[int, int]:
    return checksum[0] + len(block), zlib.crc32(block, checksum[1])


def runs(sizes: Sequence[float], most: int) -> Iterator[range]:
    """Yield runs of positions whose sizes add up to at `most` so much, or else one position."""
    first, total = 0, 0.0
    for position, size in enumerate(sizes):
        if position > first and total + size > most:
            yield range(first, position)
            first, total = position, 0
        total += size
    yield range(first, len(sizes))


def list_files(patterns: Sequence[str | Path]) -> list[Listed]:
    """Return the files that paths, folders and globs name, each once."""
    try:
        paths = list(dict.fromkeys(path.resolve() for each in patterns for path in _expand(each)))
    except OSError as error:
        raise cannot_open(error) from None
    if not paths:
        raise CaseheatError("No file was given; choose one with a row per case.")
    distinct = len({path.name for path in paths}) == len(paths)
    return [Listed(p, shown_name(p) if distinct else str(p), p.stat().st_size) for p in paths]


def _expand(pattern: str | Path) -> list[Path]:
    given = expanded(pattern)
    matches = [given] if given.exists() else map(Path, glob.glob(str(given), recursive=True))  # noqa: PTH207
    found = []
    for match in matches:
        within = match.rglob("*") if match.is_dir() else [match]
        # Spark and its like leave _SUCCESS, _metadata and .crc files beside the data.
        found += [p for p in within if p == given or not _is_aside(p, match)]
    if not (found := sorted(filter(Path.is_file, found))):
        raise CaseheatError(f"No file matches {pattern}; check the path.")
    return found


def _is_aside(path: Path, root: Path) -> bool:
    return any(name[0] in "._" for name in (*path.relative_to(root).parts, path.name))
