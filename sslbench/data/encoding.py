"""From a data frame to a matrix of numbers, with all statistics from the training rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

ENCODINGS = ("one_hot", "codes")
MAX_LEVELS = 100  # a nominal column keeps its commonest values; the study's largest has 52
LARGEST = 1e15  # squares of anything larger overflow float32 inside networks


@dataclass(frozen=True)
class Layout:
    """The encoded columns: the numeric ones first, then each nominal one."""

    n_numeric: int
    levels: tuple[int, ...] = ()  # values kept of each nominal column
    one_hot: bool = True  # else a nominal column is one code, and code `levels[i]` means "other"
    text: tuple[int, ...] = ()  # the numeric columns open with a block this wide for each text

    @property
    def sources(self) -> np.ndarray:
        """For each encoded column, the number of the feature that it comes from."""
        widths = self.levels if self.one_hot else (1,) * len(self.levels)
        return np.repeat(np.arange(self.n_numeric + len(widths)), (1,) * self.n_numeric + widths)

    @property
    def blocks(self) -> np.ndarray:
        """As `sources`, but all components of a text have one number."""
        texts = np.repeat(np.arange(len(self.text)), self.text)
        return np.r_[texts, self.sources[len(texts) :] - len(texts) + len(self.text)]


class Encoder:
    """Imputes means and modes. `one_hot` then scales the numbers; `codes` leaves them as they are.

    `scaling="range"` puts every column, one-hot ones too, in [-1, 1].
    """

    def __init__(self, rows: pd.DataFrame, encoding: str, scaling: str = "standard") -> None:
        self.numeric: list[int] = []
        self.nominal: dict[int, tuple[pd.Index, int]] = {}  # position: kept values, mode's code
        for position, (_, column) in enumerate(rows.items()):
            if not isinstance(column.dtype, pd.CategoricalDtype):
                self.numeric.append(position)
                continue
            codes = column.array.codes
            counts = np.bincount(codes[codes >= 0], minlength=1)
            # With no value twice, the column is empty or an identifier.
            if counts.max() > 1:
                commonest = np.argsort(-counts, kind="stable")[:MAX_LEVELS]
                kept = np.sort(commonest[counts[commonest] > 0])
                values = column.dtype.categories
                values = values if len(kept) == len(values) else values[kept]
                self.nominal[position] = values, int(counts[kept].argmax())
        levels = tuple(len(values) for values, _ in self.nominal.values())
        self.layout = Layout(len(self.numeric), levels, encoding == "one_hot")
        self.signed = self.layout.one_hot and scaling == "range"

        numbers = self._numbers(rows)
        known = ~np.isnan(numbers)
        self.mean = np.where(known, numbers, 0).sum(0) / np.maximum(known.sum(0), 1)
        numbers = np.where(known, numbers, self.mean)
        low, high = numbers.min(0), numbers.max(0)
        if not self.layout.one_hot:
            self.center, spread = np.zeros_like(low), np.ones_like(low)
        elif self.signed:
            self.center, spread = (high + low) / 2, (high - low) / 2
        else:
            self.center, spread = self.mean, numbers.std(0)
        # Rounding in the mean leaves a constant column a tiny spread.
        self.spread = np.where(spread > 1e-12 * np.abs(self.center), spread, 1)

    def transform(self, rows: pd.DataFrame) -> np.ndarray:
        """Encode rows whose columns are in the order of the training rows."""
        encoded = np.zeros((len(rows), len(self.layout.sources)), np.float32)
        numbers = self._numbers(rows)
        numbers = (np.where(np.isnan(numbers), self.mean, numbers) - self.center) / self.spread
        start = len(self.numeric)
        encoded[:, :start] = numbers.clip(-LARGEST, LARGEST)
        columns = [column.array for _, column in rows.items()]
        for position, (values, mode) in self.nominal.items():
            column = columns[position]
            # A missing cell has code -1, which picks the appended mode.
            codes = np.append(_positions(column.categories, values), mode)[column.codes]
            if self.layout.one_hot:
                seen = np.flatnonzero(codes >= 0)
                encoded[seen, start + codes[seen]] = 1
                start += len(values)
            else:
                encoded[:, start] = np.where(codes >= 0, codes, len(values))
                start += 1
        if self.signed:
            encoded[:, len(self.numeric) :] = 2 * encoded[:, len(self.numeric) :] - 1
        return encoded

    def _numbers(self, rows: pd.DataFrame) -> np.ndarray:
        return finite_numbers(rows.iloc[:, self.numeric])


def finite_numbers(cells: pd.DataFrame | pd.Series) -> np.ndarray:
    """NaN for what is missing or infinite."""
    numbers = cells.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers.clip(-1e150, 1e150), np.nan)  # to be squared


def _positions(names: pd.Index, among: pd.Index) -> np.ndarray:
    # A table's test rows have the very same categories, and looking them up is the slowest step.
    return np.arange(len(names)) if names is among else among.get_indexer(names)
