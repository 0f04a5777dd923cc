"""Which predictions can be taken without a look."""

import math
from typing import NamedTuple

import numpy as np

from sslbench.labeling.cross_validation import HeldOut
from sslbench.labeling.intervals import Z
from sslbench.labeling.prediction import Prediction

PRIOR_ROWS = 5  # the weight of the model's own confidence, in a guess at the labels still needed


class Threshold(NamedTuple):
    confidence: float = np.inf
    more_labels: int | None = None  # until it is finite; None if even the surest rows fall short


class Acceptance(NamedTuple):
    rows: np.ndarray  # true only for rows without a label
    threshold: Threshold


def acceptance(prediction: Prediction, share: float) -> Acceptance:
    found = Threshold()
    if prediction.held_out is not None and not prediction.differs_where_it_matters:
        found = threshold(prediction.held_out, share)
    is_sure = prediction.probabilities.max(1) >= found.confidence
    return Acceptance(is_sure & prediction.is_fresh, found)


def threshold(held_out: HeldOut, share: float) -> Threshold:
    """The lowest confidence from which the whole 95% interval of the accuracy reaches `share`."""
    confidence = held_out.probabilities.max(1)
    surest = np.argsort(-confidence)
    confidence, hits = confidence[surest], np.cumsum(held_out.correct[surest])
    n_rows = np.arange(1, len(surest) + 1)
    can_cut = np.diff(confidence, append=-1) < 0  # equally sure rows go together
    effect = held_out.accuracy().design_effect

    def shortfall(accuracy: np.ndarray) -> np.ndarray:
        """How many times as many rows Wilson's interval needs."""
        lead = np.where(can_cut & (accuracy > share), accuracy - share, np.nan)
        return Z**2 * share * (1 - share) * effect / lead**2 / n_rows

    if (enough := shortfall(hits / n_rows) <= 1).any():
        return Threshold(confidence[enough][-1])
    # A short run without a mistake says little about the rows to come.
    likely = (hits + PRIOR_ROWS * np.cumsum(confidence) / n_rows) / (n_rows + PRIOR_ROWS)
    factor = np.fmin.reduce(shortfall(np.minimum(likely, hits / n_rows)))
    return Threshold(more_labels=None if np.isnan(factor) else math.ceil((factor - 1) * n_rows[-1]))
