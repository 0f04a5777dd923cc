"""All that `predict` computes: probabilities, and the evidence on how far to trust them."""

from dataclasses import dataclass, field, replace

import joblib
import numpy as np
import pandas as pd

from sslbench.data.files.own_columns import Source
from sslbench.data.splits import folds_of
from sslbench.data.table import UNLABELED, Table
from sslbench.labeling.cross_validation import FEWEST_TO_COMPARE, N_FOLDS, HeldOut, predict_parts
from sslbench.labeling.importance import important_columns
from sslbench.labeling.intervals import Estimate
from sslbench.labeling.labeler import Labeler, fit_labelers
from sslbench.labeling.resemblance import Cause, differing, sample_of
from sslbench.methods.spec import MethodSpec

MOST_CHUNKS = 8  # predicted at once, which bounds the memory
CONFIDENCE = "\0confidence"  # stands for the model's confidence among the names of columns


@dataclass(frozen=True)
class Prediction:
    model: Labeler
    probabilities: np.ndarray
    is_fresh: np.ndarray  # for each of these rows, whether it has no label
    held_out: HeldOut | None = None  # None if no class has two labelled rows
    sample: HeldOut | None = None  # those held-out rows that can stand for the fresh ones
    gain: Estimate | None = None  # from the unlabelled rows
    important: list[str] = field(default_factory=list)
    differences: dict[str, Cause] = field(default_factory=dict)  # of the sample from fresh rows
    is_easier: bool = False  # whether the model is surer of the sample than of the fresh rows
    n_set_aside: int = (
        0  # the user's own picks, if they differ from the fresh rows; not in `held_out`
    )

    @property
    def differs_where_it_matters(self) -> bool:
        kinds = set(self.differences.values()) - {Cause.SHARES}
        return bool(kinds or self.differences.keys() & {CONFIDENCE, *self.important})


def predict(
    table: Table,
    method: MethodSpec,
    control: MethodSpec | None,
    new_rows: pd.DataFrame | None = None,
    seed: int = 0,
    sources: np.ndarray | None = None,
) -> Prediction:
    """Labels `new_rows`, or else the table, each row by a model that did not see its label.

    `sources` says which rows an earlier round proposed, and how.
    """
    threads = joblib.cpu_count()
    folds = folds_of(table.labels, N_FOLDS, seed, table.groups)
    final, *models = fit_labelers(table, method, [np.arange(0), *folds], seed, threads)
    # Only the built-in models other than networks are known to be thread-safe.
    thread_safe = method.is_built_in and not method.is_neural
    rows = table.features if new_rows is None else new_rows
    probabilities = final.predict_proba(rows, min(threads, MOST_CHUNKS) if thread_safe else 1)
    is_fresh = table.labels == UNLABELED if new_rows is None else np.ones(len(rows), bool)
    if not folds:
        return Prediction(final, probabilities, is_fresh)

    held_out = HeldOut.of(table, folds, models)
    if new_rows is None:
        probabilities[held_out.rows] = held_out.probabilities
    important = []
    if held_out.ranks_above_chance():
        important = important_columns(table, held_out, models, seed)
    whole = held_out.with_unseen_classes(table, final)
    prediction = Prediction(final, probabilities, is_fresh, whole, important=important)
    sources = np.full(len(table.labels), Source.USER) if sources is None else sources
    prediction = _with_sample(prediction, table, models, new_rows, sources[whole.rows], seed)

    is_compared = np.isin(held_out.rows, prediction.sample.rows if prediction.sample else [])
    if control is None or UNLABELED not in table.labels or is_compared.sum() < FEWEST_TO_COMPARE:
        return prediction
    controls = HeldOut.of(table, folds, fit_labelers(table, control, folds, seed, threads))
    return replace(prediction, gain=held_out[is_compared].gain_over(controls[is_compared]))


def _with_sample(
    prediction: Prediction,
    table: Table,
    models: list[Labeler],
    new_rows: pd.DataFrame | None,
    sources: np.ndarray,
    seed: int,
) -> Prediction:
    """Chosen rows are the hard ones. The user's own count unless the random ones do better."""
    assert prediction.held_out is not None
    others = _describe_fresh_rows(table, models, new_rows, seed)

    def judged_by(sample: HeldOut) -> Prediction:
        if not len(sample) or others is None:
            return replace(prediction, sample=sample or None)
        part = sample[sample_of(sample.rows, table.groups, seed)]
        ours = dict(table.features.take(part.rows).items())
        ours[CONFIDENCE] = pd.Series(part.probabilities.max(1))
        is_easier = ours[CONFIDENCE].mean() > others[CONFIDENCE].mean()
        return replace(
            prediction, sample=sample, differences=differing(ours, others), is_easier=is_easier
        )

    judged = judged_by(prediction.held_out[sources != Source.CHOSEN])
    n_own = int(np.sum(sources == Source.USER))
    if judged.differences and n_own and Source.RANDOM in sources and new_rows is None:
        judged = judged_by(prediction.held_out[sources == Source.RANDOM])
        proposed = prediction.held_out[sources != Source.USER]
        return replace(judged, held_out=proposed, n_set_aside=n_own)
    return judged


def _describe_fresh_rows(
    table: Table, models: list[Labeler], new_rows: pd.DataFrame | None, seed: int
) -> dict[str, pd.Series] | None:
    """With their confidence: labelling only easy rows may show in no single column."""
    if new_rows is None:
        is_known = table.labels != UNLABELED
        if table.groups is not None:  # a model knows the rows of a group that it has seen
            is_known = np.isin(table.groups, table.groups[is_known])
        rows = np.flatnonzero(~is_known)
        others = table.features.take(rows[sample_of(rows, table.groups, seed)])
    else:
        others = new_rows.take(sample_of(np.arange(len(new_rows)), None, seed))
    if not len(others):
        return None
    parts = np.array_split(np.arange(len(others)), len(models))
    return dict(others.items()) | {
        CONFIDENCE: pd.Series(predict_parts(others, parts, models).max(1))
    }
