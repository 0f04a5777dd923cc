"""SCARF (Bahri et al., 2022): an encoder learns to match rows with their corrupted copies."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.parts.augmentations import swap_noise
from sslbench.methods.parts.contrastive import info_nce
from sslbench.methods.parts.schedules import long_epochs, mistakes
from sslbench.methods.parts.settings import Count, Positive, Share
from sslbench.training.batch import Batch
from sslbench.training.epochs import training_batches
from sslbench.training.layers import mlp
from sslbench.training.losses import label_loss
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage


class Network(nn.Module):
    def __init__(self, width: int, hidden: int, n_layers: int, n_classes: int) -> None:
        super().__init__()
        self.encoder = mlp(width, *[hidden] * n_layers).append(nn.ReLU())
        self.projection = mlp(hidden, hidden, hidden)
        self.classifier = mlp(hidden, hidden, n_classes)

    def forward(self, x: Tensor) -> Tensor:
        return self.classifier(self.encoder(x))


@dataclass
class SCARF(NeuralMethod):
    corruption_rate: Share
    temperature: Positive
    hidden_size: Count
    encoder_layers: Count
    learning_rate: Positive
    pretraining_batch_size: Count
    pretraining_epochs: Count
    batch_size: Count
    min_epoch_steps: Count
    epochs: Count
    patience: int

    def network(self, problem: Problem) -> Network:
        return Network(problem.width, self.hidden_size, self.encoder_layers, problem.n_classes)

    def pretraining_loss(self, network: Network, batch: Batch) -> Tensor:
        both = torch.cat([batch.x, swap_noise(batch.x, self.corruption_rate, batch)], 1)
        clean, corrupted = network.projection(network.encoder(both)).chunk(2, 1)
        return info_nce(clean, corrupted, self.temperature)

    def pretraining_validation_loss(self, network: Network, batch: Batch) -> Tensor:
        """Batch by batch, since the loss compares every row with every other."""
        parts = batch.x.split(self.pretraining_batch_size, 1)
        sums = [x.shape[1] * self.pretraining_loss(network, replace(batch, x=x)) for x in parts]
        return torch.stack(sums).sum(0) / batch.x.shape[1]

    def stages(self) -> list[Stage]:
        optimizer = Adam(self.learning_rate)
        pretrain = Stage(
            self.pretraining_loss,
            training_batches(self.pretraining_batch_size),
            optimizer,
            self.pretraining_epochs,
            self.patience,
            keep_best=True,
            validation_loss=self.pretraining_validation_loss,
            pretrains=True,
        )
        fine_tune = Stage(
            label_loss,
            long_epochs(self.batch_size, 0, self.min_epoch_steps),
            optimizer,
            self.epochs,
            self.patience,
            keep_best=True,
            validation_loss=mistakes,
        )
        return [pretrain, fine_tune]
