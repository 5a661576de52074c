"""CSV, plain or gzipped, read as text so that every value stays as it was written."""

import csv
import io

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from clustering.errors import CaseheatError

MAX_BYTES = 2 * 10**9
MAX_COLUMNS = 2000
_BLOCK = 1 << 22
_BOM = b"\xef\xbb\xbf"
_SAVE_AGAIN = "save it as comma-separated CSV in UTF-8"

# A quote that is never closed swallows the rows after it, and Arrow accepts that silently.
# A field is bare, or properly quoted, or sloppily quoted within one line.
_FIELD = r'(?:[^",\r\n][^,\r\n]*|"(?:[^"]|"")*"|"(?:[^"\r\n]|"")*"[^",\r\n][^,\r\n]*)?'
_QUOTES_CLOSE = rf"\A{_FIELD}(?:[,\r\n]{_FIELD})*\z"


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise CaseheatError(
            f"The file holds over {MAX_BYTES / 1e9:g} GB, which is the limit; "
            "export fewer columns or a shorter period."
        )


def read_delimited(data: bytes) -> tuple[pa.Table, tuple[str, ...]]:
    """Return the rows as text columns, and how many others had the wrong number of fields."""
    text = _unpack(data)
    as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(_header(text), pa.string()))
    quoted = any(b'"' in text[at : at + _BLOCK].to_pybytes() for at in range(0, text.size, _BLOCK))
    if quoted and not _quotes_close(text):
        raise CaseheatError(
            'A quotation mark (") opens a value and never closes it, so the rows cannot be '
            "told apart; check that the file is complete, or export it again."
        )
    malformed: list[str] = []

    def skip(row: arrow_csv.InvalidRow) -> str:
        malformed.append(row.text)
        return "skip"

    # Only a file that needs it pays for the Python callback, which keeps to one thread.
    for handler in (None, skip):
        reading = arrow_csv.ReadOptions(use_threads=handler is None, block_size=_BLOCK)
        parsing = arrow_csv.ParseOptions(newlines_in_values=quoted, invalid_row_handler=handler)
        try:
            return arrow_csv.read_csv(text, reading, parsing, as_text), tuple(malformed)
        except pa.ArrowInvalid:
            _check_utf8(text)
    raise CaseheatError(f"The file has no rows that can be read; {_SAVE_AGAIN}.")


def _unpack(data: bytes) -> pa.Buffer:
    stream = pa.input_stream(
        pa.py_buffer(data), compression="gzip" if data.startswith(b"\x1f\x8b") else None
    )
    unpacked = pa.BufferOutputStream()
    try:
        while block := stream.read_buffer(_BLOCK):
            unpacked.write(block)
            check_size(unpacked.tell())
    except OSError:
        raise CaseheatError("The gzip file is cut off or damaged; download it again.") from None
    text = unpacked.getvalue()
    return text[len(_BOM) :] if text[: len(_BOM)].to_pybytes() == _BOM else text


def _header(text: pa.Buffer) -> list[str]:
    start = text[: 1 << 17].to_pybytes().decode(errors="replace")
    names = next(filter(None, csv.reader(io.StringIO(start, newline=""))), None)
    if names is None:
        raise CaseheatError("The file is empty; choose one with a header and a row per case.")
    if len(names) < 2 or any("\ufffd" in name for name in names):
        _check_utf8(text)
        raise CaseheatError(f"The file's first line has no commas between names; {_SAVE_AGAIN}.")
    if len(names) > MAX_COLUMNS:
        raise CaseheatError(f"The file has over {MAX_COLUMNS:,} columns; export fewer.")
    return names


def _one_value(text: pa.Buffer) -> pa.Array:
    ends = pa.py_buffer(bytes(8) + text.size.to_bytes(8, "little"))
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, text])


def _quotes_close(text: pa.Buffer) -> bool:
    return pc.match_substring_regex(_one_value(text), _QUOTES_CLOSE)[0].as_py()


def _check_utf8(text: pa.Buffer) -> None:
    try:
        _one_value(text).cast(pa.large_string())
    except pa.ArrowInvalid:
        raise CaseheatError(f"The file is not UTF-8 text; {_SAVE_AGAIN}.") from None
