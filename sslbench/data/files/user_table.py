"""From a user's file to a Table, with an account of how it was read."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sslbench.data.encoding import MAX_LEVELS
from sslbench.data.files.classes import read_classes
from sslbench.data.files.columns import (
    Kind,
    Spelling,
    kind_of,
    unreadable,
    why_useless,
    with_blank_level,
)
from sslbench.data.files.formats import read_sheet
from sslbench.data.files.options import Options
from sslbench.data.files.own_columns import partial_outputs, whole_outputs
from sslbench.data.files.sheet import Sheet
from sslbench.data.files.text import MISSING_WORDS, find_name, folded, listed, shown
from sslbench.data.table import UNLABELED, Table
from sslbench.errors import UserError
from sslbench.wording import count

# Of a column's fill rate in labelled rows. Below this in the others, a few stray cells are all.
STRAY_SHARE = 0.02


def file_table_name(settings: Mapping[str, Any]) -> str:
    path, options = _path_and_options(settings)
    options = replace(options, target=folded([options.target])[0])
    digest = hashlib.sha256(ascii((str(path.resolve()), astuple(options))).encode()).hexdigest()
    return f"file:{path.stem}:{options.target}:{digest[:8]}"


def load_file_table(settings: Mapping[str, Any]) -> Table:
    """The table of `data=file`."""
    path, options = _path_and_options(settings)
    read = UserTable(read_sheet(path, [options.target], options), options)
    return replace(read.table, name=file_table_name(settings), notes=tuple(read.account()))


def _path_and_options(settings: Mapping[str, Any]) -> tuple[Path, Options]:
    if settings.get("path") is None or settings.get("target") is None:
        raise UserError("data=file needs both data.path=FILE and data.target=COLUMN.")
    rest = {key: value for key, value in settings.items() if key not in ("source", "path")}
    return Path(str(settings["path"])).expanduser(), Options.from_settings(rest, "data.{}={}")


class UserTable:
    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet, self.options = sheet, options
        self.target = sheet.name_of(options.target)
        self.notes = list(sheet.notes)
        cells = sheet.data()
        labels, spellings = read_classes(self.target, cells[self.target])
        classes = tuple(names[0] for names in spellings)
        self.notes += [f"One class: {listed(names)}." for names in spellings if len(names) > 1]

        chosen = dict.fromkeys(self._named(options.categorical), Kind.CATEGORY)
        chosen |= dict.fromkeys(self._named(options.numeric), Kind.NUMBER)
        self.left_out = self._outputs(cells, classes, chosen)
        self.left_out |= dict.fromkeys(self._named(options.drop), "as asked")
        self.left_out.pop(self.target, None)
        self.kinds = {
            name: chosen.get(name) or kind_of(name, cells[name])
            for name in sheet.names
            if name != self.target and name not in self.left_out
        }
        # Where semicolons separate cells, 1.234 is as likely to be a thousand.
        usual = Spelling(options, decimal=None if sheet.separator == ";" else "point")
        self.spelling = usual.seen_in(cells, self.kinds)

        features = self.spelling.read_all(cells, self.kinds)
        for name, kind in self.kinds.items():
            if name not in chosen and (reason := why_useless(name, features[name], kind)):
                self.left_out[name] = reason
        leaks = _filled_with_labels(features, labels != UNLABELED, self.left_out)
        self.left_out |= dict.fromkeys(leaks, "filled only in labelled rows")
        self.kinds = {name: kind for name, kind in self.kinds.items() if name not in self.left_out}
        for name in self.kinds:
            self._note_unreadable(sheet, name, cells[name], features[name])
        self.table = Table(sheet.path.name, self._in_order(features), labels, classes)

    def read_alike(self, other: Sheet) -> pd.DataFrame:
        """The features of another file. A column of no use there is left out of both."""
        ours, cells = self.table.features, other.data()
        found = {name: find_name(name, other.names) for name in self.kinds}
        if missing := [name for name, there in found.items() if there is None]:
            raise UserError(
                f"{other.path.name} lacks {listed(missing)}. Add what is missing, "
                f"or learn without it: {self.options.spelled('drop', shown(missing[0]))}."
            )
        cells = cells[list(found.values())].set_axis(list(found), axis=1)
        self.notes += [f"{other.path.name}: {note}" for note in other.notes]
        features = self.spelling.seen_in(cells, self.kinds).read_all(cells, self.kinds)
        for name, values in features.items():
            n_lost = self._note_unreadable(other, name, cells[name], values)
            if n_lost > max(values.count(), 1):
                raise UserError(
                    f"The column {shown(name)} holds {self.kinds[name]} in {self.sheet.path.name}, "
                    f"but mostly something else in {other.path.name}. Write it one way in both."
                )
            if not values.count():
                self.left_out[name] = f"empty in {other.path.name}"
            elif self.kinds[name] is Kind.CATEGORY and not values.isin(ours[name].unique()).any():
                self.left_out[name] = f"only new values in {other.path.name}"
        self.kinds = {name: kind for name, kind in self.kinds.items() if name not in self.left_out}
        self.table = replace(self.table, features=self._in_order(ours))
        return self._in_order(features)

    def account(self) -> list[str]:
        """How the file was read, a line for each finding."""
        labels, classes = self.table.labels, self.table.classes
        counts = np.bincount(labels[labels != UNLABELED])
        sizes = ", ".join(f"{shown(c)} ({n:,})" for c, n in zip(classes, counts, strict=True))
        groups = defaultdict(list)
        for name in self.sheet.names:
            if name in self.kinds:
                groups[self.kinds[name].capitalize()].append(name)
        for name, reason in self.left_out.items():
            groups[f"Left out, {reason}"].append(name)
        lines = [
            f"{self.sheet.path.name}: {count(len(labels), 'row')}, {counts.sum():,} labelled",
            f"Classes in {shown(self.target)}: {sizes}",
        ]
        lines += [f"{title}: {listed(names, 30)}" for title, names in groups.items()]
        for name, values in self.table.features.select_dtypes("category").items():
            if (number := len(values.cat.categories)) > MAX_LEVELS:
                lines.append(
                    f"{shown(name)} has {number:,} values; the {MAX_LEVELS} commonest count."
                )
        return lines[:1] + [f"  {line}" for line in lines[1:] + self.notes]

    def _outputs(
        self, cells: pd.DataFrame, classes: Sequence[str], chosen: Collection[str]
    ) -> dict[str, str]:
        whole = whole_outputs(cells)
        if self.target in whole:
            raise UserError(
                f"{shown(self.target)} is the output of an earlier run, not a column of labels. "
                "Type labels into the column that was the target then."
            )
        partial = [name for name in partial_outputs(cells, classes) if name not in chosen]
        reasons = dict.fromkeys(partial, "looks like output of an earlier run")
        return reasons | dict.fromkeys(whole, "output of an earlier run")

    def _named(self, wanted: Collection[str]) -> list[str]:
        """A name may also be a list with commas, as long as no column is called just that."""
        parts = [[w] if find_name(w, self.sheet.names) else w.split(",") for w in wanted]
        return [self.sheet.name_of(name) for names in parts for name in names]

    def _note_unreadable(self, sheet: Sheet, name: str, cells: pd.Series, values: pd.Series) -> int:
        if lost := unreadable(cells, values):
            place = "" if sheet is self.sheet else f"{sheet.path.name}: "
            self.notes.append(
                f"{place}{shown(name)} holds {self.kinds[name]}. Taken as missing: "
                f"{count(len(lost), 'cell')} such as {shown(lost[0].as_py())}."
            )
        return len(lost)

    def _in_order(self, features: Mapping[str, pd.Series]) -> pd.DataFrame:
        """By name, so that no result depends on the order of the file's columns."""
        if not self.kinds:
            reasons = "; ".join(f"{shown(n)}: {r}" for n, r in list(self.left_out.items())[:5])
            raise UserError(
                f"{self.sheet.path.name} has no column to learn from besides {shown(self.target)}"
                + f" ({reasons})" * bool(reasons)
                + "."
            )
        order = sorted(zip(folded(self.kinds), self.kinds, strict=True))
        return pd.DataFrame(
            {name: with_blank_level(features[name]) for _, name in order}, copy=False
        )


def _filled_with_labels(
    features: Mapping[str, pd.Series], labeled: np.ndarray, useless: Collection[str]
) -> list[str]:
    """A reviewer's name or remark predicts the labels well, and the other rows not at all."""
    filled = {name: _is_filled(values) for name, values in features.items()}
    has_data = np.zeros_like(labeled)
    for name in filled.keys() - useless:
        has_data |= filled[name]
    # A few rows with nothing but an identifier must not speak against every column.
    others = ~labeled if 2 * has_data.sum() < len(labeled) else ~labeled & has_data
    expected = {name: cells[labeled].mean() * others.sum() for name, cells in filled.items()}
    # Any column may miss a row or two by chance.
    return [
        name
        for name, number in expected.items()
        if number > 2 and filled[name][others].sum() <= STRAY_SHARE * number
    ]


def _is_filled(values: pd.Series) -> np.ndarray:
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.mask(values.isin(MISSING_WORDS))
    return values.notna().to_numpy()
