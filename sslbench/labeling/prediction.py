"""All that `predict` computes: probabilities, and the evidence on how far to trust them."""

from dataclasses import dataclass, field

import joblib
import numpy as np
import pandas as pd

from sslbench.data.splits import folds_of
from sslbench.data.table import UNLABELED, Table
from sslbench.labeling.cross_validation import N_FOLDS, Gain, HeldOut, predict_parts
from sslbench.labeling.labeler import Labeler, fit_labelers
from sslbench.labeling.resemblance import differing, sample_of
from sslbench.methods.spec import MethodSpec

MOST_CHUNKS = 8  # predicted at once, which bounds the memory
CONFIDENCE = "\0confidence"  # stands for the model's confidence among the names of columns


@dataclass(frozen=True)
class Prediction:
    probabilities: np.ndarray
    held_out: HeldOut | None = None  # None if no class has two labelled rows
    gain: Gain | None = None  # from the unlabelled rows
    differences: list[str] = field(default_factory=list)  # between labelled and predicted rows


def predict(
    table: Table,
    method: MethodSpec,
    control: MethodSpec | None,
    new_rows: pd.DataFrame | None = None,
    seed: int = 0,
) -> Prediction:
    """Labels `new_rows`, or else the table, each row by a model that did not see its label."""
    threads = joblib.cpu_count()
    folds = folds_of(table.labels, N_FOLDS, seed, table.groups)
    final, *models = fit_labelers(table, method, [np.arange(0), *folds], seed, threads)
    # Only the built-in models other than networks are known to be thread-safe.
    thread_safe = method.is_built_in and not method.is_neural
    rows = table.features if new_rows is None else new_rows
    probabilities = final.predict_proba(rows, min(threads, MOST_CHUNKS) if thread_safe else 1)
    if not folds:
        return Prediction(probabilities)

    held_out = HeldOut.of(table, folds, models)
    unlabeled = np.flatnonzero(table.labels == UNLABELED)
    if new_rows is None:
        probabilities[held_out.rows] = held_out.probabilities
        others = table.features.take(sample_of(unlabeled, seed))
    else:
        others = new_rows.take(sample_of(np.arange(len(new_rows)), seed))
    gain = None
    if control is not None and len(unlabeled):
        controls = fit_labelers(table, control, folds, seed, threads)
        gain = held_out.gain_over(HeldOut.of(table, folds, controls))
    differences = _differences(table, held_out, models, others, seed) if len(others) else []
    return Prediction(probabilities, held_out, gain, differences)


def _differences(
    table: Table, held_out: HeldOut, models: list[Labeler], others: pd.DataFrame, seed: int
) -> list[str]:
    """Compares confidence too: labelling only easy rows may show in no single column."""
    chosen = sample_of(np.arange(len(held_out.rows)), seed)
    ours = dict(table.features.take(held_out.rows[chosen]).items())
    ours[CONFIDENCE] = pd.Series(held_out.probabilities[chosen].max(1))
    parts = np.array_split(np.arange(len(others)), len(models))
    confidence = pd.Series(predict_parts(others, parts, models).max(1))
    return differing(ours, dict(others.items()) | {CONFIDENCE: confidence})
