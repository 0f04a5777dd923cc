"""The scores that a report can be on: those in the results file, and those from predictions."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from sslbench.analysis.statistics import Estimate
from sslbench.errors import UserError
from sslbench.study.store import Store

CALIBRATION_BINS = 15
Scorer = Callable[[np.ndarray, np.ndarray], float]  # of class positions, and (rows, classes)


@dataclass(frozen=True)
class Metric:
    column: str
    title: str
    meaning: str
    sign: int = 1  # -1 where lower is better
    scale: int = 100
    unit: str = "points"
    scorer: Scorer | None = None  # for a score that the results file lacks

    @property
    def label(self) -> str:
        return self.title if self.scale == 1 else f"{self.title} × {self.scale}"

    @property
    def digits(self) -> int:
        return 3 if self.scale == 1 else 1

    def show(self, value: float, sign: str = "") -> str:
        return f"{value * self.scale:{sign}z.{self.digits}f}".replace("-", "−")

    def spoken(self, lead: Estimate) -> str:
        """Such as `+2.1 points (+1.3 to +2.9)`."""
        mean, low, high = (self.show(value, "+") for value in (lead.mean, lead.low, lead.high))
        return f"{mean} {self.unit}" + ("" if np.isnan(lead.margin) else f" ({low} to {high})")


def mcc(truth: np.ndarray, probabilities: np.ndarray) -> float:
    predicted, classes = probabilities.argmax(1), probabilities.shape[1]
    true, said = (np.bincount(each, minlength=classes) / len(truth) for each in (truth, predicted))
    spread = np.sqrt((1 - true @ true) * (1 - said @ said))
    return float((np.mean(truth == predicted) - true @ said) / spread) if spread else 0.0


def brier(truth: np.ndarray, probabilities: np.ndarray) -> float:
    is_true = truth[:, None] == np.arange(probabilities.shape[1])
    return float(np.square(probabilities - is_true).sum(axis=1).mean())


def ece(truth: np.ndarray, probabilities: np.ndarray) -> float:
    confidence, is_right = probabilities.max(1), probabilities.argmax(1) == truth
    bins = np.digitize(confidence, np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], right=True)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(truth))


_RANKS_FIRST = "how well a method ranks each class's rows above the others"
METRICS = {
    metric.column: metric
    for metric in (
        Metric("auprc_macro", "macro AUPRC", f"{_RANKS_FIRST}, as mean average precision"),
        Metric(
            "auprc_paper",
            "the paper's AUPRC",
            f"{_RANKS_FIRST}; of two classes, only the positive one counts",
        ),
        Metric("accuracy", "accuracy", "the share of rows that get the right class"),
        Metric("balanced_accuracy", "balanced accuracy", "the mean recall of the classes"),
        Metric("f1_macro", "macro F1", "the mean F1 score of the classes"),
        Metric("roc_auc", "ROC AUC", f"{_RANKS_FIRST}, as the mean area under the ROC curves"),
        Metric("log_loss", "log loss", "the mean of −ln p for the true class", -1, 1, "nats"),
        Metric("mcc", "MCC", "Matthews' correlation of true and predicted classes", scorer=mcc),
        Metric(
            "brier",
            "Brier score",
            "the squared error of the probabilities, summed over the classes",
            sign=-1,
            scorer=brier,
        ),
        Metric(
            "ece",
            "ECE",
            f"how far confidence is from accuracy, in {CALIBRATION_BINS} bins of equal width",
            sign=-1,
            scorer=ece,
        ),
    )
}
SECONDS = Metric("fit_seconds", "seconds per run", "CPU time", -1, 1, "seconds")


def metric_named(name: str, config_dir: Path | None = None) -> Metric:
    """One of ours, or the function with this dotted name."""
    if name in METRICS:
        return METRICS[name]
    if "." not in name:
        raise UserError(
            f"Unknown metric '{name}'. Choose from {', '.join(METRICS)}, "
            "or give the dotted name of a function of (truth, probabilities)."
        )
    sys.path.extend(str(folder) for folder in (Path.cwd(), config_dir) if folder)
    try:
        function = resolve_name(name)
        wanted = [*inspect.signature(function).parameters][1]
    except Exception as error:
        raise UserError(
            f"The metric '{name}' is no function of (truth, probabilities) that can be imported "
            f"({type(error).__name__}: {error})."
        ) from error
    scorer = partial(_call, name, function, wanted if name.startswith("sklearn.") else "")
    title = name.rpartition(".")[2]
    return Metric(name, title, f"what {name} returns", _direction(scorer), 1, "units", scorer)


def _call(
    name: str, function: Callable, sklearn_wants: str, truth: np.ndarray, given: np.ndarray
) -> float:
    if sklearn_wants in ("y_pred", "y2", "labels_pred"):
        given = given.argmax(1)
    elif sklearn_wants and given.shape[1] == 2:
        given = given[:, 1]
    try:
        return float(function(truth, given))
    except Exception as error:
        raise UserError(f"The metric {name} failed ({type(error).__name__}: {error}).") from error


def _direction(scorer: Scorer) -> int:
    """A function does not say whether it is a loss, so it is shown right and wrong predictions."""
    truth = np.arange(40) % 2
    right = np.where(truth[:, None] == np.arange(2), 0.9, 0.1)
    try:
        return -1 if scorer(truth, right) < scorer(truth, 1 - right) else 1
    except UserError:  # it may need more than two classes; the page says which way was taken
        return 1


def from_predictions(store: Store, runs: pd.DataFrame, scorer: Scorer) -> pd.Series:
    """The score of each of these stored runs that kept its predictions."""
    found = store.predictions.read(runs)
    scores = {label: scorer(kept.truth, kept.probabilities) for label, kept in found}
    return pd.Series(scores, dtype=float).where(np.isfinite)
