"""The base of methods that train on the stack engine."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from sslbench.data.problem import Problem
from sslbench.methods.base import Fit, Method
from sslbench.methods.parts.settings import CheckedSettings
from sslbench.training.engine import train
from sslbench.training.products import fastest_products
from sslbench.training.run import Run, one_thread, seeded_torch
from sslbench.training.stage import Stage


class NeuralMethod(CheckedSettings, Method):
    """A subclass describes one run's network and the stages that train it."""

    stack_size = 200  # the most networks that exist at once
    prediction_rows = 4096  # rows per forward pass of a fitted network

    @abstractmethod
    def network(self, problem: Problem) -> nn.Module:
        """An ordinary module from (..., rows, width) to logits. Torch is seeded for the call."""

    @abstractmethod
    def stages(self) -> Sequence[Stage]: ...

    def fit(self, problems: Sequence[Problem]) -> Iterator[Fit]:
        *earlier, last = self.stages()
        by_seed = sorted(problems, key=lambda problem: problem.seed)
        for start in range(0, len(by_seed), self.stack_size):
            runs = [self.start(problem) for problem in by_seed[start : start + self.stack_size]]
            for stage in earlier:
                runs = list(train(stage, runs, self.device))
            for run in train(last, runs, self.device):
                model = NetworkModel(run.network.eval(), self.prediction_rows)
                yield Fit(run.problem, model, run.seconds, run.epochs, run.steps)

    def start(self, problem: Problem) -> Run:
        with seeded_torch(problem.seed):
            return Run(problem, self.network(problem))


@dataclass
class NetworkModel:
    network: nn.Module
    chunk_rows: int

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        n_weights = sum(p.numel() for p in self.network.parameters())
        with torch.no_grad(), one_thread(), fastest_products(n_weights, len(features)):
            chunks = torch.tensor(features).split(self.chunk_rows)
            logits = torch.cat([self.network(chunk) for chunk in chunks])
            # In single precision confident rows all round to 1, and their ranking is lost.
            return logits.double().softmax(-1).numpy()
