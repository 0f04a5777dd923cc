"""Numbers as people write them: 1,234.5 and 1.234,5 and 1 234,5 €."""

from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sslbench.data.files.text import as_text, fold, matches, rewritten

MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, the thousands mark
TIDYING = (
    (r"^'|(?:\b[a-z]{1,2}\$| ?[\p{Sc}%]) ?", ""),
    (r"(\d[.,])[-–]+$", r"\100"),  # 12,- is 12,00
    # A ledger's minus trails. Without decimals, as in 2-, it may be a grade.
    (r"^\((.*)\)$|^[−–](.*)|^(.*[.,]\d+)-$", r"-\1\2\3"),
    (r"[ '’](\d{3})", r"\1"),
)


def split_typed(cells: pd.Series) -> tuple[np.ndarray, pa.Array]:
    """The cells that are stored as numbers, and the text of the others."""
    if cells.dtype.kind in "iufb":
        return cells.to_numpy(np.float64, na_value=np.nan), pa.repeat("", len(cells))
    numbers = np.full(len(cells), np.nan)
    if cells.dtype == object:
        typed = np.array([isinstance(cell, Real | Decimal | np.bool) for cell in cells], bool)
        numbers[typed], cells = cells[typed].astype(float), cells.mask(typed)
    return numbers, as_text(cells)


def read_numbers(cells: pd.Series, decimal: str) -> np.ndarray:
    numbers, text = split_typed(cells)
    return np.fmax(numbers, parse_numbers(text, decimal))


def parse_numbers(text: pa.Array, decimal: str) -> np.ndarray:
    """NaN for what is no number. `decimal` settles only the cells that can be read both ways."""
    if decimal == "point":
        try:
            plain = pc.if_else(pc.equal(text, ""), None, text)
            return pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            pass  # some cell is not a plain number
    text = _tidied(text)
    numbers = _parse(text, decimal)
    left = np.isnan(numbers)
    numbers[left] = _parse(text.filter(left), "comma" if decimal == "point" else "point")
    return numbers


def marks_possible(text: pa.Array) -> set[str]:
    """The decimal marks under which the most cells are numbers."""
    text = _tidied(text.filter(matches(text, ".*[.,].*")))
    counts = {decimal: matches(text, _pattern(decimal)).sum() for decimal in MARKS}
    return {decimal for decimal, count in counts.items() if count == max(counts.values())}


def _tidied(text: pa.Array) -> pa.Array:
    return rewritten(fold(text), TIDYING)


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
