"""How good a method's labels are, judged on the few rows whose labels are known."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from scipy import stats

from sslbench.data.table import UNLABELED, Table
from sslbench.labeling.intervals import Estimate, HitRate, Z, design_effect, mean_of
from sslbench.labeling.labeler import Labeler
from sslbench.methods.metrics import scores

N_FOLDS = 5
RESAMPLES = 300  # of the bootstrap
RESAMPLED_ROWS = 10_000  # with more labelled rows, the bootstrap is skipped
FEWEST_TO_COMPARE = 20  # labelled rows needed to compare a method with its control


@dataclass(frozen=True)
class HeldOut:
    """For each row of a fold, the prediction of the model that did not see its label."""

    rows: np.ndarray
    fold: np.ndarray
    groups: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(cls, table: Table, folds: Sequence[np.ndarray], models: Sequence[Labeler]) -> Self:
        rows = np.concatenate(folds)
        fold = np.repeat(np.arange(len(folds)), [len(own) for own in folds])
        groups = rows if table.groups is None else table.groups[rows]
        probabilities = predict_parts(table.features, folds, models)
        return cls(rows, fold, groups, table.labels[rows], probabilities)

    def with_unseen_classes(self, table: Table, model: Labeler) -> Self:
        """Adds, as misses, the rows of classes too small to hold out.

        They are as common as the rows of classes that have no label yet (Good and Turing).
        """
        rows = np.flatnonzero(~np.isin(table.labels, [UNLABELED, *np.unique(self.labels)]))
        labels = table.labels[rows]
        probabilities = model.predict_proba(table.features.take(rows)) + 1e-9
        probabilities[np.arange(len(rows)), labels] = 0
        probabilities /= probabilities.sum(1, keepdims=True)
        groups = rows if table.groups is None else table.groups[rows]
        added = rows, np.full(len(rows), -1), groups, labels, probabilities
        pairs = zip(fields(self), added, strict=True)
        return type(self)(*(np.concatenate([getattr(self, f.name), more]) for f, more in pairs))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def correct(self) -> np.ndarray:
        return self.probabilities.argmax(1) == self.labels

    def accuracy(self) -> HitRate:
        return HitRate.of(self.correct, self.groups)

    def accuracy_interval(self, probabilities: np.ndarray) -> tuple[float, float]:
        """For other rows, stretched by how much more or less sure the final model is of those.

        It has a quarter more labels than a fold's, and the hard rows may have been labelled.
        """
        low, high = self.accuracy().interval
        if not len(probabilities):
            return low, high
        shift = probabilities.max(1).mean() - self.probabilities.max(1).mean()
        return max(0, low + min(shift, 0)), min(1, high + max(shift, 0))

    def precision(self, label: int) -> HitRate:
        return self[self.probabilities.argmax(1) == label].accuracy()

    def recall(self, label: int) -> HitRate:
        return self[self.labels == label].accuracy()

    def lead_over_guessing(self, label: int) -> Estimate:
        """In accuracy, over always answering `label`."""
        return mean_of(self.correct.astype(float) - (self.labels == label), self.groups)

    def ranks_above_chance(self) -> bool:
        """Whether a class's rows get higher probabilities for it, by the Mann-Whitney statistic."""
        sizes = np.unique(self.labels, return_counts=True)[1]
        if len(sizes) < 2:
            return False
        variances = (len(self) + 1) / (12 * sizes * (len(self) - sizes))
        variance = variances.mean() / (len(sizes) - 1) * design_effect(self.correct, self.groups)
        return scores(self.labels, self.probabilities)["roc_auc"] - 0.5 > Z * np.sqrt(variance)

    def class_counts(self, probabilities: np.ndarray) -> list[Estimate]:
        """Among other rows: the sums of their probabilities, less the bias that shows here."""
        n_rows, n_classes = probabilities.shape
        errors = np.eye(n_classes)[self.labels] - self.probabilities
        n_added = 4 / n_classes  # two mistakes in all, each of which concerns two classes
        biases = np.array([mean_of(own, self.groups, n_rows, n_added) for own in errors.T])
        # A bias within its standard error is mostly noise, so it moves only the interval.
        variances = ((biases[:, 2] - biases[:, 0]) / Z) ** 2
        biases[:, 0] *= 1 - variances / np.maximum(biases[:, 0] ** 2, variances)
        shares = (probabilities.mean(0)[:, None] + biases).clip(0, 1)
        shares[:, 0] /= shares[:, 0].sum()
        shares[:, 1], shares[:, 2] = shares.min(1), shares.max(1)
        return [Estimate(*own) for own in n_rows * shares]

    def gain_over(self, control: Self) -> Estimate:
        """In macro AUPRC, with the wider of a bootstrap and a t interval over folds."""

        def gain(rows: np.ndarray) -> float:
            ours, theirs = (scores(m.labels[rows], m.probabilities[rows]) for m in (self, control))
            return ours["auprc_macro"] - theirs["auprc_macro"]

        n_rows = len(self)
        mean = gain(np.arange(n_rows))
        by_fold = [gain(np.flatnonzero(self.fold == fold)) for fold in np.unique(self.fold)]
        margin = np.inf
        if len(by_fold) > 1:
            margin = stats.t.ppf(0.975, len(by_fold) - 1) * stats.sem(by_fold)
        if n_rows <= RESAMPLED_ROWS:
            resamples = np.random.default_rng(0).integers(n_rows, size=(RESAMPLES, n_rows))
            variance = np.var([gain(rows) for rows in resamples])
            margin = max(margin, Z * np.sqrt(variance * self.accuracy().design_effect))
        return Estimate(mean, mean - margin, mean + margin)


def predict_parts(
    features: pd.DataFrame, parts: Sequence[np.ndarray], models: Sequence[Labeler]
) -> np.ndarray:
    """Each model predicts its own part of the rows."""
    pairs = zip(parts, models, strict=True)
    return np.concatenate([model.predict_proba(features.take(rows)) for rows, model in pairs])
