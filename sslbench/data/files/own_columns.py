"""The columns that `predict` adds, and how to recognise them when its output is read again."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np
import pandas as pd

from sslbench.data.files.categories import Spellings
from sslbench.data.files.numbers import read_numbers
from sslbench.data.files.text import folded

PREDICTION, CONFIDENCE, PROBABILITY = "prediction", "confidence", "probability_"
NEXT, SOURCE, ACCEPTED = "label_next", "label_source", "accepted"
PREFIX = "sslbench_"  # put before all of them if the user has a column of such a name
DECIMALS = 6


class Source(IntEnum):
    """Who picked a row for labelling. The column `label_source` keeps it from round to round."""

    USER = -1
    RANDOM = 0
    CHOSEN = 1


SOURCES = ["random", "chosen"]


def prediction_columns(
    classes: Sequence[str], probabilities: np.ndarray, accepted: np.ndarray | None
) -> dict[str, object]:
    rounded = probabilities.round(DECIMALS)
    return {
        PREDICTION: pd.Categorical.from_codes(probabilities.argmax(1), classes),
        CONFIDENCE: rounded.max(1),
        **({} if accepted is None else {ACCEPTED: pd.array(accepted, "boolean")}),
        **{PROBABILITY + name: own for name, own in zip(classes, rounded.T, strict=True)},
    }


def labeling_columns(sources: np.ndarray, next_rows: np.ndarray | None) -> dict[str, object]:
    columns: dict[str, object] = {}
    if next_rows is not None:
        numbers = pd.Series(np.arange(len(next_rows)) + 1, next_rows, "Int64")
        columns[NEXT] = numbers.reindex(range(len(sources))).array
    if (sources != Source.USER).any():
        columns[SOURCE] = pd.Categorical.from_codes(sources, SOURCES)
    return columns


def free_names(names: list[str], taken: Sequence[str]) -> list[str]:
    while not set(folded(taken)).isdisjoint(folded(names)):
        names = [PREFIX + name for name in names]
    return names


def is_output_header(row: Iterable[object]) -> bool:
    """The output of a file without a header has one."""
    keys = {key.removeprefix(PREFIX) for key in folded(row)}
    return {NEXT, SOURCE} <= keys or {PREDICTION, CONFIDENCE} <= keys


def read_sources(cells: pd.DataFrame) -> np.ndarray:
    """A `Source` for each row."""
    sources = np.full(len(cells), Source.USER, np.int8)
    for name in _named(cells, SOURCE):
        values = Spellings(cells[name]).categories()
        if "chosen" in values.categories or _holds_sources(cells[name]):
            sources = values.set_categories(SOURCES).codes
    return sources


def whole_outputs(cells: pd.DataFrame) -> list[str]:
    """An earlier run's columns, where they still agree with each other. A new run replaces them."""
    marks = [n for n in _named(cells, SOURCE) if _holds_sources(cells[n])]
    numbers = [n for n in _named(cells, NEXT) if _counts_rows(cells[n])]
    return numbers + marks + _predictions(cells)


def partial_outputs(cells: pd.DataFrame, classes: Sequence[str]) -> list[str]:
    """What may be left of an earlier run. It may also be the user's own, so it is not replaced."""
    probabilities = folded(PROBABILITY + name for name in classes)

    def is_output(key: str, column: pd.Series) -> bool:
        if key == PREDICTION:
            known = Spellings(pd.Series(classes)).categories().dropna()
            return bool(Spellings(column).categories().isin(known).any())
        if key == CONFIDENCE and classes:
            numbers = read_numbers(column, "point")
            return bool(0.99 / len(classes) <= np.fmin.reduce(numbers) <= np.nanmax(numbers) <= 1)
        if key == SOURCE:
            return "chosen" in Spellings(column).categories().categories
        return key in (*probabilities, NEXT) or key.startswith(PREFIX)

    names = zip(cells.columns, folded(cells.columns), strict=True)
    return [name for name, key in names if is_output(key, cells[name])]


def _predictions(cells: pd.DataFrame) -> list[str]:
    keys = folded(cells.columns)
    for prefix in (PREFIX, ""):
        if prefix + PREDICTION in keys and prefix + CONFIDENCE in keys:
            fixed = [keys.index(prefix + PREDICTION), keys.index(prefix + CONFIDENCE)]
            start = prefix + PROBABILITY
            classes = {i: k.removeprefix(start) for i, k in enumerate(keys) if k.startswith(start)}
            predicted = Spellings(cells.iloc[:, fixed[0]]).categories()
            if predicted.isin(Spellings(pd.Series(classes)).categories()).mean() > 0.5:
                # A probability_of_rain of the user's own stands before them.
                own = [i for i, name in classes.items() if i > min(fixed) or name in predicted]
                # And an `accepted` of the user's own stands anywhere but among them.
                own += [i for i in range(min(fixed), max(own)) if keys[i] == prefix + ACCEPTED]
                return list(cells.columns[fixed + own])
    return []


def _named(cells: pd.DataFrame, key: str) -> list[str]:
    names = zip(cells.columns, folded(cells.columns), strict=True)
    return [name for name, own in names if own.removeprefix(PREFIX) == key]


def _holds_sources(column: pd.Series) -> bool:
    values = Spellings(column).categories().categories
    return bool(len(values) and values.isin(SOURCES).all())


def _counts_rows(column: pd.Series) -> bool:
    values = Spellings(column).categories()
    return bool(values.categories.str.isdigit().all() and (values.value_counts() <= 1).all())
