"""Any scikit-learn classifier as a method."""

import inspect
import time
import warnings
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from sslbench.data.problem import Problem
from sslbench.data.table import UNLABELED
from sslbench.methods.base import Fit, Method


@dataclass
class Classifier(Method):
    """Unlabelled rows, if the YAML file asks for them, are passed with the label -1."""

    unfitted: Any

    def fit(self, problems: Sequence[Problem]) -> Iterator[Fit]:
        for problem in problems:
            started = time.process_time()
            # XGBoost rejects gaps between class numbers.
            classes, labels = np.unique(problem.labels[problem.labeled], return_inverse=True)
            estimator = None
            if len(classes) > 1:
                rows = np.concatenate([problem.labeled, problem.unlabeled])
                labels = np.concatenate([labels, np.full(len(problem.unlabeled), UNLABELED)])
                estimator = deepcopy(self.unfitted)
                seed_estimator(estimator, problem.seed)
                if len(problem.unlabeled):
                    # Not at the top, since `status` and a sweep's plan need no scikit-learn.
                    from sslbench.methods.parts.self_training import skip_the_repeated_fit

                    skip_the_repeated_fit(estimator)
                with warnings.catch_warnings():
                    # With few labels that is normal, and a forest would say it for every tree.
                    warnings.filterwarnings("ignore", "The number of unique classes is greater")
                    warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
                    estimator.fit(
                        problem.features[rows], labels, **_extras(estimator, problem, rows)
                    )
            model = ClassifierModel(estimator, classes, problem.n_classes)
            yield Fit(problem, model, time.process_time() - started)


@dataclass
class ClassifierModel:
    estimator: Any  # None if there was only one class to learn
    classes: np.ndarray
    n_classes: int

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        probabilities = np.zeros((len(features), self.n_classes))
        known = 1 if self.estimator is None else self.estimator.predict_proba(features)
        probabilities[:, self.classes] = known
        return probabilities


def _extras(estimator: Any, problem: Problem, rows: np.ndarray) -> dict[str, Any]:
    """A `fit` that takes a `layout` is also told which rows belong together."""
    if "layout" not in inspect.signature(estimator.fit).parameters:
        return {}
    groups = None if problem.groups is None else problem.groups[rows]
    return {"layout": problem.layout, "groups": groups}


def seed_estimator(estimator: Any, seed: int) -> None:
    """Seed the estimator and those inside it, wherever the YAML file has not."""
    inner = [value for value in estimator.get_params().values() if hasattr(value, "get_params")]
    for part in (estimator, *inner):
        params = part.get_params(deep=False)
        # CatBoost lists only the parameters that were set, and XGBoost's signature hides them.
        accepted = {*params, *inspect.signature(type(part)).parameters}
        if "random_state" in accepted and params.get("random_state") is None:
            part.set_params(random_state=seed)
