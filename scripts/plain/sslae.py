"""SSLAE as an ordinary Lightning program, with logger, checkpoints and progress bar turned off."""

import logging
import math

import numpy as np
import torch
import torch.nn.functional as F
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import EarlyStopping
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset

from sslbench.data.problem import Problem
from sslbench.methods.sslae import SSLAE


class Module(LightningModule):
    def __init__(self, method: SSLAE, problem: Problem) -> None:
        super().__init__()
        self.method = method
        self.network = method.network(problem)

    def loss(self, x: Tensor, y: Tensor) -> Tensor:
        weight, known = self.method.reconstruction_weight, y >= 0
        latent = self.network.encoder(x)
        loss = weight * F.smooth_l1_loss(self.network.decoder(latent), x) if weight else 0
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
    def loader(rows: np.ndarray) -> DataLoader:
        tensors = torch.tensor(problem.features[rows]), torch.tensor(problem.labels[rows])
        return DataLoader(TensorDataset(*tensors), method.batch_size)

    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    epoch = method.stages()[0].batches(problem, np.random.default_rng(0))
    trainer = Trainer(
        accelerator="cpu",
        max_epochs=min(math.ceil(steps / epoch.steps), method.epochs),
        callbacks=[EarlyStopping("validation_loss", patience=method.patience)],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        num_sanity_val_steps=0,
    )
    trainer.fit(Module(method, problem), loader(epoch.rows), loader(problem.validation))
    return trainer.global_step
