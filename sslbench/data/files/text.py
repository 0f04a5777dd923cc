"""Cells and column names as text: how to compare them, and how to print them safely."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sslbench.errors import UserError, suggestion
from sslbench.wording import listing

# Missing among numbers or dates. In a categorical feature, NA may be North America.
MISSING_WORDS = {"", "?", "-", "–", ".", "na", "n/a", "#n/a", "n.a.", "<na>", r"\n"}
MISSING_WORDS |= {"nan", "nat", "null", "none"}


def as_text(cells: pd.Series) -> pa.Array:
    """A missing cell becomes the empty string."""
    if cells.dtype == object:
        cells = cells.map(_written, na_action="ignore")  # `astype` fails on bytes that are not text
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = cells.astype("str")
    text = pa.array(cells.array, pa.large_string()).fill_null("")
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _written(cell: object) -> str:
    """Parquet's lists come as arrays, which NumPy would write without commas."""
    return str(cell.tolist() if isinstance(cell, np.ndarray) else cell)


def normalize(text: pa.Array) -> pa.Array:
    """One spelling for all spacings and Unicode forms."""
    text = pc.utf8_normalize(text, "NFKD")
    return pc.utf8_trim(pc.replace_substring_regex(text, r"[\s\p{Z}\p{C}]+", " "), " ")


def fold(text: pa.Array) -> pa.Array:
    return pc.utf8_lower(normalize(text))


def folded(cells: Iterable[object]) -> list[str]:
    return fold(pa.array(map(str, cells), pa.large_string())).to_pylist()


def rewritten(text: pa.Array, rules: Iterable[tuple[str, str]]) -> pa.Array:
    for pattern, replacement in rules:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def captured_number(groups: pa.StructArray, name: str) -> np.ndarray:
    """Of one group that `extract_regex` found. Zero where it found nothing."""
    digits = pc.replace_substring(groups.field(name), ",", ".")
    return pc.cast(pc.utf8_lpad(digits, 1, "0"), pa.float64()).to_numpy()


def is_among(text: pa.Array, words: Collection[str]) -> np.ndarray:
    return pc.is_in(text, pa.array(words, text.type)).to_numpy(zero_copy_only=False)


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """The name as it is spelled among `names`: `Weight (kg)` finds `weight_kg`."""
    if wanted.strip() in names:
        return wanted.strip()
    key, *keys = (re.sub(r"[ _.()]+", " ", name).strip() for name in folded([wanted, *names]))
    found = [name for name, other in zip(names, keys, strict=True) if other == key]
    if len(found) > 1:
        raise UserError(f"{shown(wanted)} could be {listed(found)}. Type it exactly.")
    return found[0] if found else None


def require_name(wanted: str, names: Sequence[str], owner: str, kind: str = "column") -> str:
    if (name := find_name(wanted, names)) is None:
        hint = printable(suggestion(wanted, names)) or f" It has {listed(names, 8)}."
        raise UserError(f"{owner} has no {kind} {shown(wanted)}.{hint}")
    return name


def printable(text: str) -> str:
    """Escapes line breaks and a terminal's control codes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shown(text: str, length: int = 50) -> str:
    return f"'{printable(text[:length])}{'...' * (len(text) > length)}'"


def listed(names: Iterable[str], most: int = 5) -> str:
    return listing(map(shown, names), most)
