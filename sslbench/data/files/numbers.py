"""Numbers as people write them: 1,234.5 and 1.234,5 and 1 234,5 €."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sslbench.data.files.text import fold, matches

MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, the thousands mark
TIDYING = (
    (r"^'| ?[\p{Sc}%] ?", ""),
    (r"^\((.*)\)$|^[−–](.*)", r"-\1\2"),
    (r"[ '’](\d{3})", r"\1"),
)


def parse_numbers(text: pa.Array, decimal: str) -> np.ndarray:
    """NaN for what is no number. `decimal` settles only the cells that can be read both ways."""
    if decimal == "point":
        try:
            plain = pc.if_else(pc.equal(text, ""), None, text)
            return pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            pass  # some cell needs the slower way
    text = _tidied(text)
    numbers = _parse(text, decimal)
    left = np.isnan(numbers)
    numbers[left] = _parse(text.filter(left), "comma" if decimal == "point" else "point")
    return numbers


def decimal_shown(text: pa.Array) -> str | None:
    """The mark that the cells which can be read only one way speak for."""
    text = _tidied(text)
    point, comma = (matches(text, _pattern(decimal)).sum() for decimal in MARKS)
    return None if point == comma else "point" if point > comma else "comma"


def _tidied(text: pa.Array) -> pa.Array:
    text = fold(text)
    for pattern, replacement in TIDYING:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _pattern(decimal: str) -> str:
    mark, thousands = MARKS[decimal]
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands}]\d{{2,3}})*[{thousands}]\d{{3}})"
    return rf"[+-]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|inf|infinity)"


def _parse(text: pa.Array, decimal: str) -> np.ndarray:
    mark, thousands = MARKS[decimal]
    valid = matches(text, _pattern(decimal))
    plain = pc.replace_substring(pc.replace_substring(text.filter(valid), thousands, ""), mark, ".")
    numbers = np.full(len(text), np.nan)
    numbers[valid] = pc.cast(plain, pa.float64()).to_numpy()
    return numbers
