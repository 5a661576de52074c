"""A column's values as numbers or as categories."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

NO_CATEGORY = "(none)"
BLANKS = ["", "na", "n/a", "nan", "null", "(null)", "none"]
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(pa.string()).fill_null("")


def read_numbers(column: pa.ChunkedArray) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the numbers, NaN where there is none, and which cells were blank."""
    if pa.types.is_floating(column.type):
        numbers = column.to_numpy().astype(np.float64)
        return numbers, np.isnan(numbers)
    text = as_text(column)
    try:
        numbers = _numbers_where(pc.not_equal(text, ""), text)
        return numbers, np.isnan(numbers)
    except pa.ArrowInvalid:
        text = pc.utf8_trim_whitespace(text)
        numbers = _numbers_where(pc.match_substring_regex(text, _NUMBER), text)
        return numbers, pc.is_in(pc.utf8_lower(text), pa.array(BLANKS)).to_numpy()


def _numbers_where(readable: pa.ChunkedArray, text: pa.ChunkedArray) -> NDArray[np.float64]:
    if not pc.all(readable).as_py():
        text = pc.if_else(readable, text, "nan")
    return text.cast(pa.float64()).to_numpy()


def read_categories(
    column: pa.ChunkedArray, rows: NDArray[np.intp]
) -> tuple[tuple[str, ...], NDArray[np.int32]]:
    """Return the sorted names that occur in `rows`, and each of those rows' place among them."""
    encoded = as_text(column).dictionary_encode().combine_chunks()
    codes = encoded.indices.to_numpy()[rows]
    present = np.flatnonzero(np.bincount(codes))
    spellings = [text.strip() or NO_CATEGORY for text in encoded.dictionary.take(present).tolist()]
    names = sorted(set(spellings), key=lambda name: (name.casefold(), name))
    places = {name: place for place, name in enumerate(names)}
    recode = np.zeros(len(encoded.dictionary), np.int32)
    recode[present] = [places[name] for name in spellings]
    return tuple(names), recode[codes]
