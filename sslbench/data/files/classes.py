"""From the cells of a target column to classes and unlabelled rows."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from sslbench.data.files.categories import Spellings, spelling_notes
from sslbench.data.files.limits import MAX_CLASSES
from sslbench.data.files.numbers import parse_numbers
from sslbench.data.files.options import MISSING_LABELS, Options
from sslbench.data.files.text import as_text, is_among, listed, shown
from sslbench.data.table import UNLABELED
from sslbench.errors import UserError

PLACEHOLDER = re.compile(r"-?99+|-9|[-–.]+|unlabell?ed|unknown|missing|tbd|todo", re.I)


def is_unlabeled(cells: pd.Series, marks: Sequence[str]) -> np.ndarray:
    spellings = Spellings(cells)
    marked = is_among(spellings.folded, Spellings(pd.Series(["", *marks])).folded)
    sodium = is_among(spellings.cased, {"Na"} - set(marks))
    return (marked & ~sodium)[spellings.positions]


def read_classes(
    cells: pd.Series, options: Options, needs_classes: bool, is_categorical: bool
) -> tuple[np.ndarray, tuple[str, ...], list[str]]:
    """Each row's class or UNLABELED, each class's commonest spelling, and notes for the user."""
    column = f"The column {shown(str(cells.name))}"
    how = f"To choose what marks such rows, use {options.spelled('unlabeled', 'MARK')}."
    known = ~is_unlabeled(cells, MISSING_LABELS if options.unlabeled is None else options.unlabeled)
    spellings = Spellings(cells[known])
    case_sensitive, merged = spellings.case_variants()
    categories = spellings.categories(case_sensitive, missing=())
    if needs_classes or len(categories.categories) > 1:
        if not is_categorical:
            option = options.spelled("categorical", shown(str(cells.name)))
            _refuse_continuous(column, list(categories.categories), int(known.sum()), option)
        _check_count(column, list(categories.categories), how)
    labels = np.full(len(cells), UNLABELED)
    labels[known] = categories.codes
    typed = as_text(cells).to_pandas().str.strip()
    if cells.dtype.kind == "f":  # one missing label turns whole numbers into floats
        typed = typed.str.removesuffix(".0")
    classes = tuple(own.value_counts().index[0] for _, own in typed[known].groupby(labels[known]))

    notes = spelling_notes("class", merged, classes)
    if marks := typed[~known & (typed != "")].value_counts().to_dict():
        sizes = ", ".join(f"{shown(mark)} ({n:,})" for mark, n in marks.items())
        notes.append(f"Unlabelled: {sizes}. {how}")
    if options.unlabeled is None and (mark := _possible_mark(list(categories.categories), labels)):
        option, nothing = (options.spelled("unlabeled", value) for value in (mark, "''"))
        advice = f"If it marks unlabelled rows, add {option}."
        if known.all():
            raise UserError(
                f"{column} has no blank, and {shown(mark)} may or may not be a "
                f"class. {advice} If it is a class, add {nothing}."
            )
        notes.append(f"Took {shown(mark)} for a class. {advice}")
    return labels, classes, notes


def _possible_mark(classes: list[str], labels: np.ndarray) -> str | None:
    """A class that may stand for "no label". Two other classes must remain without it."""
    if len(classes) < 3:
        return None
    if [name for name in classes if re.match(r"-\d", name)] == ["-1"]:
        return "-1"
    commonest = classes[np.bincount(labels[labels != UNLABELED]).argmax()]
    return commonest if PLACEHOLDER.fullmatch(commonest) else None


def _check_count(column: str, classes: list[str], how: str) -> None:
    if not classes:
        raise UserError(
            f"{column} has no labelled rows. Type a class into some of its cells. "
            "To be told which, add --next 25 to the command `predict`."
        )
    if len(classes) == 1:
        raise UserError(
            f"{column} has only one class, {shown(classes[0])}. Label some rows of another class "
            f"too. Blanks and marks such as NA are unlabelled. {how}"
        )
    if len(classes) > MAX_CLASSES:
        raise UserError(
            f"{column} has {len(classes):,} classes, and the limit is {MAX_CLASSES}. "
            "Is it the right column?"
        )


def _refuse_continuous(column: str, classes: list[str], n_labeled: int, option: str) -> None:
    numbers = parse_numbers(pa.array(classes, pa.string()), "point")
    numbers = numbers[np.isfinite(numbers)]
    mostly_numbers = len(numbers) > max(0.9 * len(classes), 1)
    if mostly_numbers and _is_continuous(numbers, n_labeled / len(classes)):
        raise UserError(
            f"{column} looks continuous: it has {len(classes):,} different numbers, such as "
            f"{listed(classes[:3])}. sslbench predicts classes, so group them into ranges."
            + f" If each number is a class, add {option}."
            * (len(classes) <= MAX_CLASSES)
        )


def _is_continuous(numbers: np.ndarray, rows_per_value: float) -> bool:
    signs = [(numbers % 1).any(), len(numbers) > 20, rows_per_value < 2]
    # Ages are many whole numbers, each on a few rows, but unlike class numbers they start late.
    numbered = numbers.min() in (0, 1) and numbers.max() <= len(numbers)
    return sum(signs) >= 2 or (len(numbers) > 30 and rows_per_value < 10 and not numbered)
