"""TabICL (Qu et al., 2025): a pretrained transformer with the labelled rows as its context."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from tabicl import TabICLClassifier

from sslbench.errors import UserError
from sslbench.methods.pretrained import checkpoint_file
from sslbench.training.networks import seeded_torch, torch_settings

CELLS_AT_ONCE = 50_000  # of the rows to predict; on a CPU the library would take them all at once


class TabICL(ClassifierMixin, BaseEstimator):
    """Holds only its rows. It is small to keep, and finds its weights on another computer too."""

    def __init__(
        self,
        weights: str,
        checkpoint: str,
        n_estimators: int,
        device: str,
        random_state: int | None = None,
    ) -> None:
        if n_estimators < 1:
            raise UserError(f"n_estimators must be 1 or more, not {n_estimators!r}.")
        self.weights = weights
        self.checkpoint = checkpoint
        self.n_estimators = n_estimators
        self.device = device
        self.random_state = random_state

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        self.features_, self.labels_ = features, labels
        self.classes_ = np.unique(labels)
        return self

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        library = TabICLClassifier(
            self.n_estimators,
            batch_size=1 if self.device == "cpu" else self.n_estimators,
            model_path=checkpoint_file(self.weights, self.checkpoint),
            allow_auto_download=False,
            device=self.device,
            random_state=self.random_state,
        )
        # Each part passes the context through again, so it has at least as many rows.
        n_rows = max(CELLS_AT_ONCE // features.shape[1], len(self.labels_))
        parts = np.split(features, range(n_rows, len(features), n_rows))
        with torch_settings(np.empty(0, np.float32)), seeded_torch(0):
            library.fit(self.features_, self.labels_)
            return np.concatenate([library.predict_proba(part) for part in parts])
