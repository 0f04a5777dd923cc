"""From a user's file to a Table, with a summary of how it was read."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sslbench.data.encoding import MAX_LEVELS
from sslbench.data.files.classes import read_classes
from sslbench.data.files.columns import Column, contents_of, unreadable, with_blank_level
from sslbench.data.files.formats import read_sheet
from sslbench.data.files.kinds import IDENTIFIER, Kind, kind_of, why_useless
from sslbench.data.files.locales import Locale
from sslbench.data.files.options import Options
from sslbench.data.files.own_columns import partial_outputs, whole_outputs
from sslbench.data.files.sheet import Sheet
from sslbench.data.files.text import MISSING_WORDS, find_name, folded, listed, shown
from sslbench.data.groups import find_groups
from sslbench.data.table import UNLABELED, Table
from sslbench.errors import UserError
from sslbench.wording import count

# A column leaks if unlabelled rows fill it at under this share of the labelled rows' rate.
LEAK_SHARE = 0.02
OUTPUT = "output of an earlier run"


def file_table_name(settings: Mapping[str, Any]) -> str:
    path, options = _path_and_options(settings)
    options = replace(options, target=folded([options.target])[0])
    values = astuple(options)
    # At their defaults, the later options are no part of the name.
    for later in (("text_model",), ("group",), ("unlabeled", "header")):
        if any(getattr(options, name) != getattr(Options, name) for name in later):
            break
        values = values[: -len(later)]
    digest = hashlib.sha256(ascii((str(path.resolve()), values)).encode()).hexdigest()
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
    def __init__(self, sheet: Sheet, options: Options, needs_classes: bool = True) -> None:
        self.sheet, self.options = sheet, options
        self.target, cells = sheet.target(options), sheet.data()
        marks = () if sheet.marks_missing and options.unlabeled is None else options.unlabeled
        marked = replace(options, unlabeled=marks)
        chosen = dict.fromkeys(self._named(options.categorical), Kind.CATEGORY)
        labels, classes, notes = read_classes(
            cells[self.target], marked, needs_classes, is_categorical=self.target in chosen
        )
        self.notes = sheet.notes + notes

        chosen |= dict.fromkeys(self._named(options.numeric), Kind.NUMBER)
        guessed = dict.fromkeys(partial_outputs(cells, classes), f"looks like {OUTPUT}")
        guessed |= sheet.not_features
        self.left_out = {name: reason for name, reason in guessed.items() if name not in chosen}
        self.left_out |= dict.fromkeys(whole_outputs(cells), OUTPUT)
        if self.left_out.pop(self.target, None) == OUTPUT:
            raise UserError(
                f"{shown(self.target)} is the {OUTPUT}, not a column of labels. "
                "Type labels into the column that was the target then."
            )
        self.left_out |= dict.fromkeys(self._named(options.drop), "as asked")
        group = None if options.group is None else sheet.name_of(options.group)
        if group == self.target:
            raise UserError(f"{options.spelled('group', shown(self.target))} names the target.")
        self.left_out |= {} if group is None else {group: "as it names the groups"}
        self.left_out.pop(self.target, None)
        names = [name for name in sheet.names if name != self.target and name not in self.left_out]
        kinds = {name: chosen.get(name) or kind_of(name, cells[name]) for name in names}
        # Where semicolons separate cells, 1.234 is as likely to be a thousand.
        usual = {} if sheet.separator == ";" else {Kind.NUMBER: "point"}
        self.locale = Locale(options, usual).learn(cells, kinds)
        self.columns = {name: Column(name, kind) for name, kind in kinds.items()}

        features = {name: self.columns[name].fit(cells[name], self.locale) for name in names}
        for name, kind in kinds.items():
            if name not in chosen and (reason := why_useless(name, features[name], kind)):
                self.left_out[name] = reason
        leaks = _filled_with_labels(features, labels != UNLABELED, self.left_out)
        self.left_out |= dict.fromkeys(leaks, "filled only in labelled rows")
        kept = self.kept(features)
        given = None if group is None else _keys(cells[group])
        self.groups = find_groups(kept, self._identifiers(cells, features), given)
        contents = contents_of(self.columns.values(), options.text_model)
        self.table = Table(
            sheet.path.name, kept, labels, classes, groups=self.groups.numbers, contents=contents
        )
        for name, column in self.columns.items():
            self.notes += column.notes + column.lost_note(unreadable(cells[name], features[name]))

    def kept(self, features: Mapping[str, pd.Series]) -> pd.DataFrame:
        """Those not left out, sorted by name so that the order of the columns changes no result."""
        self.columns = {n: column for n, column in self.columns.items() if n not in self.left_out}
        if not self.columns:
            reasons = "; ".join(f"{shown(n)}: {r}" for n, r in list(self.left_out.items())[:5])
            raise UserError(
                f"{self.sheet.path.name} has no column to learn from besides {shown(self.target)}"
                f"{f' ({reasons})' if reasons else ''}."
            )
        order = sorted(zip(folded(self.columns), self.columns, strict=True))
        return pd.DataFrame({n: with_blank_level(features[n]) for _, n in order}, copy=False)

    def account(self) -> list[str]:
        """How the file was read, a line for each finding."""
        labels, classes = self.table.labels, self.table.classes
        counts = np.bincount(labels[labels != UNLABELED])
        sizes = ", ".join(f"{shown(c)} ({n:,})" for c, n in zip(classes, counts, strict=True))
        groups = defaultdict(list)
        for name, column in self.columns.items():
            groups[column.kind.capitalize()].append(name)
        for name, reason in self.left_out.items():
            groups[f"Left out, {reason}"].append(name)
        lines = [f"Classes in {shown(self.target)}: {sizes or 'none yet'}"]
        lines += [
            f"{title}: {listed(names, 4 if OUTPUT in title else 10)}"
            for title, names in groups.items()
        ]
        for name, values in self.table.features.select_dtypes("category").items():
            n = len(values.cat.categories)
            if n > MAX_LEVELS and self.columns[name].kind is Kind.CATEGORY:
                lines.append(f"{shown(name)} has {n:,} values; the {MAX_LEVELS} commonest count.")
        if self.options.text_model and Kind.TEXT.capitalize() not in groups:
            lines.append("No column holds text, so the text model is not used.")
        if (numbers := self.groups.numbers) is not None:
            ways = ["are equal"] * self.groups.by_repeats
            ways += [f"share {shown(name)}" for name in self.groups.by_columns]
            n_groups = count(numbers.max() + 1, "group")
            lines.append(f"Rows that {' or '.join(ways)} stay in one fold: {n_groups}.")
        title = f"{self.sheet.path.name}: {count(len(labels), 'row')}, {counts.sum():,} labelled"
        return [title] + [f"  {line}" for line in lines + self.notes]

    def _identifiers(
        self, cells: pd.DataFrame, features: Mapping[str, pd.Series]
    ) -> dict[str, pd.Series]:
        """Also those that the user has dropped."""
        found = {n: features[n] for n, reason in self.left_out.items() if reason == IDENTIFIER}
        for name in set(self._named(self.options.drop)) - {self.target}:
            if kind_of(name, cells[name]) is Kind.CATEGORY:
                keys = _keys(cells[name])
                found |= (
                    {name: keys} if why_useless(name, keys, Kind.CATEGORY) == IDENTIFIER else {}
                )
        return dict(sorted(found.items()))

    def _named(self, wanted: Collection[str]) -> list[str]:
        """A name may also be a list with commas, as long as no column is called just that."""
        parts = [[w] if find_name(w, self.sheet.names) else w.split(",") for w in wanted]
        return [self.sheet.name_of(name) for names in parts for name in names]


def _keys(cells: pd.Series) -> pd.Series:
    return (
        Column(str(cells.name), Kind.CATEGORY).fit(cells, Locale(Options(), {})).rename(cells.name)
    )


def _filled_with_labels(
    features: Mapping[str, pd.Series], labeled: np.ndarray, useless: Collection[str]
) -> list[str]:
    """Columns such as a reviewer's remark, which give labels away and are blank in other rows."""
    if not labeled.any():
        return []
    filled = {name: _is_filled(values) for name, values in features.items()}
    has_data = np.zeros_like(labeled)
    for name in filled.keys() - useless:
        has_data |= filled[name]
    # If the only unlabelled rows are a few that are blank throughout, no column is a leak.
    others = ~labeled if 2 * has_data.sum() < len(labeled) else ~labeled & has_data
    expected = {name: cells[labeled].mean() * others.sum() for name, cells in filled.items()}
    # Any column may miss a row or two by chance.
    return [n for n, e in expected.items() if e > 2 and filled[n][others].sum() <= LEAK_SHARE * e]


def _is_filled(values: pd.Series) -> np.ndarray:
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.mask(values.isin(MISSING_WORDS))
    return values.notna().to_numpy()
