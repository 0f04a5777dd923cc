"""Fits a method to a table's own labels, in order to label other rows."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from sslbench.data.encoding import MAX_LEVELS, Encoder
from sslbench.data.problem import Problem, pose
from sslbench.data.splits import training_split
from sslbench.data.table import UNLABELED, Table
from sslbench.methods.base import Fit, checked_probabilities
from sslbench.methods.spec import MethodSpec

TRAINING_CELLS = 50_000_000  # past this many encoded cells, the unlabelled rows are sampled
TRAINING_TEXTS = 10_000  # and past this many rows where there is text, which is slow to encode
PREDICTION_CELLS = 4_000_000  # the most that are encoded at once


@dataclass(frozen=True)
class Labeler:
    """A fitted model with its encoder."""

    encoder: Encoder
    fit: Fit

    def predict_proba(self, rows: pd.DataFrame, threads: int = 1) -> np.ndarray:
        step = max(1, PREDICTION_CELLS // self.fit.problem.width)

        def chunk(start: int) -> np.ndarray:
            features = self.encoder.transform(rows.iloc[start : start + step])
            return checked_probabilities(self.fit, features)

        chunks = _map_in_threads(chunk, range(0, len(rows), step), threads)
        return np.concatenate([np.empty((0, self.fit.problem.n_classes)), *chunks])


def fit_labelers(
    table: Table, method: MethodSpec, hidden: Sequence[np.ndarray], seed: int, threads: int = 1
) -> list[Labeler]:
    """A model for each set of rows whose labels it must not see.

    Those rows are kept as unlabelled rows. So all the models share one encoded table, and
    networks can train as one stack.
    """
    labeled = np.flatnonzero(table.labels != UNLABELED)
    skipped = skipped_rows(table, seed)
    splits = [training_split(table, np.setdiff1d(labeled, rows), skipped, seed) for rows in hidden]
    encoders = dict(pose(table, splits, method.needs))
    fits = {fit.problem: fit for fit in _fit_all(method, list(encoders), threads)}
    return [Labeler(encoder, _without_rows(fits[problem])) for problem, encoder in encoders.items()]


def skipped_rows(table: Table, seed: int) -> np.ndarray:
    """The unlabelled rows that do not fit into TRAINING_CELLS or TRAINING_TEXTS."""
    width = sum(
        min(len(kind.categories), MAX_LEVELS) if isinstance(kind, pd.CategoricalDtype) else 1
        for kind in table.features.dtypes
    )
    unlabeled = np.flatnonzero(table.labels == UNLABELED)
    most = TRAINING_CELLS // max(width, 1)
    if table.contents and table.contents.text:
        most = min(most, TRAINING_TEXTS)
    return np.random.default_rng(seed).permutation(unlabeled)[most:]


def _fit_all(method: MethodSpec, problems: list[Problem], threads: int) -> list[Fit]:
    # Networks are faster in one stack, and a user's code may draw from a global generator.
    if threads == 1 or method.is_neural or method.has_own_code:
        return list(method.build().fit(problems))
    pairs = [(method.build(), problem) for problem in problems]
    return _map_in_threads(lambda pair: next(pair[0].fit([pair[1]])), pairs, threads)


def _map_in_threads(
    function: Callable[[Any], Any], items: Sequence[Any], threads: int
) -> list[Any]:
    if threads == 1:
        return list(map(function, items))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _without_rows(fit: Fit) -> Fit:
    """Drops the training rows, so that a pickled model does not contain the user's table."""
    problem = fit.problem
    arrays = ("features", "labels", "labeled", "unlabeled", "validation")
    emptied = {name: getattr(problem, name)[:0].copy() for name in arrays}
    return replace(fit, problem=replace(problem, **emptied, groups=None))
