"""RealMLP (Holzmüller et al., 2024), trained by `pytabkit` with its tuned defaults."""

import os
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from pytabkit import RealMLP_TD_Classifier
from sklearn.dummy import DummyClassifier

from sslbench.data.problem import Problem
from sslbench.methods.base import Fit, Method
from sslbench.methods.classifier import Classifier, ClassifierModel
from sslbench.methods.parts.settings import (
    CheckedSettings,
    Count,
    DropRate,
    NonNegative,
    Positive,
    Widths,
)
from sslbench.training.networks import seeded_torch, torch_settings
from sslbench.training.trainer import contained_lightning


@dataclass
class RealMLP(CheckedSettings, Method):
    hidden: Widths
    dropout: DropRate
    label_smoothing: DropRate
    learning_rate: Positive
    weight_decay: NonNegative
    batch_size: Count
    epochs: Count

    def fit(self, problems: Sequence[Problem]) -> Iterator[Fit]:
        # One by one: the networks of the library's own stacks share a random generator.
        return map(self._fit_one, problems)

    def _fit_one(self, problem: Problem) -> Fit:
        started = time.process_time()
        features, labels = problem.features[problem.labeled], problem.labels[problem.labeled]
        if (labels == labels[0]).all() or (features == features[0]).all():
            # There is nothing to learn but the class shares, and the library would give NaN.
            return next(Classifier(DummyClassifier()).fit([problem]))
        rows = np.concatenate([problem.labeled, problem.validation])
        library = RealMLP_TD_Classifier(
            hidden_sizes=self.hidden,
            p_drop=self.dropout,
            ls_eps=self.label_smoothing,
            lr=self.learning_rate,
            wd=self.weight_decay,
            batch_size=self.batch_size,
            n_epochs=self.epochs,
            device=self.device,
            n_threads=1,
            random_state=int(problem.seed),
        )
        with _contained():
            library.fit(
                problem.features[rows],
                problem.labels[rows],
                val_idxs=np.arange(len(problem.labeled), len(rows)),
                cat_indicator=np.arange(problem.width) >= problem.layout.n_numeric,
            )
        model = ClassifierModel(Contained(library), library.classes_, problem.n_classes)
        steps = self.epochs * max(1, len(problem.labeled) // self.batch_size)
        return Fit(problem, model, time.process_time() - started, self.epochs, steps)


@dataclass
class Contained:
    library: RealMLP_TD_Classifier

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        with _contained():
            return self.library.predict_proba(features)


@contextmanager
def _contained() -> Iterator[None]:
    """The library seeds torch's generator, and starts a Lightning trainer that we cannot set up."""
    with (
        torch_settings(np.empty(0, np.float32)),
        seeded_torch(0),
        warnings.catch_warnings(action="ignore"),
        contained_lightning(),
    ):
        slurm_tasks = os.environ.pop("SLURM_NTASKS", None)  # else Lightning takes over the job
        try:
            yield
        finally:
            if slurm_tasks is not None:
                os.environ["SLURM_NTASKS"] = slurm_tasks
