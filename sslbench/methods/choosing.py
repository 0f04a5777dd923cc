"""Which rows to label next: those whose labels would tell most about the rows still in doubt.

A Gaussian process stands in for the model. Each choice takes the most variance off the unlabelled
rows, weighted by the model's doubt about them (Cohn's criterion). So the chosen rows are unsure
and typical at once, and lie apart from each other and from the labelled ones.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sslbench.data.table import UNLABELED, Table
from sslbench.data.user_encoding import encoder_of

REVISION = 1  # raise it when the choice changes, so that stored runs are computed again
CANDIDATES = 10_000  # the model is asked about a sample of this many rows
COMPARED = 1000  # of which so many are compared with each other, and with so many labelled rows
LEAST_DOUBT = 0.001  # so that a model that is sure of every row still has the table covered
NOISE = 0.5  # the variance of a label, beside the process's variance of 1

PredictProba = Callable[[pd.DataFrame], np.ndarray]


def choose(table: Table, predict_proba: PredictProba | None, n: int, seed: int) -> np.ndarray:
    """Up to `n` unlabelled rows, the most useful first. Without a model, they cover the table."""
    is_labeled = table.labels != UNLABELED
    rng = np.random.default_rng([seed, int(is_labeled.sum())])
    labeled = rng.permutation(np.flatnonzero(is_labeled))[:COMPARED]
    rows = np.r_[labeled, rng.permutation(np.flatnonzero(~is_labeled))[:CANDIDATES]]
    frame = table.features.take(rows)
    encoder = encoder_of(frame, table.contents, "one_hot")
    # Long tails are drawn in, or else the wildest rows would be the farthest from all labels.
    points = 2 * np.tanh(encoder.transform(frame).astype(np.float64) / 2)
    points /= np.sqrt(2 * points.var(0).sum()) or 1
    known, points = np.split(points, [len(labeled)])
    root = np.linalg.cholesky(_kernel(known, known) + NOISE * np.eye(len(known)))
    explained = np.linalg.solve(root, _kernel(known, points))

    doubt = np.ones(len(points))
    if predict_proba is not None and len(points):
        second, best = np.sort(predict_proba(frame[len(known) :]))[:, -2:].T
        # Far from all labels the model may be sure, and yet not have seen the class.
        variance = 1 - (explained**2).sum(0)
        novelty = (variance - np.median(variance)) / (1 - np.median(variance) + 1e-9)
        doubt = LEAST_DOUBT + np.maximum(1 - (best - second), novelty)

    # A sample in proportion to doubt, with weights that make up for it.
    turn = rng.exponential(size=len(points)) / doubt
    sample = np.argsort(turn)[: max(COMPARED, 2 * n)]
    last = turn[sample[-1]] if len(sample) < len(points) else np.inf
    is_repeat = frame.take(np.r_[: len(known), len(known) + sample]).duplicated().to_numpy()
    weights = doubt[sample] / -np.expm1(-doubt[sample] * last)
    points, explained = points[sample], explained[:, sample]
    covariance = _kernel(points, points) - explained.T @ explained
    noise = np.where(is_repeat[len(known) :], 1e12, NOISE / doubt[sample])  # a repeat tells nothing
    chosen = _least_variance(covariance, weights, noise, n)
    return rows[len(known) + sample[chosen]]


def _kernel(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.exp(2 * points @ others.T - (points**2).sum(1)[:, None] - (others**2).sum(1))


def _least_variance(
    covariance: np.ndarray, weights: np.ndarray, noise: np.ndarray, n: int
) -> list[int]:
    """Each next row is the one that leaves the least weighted variance, given those before it."""
    chosen: list[int] = []
    factors = np.zeros((min(n, len(weights)), len(weights)))  # of what the choices have explained
    spread, variance = weights @ covariance**2, covariance.diagonal() + noise
    for step in range(len(factors)):
        gains = spread / variance
        gains[chosen] = -np.inf
        chosen.append(best := int(gains.argmax()))
        earlier = factors[:step]
        factor = (covariance[best] - earlier[:, best] @ earlier) / np.sqrt(variance[best])
        weighted = weights * factor
        overlap = covariance @ weighted - (earlier @ weighted) @ earlier
        spread += factor * (factor * (weighted @ factor) - 2 * overlap)
        factors[step] = factor
        variance -= factor**2
    return chosen
