"""Text in any encoding, brought to UTF-8."""

import codecs
import io
import re
from itertools import islice

import pyarrow as pa

from clustering.cases.formats.parts import unrelated
from clustering.cases.notes import Counted
from clustering.errors import CaseheatError

# Each further candidate makes short samples likelier to be misjudged.
_LATIN = ["cp1252", "latin_1"]
_NARROW = [*_LATIN, "gb18030", "cp950", "big5hkscs"]
# Each standard puts its punctuation and everyday characters in a block of their own.
_EVERYDAY = {
    "gb18030": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "cp950": rb"[\xa1\xa4-\xc6][@-~\xa1-\xfe]",
}
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_TITLES = {"cp1252": "Windows-1252", "iso8859-1": "Latin-1", "gb18030": "GBK", "cp950": "Big5"}
_BLOCK = 1 << 20
# From a byte beyond ASCII to the end of its phrase, so that no character is cut in two.
_PHRASE = re.compile(rb"[\x80-\xff](?:[0-9@-\xff]| (?! ))*")


def one_value(data: bytes | pa.Buffer) -> pa.Array:
    """Wrap the bytes as an Arrow array of one value, without copying them."""
    ends = pa.array([0, len(data)], pa.int64()).buffers()[1]
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, pa.py_buffer(data)])


def find_encoding(data: bytes) -> str:
    """Return Python's name for the encoding."""
    sample = data[: min(len(data), 4096) // 4 * 4]
    wide = sample.count(0) > len(sample) / 20
    if not wide:
        if _is_utf8(data):
            return "utf-8"
        phrases = _telling_phrases(data)
        lenient = b" ".join(phrases).decode(errors="replace")
        if len(re.findall("[^\0-\x7f]", lenient)) > 5 * lenient.count("\ufffd"):
            return "utf-8"  # With a few damaged characters, as when a field was cut to length.
        sample = b" ".join(islice(dict.fromkeys(phrases), 500)) + b" "
        sample *= 600 // len(sample) + 1  # The library's measures need some length.

    from charset_normalizer import from_bytes

    candidates = _WIDE if wide else _shortlist(sample)
    best = from_bytes(sample, cp_isolation=candidates, threshold=1).best()
    if best is None and wide:
        raise unrelated("not text or any known kind of table")
    if best is None:  # Some other code page: its numbers still read, and a note offers the choice.
        return "cp1252"
    # Of those that read the sample alike, the commonest is the best bet for the rest.
    return codecs.lookup(min(best.could_be_from_charset, key=candidates.index)).name


def _shortlist(sample: bytes) -> list[str]:
    """A column may hold only a word or two, which is too little for the library's statistics."""
    pairs = list(
        re.finditer(
            rb"(?s)([A-Za-z]{2}|[A-Za-z](?=.[A-Za-z]))?([\x80-\xff].)(?=([A-Za-z])?)", sample
        )
    )
    # ÇÃ in AÇÃO is also a character in GBK, and °N one in Big5.
    if all(pair[1] or pair[3] or re.match(rb"[\xb0\xba][NSEWOC]", pair[2]) for pair in pairs):
        return _LATIN
    for encoding, block in _EVERYDAY.items():
        if all(re.fullmatch(block, pair[2]) for pair in pairs):
            return [encoding]
    return _NARROW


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
        notes += (
            Counted.of("", lost, f" characters are not valid {encoding} and are shown as \ufffd."),
        )
    return recoded.getvalue(), notes


def _is_utf8(data: bytes) -> bool:
    try:
        one_value(data).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def _telling_phrases(data: bytes) -> list[bytes]:
    """Gather the first phrases beyond ASCII, however late in the file they come."""
    starts = range(0, len(data), _BLOCK)
    done = next((at for at in starts if not data[at : at + _BLOCK].isascii()), 0)
    stop = done + 8 * _BLOCK
    phrases = []
    for match in islice(_PHRASE.finditer(data, done, stop), 5000):
        if match.end() < stop:
            phrases.append(data[max(done, match.start() - 12) : match.end()])
            done = match.end()
    return phrases
