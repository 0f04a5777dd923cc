"""Lengths of time as a stopwatch shows them, 59:10 beside 1:02:03, or spelt out, 1h 30m."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sslbench.data.files.text import captured_number, fold, matches

STOPWATCH = r"(?:(?:(?P<h>\d{1,4}):)?(?P<m>\d{1,4}):)?(?P<s>[0-5]\d(?:[.,]\d+)?)"
SURE_STOPWATCH = r"(2[5-9]|[3-5]\d):\d\d|\d+:\d\d[.,]\d+"  # cannot be a time of day
_AMOUNT = r"\d{1,4}(?:\.\d+|,\d\d?)?"
SPELT = (
    rf"(?:pt)?(?:(?P<h>{_AMOUNT}) ?(?:h|hrs?|hours?)[., ]*)?"
    rf"(?:(?P<m>{_AMOUNT}) ?(?:m|mins?|minutes?)[., ]*)?"
    rf"(?:(?P<s>{_AMOUNT}) ?(?:s|secs?|seconds?)\.?)?"
)
DAYS = np.array([1 / 24, 1 / 1440, 1 / 86_400])  # in an hour, a minute and a second


def are_durations(text: pa.Array) -> bool:
    """A column in a single unit, such as minutes, does not count: it keeps its numbers."""
    text = fold(text)
    if _is_duration(text).mean() < 0.9:
        return False
    n_units = (_parts(text, SPELT) > 0).any(0).sum()
    return bool(n_units > 1 or matches(text.unique(), SURE_STOPWATCH).sum() > 1)


def in_days(text: pa.Array) -> pa.Array:
    """As text such as 625e-4, which every locale reads alike. Other cells become blank."""
    text = fold(text)
    days = (_parts(text, STOPWATCH) + _parts(text, SPELT)) @ DAYS
    digits = pa.array((days * 1e15).round().astype(np.int64)).cast(pa.string())
    return pc.if_else(_is_duration(text), pc.binary_join_element_wise(digits, "e-15", ""), "")


def _is_duration(text: pa.Array) -> np.ndarray:
    """A bare 45 is none, as it could be hours, minutes or seconds."""
    return matches(text, f"0|{STOPWATCH}|{SPELT}") & ~matches(text, r"\D*|\d\d")


def _parts(text: pa.Array, pattern: str) -> np.ndarray:
    """Each cell's hours, minutes and seconds, or zeros."""
    groups = pc.extract_regex(text, f"^{pattern}$")
    return np.column_stack([captured_number(groups, name) for name in "hms"])
