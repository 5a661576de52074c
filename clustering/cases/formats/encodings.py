"""Text in any encoding, brought to UTF-8."""

import codecs
import io
import re
from itertools import islice

import pyarrow as pa

from clustering.cases.formats.parts import unrelated
from clustering.errors import CaseheatError

_ENCODINGS = [
    *("cp1252", "latin_1", "gb18030", "cp950", "big5hkscs"),
    *("utf_16", "utf_16_le", "utf_16_be", "utf_32"),
]
_TITLES = {"cp1252": "Windows-1252", "iso8859-1": "Latin-1", "gb18030": "GBK", "cp950": "Big5"}
_BLOCK = 1 << 20
# Words that hold a byte beyond ASCII. In GBK and Big5, a character's second byte may be a letter.
_WORD = re.compile(rb"(?<![@-~])[@-~]{0,40}[\x80-\xff][@-\xff]*")


def one_value(data: bytes | pa.Buffer) -> pa.Array:
    """Wrap the bytes as an Arrow array of one value, without copying them."""
    ends = pa.array([0, len(data)], pa.int64()).buffers()[1]
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, pa.py_buffer(data)])


def find_encoding(data: bytes) -> str:
    """Return Python's name for the encoding."""
    wide = data[:4096].count(0) > len(data[:4096]) / 20
    if not wide and _is_utf8(data):
        return "utf-8"
    sample = data[:4096] if wide else _telling_words(data)
    lenient = sample.decode(errors="replace")
    if not wide and len(re.findall("[^\0-\x7f]", lenient)) > 5 * lenient.count("\ufffd"):
        return "utf-8"  # With a few damaged characters, as when a field was cut to length.

    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1, steps=1, chunk_size=1 << 14)
    if (best := match.best()) is None:
        raise unrelated("not text or any known kind of table")
    return codecs.lookup(best.encoding).name


def check_encoding(name: str) -> str:
    """Return Python's name for an encoding that the user gave."""
    try:
        b"text".decode(name, "replace")
    except (LookupError, ValueError):
        raise CaseheatError(
            f"{name!r} is not a known encoding; give one such as utf-8, cp1252, gbk or big5."
        ) from None
    return codecs.lookup(name).name


def describe(encoding: str) -> tuple[str, ...]:
    if encoding == "utf-8":
        return ()
    return (
        f"The text was read as {_TITLES.get(encoding, encoding.upper())}; "
        "if names look garbled, choose another encoding.",
    )


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    """Return the text as valid UTF-8, and notes on how it was read."""
    if encoding in (None, "utf-8") and b"\0" not in data[:4096] and _is_utf8(data):
        return data, ()
    encoding = encoding or find_encoding(data)
    recoded, lost = io.BytesIO(), 0
    blocks = (data[at : at + _BLOCK] for at in range(0, len(data), _BLOCK))
    try:
        for text in codecs.iterdecode(blocks, encoding, "replace"):
            lost += text.count("\ufffd")
            recoded.write(text.encode(errors="replace"))
    except UnicodeError:
        raise CaseheatError(f"The file is not {encoding} text; choose another encoding.") from None
    notes = describe(encoding)
    if lost:
        notes += (f"{lost:,} characters are not valid {encoding} and are shown as \ufffd.",)
    return recoded.getvalue(), notes


def _is_utf8(data: bytes) -> bool:
    try:
        one_value(data).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def _telling_words(data: bytes) -> bytes:
    """Gather the first words beyond ASCII, however late in the file they come."""
    starts = range(0, len(data), _BLOCK)
    first = next((at for at in starts if not data[at : at + _BLOCK].isascii()), 0)
    matches = _WORD.finditer(data, max(first - 40, 0), first + 4 * _BLOCK)
    words = [match[0] for match in islice(matches, 5000) if match.end() < first + 4 * _BLOCK]
    return b" ".join(islice(dict.fromkeys(words), 500))
