"""The columns that `predict` adds, and how to know them in a file that comes back."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sslbench.data.files.numbers import parse_numbers
from sslbench.data.files.text import as_categories, as_text, folded

PREDICTION, CONFIDENCE, PROBABILITY = "prediction", "confidence", "probability_"
PREFIX = "sslbench_"  # put before all of them if the user has a column of such a name


def new_columns(classes: Sequence[str], taken: Sequence[str]) -> list[str]:
    names = [PREDICTION, CONFIDENCE, *(PROBABILITY + name for name in classes)]
    keys = set(folded(taken))
    while not keys.isdisjoint(folded(names)):
        names = [PREFIX + name for name in names]
    return names


def whole_outputs(cells: pd.DataFrame) -> list[str]:
    """An earlier run's columns, where they still agree with each other. A new run replaces them."""
    names = dict(zip(folded(cells.columns), cells.columns, strict=True))
    for prefix in (PREFIX, ""):
        if prefix + PREDICTION in names and prefix + CONFIDENCE in names:
            fixed = [names[prefix + PREDICTION], names[prefix + CONFIDENCE]]
            start = prefix + PROBABILITY
            classes = {
                names[key]: key.removeprefix(start) for key in names if key.startswith(start)
            }
            predicted = as_categories(cells[fixed[0]])
            if predicted.isin(as_categories(pd.Series(classes.values())).categories).mean() > 0.5:
                # A probability_of_rain of the user's own stands before them.
                later = cells.columns[min(map(cells.columns.get_loc, fixed)) :]
                return fixed + [n for n in classes if n in later or classes[n] in predicted]
    return []


def partial_outputs(cells: pd.DataFrame, classes: Sequence[str]) -> list[str]:
    """What may be left of an earlier run. It may also be the user's own, so it is not replaced."""
    keys = list(as_categories(pd.Series(classes)).categories)
    probabilities = folded(PROBABILITY + name for name in classes)

    def is_output(key: str, column: pd.Series) -> bool:
        if key == PREDICTION:
            return bool(as_categories(column).isin(keys).any())
        if key == CONFIDENCE:
            numbers = parse_numbers(as_text(column), "point")
            impossible = (numbers < 0.99 / len(classes)) | (numbers > 1)
            return not impossible.any() and not np.isnan(numbers).all()
        return key in probabilities or key.startswith(PREFIX)

    names = zip(cells.columns, folded(cells.columns), strict=True)
    return [name for name, key in names if is_output(key, cells[name])]
