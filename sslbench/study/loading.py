"""A results folder as data frames, for questions that the report does not ask."""

from pathlib import Path

import pandas as pd

from sslbench.errors import UserError
from sslbench.paths import REFERENCE_DIR
from sslbench.study.store import KEY, Store
from sslbench.wording import listing


def load_runs(folder: str | Path = "results", with_reference: bool = False) -> pd.DataFrame:
    """One row for each stored run, with the columns of the results file.

    `with_reference` adds the runs that ship with sslbench, and the column `reference` that marks
    them. Where both have scored a run, the folder's counts.
    """
    runs = Store(folder).read()
    if with_reference:
        both = [runs.assign(reference=False), Store(REFERENCE_DIR).read().assign(reference=True)]
        return scores_first(pd.concat(both)).sort_values(KEY, ignore_index=True)
    if runs.empty:
        raise UserError(
            f"There are no runs in {folder}. Name a results folder, or make some first: "
            "python -m sslbench method=sslae data=abalone"
        )
    return runs


def scores_first(runs: pd.DataFrame) -> pd.DataFrame:
    """Of the rows of one run, the first that has a score, else the first."""
    ordered = runs.sort_values("status", key=lambda status: status != "ok", kind="stable")
    return ordered.drop_duplicates(KEY)


def load_predictions(
    folder: str | Path = "results",
    *,
    data: str,
    method: str,
    budget: float,
    seed: int = 0,
    variant: str = "",
    protocol: str = "paper",
) -> pd.DataFrame:
    """A run's test rows: `row` in the table, `truth`, and `probability_<class>` for each class."""
    runs = load_runs(folder)
    for column, wanted in zip(KEY, (data, method, variant, protocol, budget, seed), strict=True):
        stored = runs[column].unique().tolist()
        if wanted not in stored:
            raise UserError(
                f"{folder} has no such run with {column}={wanted!r}, "
                f"only with {listing(map(repr, stored))}."
            )
        runs = runs[runs[column] == wanted]
    run = runs.iloc[0]
    if run["status"] != "ok":
        raise UserError(f"This run has no predictions. It is {run['status']}: {run['error']}")
    for _, predictions in Store(folder).predictions.read(runs):
        return predictions.frame()
    raise UserError("This run kept no predictions. Compute it again with rerun=true.")
