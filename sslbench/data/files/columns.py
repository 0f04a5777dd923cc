"""Turns a column's cells into numbers or categories, and those of new rows in the same way."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sslbench.data.compounds import PAIR
from sslbench.data.encoding import MAX_LEVELS
from sslbench.data.files.categories import Spellings, spelling_notes
from sslbench.data.files.dates import days_of, parse_dates
from sslbench.data.files.kinds import COMPOSITE, Kind, is_text, sample_of
from sslbench.data.files.locales import Locale
from sslbench.data.files.numbers import parse_numbers, split_typed
from sslbench.data.files.text import MISSING_WORDS, as_text, fold, is_among, matches, shown
from sslbench.data.files.units import unit_of, without_bound, without_unit
from sslbench.data.table import Contents
from sslbench.wording import count

SYNONYMS = {"false": "0", "true": "1", "0": "false", "1": "true"}


class Column:
    """Keeps no cells, since it is pickled with a model."""

    def __init__(self, name: str, kind: Kind) -> None:
        self.name, self.kind = name, kind
        self.notes: list[str] = []  # on the cells that were read last
        self.case_sensitive: set[str] = set()
        self.synonyms: dict[str, str] = {}
        self.unit, self.has_percent = "", False
        self.largest: float | None = None

    def fit(self, cells: pd.Series, locale: Locale) -> pd.Series:
        if self.kind in COMPOSITE:
            return self.transform(cells, locale)
        if self.kind is Kind.CATEGORY:
            spellings = Spellings(cells)
            self.case_sensitive, merged = spellings.case_variants()
            values = spellings.categories(self.case_sensitive)
            names = list(values.categories) if len(values.categories) <= MAX_LEVELS else []
            self.notes = spelling_notes(f"category of {shown(self.name)}", merged, names)
            self.synonyms = {a: b for a, b in SYNONYMS.items() if b in names and a not in names}
            return pd.Series(values, copy=False)
        if self.kind is Kind.NUMBER and is_text(cells):
            self.unit = unit_of(sample_of(as_text(cells)))
        numbers, self.has_percent = self._numbers(cells, locale)
        self.largest = _largest(numbers)
        return pd.Series(numbers, copy=False)

    def transform(self, cells: pd.Series, locale: Locale) -> pd.Series:
        self.notes = []
        if self.kind is Kind.PAIR:
            cells = cells.where(matches(fold(as_text(cells)), PAIR))
        if self.kind in COMPOSITE:
            return pd.Series(Spellings(cells).categories(), copy=False)
        if self.kind is Kind.CATEGORY:
            values = pd.Series(Spellings(cells).categories(self.case_sensitive))
            return values.map(lambda name: self.synonyms.get(name, name)).astype("category")
        numbers, has_percent = self._numbers(cells, locale)
        old, new = self.largest or 0, _largest(numbers)
        bare, fraction = (old, new) if has_percent else (new, old)
        if has_percent != self.has_percent and _lacks_percent_sign(bare, fraction):
            numbers = numbers * 100 if has_percent else numbers / 100
            self.notes.append(f"Only one file has % in {shown(self.name)}. Took 26 for 26%.")
        return pd.Series(numbers, copy=False)

    def lost_note(self, lost: pa.Array) -> list[str]:
        start = f"{shown(self.name)} holds {self.kind}. Taken as missing:"
        return [f"{start} {count(len(lost), 'cell')} such as {shown(str(c))}." for c in lost[:1]]

    def _numbers(self, cells: pd.Series, locale: Locale) -> tuple[np.ndarray, bool]:
        """Also says whether any cell has a percent sign."""
        if cells.dtype.kind in "mM":
            return days_of(cells), False
        typed, text = split_typed(cells)
        if not is_text(cells):
            return typed, False
        text = without_unit(text, self.unit)
        way, self.notes = locale.choose(self.name, self.kind, sample_of(text), self.largest)
        parse = parse_dates if self.kind is Kind.DATE else parse_numbers
        numbers = np.fmax(typed, parse(text, way))
        left = np.isnan(numbers)
        if self.kind is Kind.DATE:  # a spreadsheet may have saved some as serial numbers
            serial = parse_numbers(text.filter(left), locale.defaults.get(Kind.NUMBER, "point"))
            numbers[left] = np.where((serial > 10_000) & (serial < 100_000), serial, np.nan)
            return numbers, False
        others = text.filter(left)
        truth = np.array(pc.index_in(fold(others), pa.array(["false", "true"])), float)
        numbers[left] = np.fmax(truth, parse_numbers(without_bound(others), way))
        percent = np.array(pc.match_substring(text, "%")) & ~np.isnan(numbers)
        if percent.any():
            bare, fractions = _largest(numbers[~percent]), _largest(numbers[percent]) / 100
            numbers[percent | _lacks_percent_sign(bare, fractions)] /= 100
        return numbers, bool(percent.any())


def _largest(numbers: np.ndarray) -> float:
    return float(np.abs(numbers[np.isfinite(numbers)]).max(initial=0))


def _lacks_percent_sign(largest_bare: float, largest_fraction: float) -> bool:
    """Beside 26%, a bare 0.3 is a spreadsheet's fraction, while a bare 30 means 30%."""
    return largest_bare > max(1.5, 3 * largest_fraction)


def contents_of(columns: Collection[Column], text_model: str | None) -> Contents:
    dates, text, lists, pairs = (
        tuple(column.name for column in columns if column.kind is kind)
        for kind in (Kind.DATE, Kind.TEXT, Kind.LIST, Kind.PAIR)
    )
    return Contents(dates, text, text_model, lists, pairs)


def with_blank_level(values: pd.Series) -> pd.Series:
    """A blank can carry information, as in a check box, so it is a category and is not imputed."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.hasnans:
        return values.cat.add_categories("").fillna("")
    return values


def unreadable(cells: pd.Series, values: pd.Series) -> pa.Array:
    """The cells that hold something, yet were read as missing."""
    lost = as_text(cells.take(np.flatnonzero(pd.isna(values.array))))
    return lost.filter(~is_among(fold(lost), MISSING_WORDS))
