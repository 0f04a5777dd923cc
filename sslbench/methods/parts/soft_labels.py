"""Targets that are probabilities, and losses on them. A loss gives one value for each run."""

from torch import Tensor

from sslbench.training.losses import run_mean


def one_hot(labels: Tensor, like: Tensor) -> Tensor:
    """With the number of classes, the type and the device of `like`."""
    return like.new_zeros(*labels.shape, like.shape[-1]).scatter_(-1, labels[..., None], 1.0)


def probabilities(logits: Tensor) -> Tensor:
    # Torch's softmax is several times faster along rows than along a short last axis.
    return logits.mT.softmax(-2).mT


def log_probabilities(logits: Tensor) -> Tensor:
    return logits.mT.log_softmax(-2).mT


def guess_labels(logits: Tensor, temperature: float) -> Tensor:
    """(runs, views, rows, classes): average over the views, raise to 1/temperature, normalise."""
    return probabilities(probabilities(logits).mean(1).log() / temperature)


def soft_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return -run_mean((targets * log_probabilities(logits)).sum(-1))


def squared_error(logits: Tensor, targets: Tensor) -> Tensor:
    """Between predicted and target probabilities, averaged over rows and over classes."""
    return run_mean((probabilities(logits) - targets).square())
