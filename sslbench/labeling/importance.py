"""The columns that matter most: those without which the held-out rows are predicted worse."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import mutual_info_score

from sslbench.data.table import Table
from sslbench.labeling.cross_validation import HeldOut, predict_parts
from sslbench.labeling.intervals import Z, design_effect
from sslbench.labeling.labeler import Labeler

MOST_COLUMNS = 40  # of a wider table, those that say most about the class alone are tried
MOST_ROWS = 1000
DRAWS = 400  # about so many rows are predicted again for each column


def important_columns(
    table: Table, held_out: HeldOut, models: Sequence[Labeler], seed: int
) -> list[str]:
    """By permutation: the Brier score rises beyond chance when the column is shuffled."""
    rng = np.random.default_rng(seed)
    held_out = held_out[np.sort(rng.permutation(len(held_out))[:MOST_ROWS])]
    features = table.features.take(held_out.rows)
    names = list(features)
    if len(names) > MOST_COLUMNS:
        names.sort(key=lambda name: -mutual_info_score(held_out.labels, _bins(features[name])))
        del names[MOST_COLUMNS:]

    shape = len(held_out), len(names), max(1, DRAWS // len(held_out))
    row, column, _ = np.indices(shape).reshape(3, -1)
    donors = rng.integers(len(held_out), size=len(row))
    changed = features.take(row)
    for position, name in enumerate(names):
        changed[name] = features[name].array[np.where(column == position, donors, row)]
    parts = [np.flatnonzero(held_out.fold[row] == fold) for fold in range(len(models))]
    truth = np.eye(len(table.classes))[held_out.labels]
    loss = np.square(predict_parts(changed, parts, models) - truth[row]).sum(1).reshape(shape)
    rises = loss.mean(2).T - np.square(held_out.probabilities - truth).sum(1)

    means = rises.mean(1)
    effects = np.array([design_effect(own / (own.std() or 1), held_out.groups) for own in rises])
    is_clear = means > 1e-6 + Z * np.sqrt(rises.var(1) * effects / len(held_out))
    return [names[position] for position in np.argsort(-means) if is_clear[position]]


def _bins(values: pd.Series) -> np.ndarray:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return pd.factorize(values.where(values.isin(values.value_counts().index[:3])))[0]
    return pd.factorize(np.ceil(4 * values.rank(pct=True)))[0]
