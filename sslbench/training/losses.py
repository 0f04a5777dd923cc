"""Losses that give one value for each run.

Passing `weight` is faster than multiplying the result, which adds a node to the autograd graph.
"""

import torch.nn.functional as F
from torch import Tensor, nn

from sslbench.data.table import UNLABELED
from sslbench.training.batch import Batch

Weight = float | Tensor  # one for all runs, or (runs,)


def run_mean(values: Tensor, weight: Weight = 1.0) -> Tensor:
    """(runs, ...) to (runs,)."""
    # A sum's gradient is a view, where a mean's is a division of every cell.
    return values.sum(tuple(range(1, values.dim()))) * (weight * len(values) / values.numel())


def cross_entropy(logits: Tensor, labels: Tensor, weight: Weight = 1.0) -> Tensor:
    """The mean over each run's labelled rows, or 0 if it has none."""
    losses = F.cross_entropy(logits.mT, labels, ignore_index=UNLABELED, reduction="none")
    return losses.sum(1) * (weight / (labels != UNLABELED).sum(1).clamp_(min=1))


def label_loss(network: nn.Module, batch: Batch) -> Tensor:
    """The loss of a plain supervised stage."""
    return cross_entropy(network(batch.x), batch.y)


def smooth_l1(outputs: Tensor, targets: Tensor, weight: Weight = 1.0) -> Tensor:
    # Stacked layers return transposed tensors, and torch is faster on matching strides.
    errors = F.smooth_l1_loss(outputs.mT, targets.mT.contiguous(), reduction="none")
    return run_mean(errors, weight)
