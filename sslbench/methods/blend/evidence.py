"""What the ridge regressions share: their algebra, and the search up their marginal likelihood."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, lapack

N_STEPS, STEP_SIZE = 10, 0.5


def ascend(gradient_at: Callable[[np.ndarray], np.ndarray], size: int) -> np.ndarray:
    """A few steps of Adam, from zero."""
    place, mean, square = np.zeros((3, size))
    for step in range(1, N_STEPS + 1):
        gradient = gradient_at(place)
        mean, square = 0.6 * mean + 0.4 * gradient, 0.9 * square + 0.1 * gradient**2
        place += STEP_SIZE * mean / (1 - 0.6**step) / (np.sqrt(square / (1 - 0.9**step)) + 0.1)
    return place


def class_weight(targets: np.ndarray) -> float:
    """How many times the evidence counts, since the classes' columns are not independent."""
    return np.sqrt(max(int(np.count_nonzero(targets.sum(0))) - 1, 1))


def left_out_errors(inverse: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row's error under a regression without the rows of its group."""
    errors = weights / inverse.diagonal()[:, None]
    for group in np.flatnonzero(np.bincount(groups) > 1):
        rows = np.flatnonzero(groups == group)
        errors[rows] = np.linalg.solve(inverse[rows[:, None], rows], weights[rows])
    return errors


def factor_of(kernel: np.ndarray, ridge: float) -> np.ndarray:
    matrix = kernel.T.copy(order="F")
    matrix[np.diag_indices(len(matrix))] += ridge
    return cholesky(matrix, lower=True, overwrite_a=True, check_finite=False)


def inverse_of(kernel: np.ndarray, ridge: float) -> np.ndarray:
    lower, _ = lapack.dpotri(factor_of(kernel, ridge), lower=True, overwrite_c=True)
    inverse = np.add(lower, lower.T, order="C")
    inverse[np.diag_indices(len(inverse))] /= 2
    return inverse
