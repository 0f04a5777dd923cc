"""What each column holds, and its cells as the numbers or categories that a method takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sslbench.data.files.dates import days_of, orders_possible, parse_dates
from sslbench.data.files.numbers import decimal_shown, parse_numbers
from sslbench.data.files.options import DATE_ORDERS, DECIMAL_MARKS, Options
from sslbench.data.files.text import (
    MISSING_WORDS,
    as_categories,
    as_text,
    fold,
    is_among,
    matches,
    shown,
)
from sslbench.errors import UserError

SAMPLE_CELLS = 2000  # enough to see what a column holds and how it is spelled
MOSTLY = 0.9
ID_NAME = re.compile(
    r"^id[\W_]|^(?!.*(paid|bid|acid|lipid|fluid|liquid|solid|valid|grid|humid|oid)$).*id$", re.I
)
SERIAL_NAME = re.compile(r"((^|[\W_])(no|nr|num|key|ref|row)|number|index|code|#)\.?$", re.I)


class Kind(StrEnum):
    NUMBER = "numbers"
    DATE = "dates"
    CATEGORY = "categories"


def kind_of(name: str, cells: pd.Series) -> Kind:
    if cells.dtype.kind in "mM":
        return Kind.DATE
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Kind.CATEGORY
    sample = _sample(cells)
    if len(sample.unique()) < 2 and not (len(sample) and len(as_categories(cells).categories) > 1):
        return Kind.CATEGORY  # at most a tick, in some rows
    numbers = parse_numbers(sample, "point")
    is_number = ~np.isnan(numbers)
    # Many different numbers beside a few words, such as "not measured", are still a quantity.
    varied = len(np.unique(numbers[is_number])) > 20 and len(set(sample.filter(~is_number))) <= 10
    if is_number.mean() >= MOSTLY or varied:
        is_postcode = matches(sample, r"\d{5,}").all() and matches(sample, r"0\d+").any()
        is_key = ID_NAME.search(name) and matches(sample, r"\d+(\.0)?").mean() >= MOSTLY
        return Kind.CATEGORY if is_postcode or is_key else Kind.NUMBER
    is_date = ~np.isnan(parse_dates(sample, "day-first"))
    return Kind.DATE if is_date.mean() >= MOSTLY else Kind.CATEGORY


def is_text(cells: pd.Series) -> bool:
    return cells.dtype.kind not in "iufmM"


@dataclass(frozen=True)
class Spelling:
    """How a table writes 1.234 and 01/02/2024. A column that shows its own way overrules it."""

    options: Options
    decimal: str | None = "point"
    dates: str | None = None

    def seen_in(self, frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> "Spelling":
        """With what the table's columns agree on, and else with what was known before."""
        marks, orders = set(), set(DATE_ORDERS)
        for name, kind in kinds.items():
            if kind is Kind.NUMBER and is_text(frame[name]):
                marks.add(decimal_shown(_sample(frame[name])))
            elif kind is Kind.DATE and is_text(frame[name]):
                orders &= orders_possible(_sample(frame[name]))
        marks.discard(None)
        decimal = marks.pop() if len(marks) == 1 else self.decimal
        dates = orders.pop() if len(orders) == 1 else self.dates
        return replace(
            self, decimal=self.options.decimal or decimal, dates=self.options.dates or dates
        )

    def read_all(self, frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> dict[str, pd.Series]:
        return {
            name: pd.Series(self._read(name, frame[name], kind), copy=False)
            for name, kind in kinds.items()
        }

    def _read(self, name: str, cells: pd.Series, kind: Kind) -> np.ndarray | pd.Categorical:
        if kind is Kind.CATEGORY:
            return as_categories(cells)
        if cells.dtype.kind == "M":
            return days_of(cells)
        if cells.dtype.kind == "m":
            cells = cells / pd.Timedelta(days=1)
        if not is_text(cells):
            return cells.to_numpy(np.float64, na_value=np.nan)
        text, sample = as_text(cells), _sample(cells)
        if kind is Kind.NUMBER:
            return parse_numbers(text, self._decimal(name, sample))
        days = parse_dates(text, self._order(name, sample))
        left = np.isnan(days)  # a spreadsheet may have saved these as its count of days
        serial = parse_numbers(text.filter(left), self.decimal or "point")
        days[left] = np.where((serial > 10_000) & (serial < 100_000), serial, np.nan)
        return days

    def _decimal(self, name: str, sample: pa.Array) -> str:
        if mark := self.options.decimal or decimal_shown(sample) or self.decimal:
            return mark
        unclear = _differ(*(parse_numbers(sample, mark) for mark in DECIMAL_MARKS))
        # If every cell can be read both ways, the two readings differ only in their unit.
        if unclear.any() and not unclear.all():
            raise UserError(
                f"{shown(sample.filter(unclear)[0].as_py())} in the column {shown(name)} may have "
                f"decimals or thousands. Add {self.options.spelled('decimal', *DECIMAL_MARKS)}."
            )
        return "comma" if matches(sample, ".*,.*").any() else "point"

    def _order(self, name: str, sample: pa.Array) -> str:
        possible = orders_possible(sample)
        if not possible:
            raise UserError(
                f"The column {shown(name)} has dates with the day first and others with the "
                "month first. Write them all one way."
            )
        if len(possible) == 1:
            return possible.pop()
        if self.dates:
            return self.dates
        unclear = _differ(*(parse_dates(sample, order) for order in DATE_ORDERS))
        if unclear.any():
            option = self.options.spelled("dates", *DATE_ORDERS)
            fix = f"Add {option}" if self.options.syntax else "Convert it with pandas.to_datetime"
            raise UserError(
                f"{shown(sample.filter(unclear)[0].as_py())} in the column {shown(name)} may start "
                f"with the day or the month. {fix}."
            )
        return DATE_ORDERS[0]


def why_useless(name: str, values: pd.Series, kind: Kind) -> str | None:
    """The reason to leave out a column that has been read, if there is one."""
    filled = values.dropna() if kind is Kind.CATEGORY else values[np.isfinite(values)]
    if filled.empty:
        return "empty"
    if kind is Kind.CATEGORY:
        distinct = len(values.cat.categories)
        if distinct == 1 and len(filled) == len(values):
            return "constant"
        words = pc.count_substring(as_text(filled.iloc[:SAMPLE_CELLS]), " ").to_numpy() + 1
        if words.mean() >= 4 and distinct > min(100, len(filled) / 2):
            return "free text"
        share = 0.5 if ID_NAME.search(name) else MOSTLY
        return "identifier" if distinct > max(1, share * len(filled)) else None
    span = filled.max() - filled.min()
    if span == 0:
        return "constant"
    # Row numbers, in any order and with a few gaps. In a sorted table they give the class away.
    is_serial = len(filled) > MOSTLY * span or SERIAL_NAME.search(name)
    if kind is Kind.NUMBER and is_serial and len(filled) >= 10 and not (filled % 1).any():
        return "identifier" if filled.is_unique else None
    return None


def with_blank_level(values: pd.Series) -> pd.Series:
    """A blank among names says something, as beside a tick. Imputing it would erase that."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.hasnans:
        return values.cat.add_categories("").fillna("")
    return values


def unreadable(cells: pd.Series, values: pd.Series) -> pa.Array:
    """The cells that hold something, yet were read as missing."""
    lost = as_text(cells.take(np.flatnonzero(pd.isna(values.array))))
    return lost.filter(~is_among(fold(lost), MISSING_WORDS))


def _differ(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one != other) & ~np.isnan(one)


def _sample(cells: pd.Series) -> pa.Array:
    """Of the cells that are not missing."""
    text = as_text(cells)
    filled = pc.indices_nonzero(pc.binary_length(text)).to_numpy()
    if len(filled) > SAMPLE_CELLS:
        filled = np.random.default_rng(0).choice(filled, SAMPLE_CELLS, replace=False)
    text = text.take(filled)
    return text.filter(~is_among(fold(text), MISSING_WORDS))
