"""Which datasets, budgets and methods are compared, when not every run exists.

A mean is fair only over a complete grid: each method on each dataset at each budget.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Grid(NamedTuple):
    """A mask along each axis."""

    datasets: np.ndarray
    budgets: np.ndarray
    methods: np.ndarray

    @property
    def cells(self) -> int:
        return int(self.datasets.sum() * self.budgets.sum())

    @property
    def mask(self) -> np.ndarray:
        return self.datasets[:, None, None] & self.budgets[:, None] & self.methods


def main_grid(covered: np.ndarray, started: np.ndarray | None = None) -> Grid:
    """The complete grid that most of the work went into. Arrays are (datasets, budgets, methods).

    Five methods on three datasets and a sixth on two of them may be a stray method or a stray
    dataset. Only the order of the runs can tell. So, given when each cell was `started`, a grid
    is passed over if it only adds later runs to a finished one, without doubling that.
    """
    grids = list({grid.mask.tobytes(): grid for grid in _complete_grids(covered)}.values())
    masks = [grid.mask for grid in grids]
    widest = np.max([grid.cells * grid.methods for grid in grids], axis=0)

    def is_afterthought(mask: np.ndarray) -> bool:
        return started is not None and any(
            other is not mask
            and 2 * other.sum() > mask.sum()
            and started[other].max() < started[mask & ~other].min()
            for other in masks
        )

    def support(grid: Grid) -> tuple[int, int, int]:
        """Each method counts only for the widest grid that it covers."""
        voters = np.sum(grid.methods & (widest == grid.cells))
        return grid.cells * voters, grid.cells, grid.budgets.sum()

    best_first = sorted(range(len(grids)), key=lambda i: support(grids[i]), reverse=True)
    return next(grids[i] for i in best_first if not is_afterthought(masks[i]))


def grown(grid: Grid, covered: np.ndarray) -> Grid:
    """With every further dataset, and then budget, that all of its methods cover."""
    by_all = np.asarray(covered[..., grid.methods].all(axis=2))
    datasets = np.asarray(by_all[:, grid.budgets].all(axis=1))
    return Grid(datasets, np.asarray(by_all[datasets].all(axis=0)), grid.methods)


def _complete_grids(covered: np.ndarray) -> Iterator[Grid]:
    """For each set of budgets that some method has on some dataset, a grid that cannot grow."""
    for cells in {cells.tobytes(): cells for cells in covered.transpose(2, 0, 1)}.values():
        patterns = {row.tobytes(): row for row in cells if row.any()}.values()
        overlaps = {(one & other).tobytes(): one & other for one in patterns for other in patterns}
        for budgets in filter(np.any, overlaps.values()):
            datasets = cells[:, budgets].all(axis=1)
            methods = covered[datasets][:, budgets].all(axis=(0, 1))
            yield Grid(datasets, covered[datasets][:, :, methods].all(axis=(0, 2)), methods)
