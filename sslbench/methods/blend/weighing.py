"""Calibrates the members and combines them. All of it is fitted on held-out scores."""

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import log_softmax, softmax

# The strengths of the priors, in rows.
WEIGHT_PRIOR, POWER_PRIOR, INTERCEPT_PRIOR = 20, 10, 3


class Pool:
    """Halfway between a weighted mean of the calibrated members and a weighted product.

    Scores are (members, rows, classes), targets are one-hot (rows, classes), and `shares` are the
    classes' shares of all labels.
    """

    def __init__(self, scores: np.ndarray, targets: np.ndarray, shares: np.ndarray) -> None:
        self.shares, self.prior = shares, np.log(shares)
        self.sharpness = np.array(
            [sharpness(own, self.prior, targets) for own in self._lifts(scores)]
        )
        logs = self._calibrated(scores)
        self.weights = convex_weights(np.exp(logs), targets)
        self.powers = product_powers(logs - self.prior, self.prior, targets, self.weights)
        self.intercepts = intercepts(self._pooled(logs), targets)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self._pooled(self._calibrated(scores)) + self.intercepts, axis=-1)

    def _lifts(self, scores: np.ndarray) -> np.ndarray:
        """Zero where a score is the class's share, so that the floor inflates no rare class."""
        return np.log(_floored(scores) / _floored(self.shares))

    def _calibrated(self, scores: np.ndarray) -> np.ndarray:
        return log_softmax(
            self.prior + self.sharpness[:, None, None] * self._lifts(scores), axis=-1
        )

    def _pooled(self, logs: np.ndarray) -> np.ndarray:
        mean = np.tensordot(self.weights, np.exp(logs), 1)
        product = softmax(self.prior + np.tensordot(self.powers, logs - self.prior, 1), axis=-1)
        return np.log((mean + product) / 2)


def sharpness(lifts: np.ndarray, prior: np.ndarray, targets: np.ndarray) -> float:
    """The posterior mean of the factor on `lifts`, under a log-normal prior."""
    offsets = np.linspace(-1.5, 1.5, 13)
    factors = 1.4 * np.exp(offsets)
    fits = [np.vdot(log_softmax(prior + factor * lifts, axis=-1), targets) for factor in factors]
    return float(softmax(fits - 6 * offsets**2) @ factors)


def convex_weights(probabilities: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """They minimise the squared error, in units of the best member's per row, plus the prior."""
    n_members = len(probabilities)
    errors = (probabilities - targets).reshape(n_members, targets.size)
    gram = errors @ errors.T
    # On weights that sum to 1, pulling toward zero is pulling toward equal weights.
    gram = gram * len(targets) / (gram.diagonal().min() + 0.05) + WEIGHT_PRIOR * np.eye(n_members)
    # The least w'Gw with sum(w) = 1 is a multiple of the least w'Gw + (sum(w) − 1)².
    system = np.vstack([np.linalg.cholesky(gram).T, np.ones(n_members)])
    weights, _ = nnls(system, np.r_[np.zeros(n_members), 1])
    return weights / weights.sum()


def product_powers(
    lifts: np.ndarray, prior: np.ndarray, targets: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """They minimise the log loss of the members' product, plus the prior."""

    def loss(powers: np.ndarray) -> tuple[float, np.ndarray]:
        pooled = log_softmax(prior + np.tensordot(powers, lifts, 1), axis=-1)
        offsets = powers - usual
        gradient = np.tensordot(lifts, np.exp(pooled) - targets) + 2 * POWER_PRIOR * offsets
        return POWER_PRIOR * offsets @ offsets - np.vdot(pooled, targets), gradient

    return minimize(loss, usual, jac=True, bounds=[(0, None)] * len(usual), tol=1e-12).x


def intercepts(logs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """They bring each class's summed probability toward its count, if it has held-out rows."""

    def loss(shifts: np.ndarray) -> tuple[float, np.ndarray]:
        shifted = log_softmax(logs + shifts, axis=-1)
        gradient = (np.exp(shifted) - targets).sum(0) + INTERCEPT_PRIOR * shifts
        return INTERCEPT_PRIOR * shifts @ shifts / 2 - np.vdot(shifted, targets), gradient

    bounds = [(None, None) if count else (0, 0) for count in targets.sum(0)]
    return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-12).x


def _floored(scores: np.ndarray) -> np.ndarray:
    """A regression's score can be negative, so it goes through a soft floor."""
    return np.logaddexp(0, 25 * scores) / 25 + 0.01
