"""Reads a data frame's text as a file's would be read. Numeric columns stay as they are."""

from collections.abc import Hashable

import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from sslbench.data.files.columns import (
    Kind,
    Spelling,
    is_text,
    kind_of,
    why_useless,
    with_blank_level,
)
from sslbench.data.files.options import Options


class FrameReader:
    """Columns go by position, so that arrays and frames with any kind of names work too."""

    def __init__(self, frame: pd.DataFrame) -> None:
        labels = frame.columns
        self.names = [str(label) for label in (labels if labels.is_unique else range(len(labels)))]
        frame = frame.set_axis(self.names, axis=1)
        self.kinds = {
            name: Kind.NUMBER if is_any_real_numeric_dtype(cells) else kind_of(name, cells)
            for name, cells in frame.items()
        }
        self.spelling = Spelling(Options(syntax="")).seen_in(frame, self.kinds)
        self.left_out: dict[Hashable, str] = {}
        texts = {name: kind for name, kind in self.kinds.items() if is_text(frame[name])}
        for name, values in self.spelling.read_all(frame, texts).items():
            if reason := why_useless(name, values, texts[name]):
                self.left_out[labels[self.names.index(name)]] = reason
                del self.kinds[name]

    def read(self, frame: pd.DataFrame) -> pd.DataFrame:
        columns = self.spelling.read_all(frame.set_axis(self.names, axis=1), self.kinds)
        filled = {name: with_blank_level(values) for name, values in columns.items()}
        return pd.DataFrame(filled, pd.RangeIndex(len(frame)), copy=False)
