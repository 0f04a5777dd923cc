"""A perceptron on the labelled rows, and with no hidden layer logistic regression."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.schedules import long_epochs, mistakes, tenth_from
from sslbench.training.batch import Batch
from sslbench.training.layers import mlp
from sslbench.training.losses import cross_entropy
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage


@dataclass
class MLP(NeuralMethod):
    hidden: list[int]
    learning_rate: float
    decay_epoch: int | None
    batch_size: int
    min_epoch_steps: int
    epochs: int

    def network(self, problem: Problem) -> nn.Module:
        return mlp(problem.width, *self.hidden, problem.n_classes)

    def loss(self, network: Any, batch: Batch) -> Tensor:
        return cross_entropy(network(batch.x), batch.y)

    def stages(self) -> list[Stage]:
        classify = Stage(
            self.loss,
            long_epochs(self.batch_size, 0, self.min_epoch_steps),
            Adam(self.learning_rate),
            self.epochs,
            keep_best=True,
            validation_loss=mistakes,
            learning_rate_factor=tenth_from(self.decay_epoch),
        )
        return [classify]
