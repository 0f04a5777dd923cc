"""A quick method that misbehaves on request, for one seed."""

import os
import signal
import time
from dataclasses import dataclass

import numpy as np

from sslbench.methods.base import Fit, Method


@dataclass
class Centroids:
    centers: np.ndarray

    def predict_proba(self, features):
        closeness = 1 / (1 + np.linalg.norm(features[:, None] - self.centers, axis=2))
        return closeness / closeness.sum(1, keepdims=True)


@dataclass
class Scripted(Method):
    shrink: float

    def fit(self, problems):
        for problem in problems:
            fault = os.environ.get("FAULT") if problem.seed == 1 else None
            if fault == "raise":
                raise RuntimeError("bad seed")
            if fault in ("SIGSEGV", "SIGKILL"):
                os.kill(os.getpid(), getattr(signal, fault))
            if fault == "forget":
                continue
            if fault == "hang":
                time.sleep(100)
            x, y = problem.features[problem.labeled], problem.labels[problem.labeled]
            centers = np.stack([x[y == label].mean(0) for label in range(problem.n_classes)])
            factor = np.nan if fault == "nan" else self.shrink
            yield Fit(problem, Centroids(factor * centers), seconds=0)
