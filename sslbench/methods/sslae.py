"""The semi-supervised autoencoder, and with labelled batches alone its supervised twin SLAE."""

from dataclasses import dataclass

import torch.nn.functional as F
from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.twonn import latent_size
from sslbench.training.batch import Batch
from sslbench.training.epochs import labeled_batches, mixed_batches
from sslbench.training.layers import mlp
from sslbench.training.losses import cross_entropy, run_mean
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage


class Autoencoder(nn.Module):
    def __init__(self, width: int, latent: int, n_classes: int, dropout: float = 0.0) -> None:
        super().__init__()
        hidden = (width + latent) // 2
        self.encoder = mlp(width, hidden, latent)
        self.decoder = mlp(latent, hidden, width)
        self.head = mlp(latent, latent + n_classes, n_classes, dropout=dropout)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.encoder(x))


@dataclass
class SSLAE(NeuralMethod):
    reconstruction_weight: float
    mixed_batches: bool
    latent_size: int | None
    dropout: float
    learning_rate: float
    weight_decay: float
    batch_size: int
    epochs: int
    patience: int

    def network(self, problem: Problem) -> Autoencoder:
        latent = self.latent_size or latent_size(problem.features[problem.labeled])
        return Autoencoder(problem.width, latent, problem.n_classes, self.dropout)

    def loss(self, network: Autoencoder, batch: Batch) -> Tensor:
        weight = self.reconstruction_weight
        latent = network.encoder(batch.x)
        terms = []
        # Without labels the head gets no gradient and rests. The rest of the network steps on its
        # momentum even if the weight is 0, as it does in the authors' code.
        if weight > 0 or not batch.has_labels:
            errors = F.smooth_l1_loss(network.decoder(latent), batch.x, reduction="none")
            terms.append(weight * run_mean(errors))
        if batch.has_labels:
            terms.append((1 - weight) * cross_entropy(network.head(latent), batch.y))
        return sum(terms[1:], terms[0])

    def stages(self) -> list[Stage]:
        size = self.batch_size
        batches = (
            mixed_batches(size) if self.mixed_batches else labeled_batches(size, reshuffle=False)
        )
        optimizer = Adam(self.learning_rate, self.weight_decay)
        return [Stage(self.loss, batches, optimizer, self.epochs, self.patience, pads_widths=True)]
