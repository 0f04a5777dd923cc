"""The contract between a method and everything that runs one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from sslbench.data.problem import Problem
from sslbench.errors import UserError
from sslbench.training.logs import Log


class Model(Protocol):
    """Must be picklable."""

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        """(rows, width) to (rows, classes), with a column for every class of the table."""


@dataclass(frozen=True)
class Fit:
    problem: Problem
    model: Model
    seconds: float  # CPU time, as `time.process_time` counts it
    epochs: int = 0
    steps: int = 0
    tuned_params: dict[str, Any] = field(default_factory=dict)
    diverged: str = ""  # when its loss was first not finite, such as "in epoch 3"


class Method(ABC):
    """Built from the settings in its YAML file."""

    device = "cpu"
    undeclared: Sequence[str] = ()  # the keys of `Needs` that its YAML file leaves out
    trains_in_stacks = False  # then it is faster on many problems at once
    trainer: Mapping[str, Any] = {}  # for Lightning's `Trainer`
    logs: Mapping[Problem, Log] = {}  # where to write the losses of these problems

    @abstractmethod
    def fit(self, problems: Sequence[Problem]) -> Iterator[Fit]:
        """Yield a fit for each problem as it finishes, in any order. All are on one table."""

    @classmethod
    def fit_variants(cls, methods: Mapping[Problem, Any]) -> Iterator[Fit]:
        """Like `fit`, where each problem has its own instance of this class."""
        for method in {id(method): method for method in methods.values()}.values():
            yield from method.fit([problem for problem in methods if methods[problem] is method])


def checked_probabilities(fit: Fit, features: np.ndarray) -> np.ndarray:
    """The model's predictions, or an error if they are not probabilities of the table's classes."""
    probabilities = np.asarray(fit.model.predict_proba(features), np.float64)
    shape = len(features), fit.problem.n_classes
    if probabilities.shape != shape:
        raise UserError(f"the method predicted shape {probabilities.shape} instead of {shape}")
    if not np.isfinite(probabilities).all():
        raise UserError(f"the method predicted NaN: its training diverged {fit.diverged}".strip())
    if probabilities.min() < 0 or np.abs(probabilities.sum(1) - 1).max() > 1e-3:
        raise UserError("the method's predictions are not probabilities that sum to 1")
    return probabilities
