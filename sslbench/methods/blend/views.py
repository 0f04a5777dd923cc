"""Ways to measure the distance between rows. None of them uses labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA

Transform = Callable[[np.ndarray], np.ndarray]  # of rows, and picklable

SOFT_LIMIT = 4.0  # standard deviations
KNOTS = 64
MAX_AXES = 128
TINY = 1e-9


class Chain:
    def __init__(self, *steps: Transform) -> None:
        self.steps = steps

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        for step in self.steps:
            rows = step(rows)
        return rows


class Scaled:
    """Centred, with outliers softly clipped."""

    def __init__(self, rows: np.ndarray) -> None:
        self.center = np.median(rows, axis=0)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        offsets = rows - self.center
        return offsets / np.sqrt(1 + (offsets / SOFT_LIMIT) ** 2)


class Ranked:
    """Each cell's rank in its column, scaled so that a column without ties has variance 1.

    The first `n_kept` columns stay as they are.
    """

    def __init__(self, rows: np.ndarray, n_kept: int = 0) -> None:
        self.n_kept, self.curves = n_kept, []
        for column in np.sort(rows[:, n_kept:], axis=0).T:
            knots = np.unique(column[np.linspace(0, len(column) - 1, KNOTS).astype(int)])
            middle = (column.searchsorted(knots) + column.searchsorted(knots, "right")) / 2
            self.curves.append((knots, (middle / len(column) - 0.5) * np.sqrt(12)))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        pairs = zip(rows.T[self.n_kept :], self.curves, strict=True)
        ranks = (np.interp(column, *curve) for column, curve in pairs)
        return np.column_stack([rows[:, : self.n_kept], *ranks])


@dataclass(frozen=True)
class Projection:
    center: np.ndarray | float
    matrix: np.ndarray  # (columns, axes)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.center) @ self.matrix

    def then(self, matrix: np.ndarray) -> "Projection":
        return Projection(self.center, self.matrix @ matrix)

    def first(self, n_axes: int) -> "Projection":
        return Projection(self.center, self.matrix[:, :n_axes])


def principal_axes(rows: np.ndarray, most: int = MAX_AXES) -> Projection:
    """The widest first. Their limit bounds the cost of a wide table."""
    with np.errstate(invalid="ignore", divide="ignore"):  # of a table without any variance
        pca = PCA(min(*rows.shape, most), random_state=0).fit(rows)
    # An axis without variance points wherever rounding puts it.
    count = np.count_nonzero(pca.explained_variance_ >= TINY * pca.explained_variance_[0])
    return Projection(pca.mean_, pca.components_[:count].T)


def matrix_power(matrix: np.ndarray, power: float, floor: float) -> np.ndarray:
    """Of a covariance matrix, whose eigenvalues are first raised by `floor` times their mean."""
    values, vectors = np.linalg.eigh(matrix)
    values = values.clip(0)
    return (vectors * (values / (values.mean() + TINY**2) + floor) ** power) @ vectors.T
