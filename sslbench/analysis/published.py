"""The numbers that the SSLAE paper and the thesis print, under this package's method names."""

from functools import cache
from pathlib import Path

import pandas as pd

PAPER_DATASETS = 90
TUNING_DATASETS = ("abalone", "bank32nh", "car", "elevators", "krkopt", "pgp")


@cache
def _numbers() -> pd.DataFrame:
    path = Path(__file__).with_name("published.csv")
    return pd.read_csv(path, dtype={"table": str}, keep_default_na=False, na_values={"budget": ""})


def published(table: str, study: str = "sslae") -> pd.DataFrame:
    """One table of a paper. The table `text` holds the figures that stand in its prose."""
    numbers = _numbers()
    return numbers[(numbers["study"] == study) & (numbers["table"] == table)]


def methods_of(table: str) -> set[str]:
    return set(published(table)["method"])
