"""SSLAE as an ordinary Lightning program, with logger, checkpoints and progress bar turned off."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from pytorch_lightning import LightningModule
from torch import Tensor

from scripts.benchmarks.plain.classifier import fit, loader
from sslbench.data.problem import Problem
from sslbench.methods.sslae import SSLAE


class Module(LightningModule):
    def __init__(self, method: SSLAE, problem: Problem) -> None:
        super().__init__()
        self.method = method
        self.network = method.network(problem)

    def forward(self, x: Tensor) -> Tensor:
        return self.network(x)

    def loss(self, x: Tensor, y: Tensor) -> Tensor:
        weight, known = self.method.reconstruction_weight, y >= 0
        latent = self.network.encoder(x)
        reconstructs = weight or not known.any()  # at weight 0, a label-free batch is still a step
        loss = weight * F.smooth_l1_loss(self.network.decoder(latent), x) if reconstructs else 0
        if known.any():
            loss = loss + (1 - weight) * F.cross_entropy(self.network.head(latent[known]), y[known])
        return torch.as_tensor(loss)

    def training_step(self, batch: list[Tensor]) -> Tensor:
        return self.loss(*batch)

    def validation_step(self, batch: list[Tensor]) -> None:
        self.log("validation_loss", self.loss(*batch))

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.method.learning_rate)


def train(method: SSLAE, problem: Problem, steps: int) -> int:
    epoch = method.stages()[0].batches(problem, np.random.default_rng(0))
    training, validation = [
        loader(problem.features[rows], problem.labels[rows], size=method.batch_size)
        for rows in (epoch.rows, problem.validation)
    ]
    epochs = min(math.ceil(steps / epoch.steps), method.epochs)
    return fit(Module(method, problem), training, validation, method.patience, max_epochs=epochs)
