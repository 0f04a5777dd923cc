"""The datasets and budgets of the leaderboard, chosen so that stray runs cannot move them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from sslbench.analysis.comparison import CELL
from sslbench.analysis.grid import grown, main_grid
from sslbench.analysis.runs import is_among


def headline_runs(runs: pd.DataFrame, listed: Collection[str], aside: pd.DataFrame) -> pd.DataFrame:
    """Of one protocol's scored runs, those on the leaderboard's datasets and budgets.

    If methods are `listed`, these are among what all of them have run. The datasets and budgets
    `aside` were run for another question, and join only if they cover as much as the rest.
    """
    if listed:
        names = runs["name"].where(runs["name"].isin(listed))
        shared = names.groupby([runs[c] for c in CELL]).transform("nunique") == names.nunique()
        runs = runs[shared] if shared.any() else runs
    runs = _on_main_grid(runs, aside)
    if runs["borrowed"].any() and runs["beyond"].any():  # else the reference would drop out
        runs = _on_main_grid(runs[~runs["beyond"]], aside)
    return runs


def _on_main_grid(runs: pd.DataFrame, aside: pd.DataFrame) -> pd.DataFrame:
    voters = runs
    for flag in ("repeated", "borrowed"):
        voters = voters if voters[flag].all() else voters[~voters[flag]]
    cells = voters.groupby([*CELL, "method", "name"], as_index=False)["created"].min()
    cells = cells[~_is_minor_variant(cells)]
    places, labels = zip(*(pd.factorize(cells[c], sort=True) for c in (*CELL, "name")), strict=True)
    started = np.full([len(each) for each in labels], np.inf)
    started[places] = cells["created"].rank()
    covered = np.isfinite(started)
    voting = covered.copy()
    voting[places] = ~is_among(cells, aside, CELL)
    grid = grown(main_grid(voting if voting.any() else covered, started), covered)
    datasets, budgets = labels[0][grid.datasets], labels[1][grid.budgets]
    return runs[runs["data"].isin(datasets) & runs["budget"].isin(budgets)]


def _is_minor_variant(cells: pd.DataFrame) -> pd.Series:
    """Ten variants of a method on a few datasets must not outvote the method on all."""
    sizes = cells["name"].value_counts()
    is_variant = cells["name"] != cells["method"]
    return is_variant & (cells["name"].map(sizes) <= 2 * cells["method"].map(sizes))
