"""95% intervals for shares of rows. They hold for few rows, and for rows that come in groups."""

from typing import NamedTuple

import numpy as np

Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class HitRate(NamedTuple):
    hits: int
    total: int
    design_effect: float = 1.0

    @classmethod
    def of(cls, correct: np.ndarray, groups: np.ndarray) -> "HitRate":
        return cls(int(correct.sum()), len(correct), design_effect(correct, groups))

    @property
    def interval(self) -> tuple[float, float]:
        """The Wilson score interval."""
        share, prior = self.hits / self.total, Z**2 * self.design_effect / self.total
        center = share + prior / 2
        margin = np.sqrt(prior * share * (1 - share) + prior**2 / 4)
        low, high = (center - margin) / (1 + prior), (center + margin) / (1 + prior)
        return low if self.hits else 0, high if self.hits < self.total else 1


def mean_of(
    differences: np.ndarray, groups: np.ndarray, n_new: float = np.inf, n_added: float = 2
) -> Estimate:
    """The mean that `n_new` other rows will have, of values from -1 to 1.

    As in Bonett and Price's interval, a 1 and a -1 are added, since few rows may show neither.
    """
    n_rows, mean = len(differences), float(differences.mean())
    effect = design_effect(differences, groups)
    variance = (((differences - mean) ** 2).sum() + n_added * effect) / (n_rows + n_added)
    margin = Z * np.sqrt(variance * effect * (1 / n_rows + 1 / n_new))
    return Estimate(mean, mean - margin, mean + margin)


def design_effect(values: np.ndarray, groups: np.ndarray) -> float:
    """How many rows are worth one independent row."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) == len(values):
        return 1.0
    offsets = values - values.mean()
    if_alike = sizes @ sizes / len(values)  # which counts where the values barely vary
    between = (np.bincount(group, offsets) ** 2).sum() * len(sizes) / max(len(sizes) - 1, 1)
    return float(max(1, (between + if_alike) / (offsets @ offsets + 1)))
