"""Label spreading (Zhou et al., 2004) by scikit-learn, on a graph of nearest neighbours."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn import semi_supervised
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from sslbench.data.table import UNLABELED
from sslbench.methods.parts.settings import CheckedSettings, Count, ProperShare


@dataclass
class LabelSpreading(CheckedSettings, BaseEstimator):
    """Gives the labels' shares to a row that no label reaches, where scikit-learn gives NaN.

    It runs on one thread, since the number of threads decides among equally near neighbours.
    """

    n_neighbors: Count
    alpha: ProperShare
    hops: Count

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        # With any tolerance it stops after a few hops, before the labels have reached most rows.
        self.spreading_ = semi_supervised.LabelSpreading(
            "knn",
            n_neighbors=min(self.n_neighbors, len(labels)),
            alpha=self.alpha,
            max_iter=self.hops,
            tol=0,
        )
        with (
            threadpool_limits(1),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            self.spreading_.fit(features, labels)
        _, counts = np.unique(labels[labels != UNLABELED], return_counts=True)
        self.shares_ = counts / counts.sum()
        return self

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        with threadpool_limits(1), np.errstate(invalid="ignore"):
            probabilities = self.spreading_.predict_proba(features)
        return np.where(np.isnan(probabilities), self.shares_, probabilities)
