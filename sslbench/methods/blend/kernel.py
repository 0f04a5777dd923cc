"""Kernel ridge regression on one-hot labels, tuned by its marginal likelihood (evidence).

The kernel is Matérn's 3/2: (1 + r)·exp(−r), where r is √3 times the distance.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_solve

from sslbench.methods.blend.evidence import (
    ascend,
    class_weight,
    factor_of,
    inverse_of,
    left_out_errors,
)
from sslbench.methods.blend.views import TINY

LEAST_RIDGE = 1e-3
RIDGES = (LEAST_RIDGE, 0.005, 0.025, 0.1, 0.4, 1.6)
USUAL_SPREAD, USUAL_RIDGE = 0.5, 0.1  # a spread is the mean squared distance between two rows
PRIOR_PRECISION = 0.3  # of the logarithms of relevances, spread and ridge
CELLS_AT_ONCE = 2**16  # of a kernel matrix, so that predicting stays in the core's cache


class KernelRidge:
    """With `groups`, `left_out` is what it predicts for each of its rows without their group."""

    def __init__(
        self,
        points: np.ndarray,
        targets: np.ndarray,
        scale: float,
        ridge: float,
        groups: np.ndarray | None = None,
    ) -> None:
        self.center, self.scale = points.mean(0), scale
        self.points = (points - self.center) * scale
        self.shares = targets.mean(0)
        inverse = inverse_of(_matern(self.points, self.points)[0], ridge)
        self.weights = inverse @ (targets - self.shares)
        if groups is not None:
            self.left_out = targets - left_out_errors(inverse, self.weights, groups)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        rows = (rows - self.center) * self.scale
        step = max(1, CELLS_AT_ONCE // len(self.points))
        parts = (rows[start : start + step] for start in range(0, len(rows), step))
        scores = [_matern(part, self.points)[0] @ self.weights for part in parts]
        return self.shares + np.concatenate([self.weights[:0], *scores])

    def slope_covariance(self) -> np.ndarray:
        """The outer products of its gradients, summed over its rows and the classes."""
        _, decay = _matern(self.points, self.points)
        total = np.zeros((self.points.shape[1],) * 2)
        for weights in self.weights.T[:, :, None]:
            slopes = decay @ (weights * self.points) - (decay @ weights) * self.points
            total += slopes.T @ slopes
        return total


def likeliest(
    points: np.ndarray, targets: np.ndarray, spreads: Sequence[float] = (USUAL_SPREAD,)
) -> tuple[float, float]:
    """The scale and the ridge with the highest marginal likelihood."""
    points, residuals = points - points.mean(0), targets - targets.mean(0)
    evidence = {}
    for spread in spreads:
        scale = np.sqrt(spread / _spread(points))
        kernel, _ = _matern(points * scale, points * scale)
        for ridge in RIDGES:
            factor = factor_of(kernel, ridge)
            misfit = np.vdot(residuals, cho_solve((factor, True), residuals, check_finite=False))
            volume = 2 * np.log(factor.diagonal()).sum()
            evidence[scale, ridge] = -len(points) * np.log(misfit + TINY) - volume
    return max(evidence, key=evidence.__getitem__)


def relevances(
    points: np.ndarray, targets: np.ndarray, sources: np.ndarray
) -> tuple[np.ndarray, float]:
    """A factor for each column, which is the same for those of one source, and a ridge."""
    points, residuals = points - points.mean(0), targets - targets.mean(0)
    usual_squares = USUAL_SPREAD / _spread(points)

    def settings(logs: np.ndarray) -> tuple[np.ndarray, float]:
        """`logs` has the ridge, the spread, and then the sources."""
        factors = np.sqrt(usual_squares * np.exp(logs[2:] + logs[1]))
        return factors[sources], LEAST_RIDGE + USUAL_RIDGE * np.exp(logs[0])

    def gradient(logs: np.ndarray) -> np.ndarray:
        factors, ridge = settings(logs)
        by_column, by_ridge = evidence_gradient(points * factors, residuals, ridge)
        by_source = np.bincount(sources, by_column)
        slopes = np.r_[by_ridge * (ridge - LEAST_RIDGE), by_column.sum(), by_source]
        return class_weight(targets) * slopes - PRIOR_PRECISION * logs

    return settings(ascend(gradient, sources.max() + 3))


def evidence_gradient(
    points: np.ndarray, residuals: np.ndarray, ridge: float
) -> tuple[np.ndarray, float]:
    """Of the log evidence at its best amplitude: by each column's log variance, and the ridge."""
    kernel, decay = _matern(points, points)
    inverse = inverse_of(kernel, ridge)
    weights = inverse @ residuals
    by_cell = weights @ (weights.T * (len(points) / (np.vdot(weights, residuals) + TINY)))
    by_cell -= inverse
    by_ridge = by_cell.trace() / 2
    by_cell *= decay
    return 1.5 * (((by_cell @ points) * points).sum(0) - by_cell.sum(1) @ points**2), by_ridge


def _matern(rows: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kernel, and exp(−r), of which its gradients are made."""
    r = rows @ (-6 * others.T)
    r += 3 * np.einsum("ij,ij->i", rows, rows)[:, None]
    r += 3 * np.einsum("ij,ij->i", others, others)
    np.sqrt(np.abs(r, out=r), out=r)  # rounding can leave a square below zero
    decay = np.exp(-r)
    r += 1
    r *= decay
    return r, decay


def _spread(points: np.ndarray) -> float:
    return float(2 * points.var(0).sum() + TINY)
