"""Noise and mixup. Rows are (runs, rows, width), and each run draws from its own generator."""

import torch
from torch import Tensor

from sslbench.training.batch import Batch, Draws


def gaussian_noise(x: Tensor, deviation: float, draw: Draws) -> Tensor:
    return x.add(draw.normal(*x.shape[1:]), alpha=deviation) if deviation else x


def swap_noise(x: Tensor, rate: float, batch: Batch) -> Tensor:
    """Give each feature, with chance `rate`, its value in a random training row.

    A one-hot feature is swapped as a whole, so a noisy row still has one category in each.
    """
    n_rows, sources = x.shape[1], batch.layout.sources
    swapped = batch.draw.uniform(n_rows, sources[-1] + 1) < rate
    return torch.where(swapped[..., sources], batch.shuffled_cells(n_rows), x)


def beta_shares(n_rows: int, alpha: float, draw: Draws) -> Tensor:
    """(runs, rows, 1) from Beta(alpha, alpha): for each row, the share of its partner in a mix."""
    return draw.each(lambda rng: rng.beta(alpha, alpha, (n_rows, 1)))


def take_rows(values: Tensor, rows: Tensor) -> Tensor:
    """Each run's own choice of rows, given as (runs, chosen)."""
    starts = values.shape[1] * torch.arange(len(values), device=rows.device)
    chosen = values.flatten(0, 1).index_select(0, (rows + starts[:, None]).flatten())
    return chosen.unflatten(0, rows.shape)


def mixup(values: Tensor, partners: Tensor, shares: Tensor) -> Tensor:
    """Move each row towards the row that `partners` names, by its share of the way."""
    return values.lerp(take_rows(values, partners), shares.to(values.dtype))
