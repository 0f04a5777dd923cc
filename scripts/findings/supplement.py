"""The runs in `results/supplement/`, which are no part of the reference."""

from functools import cache
from pathlib import Path

import pandas as pd

from sslbench.analysis.comparison import RUN
from sslbench.analysis.runs import without_copies
from sslbench.study.store import Store

FOLDER = Path(__file__).parents[2] / "results/supplement"
EVERYDAY = FOLDER / "everyday"


@cache
def stored(folder: Path, column: str) -> pd.DataFrame:
    """One folder's values, as runs × methods."""
    # A file's name in the results depends on its path, so another clone stores it a second time.
    runs, _ = without_copies(Store(folder).read().query("status == 'ok'"))
    return runs.pivot(index=RUN, columns="method", values=column)


def beside_foundation_models() -> pd.DataFrame:
    """Mean ROC AUC, as methods × budgets."""
    ours, theirs = (pd.read_csv(FOLDER / f"foundation/{n}.csv") for n in ("ours", "published"))
    ours["method"] = "`" + ours["method"] + "`"
    return pd.concat([ours, theirs]).pivot_table("roc_auc", "method", "budget", sort=False)
