"""An additive model: a smooth curve for each feature, which counts as much as the labels say.

It is ridge regression on a few terms for each feature, with a prior variance for each feature.
"""

import numpy as np

from sslbench.data.encoding import Layout
from sslbench.methods.blend.evidence import ascend, class_weight, inverse_of, left_out_errors
from sslbench.methods.blend.views import TINY, Ranked, Scaled, principal_axes

WAVES = (0.7, 0.5, 0.35)  # the prior sizes of the cosines of a column's rank, slowest first
MOST_CURVES = 256  # in a wider table, all columns get straight lines
N_COMPONENTS = 12
USUAL_SIGNAL = 0.5  # the prior variance of all terms together, where the noise has 1
PRIOR_PRECISION = 0.2  # of the logarithms of the variances


class Terms:
    """A number's value, rank and waves, and some principal components of all but the texts.

    Indicators and a text's components are doubled, to count about as much as a number's terms.
    """

    def __init__(self, rows: np.ndarray, layout: Layout, scaled: Scaled, ranked: Ranked) -> None:
        self.scaled, self.ranked, self.n_text = scaled, ranked, sum(layout.text)
        self.numbers = np.arange(self.n_text, layout.n_numeric)
        self.curved = self.numbers[: 0 if len(self.numbers) > MOST_CURVES else None]
        ranks, blocks = self._ranks(rows), layout.blocks
        self.axes = principal_axes(ranks, N_COMPONENTS)
        self.axes = self.axes.then(np.diag(np.sqrt(2 / (self.axes(ranks).var(0) + TINY))))
        components = blocks.max() + 1 + np.arange(self.axes.matrix.shape[1])
        waves = np.tile(blocks[self.curved], len(WAVES))
        self.sources = np.r_[blocks, blocks[self.numbers], waves, components]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        ranks, values = self._ranks(rows), 2.0 * rows.astype(float)
        values[:, self.numbers] = self.scaled(rows)[:, self.numbers]
        angles = np.pi * (ranks[:, self.curved] / np.sqrt(12) + 0.5)
        waves = [size * np.cos(pace * angles) for pace, size in enumerate(WAVES, 2)]
        return np.hstack([values, ranks[:, self.numbers], *waves, self.axes(ranks)])

    def _ranks(self, rows: np.ndarray) -> np.ndarray:
        ranks = self.ranked(rows)
        ranks[:, : self.n_text] = 0
        return ranks


class Ridge:
    """With a penalty of 1, so the scale of a column decides how much it counts."""

    def __init__(self, points: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> None:
        center, shares = points.mean(0), targets.mean(0)
        points, residuals = points - center, targets - shares
        # Without an intercept, the other centred rows would give the left-out one away.
        inverse = inverse_of(points @ points.T + 1, 1)
        weights = inverse @ residuals
        self.slopes = points.T @ weights
        self.intercept = shares - center @ self.slopes
        # Leaving a row out lowers the share of its class, which the last term undoes.
        errors = left_out_errors(inverse, weights, groups)
        self.left_out = targets - errors + residuals / len(points)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.slopes + self.intercept


def term_scales(points: np.ndarray, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """A factor for each term, which is the same for the terms of one source."""
    points, residuals = points - points.mean(0), targets - targets.mean(0)
    usual = USUAL_SIGNAL / (points.var(0).sum() + TINY)

    def scales(logs: np.ndarray) -> np.ndarray:
        return np.sqrt(usual * np.exp(logs[0] + logs[1:]))[sources]

    def gradient(logs: np.ndarray) -> np.ndarray:
        by_term = class_weight(targets) * evidence_gradient(points * scales(logs), residuals)
        return np.r_[by_term.sum(), np.bincount(sources, by_term)] - PRIOR_PRECISION * logs

    return scales(ascend(gradient, sources.max() + 2))


def evidence_gradient(points: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Of the log evidence at its best amplitude, by each column's log variance."""
    inverse = inverse_of(points @ points.T, 1)
    weights = inverse @ residuals
    fit = ((points.T @ weights) ** 2).sum(1) * len(points) / (np.vdot(weights, residuals) + TINY)
    return (fit - np.einsum("ij,ij->j", inverse @ points, points)) / 2
