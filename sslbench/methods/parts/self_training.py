"""Spares scikit-learn's self-training a fit that it has just made."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.semi_supervised import SelfTrainingClassifier


def skip_the_repeated_fit(estimator: Any) -> None:
    """When a round adds no row, self-training ends by fitting the same rows again."""
    if type(estimator) is SelfTrainingClassifier:
        inner = estimator.estimator
        # With a warm start, the second fit would go on learning.
        if not any(on for key, on in inner.get_params().items() if key.endswith("warm_start")):
            estimator.estimator = FitsOnlyNewRows(inner)


class FitsOnlyNewRows(ClassifierMixin, BaseEstimator):
    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        # Self-training never drops or relabels a row, so the same number means the same rows.
        if len(labels) != getattr(self, "n_rows_", None):
            self.estimator.fit(features, labels)
            self.n_rows_, self.classes_ = len(labels), self.estimator.classes_
        return self

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        return self.estimator.predict_proba(features)
