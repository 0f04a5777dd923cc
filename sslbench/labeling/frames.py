"""Reads a data frame's text as a file's would be read. Numeric columns stay as they are."""

from collections.abc import Hashable

import pandas as pd
import pyarrow as pa

from sslbench.data.files.columns import Column, unreadable, with_blank_level
from sslbench.data.files.grid import are_numbers
from sslbench.data.files.kinds import INDEX_NAME, Kind, is_text, kind_of, why_useless
from sslbench.data.files.locales import Locale
from sslbench.data.files.options import Options
from sslbench.data.files.text import as_text, shown
from sslbench.errors import UserError

NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")


class FrameReader:
    """Columns go by position, so that arrays and frames with any kind of names work too."""

    def __init__(self, frame: pd.DataFrame) -> None:
        labels = frame.columns
        self.names = [str(label) for label in (labels if labels.is_unique else range(len(labels)))]
        frame = frame.set_axis(self.names, axis=1)
        numeric = {n for n, cells in frame.items() if pd.api.types.infer_dtype(cells) in NUMERIC}
        kinds = {n: Kind.NUMBER if n in numeric else kind_of(n, frame[n]) for n in self.names}
        self.locale = Locale(Options(syntax=""), {Kind.NUMBER: "point"}).learn(frame, kinds)
        self.columns: dict[str, Column] = {}
        self.had_words: set[str] = set()  # among their numbers or dates
        self.had_numbers: set[str] = set()
        self.left_out: dict[Hashable, str] = {}
        for label, (name, cells) in zip(labels, frame.items(), strict=True):
            column = Column(name, kinds[name])
            values = column.fit(cells, self.locale)
            may_be_useless = (is_text(cells) and name not in numeric) or INDEX_NAME.fullmatch(name)
            if may_be_useless and (reason := why_useless(name, values, column.kind)):
                self.left_out[label] = reason
                continue
            self.columns[name] = column
            if is_text(cells) and unreadable(cells, values):
                self.had_words.add(name)
            names = values.cat.categories if column.kind in (Kind.CATEGORY, Kind.LIST) else []
            if column.kind is Kind.NUMBER or column.synonyms or are_numbers(names).any():
                self.had_numbers.add(name)

    def read(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame, read = frame.set_axis(self.names, axis=1), {}
        for name, column in self.columns.items():
            values = column.transform(frame[name], self.locale)
            if wrong := self._of_another_kind(column, frame[name], values):
                raise UserError(
                    f"The column {shown(name)} held {column.kind} in fit, "
                    f"but now has {shown(wrong[0].as_py())}."
                )
            read[name] = with_blank_level(values)
        return pd.DataFrame(read, pd.RangeIndex(len(frame)), copy=False)

    def _of_another_kind(self, column: Column, cells: pd.Series, values: pd.Series) -> pa.Array:
        if is_text(cells):
            words = unreadable(cells, values)
            tolerated = max(values.count(), 1) if column.name in self.had_words else 0
            return words[tolerated:]
        is_date = cells.dtype.kind in "mM"
        fits = column.kind is Kind.DATE if is_date else column.name in self.had_numbers
        return as_text(cells.head(0) if fits else cells.dropna())
