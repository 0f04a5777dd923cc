"""The semi-supervised autoencoder, and with labelled batches alone its supervised form SLAE."""

from dataclasses import dataclass

from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.parts.settings import Count, DropRate, NonNegative, Positive, Share
from sslbench.methods.parts.twonn import latent_size
from sslbench.training.batch import Batch
from sslbench.training.epochs import labeled_batches, mixed_batches
from sslbench.training.layers import mlp
from sslbench.training.losses import cross_entropy, smooth_l1
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage


class Network(nn.Module):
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
    reconstruction_weight: Share
    mixed_batches: bool
    latent_size: int | None
    dropout: DropRate
    learning_rate: Positive
    weight_decay: NonNegative
    batch_size: Count
    epochs: Count
    patience: Count

    def network(self, problem: Problem) -> Network:
        latent = self.latent_size or latent_size(problem.features[problem.labeled])
        return Network(problem.width, latent, problem.n_classes, self.dropout)

    def loss(self, network: Network, batch: Batch) -> Tensor:
        weight = self.reconstruction_weight
        latent = network.encoder(batch.x)
        # Even at weight 0 a batch without labels is a step: Adam's momentum moves the encoder.
        if not batch.has_labels:
            return smooth_l1(network.decoder(latent), batch.x, weight)
        loss = cross_entropy(network.head(latent), batch.y, 1 - weight)
        # With a weight for each run, those at 0 may stay in the stack: their term has no gradient.
        if isinstance(weight, Tensor) or weight:
            return loss + smooth_l1(network.decoder(latent), batch.x, weight)
        return loss

    def stages(self) -> list[Stage]:
        size = self.batch_size
        batches = (
            mixed_batches(size) if self.mixed_batches else labeled_batches(size, reshuffle=False)
        )
        stage = Stage(
            self.loss,
            batches,
            Adam(self.learning_rate, self.weight_decay),
            self.epochs,
            self.patience,
            pads_widths=True,
            rests_without_labels=("head.",),
        )
        return [stage]
