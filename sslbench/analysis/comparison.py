"""Scores of several methods side by side, and the choice of runs on which they are compared.

A frame of `scores` has a row for each (data, budget, seed) and a column for each method.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sslbench.analysis.datasets import family_of
from sslbench.analysis.grid import Grid, main_grid
from sslbench.analysis.metrics import Metric
from sslbench.analysis.statistics import Estimate, mean_estimate
from sslbench.wording import budget_name, count_range, listing

RUN = ["data", "budget", "seed"]
CELL = ["data", "budget"]


class Comparison:
    """The given methods on the runs that all of them have or, unless `paired`, on all their runs.

    A report makes hundreds of these, so they compute on an array and not with `groupby`.
    """

    def __init__(self, scores: pd.DataFrame, metric: Metric, paired: bool = True) -> None:
        present = ~np.isnan(scores.to_numpy(float))
        self.scores = scores[present.all(axis=1) if paired else present.any(axis=1)]
        self.metric, self.paired, self.names = metric, paired, list(scores.columns)
        index: pd.MultiIndex = self.scores.index
        axes, self._places = [], []
        for level, codes in zip(index.levels, index.codes, strict=True):
            used, places = np.unique(codes, return_inverse=True)
            labels, order = np.unique(level.to_numpy()[used], return_inverse=True)
            axes.append(labels.tolist())
            self._places.append(order[places])
        self.datasets: list[str] = axes[0]
        self.budgets: list[float] = axes[1]
        self._runs = np.full((*map(len, axes), len(self.names)), np.nan)
        self._runs[*self._places] = self.scores.to_numpy(float)
        self._seeds = np.sum(~np.isnan(self._runs), axis=2)  # (datasets, budgets, methods)

    def __bool__(self) -> bool:
        return not self.scores.empty

    def only(self, names: Iterable[str]) -> Self:
        return type(self)(self.scores[list(names)], self.metric, self.paired)

    def on(self, datasets: Iterable[str], budgets: Iterable[float]) -> Self:
        kept = np.isin(self.datasets, [*datasets]), np.isin(self.budgets, [*budgets])
        return self._within(Grid(*kept, np.ones(len(self.names), bool)))

    def complete(self) -> Self:
        """On the main complete grid alone."""
        return self if self._seeds.all() else self._within(main_grid(self._seeds > 0))

    def _within(self, grid: Grid) -> Self:
        if all(map(np.all, grid)):
            return self
        rows = grid.datasets[self._places[0]] & grid.budgets[self._places[1]]
        return type(self)(self.scores.iloc[rows, grid.methods], self.metric, self.paired)

    def covers_all(self, method: str) -> bool:
        return method in self.names and bool(self._seeds[..., self.names.index(method)].all())

    def seeds_of(self, method: str, budget: float | None = None) -> list[int]:
        seeds = self._at(self._seeds, budget)[..., self.names.index(method)]
        return np.unique(seeds[seeds > 0]).tolist()

    def _at(self, values: np.ndarray, budget: float | None) -> np.ndarray:
        return values if budget is None else values[:, [self.budgets.index(budget)]]

    @cached_property
    def _cells(self) -> np.ndarray:
        """The mean over seeds, so that a dataset weighs the same however many seeds it has."""
        return _mean(self._runs, axis=2)

    @cached_property
    def cells(self) -> pd.DataFrame:
        index = pd.MultiIndex.from_product([self.datasets, self.budgets], names=CELL)
        cells = pd.DataFrame(self._cells.reshape(len(index), len(self.names)), index, self.names)
        return cells[self._seeds.any(axis=2).ravel()]

    @cached_property
    def means(self) -> pd.DataFrame:
        return self._by_budget(self._cells)

    @cached_property
    def deviations(self) -> pd.DataFrame:
        """The standard deviation over seeds, averaged over datasets."""
        squares = np.nansum((self._runs - self._cells[:, :, None]) ** 2, axis=2)
        return self._by_budget(
            np.sqrt(squares / np.where(self._seeds > 1, self._seeds - 1, np.nan))
        )

    def _by_budget(self, cells: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(_mean(cells, axis=0), pd.Index(self.budgets, name="budget"), self.names)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        # Rounding keeps the order of a sum from breaking a tie.
        return self.cells.round(12).rank(axis=1, ascending=self.metric.sign < 0)

    @cached_property
    def mean_ranks(self) -> pd.DataFrame:
        return self.ranks.groupby("budget").mean()

    @cached_property
    def methods(self) -> list[str]:
        return self.best_first()

    def best_first(self, budget: float | None = None) -> list[str]:
        """By the mean score. Over all budgets, a method that lacks one comes last."""
        means = _mean(self._at(self._cells, budget), axis=0).mean(axis=0).round(12)
        return [self.names[i] for i in np.argsort(-self.metric.sign * means, kind="stable")]

    @property
    def seed_counts(self) -> list[int]:
        return np.unique(self._seeds[self._seeds > 0]).tolist()

    @property
    def dataset_counts(self) -> list[int]:
        return self._seeds.any(axis=2).sum(axis=0).tolist()

    @property
    def coverage(self) -> str:
        return (
            f"{count_range(self.dataset_counts, 'dataset')} × "
            f"{count_range(self.seed_counts, 'seed')} "
            f"at {listing(map(budget_name, self.budgets))} labels"
        )

    @cached_property
    def families(self) -> np.ndarray:
        return np.unique([*map(family_of, self.datasets)], return_inverse=True)[1]

    def score(self, method: str, budget: float | None = None) -> Estimate:
        """At one budget, or the mean of all."""
        return self._estimate(self._runs[..., self.names.index(method)], budget)

    def lead(self, method: str, rival: str, budget: float | None = None) -> Estimate:
        """How much better `method` is, on all runs that the two share."""
        return self._estimate(self._differences(method, rival), budget)

    def _estimate(self, runs: np.ndarray, budget: float | None) -> Estimate:
        runs = self._at(runs, budget)
        by_dataset = _mean(runs, axis=2).mean(axis=1)
        kept = ~np.isnan(by_dataset)  # no mean mixes budgets that cover different datasets
        families = self.families[kept]
        if len(np.unique(families)) != 1:
            return mean_estimate(by_dataset[kept], families)
        by_seed = runs[kept].mean(axis=(0, 1))
        by_seed = by_seed[~np.isnan(by_seed)]
        margin = mean_estimate(by_seed, np.arange(len(by_seed))).margin
        return Estimate(by_dataset[kept].mean(), margin)

    def leads(self, method: str, rival: str) -> dict[float, np.ndarray]:
        """By budget, how much better `method` is on each dataset, or each seed of a lone one."""
        runs = self._differences(method, rival)
        units = _mean(runs, axis=2).T if len(self.datasets) > 1 else runs[0]
        return {b: row[~np.isnan(row)] for b, row in zip(self.budgets, units, strict=True)}

    def _differences(self, method: str, rival: str) -> np.ndarray:
        first, second = (self._runs[..., self.names.index(name)] for name in (method, rival))
        return self.metric.sign * (first - second)


def _mean(values: np.ndarray, axis: int) -> np.ndarray:
    """`np.nanmean` without its warning where there is nothing to average."""
    counts = np.sum(~np.isnan(values), axis=axis)
    return np.nansum(values, axis=axis) / np.where(counts, counts, np.nan)


def common_ground(scores: pd.DataFrame) -> pd.DataFrame:
    """All methods on the runs they share, but for any method that would leave no run at all."""
    present = scores.notna().to_numpy().T
    shared, admitted = np.ones(len(scores), bool), []
    for method in np.argsort(-present.sum(axis=1), kind="stable"):
        if (shared & present[method]).any():
            shared &= present[method]
            admitted.append(method)
    return scores.iloc[shared, sorted(admitted)]


def performance_areas(scores: pd.DataFrame, method: str, rival: str, metric: Metric) -> pd.Series:
    """By dataset, the area between two learning curves: positive where `method` is better.

    Areas are comparable only over the same budgets, so a dataset that lacks one is left out.
    """
    pair = Comparison(scores[[method, rival]], metric)
    if pair and pair.budgets[0] < 1 <= pair.budgets[-1]:  # shares and counts lie on different axes
        pair = Comparison(pair.scores.query("budget >= 1"), metric)
    pair = pair.complete()
    if len(pair.budgets) < 2:
        return pd.Series(dtype=float)
    leads = _mean(pair._differences(method, rival), axis=2)
    return pd.Series(np.trapezoid(leads, pair.budgets), pair.datasets).round(12)
