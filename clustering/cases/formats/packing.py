"""Gzip and zip, unpacked in memory and within the limit."""

import io
import lzma
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import Any

from isal import igzip, isal_zlib

from clustering.cases.formats.parts import Allowance, intact
from clustering.errors import CaseheatError

_USUAL_RATIO = 40  # A file that grows more than this is measured before it takes any more memory.
GZIP_ERRORS: tuple[Any, ...] = (OSError, EOFError, isal_zlib.error)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


def gunzip(data: bytes, allowance: Allowance) -> bytes:
    unpacked, size = io.BytesIO(), 0
    # ISA-L is over twice as fast as zlib, and unpacking takes longer than parsing.
    with (
        intact("gzip file", *GZIP_ERRORS),
        igzip.open(io.BytesIO(data)) as file,
    ):
        while block := file.read(1 << 20):
            allowance.spend(len(block))
            size += len(block)
            if size < _USUAL_RATIO * len(data):
                unpacked.write(block)
    return unpacked.getvalue() if unpacked.tell() == size else igzip.decompress(data)


def unzip(data: bytes, allowance: Allowance) -> dict[str, bytes]:
    """Return the files by their paths, without the hidden ones that macOS adds."""
    try:
        with (
            intact("zip file or workbook", *_ZIP_ERRORS),
            zipfile.ZipFile(io.BytesIO(data)) as zip_,
        ):
            members = [member for member in zip_.infolist() if _is_content(member)]
            allowance.spend(sum(member.file_size for member in members))
            return {member.filename: _read(zip_, member) for member in members}
    except RuntimeError:
        raise CaseheatError(
            "The zip file has a password or an unusual compression; unpack it first."
        ) from None


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # Bounded, in case the stated size is false.


def _is_content(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    return not (member.is_dir() or "__MACOSX" in path.parts or path.name.startswith((".", "~$")))
