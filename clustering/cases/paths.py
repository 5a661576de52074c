"""Paths as people type them, and file names as a page can show them."""

import os
from pathlib import Path

from clustering.errors import CaseheatError


def expanded(path: str | os.PathLike[str]) -> Path:
    """Replace a leading `~`. One that names no user stays, where `Path.expanduser` would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def shown_name(path: str | os.PathLike[str]) -> str:
    """Return a file's name, with � for any bytes of it that are not UTF-8."""
    return os.fsencode(Path(path).name).decode(errors="replace")


def cannot_open(error: OSError) -> CaseheatError:
    return CaseheatError(f"Cannot open {error.filename} ({error.strerror}); check the path.")
