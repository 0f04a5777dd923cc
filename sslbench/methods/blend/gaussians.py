"""A Gaussian for each class, fitted to labelled and unlabelled rows by expectation maximisation."""

import numpy as np
from scipy.special import softmax

from sslbench.methods.blend.views import TINY

UNLABELED_WEIGHT = 0.3


class Gaussians:
    """`memberships` is (rows, classes): the weight of each row in each class.

    `floor` is the share of the mean variance that is added to every axis.
    """

    def __init__(
        self, points: np.ndarray, memberships: np.ndarray, floor: float, own_shapes: bool = False
    ) -> None:
        width = points.shape[1]
        sizes = memberships.sum(0)
        self.means, shared = class_moments(points, memberships)
        shapes = shared[None]
        if own_shapes:
            # A class needs about as many rows as there are axes to outweigh the shared shape.
            scatter = [
                ((points - mean).T * weights) @ (points - mean)
                for mean, weights in zip(self.means, memberships.T, strict=True)
            ]
            shapes = (np.array(scatter) + width * shared) / (sizes + width)[:, None, None]
        shapes = shapes + np.eye(width) * (floor * points.var(0).mean() + TINY)
        self.whiteners = np.linalg.inv(np.linalg.cholesky(shapes)).mT
        volumes = np.log(self.whiteners.diagonal(axis1=1, axis2=2)).sum(1)
        self.offsets = np.log(sizes + TINY) + volumes

    def log_odds(self, rows: np.ndarray) -> np.ndarray:
        if len(self.whiteners) == 1:
            slopes = self.means @ self.whiteners[0] @ self.whiteners[0].T
            return rows @ slopes.T - (slopes * self.means).sum(1) / 2 + self.offsets
        pairs = zip(self.means, self.whiteners, strict=True)
        offsets = ((rows - mean) @ whitener for mean, whitener in pairs)
        return self.offsets - np.stack([np.einsum("ij,ij->i", x, x) for x in offsets], 1) / 2

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        # Real classes are not Gaussian, and shapes of their own make the odds far too sure.
        return softmax(self.log_odds(rows) / min(len(self.whiteners), 2), axis=1)


def refined_gaussians(
    points: np.ndarray,
    targets: np.ndarray,
    guesses: np.ndarray,
    rounds: int,
    floor: float,
    own_shapes: bool,
) -> Gaussians:
    """`points` has the rows of `targets`, and then those of `guesses`."""

    def fitted(guesses: np.ndarray) -> Gaussians:
        guesses = UNLABELED_WEIGHT * in_shares(guesses, targets.mean(0))
        return Gaussians(points, np.concatenate([targets, guesses]), floor, own_shapes)

    model = fitted(guesses)
    for _ in range(rounds if len(guesses) else 0):
        model = fitted(softmax(model.log_odds(points[len(targets) :]), axis=1))
    return model


def class_moments(points: np.ndarray, memberships: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes' means, and the covariance within classes."""
    sizes = memberships.sum(0)
    means = memberships.T @ points / (sizes[:, None] + TINY)
    weighted = points * np.sqrt(memberships.sum(1, keepdims=True))
    return means, (weighted.T @ weighted - (means.T * sizes) @ means) / sizes.sum()


def in_shares(guesses: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Move guessed classes toward the labels' shares, so that no class swallows the others."""
    for _ in range(3 if len(guesses) else 0):
        guesses = guesses * (shares / (guesses.mean(0) + TINY)) + TINY**2
        guesses /= guesses.sum(1, keepdims=True)
    return guesses
