"""The thesis's method: MixMatch whose augmentations are networks, kept apart as in NeuTraL AD."""

import math
from dataclasses import dataclass
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.errors import UserError
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.parts.augmentations import take_rows
from sslbench.methods.parts.contrastive import deterministic_contrastive
from sslbench.methods.parts.schedules import linear_ramp, long_epochs, mistakes
from sslbench.methods.parts.settings import Count, NonNegative, Positive, Share
from sslbench.methods.parts.soft_labels import (
    guess_labels,
    one_hot,
    soft_cross_entropy,
    squared_error,
)
from sslbench.training.batch import Batch
from sslbench.training.layers import PerRun, mlp
from sslbench.training.losses import cross_entropy
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage

FORMS = ("plain", "residual", "mask")


class Transformations(PerRun):
    """K perceptrons without biases, held together so that a layer is one batched product."""

    def __init__(self, count: int, width: int, hidden: int, form: str) -> None:
        super().__init__()
        self.form = form
        self.weights = nn.ParameterList(
            torch.empty(count, inputs, outputs).uniform_(-1, 1) / math.sqrt(inputs)
            for inputs, outputs in pairwise([width, hidden, hidden, width])
        )

    def forward(self, x: Tensor) -> Tensor:
        """(K, rows, width): transformation k is applied to x[k]."""
        first, second, third = self.weights
        output = ((x @ first).relu_() @ second).relu_() @ third
        if self.form == "mask":
            return x * output.sigmoid()
        return x + output if self.form == "residual" else output


class Networks(nn.Module):
    def __init__(
        self, transform: Transformations, encoder: nn.Module, classifier: nn.Module
    ) -> None:
        super().__init__()
        self.transform = transform
        self.encoder = encoder
        self.classifier = classifier

    def forward(self, x: Tensor) -> Tensor:
        return self.classifier(x)


@dataclass
class LearnedAugment(NeuralMethod):
    unlabeled_weight: NonNegative
    contrastive_weight: NonNegative
    ramp_share: Share
    n_transformations: Count
    transformation_form: str
    sharpening_temperature: Positive
    contrastive_temperature: Positive
    hidden_size: Count
    latent_size: Count
    learning_rate: Positive
    batch_size: Count
    min_epoch_steps: Count
    epochs: Count

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.transformation_form not in FORMS:
            raise UserError(
                f"method.transformation_form is one of {FORMS}, not {self.transformation_form!r}."
            )

    def network(self, problem: Problem) -> Networks:
        width, hidden = problem.width, self.hidden_size
        return Networks(
            Transformations(self.n_transformations, width, hidden, self.transformation_form),
            mlp(width, hidden, hidden, self.latent_size),
            mlp(width, hidden, hidden, problem.n_classes),
        )

    def loss(self, network: Networks, batch: Batch) -> Tensor:
        n_rows, draw = batch.x.shape[1], batch.draw
        labeled, views = self.transformed(network, batch)
        with torch.no_grad():
            guesses = guess_labels(network.classifier(views), self.sharpening_temperature)

        # After the labelled rows come three shuffles of the unlabelled ones, each row under a
        # random transformation. Mixing the halves pairs labelled with unlabelled rows, and then
        # unlabelled with unlabelled.
        rows = draw.each(lambda rng: rng.permuted([range(n_rows)] * 3, axis=1).ravel())
        chosen = draw.each(lambda rng: rng.integers(self.n_transformations, size=3 * n_rows))
        inputs = take_rows(views.flatten(1, 2), chosen * n_rows + rows)
        inputs = torch.cat([labeled, inputs], 1)
        targets = torch.cat([one_hot(batch.y, guesses), take_rows(guesses, rows)], 1)
        shares = 0.5 * draw.uniform(2 * n_rows, 1)
        inputs, targets = _mix_halves(inputs, shares), _mix_halves(targets, shares)

        clean, mixed, paired = network.classifier(torch.cat([batch.x, inputs], 1)).chunk(3, 1)
        loss = cross_entropy(clean, batch.y) + soft_cross_entropy(mixed, targets[:, :n_rows])
        if self.unlabeled_weight:
            weight = self.unlabeled_weight * linear_ramp(batch, self.ramp_share)
            loss = loss + weight * squared_error(paired, targets[:, n_rows:])
        if self.contrastive_weight:
            latents = [network.encoder(batch.unlabeled)[:, None], network.encoder(views)]
            by_row = torch.cat(latents, 1).transpose(1, 2)
            contrast = deterministic_contrastive(by_row, self.contrastive_temperature)
            loss = loss + self.contrastive_weight * contrast
        return loss

    def transformed(self, network: Networks, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each labelled row under one transformation, and each unlabelled row under all K.

        The labelled rows are split at random into K groups, one for each transformation. That
        costs a K-th of computing all their views and keeping one.
        """
        count, n_rows = self.n_transformations, batch.x.shape[1]
        group_size = math.ceil(n_rows / count)
        order = batch.draw.permutation(count * group_size)  # of the rows and their padding
        grouped = take_rows(F.pad(batch.x, (0, 0, 0, count * group_size - n_rows)), order)
        unlabeled = batch.unlabeled[:, None].expand(-1, count, -1, -1)
        both = network.transform(
            torch.cat([grouped.unflatten(1, (count, group_size)), unlabeled], 2)
        )
        labeled, views = both.split([group_size, n_rows], 2)
        return take_rows(labeled.flatten(1, 2), order.argsort(1)[:, :n_rows]), views.contiguous()

    def stages(self) -> list[Stage]:
        batches = long_epochs(self.batch_size, self.batch_size, self.min_epoch_steps)
        optimizer = Adam(self.learning_rate)
        return [
            Stage(
                self.loss, batches, optimizer, self.epochs, keep_best=True, validation_loss=mistakes
            )
        ]


def _mix_halves(values: Tensor, shares: Tensor) -> Tensor:
    own, partners = values.chunk(2, 1)
    return own.lerp(partners, shares.to(own.dtype))
