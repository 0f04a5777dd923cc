"""Losses that give one value for each run."""

import torch.nn.functional as F
from torch import Tensor

from sslbench.data.table import UNLABELED


def run_mean(values: Tensor) -> Tensor:
    """(runs, ...) to (runs,)."""
    # A sum's gradient is a view, where a mean's is a division of every cell.
    return values.sum(tuple(range(1, values.dim()))) / values[0].numel()


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean over each run's labelled rows, of which there must be one."""
    losses = F.cross_entropy(logits.mT, labels, ignore_index=UNLABELED, reduction="none")
    return losses.sum(1) / (labels != UNLABELED).sum(1)
