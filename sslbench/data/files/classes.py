"""From the cells of a target column to classes."""

import numpy as np
import pandas as pd
import pyarrow as pa

from sslbench.data.files.limits import MAX_CLASSES
from sslbench.data.files.numbers import parse_numbers
from sslbench.data.files.text import as_categories, as_text, listed, shown
from sslbench.errors import UserError


def read_classes(name: str, cells: pd.Series) -> tuple[np.ndarray, list[list[str]]]:
    """Each row's class or UNLABELED, and each class's spellings with the commonest first."""
    categories = as_categories(cells)
    labels = categories.codes.astype(np.int64)
    known = labels >= 0
    _check(name, list(categories.categories), int(known.sum()))
    spellings = as_text(cells[known]).to_pandas().str.strip()
    if cells.dtype.kind == "f":  # one missing label turns whole numbers into floats
        spellings = spellings.str.removesuffix(".0")
    groups = spellings.groupby(labels[known])
    return labels, [list(group.value_counts().index) for _, group in groups]


def _check(name: str, classes: list[str], n_labeled: int) -> None:
    column = f"The column {shown(name)}"
    if not classes:
        raise UserError(f"{column} has no labelled rows. Type a class into some of its cells.")
    if len(classes) == 1:
        raise UserError(
            f"{column} has only one class, {shown(classes[0])}. Blank cells are unlabelled, "
            "so label some rows of another class too."
        )
    numbers = parse_numbers(pa.array(classes), "point")
    numbers = numbers[np.isfinite(numbers)]
    rows_per_class = n_labeled / len(classes)
    if len(numbers) > 0.9 * len(classes):
        fractions = (numbers % 1).any() and (len(classes) > 20 or rows_per_class < 2)
        if fractions or (len(classes) > 20 and rows_per_class < 2) or _is_range(numbers, n_labeled):
            raise UserError(
                f"{column} is continuous: it has {len(classes):,} different numbers, such as "
                f"{listed(classes[:3])}. sslbench predicts classes, so group them into ranges."
            )
    if len(classes) > MAX_CLASSES:
        raise UserError(
            f"{column} has {len(classes):,} classes, and the limit is {MAX_CLASSES}. "
            "Is it the right column?"
        )


def _is_range(numbers: np.ndarray, n_labeled: int) -> bool:
    """Such as ages: many, each on a few rows, and not classes numbered from 0 or 1."""
    numbered = numbers.min() in (0, 1) and numbers.max() <= len(numbers)
    return len(numbers) > 30 and n_labeled < 10 * len(numbers) and not numbered
