"""How long an epoch is, how weights ramp up and rates fall, and which epoch is kept."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.training.batch import Batch
from sslbench.training.epochs import Batching, Epoch, paired_batches
from sslbench.training.losses import cross_entropy


def long_epochs(size: int, unlabeled_size: int, min_steps: int) -> Batching:
    """One pass over the labelled rows, or as many as it takes to fill `min_steps` batches."""

    def epoch(problem: Problem, rng: np.random.Generator) -> Epoch:
        steps = max(min_steps, math.ceil(len(problem.labeled) / size))
        return paired_batches(size, unlabeled_size, steps)(problem, rng)

    return epoch


def linear_ramp(batch: Batch, share: float) -> Tensor:
    """(runs,): from 0 to 1 over the first `share` of the stage."""
    progress = batch.progress
    return (progress / share).clamp(max=1) if share else torch.ones_like(progress)


def gaussian_ramp(batch: Batch, share: float) -> Tensor:
    """The same, but slow at first (Laine and Aila, 2017)."""
    return torch.exp(-5 * (1 - linear_ramp(batch, share)).square())


def tenth_from(decay_epoch: int | None) -> Callable[[int], float]:
    return lambda epoch: 1.0 if decay_epoch is None or epoch < decay_epoch else 0.1


def mistakes(network: nn.Module, batch: Batch) -> Tensor:
    """The number of wrong rows. Few validation rows give many ties, which cross-entropy breaks."""
    logits = network(batch.x)
    loss = cross_entropy(logits, batch.y)
    return (logits.argmax(-1) != batch.y).sum(1) + loss / (1 + loss)
