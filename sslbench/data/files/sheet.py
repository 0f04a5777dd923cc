"""A file's table as it was typed, before any column has a meaning."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from sslbench.data.files.grid import EMPTY, TOP_ROWS, Row, are_numbers, rows_without_data
from sslbench.data.files.options import Options
from sslbench.data.files.own_columns import is_output_header, whole_outputs
from sslbench.data.files.text import as_text, find_name, folded, listed, require_name, shown
from sslbench.errors import UserError, suggestion
from sslbench.wording import count

UNSAVED = "formulas without a saved value (open the file in a spreadsheet and save it)"


@dataclass(eq=False)
class Sheet:
    path: Path
    header: list[str]  # as typed
    cells: pd.DataFrame  # its columns get the header's names, trimmed and made unique
    notes: list[str] = field(default_factory=list)
    not_data: dict[int, str] = field(default_factory=dict)  # what each such row is
    not_features: dict[str, str] = field(default_factory=dict)  # what each such column is
    marks_missing: bool = False  # true if the format has its own mark for a missing label
    separator: str = ""  # empty unless it is a delimited text file
    encoding: str = "utf-8"  # for the output

    def __post_init__(self) -> None:
        if self.cells.empty:
            raise UserError(f"{self.path.name} has a header but no rows.")
        names: dict[str, None] = {}
        for position, typed in enumerate(self.header, 1):
            name = typed.strip() or f"column {position}"
            while name in names:
                name = f"{name} (column {position})"
            names[name] = None
        self.cells.columns = list(names)

    @classmethod
    def from_grid(
        cls, path: Path, top: Sequence[Row], cells: pd.DataFrame, options: Options, separator: str
    ) -> Self:
        """`top` ends with the header, and is empty if there is none. A blank cell is ""."""
        typed = dict(enumerate(map(str, top[-1]))) if top else {i: str(i + 1) for i in cells}
        kept = [i for i in cells if typed.get(i, "").strip() or _has_text(cells[i])]
        if not kept:
            raise UserError(f"{path.name} is empty.")
        sheet = cls(path, [typed.get(i, "") for i in kept], cells[kept], separator=separator)
        if titles := [str(cell) for row in top[:-1] for cell in row if str(cell).strip()]:
            sheet.notes.append(f"Skipped what stands above the header: {shown(titles[0])}.")
        header = sheet.header if top else None
        sheet.not_data = rows_without_data(sheet.cells, header, sheet.find(options.target))
        if len(sheet.not_data) == len(cells):
            raise UserError(f"{path.name} has a header but no rows.")
        if separator:  # between data rows, ",," is how programs write a row of missing values
            start, end = sheet.data().index[[0, -1]]
            kinds = sheet.not_data.items()
            sheet.not_data = {i: k for i, k in kinds if k != EMPTY or not start < i < end}
        for kind, number in Counter(sheet.not_data.values()).items():
            sheet.notes.append(f"Not data, so not predicted: {count(number, 'row')} with {kind}.")
        return sheet

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def data(self) -> pd.DataFrame:
        return self.cells.drop(index=list(self.not_data)) if self.not_data else self.cells

    def find(self, wanted: str) -> str | None:
        if (name := find_name(wanted, self.names)) or wanted != "last":
            return name
        added = whole_outputs(self.cells)
        return next((name for name in reversed(self.names) if name not in added), None)

    def add_column(self, name: str) -> None:
        self.header.append(name)
        self.cells[name] = ""
        self.notes.append(f"Added the column {shown(name)}, for you to type the classes into.")

    def name_of(self, wanted: str) -> str:
        return self.find(wanted) or require_name(wanted, self.names, self.path.name)

    def target(self, options: Options) -> str:
        """The name of the target column, once it is clear that the header is one."""
        name = self.find(options.target)
        if options.header and self._starts_with_data(name, options.target):
            raise UserError(
                f"The first row of {self.path.name} looks like data: {listed(self.header)}. If so, "
                f"add {options.spelled('header', 'false')}, and give the target's number or 'last'."
            )
        name = self.name_of(options.target)
        if [typed.strip() for typed in self.header].count(name) > 1:
            raise UserError(f"More than one column is named {shown(name)}. Rename all but one.")
        if self.not_features.get(name) == UNSAVED:
            raise UserError(f"The column {shown(name)} holds {UNSAVED}.")
        return name

    def _starts_with_data(self, target: str | None, wanted: str) -> bool:
        if is_output_header(self.header):
            return False
        top = self.data().head(TOP_ROWS)
        recurs = {n: key in folded(top[n]) for n, key in zip(top, folded(self.header), strict=True)}
        if target and wanted != "last":  # the name may be the first row's label
            is_doubtful = recurs[target] and self.names[:2] not in (["0", "1"], ["1", "2"])
        else:
            is_doubtful = not suggestion(wanted, self.names)
        return is_doubtful and (are_numbers(self.header) | list(recurs.values())).mean() > 0.5


def _has_text(column: pd.Series) -> bool:
    return bool(np.any(as_text(column).to_pandas().str.strip() != ""))
