"""The base of methods that train on the stack engine."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import nn

from sslbench.data.problem import Problem
from sslbench.errors import UserError
from sslbench.methods.base import Fit, Method
from sslbench.methods.parts.settings import CheckedSettings
from sslbench.methods.per_run import Variants, fit_together
from sslbench.training.networks import check_rules, outputs_of, start_run, train_networks
from sslbench.training.size import count_weights, require_memory
from sslbench.training.stage import Stage

WEIGHTS_AT_ONCE = 100_000_000  # of the networks that wait for their stack
ROWS_AT_ONCE = 12_000_000  # of all runs, whose epochs are planned as arrays of row numbers


class NeuralMethod(CheckedSettings, Method):
    """A subclass describes one run's network and the stages that train it."""

    trains_in_stacks = True
    stack_size = 600  # the most networks that exist at once
    prediction_rows = 4096  # rows per forward pass of a fitted network
    _variants: Variants | None = None  # set on a copy that trains runs with different settings

    @abstractmethod
    def network(self, problem: Problem) -> nn.Module:
        """An ordinary module from (..., rows, width) to logits. Torch is seeded for the call."""

    @abstractmethod
    def stages(self) -> Sequence[Stage]: ...

    def fit(self, problems: Sequence[Problem]) -> Iterator[Fit]:
        if not problems:
            return
        # The built-in methods pass this check in the tests.
        is_built_in = type(self).__module__.startswith("sslbench.")
        check = (lambda *_: None) if is_built_in else self._refuse_mistakes
        stages = self._variants.stages(self) if self._variants else self.stages()
        n_parts = math.ceil(len(problems) / self._networks_at_once(problems[0], stages))
        size = math.ceil(len(problems) / n_parts)
        by_seed = sorted(problems, key=lambda problem: problem.seed)
        for start in range(0, len(by_seed), size):
            runs = [self._start(problem) for problem in by_seed[start : start + size]]
            for run in train_networks(runs, stages, self.device, self.trainer, check):
                for log in run.logs:
                    log.write()
                model = NetworkModel(run.network.eval(), self.prediction_rows, self.device)
                cost = run.seconds, run.epochs, run.steps
                yield Fit(run.problem, model, *cost, diverged=run.diverged)

    @classmethod
    def fit_variants(cls, methods: Mapping[Problem, Any]) -> Iterator[Fit]:
        return fit_together(methods)

    def _own(self, problem: Problem) -> "NeuralMethod":
        return self._variants.methods[problem] if self._variants else self

    def _start(self, problem: Problem) -> Any:
        own = self._variants.of_run(problem) if self._variants else {}
        logs = [self.logs[problem]] if problem in self.logs else []
        for log in logs:
            log.epochs.clear()  # a run starts again if its stack must be split
        return start_run(self._own(problem).network, problem, logs=logs, **own)

    def _step_bytes(self, problem: Problem) -> int:
        """What a step keeps for its backward pass, where that can far exceed the weights."""
        return 0

    def _networks_at_once(self, problem: Problem, stages: Sequence[Stage]) -> int:
        n_weights = count_weights(self._own(problem).network, problem)
        n_states = max(stage.n_states for stage in stages)
        require_memory(n_weights, n_states, self.device, self._step_bytes(problem))
        most = min(WEIGHTS_AT_ONCE // max(n_weights, 1), ROWS_AT_ONCE // len(problem.features))
        return min(self.stack_size, max(1, most))

    def _refuse_mistakes(self, stage: Stage, run: Any) -> None:
        """Refuses what would silently train another model than the author meant."""
        if "uses_validation" in self.undeclared and stage.stops_early and stage.prepare is None:
            raise UserError(
                "A stage has patience or keep_best, but the method gets no validation rows. "
                "Add `uses_validation: true` to its YAML file."
            )
        if "uses_unlabeled" in self.undeclared:
            unlabeled = stage.batches(run.problem, np.random.default_rng(0)).unlabeled
            if unlabeled is not None and unlabeled.size:
                raise UserError(
                    "A stage has paired_batches, but the method gets no unlabelled rows. "
                    "Add `uses_unlabeled: true` to its YAML file, or `false` if that is meant."
                )
        check_rules(stage, run, stacks=self.stack_size > 1)


@dataclass
class NetworkModel:
    network: nn.Module
    chunk_rows: int
    device: str = "cpu"

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        logits = outputs_of(self.network, features, self.chunk_rows, self.device)
        # In single precision confident rows all round to 1, and their ranking is lost.
        return logits.double().softmax(-1).numpy()
