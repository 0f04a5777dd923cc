"""Tells the header and the data from titles, units, totals and remarks."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from sslbench.data.files.numbers import parse_numbers, read_numbers
from sslbench.data.files.options import DECIMAL_MARKS
from sslbench.data.files.text import MISSING_WORDS, as_text, fold, folded, shown

Row = Sequence[object]

TOP_ROWS = 100  # the header is among these
EMPTY = "no values"
TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"}


def names_any(row: Row, names: Sequence[str]) -> bool:
    return not set(folded(names)).isdisjoint(folded(row))


def header_position(top: Sequence[Row], names: Sequence[str]) -> int:
    """The first well-filled row that has one of the names, else the first well-filled row."""
    widths = [sum(bool(str(cell).strip()) for cell in row) for row in top]
    wide = [at for at, width in enumerate(widths) if width > max(widths) / 2]
    for at in wide:
        if names_any(top[at], names):
            return at
        if widths[at] == max(widths) > 2 and are_numbers(top[at]).any():
            break  # the data has begun, and a match below would be a value
    return wide[0] if wide else 0


def rows_without_data(
    cells: pd.DataFrame, header: Sequence[str] | None, target: str | None
) -> dict[int, str]:
    """What each such row is, by its position."""
    found = dict.fromkeys(_rows_equal_to(cells, header) if header else [], "the header again")
    found |= dict.fromkeys(_rows_equal_to(cells, [""] * cells.shape[1]), EMPTY)
    cells, suspects = cells.drop(index=list(found)) if found else cells, {}
    for depth in (1, 2):  # a Qualtrics survey has a row of questions and one of their keys
        above, data = cells.iloc[:depth], cells.iloc[depth:TOP_ROWS]
        if len(data) > 1 and all(_are_units(row, data) for _, row in above.iterrows()):
            suspects = dict.fromkeys(above.index, "units" if depth == 1 else "descriptions")
    for at in range(len(cells) - 1, max(len(cells) - TOP_ROWS, 1), -1):
        if not (kind := _footer(cells.iloc[: at + 1])):
            break
        suspects[cells.index[at]] = kind
    if suspects and target is not None:  # a row that has the class of another row is data
        labels = pd.Series(fold(as_text(cells[target])).to_pandas().array, cells.index)
        classes = set(labels.drop(list(suspects)).unique()).difference(MISSING_WORDS)
        suspects = {row: kind for row, kind in suspects.items() if labels[row] not in classes}
    return found | suspects


def _rows_equal_to(cells: pd.DataFrame, row: Sequence[str]) -> list[int]:
    found = np.arange(len(cells))
    for wanted, (_, column) in zip(row, cells.items(), strict=True):
        if len(found):
            found = found[as_text(column.take(found)).to_pandas().str.strip() == wanted.strip()]
    return found.tolist()


def _are_units(row: pd.Series, data: pd.DataFrame) -> bool:
    """Words above columns of numbers, in a row that has nothing in common with the data."""
    words = folded(row)
    if are_numbers(words).any():
        return False
    above_numbers = False
    for word, (_, column) in zip(words, data.items(), strict=True):
        below = [cell for cell in folded(column) if cell not in MISSING_WORDS]
        if word in below:
            return False
        is_unit = word == "-" or word not in MISSING_WORDS
        above_numbers |= is_unit and bool(below) and bool(are_numbers(below).all())
    return above_numbers


def _footer(cells: pd.DataFrame) -> str | None:
    """What the last row is, unless it may be data."""
    row = folded(cells.iloc[-1])
    first, *rest = [position for position, cell in enumerate(row) if cell] or [0]
    if row[first].rstrip(":") in TOTALS and any(_ends_in_sum(cells.iloc[:, i]) for i in rest):
        return "totals"
    if first or rest or len(row) < 3 or row[0] in MISSING_WORDS or are_numbers(row[:1]).any():
        return None
    # A row that has only its identifier or name is written like the cells above it.
    *above, own = (re.sub(r"\w+", "a", cell) for cell in folded(cells.iloc[-TOP_ROWS:, 0]))
    is_remark = own not in above or are_numbers(cells.iloc[-TOP_ROWS:, 0].tolist()).mean() > 0.5
    return f"the remark {shown(str(cells.iloc[-1, 0]))}" if is_remark else None


def _ends_in_sum(column: pd.Series) -> bool:
    readings = (read_numbers(column, mark) for mark in DECIMAL_MARKS)
    return any(n[-1] and np.isclose(n[-1], np.nansum(n[:-1]), rtol=0.01) for n in readings)


def are_numbers(row: Row) -> np.ndarray:
    return ~np.isnan(parse_numbers(pa.array(map(str, row), pa.large_string()), "point"))
