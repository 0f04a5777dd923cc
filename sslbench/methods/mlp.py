"""A perceptron on the labelled rows, and with no hidden layer logistic regression."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.parts.schedules import long_epochs, mistakes, tenth_from
from sslbench.methods.parts.settings import Count, Positive, Widths
from sslbench.training.batch import Batch
from sslbench.training.layers import mlp
from sslbench.training.losses import label_loss
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage


@dataclass
class MLP(NeuralMethod):
    hidden: Widths
    learning_rate: Positive
    decay_epoch: int | None
    batch_size: Count
    min_epoch_steps: Count
    epochs: Count

    def network(self, problem: Problem) -> nn.Module:
        return mlp(problem.width, *self.hidden, problem.n_classes)

    def loss(self, network: Any, batch: Batch) -> Tensor:
        return label_loss(network, batch)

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
