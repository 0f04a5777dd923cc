"""Contrastive losses on cosine similarity. Each gives one value for each run."""

import torch
import torch.nn.functional as F
from torch import Tensor

from sslbench.data.table import UNLABELED
from sslbench.training.losses import run_mean

NEVER = -1e9  # a logit; finite, so that it can be multiplied by 0


def info_nce(anchors: Tensor, views: Tensor, temperature: float) -> Tensor:
    """Each anchor must pick its own row's view from all views. Both are (runs, rows, width)."""
    scores = (_unit(anchors) / temperature) @ _unit(views).mT
    return -run_mean(_diagonal(scores.log_softmax(-1)))


def nt_xent(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """Each view must pick its row's other view from all the rest: (runs, ..., rows, width)."""
    n_rows = first.shape[-2]
    picks = _scores(torch.cat([first, second], -2), temperature).log_softmax(-1)
    return -run_mean(_diagonal(picks, n_rows) + _diagonal(picks, -n_rows)) / 2


def supervised_contrastive(embeddings: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """Each row must pick the other rows of its class from all the rest.

    Rows without a label take no part. Every other row needs one more of its class.
    """
    known = (labels != UNLABELED).to(embeddings.dtype)
    picks = _scores(embeddings, temperature).add_(NEVER * (1 - known[:, None])).log_softmax(-1)
    positive = (labels[:, :, None] == labels[:, None, :]).to(embeddings.dtype)
    _diagonal(positive).zero_()
    losses = -(picks * positive).sum(-1) / positive.sum(-1).clamp(min=1)
    return (losses * known).sum(1) / known.sum(1)


def deterministic_contrastive(views: Tensor, temperature: float) -> Tensor:
    """Each transformed view of a row must pick the original over the row's other views.

    `views` is (runs, rows, 1 + K, width), the original first. Summed over the K views.
    """
    return -run_mean(_scores(views, temperature)[..., 1:, :].log_softmax(-1)[..., 0].sum(-1))


def _scores(embeddings: Tensor, temperature: float) -> Tensor:
    """(..., n, n): the logits with which one embedding picks another. None picks itself."""
    unit = _unit(embeddings)
    itself = torch.eye(unit.shape[-2], dtype=unit.dtype, device=unit.device)
    return ((unit / temperature) @ unit.mT).add_(itself, alpha=NEVER)


def _unit(embeddings: Tensor) -> Tensor:
    return F.normalize(embeddings.contiguous(), dim=-1)


def _diagonal(square: Tensor, offset: int = 0) -> Tensor:
    return square.diagonal(offset, -2, -1)
