"""The encoding of a user's table, which adds to the paper's what everyday tables need."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sslbench.data.compounds import both_numbers, common_items, item_flags
from sslbench.data.encoding import Encoder, finite_numbers
from sslbench.data.table import Contents

USUAL_SHARE = 0.9  # of a column's cells, which set the scale on which the others are outliers
UNIX_DAY = 25_569  # 1 January 1970, as a spreadsheet counts days


class UserEncoder(Encoder):
    """Text comes first, then flags for lists' items and patterns of gaps, then the rest."""

    def __init__(self, rows: pd.DataFrame, contents: Contents, encoding: str, scaling: str) -> None:
        self.pairs = list(rows.columns.intersection(contents.pairs))
        self.items = {n: common_items(rows[n]) for n in rows.columns.intersection(contents.lists)}
        rows, self.texts = self._unpaired(rows), {}
        for name in rows.columns.intersection(contents.text):
            # Not at the top, since `status` and a sweep's plan need no scikit-learn.
            from sslbench.data.text import TextEncoder

            self.texts[name] = TextEncoder(rows[name], contents.text_model)
        self.date_parts = {
            name: [part for part, values in _calendar(rows[name]).items() if values.nunique() > 1]
            for name in rows.columns.intersection(contents.dates)
        }
        numbers = {n: finite_numbers(c) for n, c in rows.select_dtypes(exclude="category").items()}
        self.fences = {name: _fence(values) for name, values in numbers.items()}
        gaps = {name: np.isnan(values) for name, values in numbers.items()}
        patterns = {gap.tobytes(): name for name, gap in gaps.items() if gap.any()}
        self.with_gaps = list(patterns.values())
        self.rest = Encoder(self._prepared(rows), encoding, scaling)
        widths = tuple(text.width for text in self.texts.values())
        n_flags = sum(map(len, self.items.values())) + len(self.with_gaps)
        n_numeric = sum(widths) + n_flags + self.rest.layout.n_numeric
        self.layout = replace(self.rest.layout, n_numeric=n_numeric, text=widths)

    def transform(self, rows: pd.DataFrame) -> np.ndarray:
        rows = self._unpaired(rows)
        blocks = [text.transform(rows[name]) for name, text in self.texts.items()]
        blocks += [item_flags(rows[name], items) for name, items in self.items.items()]
        gaps = np.isnan(finite_numbers(rows[self.with_gaps]))
        return np.hstack([*blocks, gaps, self.rest.transform(self._prepared(rows))])

    def _unpaired(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The new columns are numbered, so that they clash with no user's names."""
        numbers = [part for name in self.pairs for part in both_numbers(rows[name])]
        added = pd.DataFrame(dict(enumerate(numbers)), rows.index)
        return pd.concat([rows.drop(columns=self.pairs), added], axis=1) if numbers else rows

    def _prepared(self, rows: pd.DataFrame) -> pd.DataFrame:
        columns = [
            _tamed(finite_numbers(cells), *self.fences[name])
            if name in self.fences
            else cells.array
            for name, cells in rows.items()
            if name not in self.texts and name not in self.items
        ]
        for name, parts in self.date_parts.items():
            columns += list(_calendar(rows[name])[parts].to_numpy().T)
        return pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(rows)), copy=False)


def encoder_of(
    rows: pd.DataFrame, contents: Contents | None, encoding: str, scaling: str = "standard"
) -> Encoder:
    if contents is None:
        return Encoder(rows, encoding, scaling)
    return UserEncoder(rows, contents, encoding, scaling)


def _fence(values: np.ndarray) -> tuple[float, float]:
    """The median, and the distance from it at which outliers begin."""
    values = values[~np.isnan(values)]
    median = np.median(values) if len(values) else 0.0
    # Cells at the median do not count, or a column of mostly zeros would have no scale.
    distances = np.abs(values[values != median] - median)
    usual = np.quantile(distances, USUAL_SHARE, method="lower") if len(distances) else 1.0
    return float(median), 2 * float(usual)


def _tamed(values: np.ndarray, median: float, fence: float) -> np.ndarray:
    """Outliers keep their order, but end at twice the fence."""
    offsets = values - median
    distances = np.maximum(np.abs(offsets), fence)
    squeezed = median + np.sign(offsets) * fence * (2 - fence / distances)
    return np.where(distances > fence, squeezed, values)


def _calendar(days: pd.Series) -> pd.DataFrame:
    seconds = (finite_numbers(days).clip(-1e7, 1e7) - UNIX_DAY) * 86_400
    moments = pd.DatetimeIndex(seconds.round().astype("datetime64[s]"))
    parts = {"hour": moments.hour, "weekday": moments.day_of_week, "month": moments.month}
    return pd.DataFrame(parts, dtype=float)
