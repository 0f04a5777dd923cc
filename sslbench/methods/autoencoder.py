"""An encoder learns to rebuild every training row; the perceptron then trains on its output."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.mlp import MLP
from sslbench.methods.parts.frozen import on_frozen_encoder
from sslbench.methods.parts.schedules import tenth_from
from sslbench.methods.parts.settings import Count
from sslbench.training.batch import Batch
from sslbench.training.epochs import training_batches
from sslbench.training.losses import run_mean
from sslbench.training.optimizers import RMSprop
from sslbench.training.stage import Stage


class Network(nn.Module):
    def __init__(self, width: int, classifier: nn.Module) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(width, width), nn.ReLU())
        self.decoder = nn.Linear(width, width)
        self.classifier = classifier

    def forward(self, x: Tensor) -> Tensor:
        return self.classifier(self.encoder(x))


@dataclass
class Autoencoder(MLP):
    pretraining_epochs: Count

    def network(self, problem: Problem) -> Network:
        return Network(problem.width, super().network(problem))

    def pretraining_loss(self, network: Any, batch: Batch) -> Tensor:
        return run_mean((network.decoder(network.encoder(batch.x)) - batch.x).square())

    def pretraining(self) -> Stage:
        return Stage(
            self.pretraining_loss,
            training_batches(self.batch_size),
            RMSprop(self.learning_rate, decay=0.9, epsilon=1e-7),
            self.pretraining_epochs,
            learning_rate_factor=tenth_from(self.halfway),
            pretrains=True,
        )

    @property
    def halfway(self) -> int:
        return (self.pretraining_epochs + 1) // 2

    def stages(self) -> list[Stage]:
        [classify] = super().stages()
        return [self.pretraining(), on_frozen_encoder(classify)]
