"""What the report knows about the datasets behind the runs, cached by their checksums."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from rich.console import Console
from rich.progress import track

from sslbench.analysis import metafeatures
from sslbench.data.catalog import catalog
from sslbench.data.protocol import Protocol
from sslbench.data.sources import load_dataset
from sslbench.data.splits import split
from sslbench.data.table import UNLABELED, Table
from sslbench.errors import UserError
from sslbench.paths import CONF_DIR, REFERENCE_DIR, atomic_write

REVISION = 1  # raise it when a cached measure changes its meaning
MANY_DUPLICATES = 0.25


class Datasets:
    def __init__(self, folder: Path, checksums: pd.Series) -> None:
        self.cache = folder / "metafeatures"
        self.checksums = checksums

    def facts(self, names: Iterable[str], metric: str) -> pd.DataFrame:
        """Shape, family, leak, chance level and duplicates; NaN where the table is missing."""
        rows = {}
        for name in names:
            known = catalog().get(name)
            profile = self._cached(name, "profile", _profile) or {}
            class_rows = profile.get("class_rows", known.class_rows if known else ())
            positive_rows = class_rows[-1] if profile else known and known.positive_rows
            rows[name] = {
                "rows": profile.get("rows", known.rows if known else np.nan),
                "features": profile.get("features", known.features if known else np.nan),
                "classes": len(class_rows) or np.nan,
                "chance": chance(metric, class_rows, positive_rows or 0),
                "duplicates": profile.get("twins", np.nan),
                "leak": bool(known and known.target_leak),
            }
        return pd.DataFrame.from_dict(rows, orient="index")

    def metafeatures(self, names: Iterable[str]) -> pd.DataFrame:
        """A row for each dataset that is cached or whose table is available."""
        console = Console(stderr=True)
        progress = track(
            list(names),
            "Measuring metafeatures (only once)",
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        rows = {name: self._cached(name, "pymfe", metafeatures.measure) for name in progress}
        found = pd.DataFrame({name: row for name, row in rows.items() if row}, dtype=float).T
        return found.where(np.isfinite(found))

    def _cached(
        self, name: str, kind: str, compute: Callable[[Table], dict[str, Any]]
    ) -> dict[str, Any] | None:
        path = self.cache_path(name, kind)
        for copy in (path, REFERENCE_DIR / self.cache.name / path.name):
            with suppress(FileNotFoundError, ValueError):  # not measured yet, or damaged
                return json.loads(copy.read_bytes())
        try:
            table = load_dataset(name, download=False)
            if table.checksum != self.checksums[name]:
                return None  # the runs saw another table
            measured = compute(table)
        except UserError:
            return None
        with atomic_write(path) as scratch:
            scratch.write_text(json.dumps(measured))
        return measured

    def cache_path(self, name: str, kind: str) -> Path:
        return self.cache / f"{self.checksums[name]}.{kind}{REVISION}.json"


def family_of(name: str) -> str:
    """A dataset outside the catalogue is a family of its own."""
    return catalog()[name].family if name in catalog() else name


def families(names: Iterable[str]) -> pd.Series:
    return pd.Series({name: family_of(name) for name in names})


@cache
def design_half() -> set[str]:
    """The datasets on which `blend` was designed."""
    preset = yaml.safe_load((CONF_DIR / "experiment/design_half.yaml").read_bytes())
    return {name.strip() for name in preset["hydra"]["sweeper"]["params"]["data"].split(",")}


def _profile(table: Table) -> dict[str, Any]:
    labels = table.labels[table.labels != UNLABELED]
    test_rows = split(table, Protocol(), budget=len(table.classes), seed=0).test
    return {
        "rows": len(table.labels),
        "features": table.features.shape[1],
        "class_rows": np.bincount(labels, minlength=len(table.classes)).tolist(),
        "twins": duplicate_share(table.features, test_rows),
    }


def duplicate_share(features: pd.DataFrame, test_rows: np.ndarray) -> float:
    """The share of test rows whose features all recur in some row outside the test rows."""
    hashes = pd.util.hash_pandas_object(features, index=False).to_numpy()
    return float(np.isin(hashes[test_rows], np.delete(hashes, test_rows)).mean())


def chance(metric: str, class_rows: Iterable[int], positive_rows: int) -> float:
    """The score of a guess that knows only how common each class is."""
    counts = np.array([rows for rows in class_rows if rows])
    if not len(counts):
        return np.nan
    shares = counts / counts.sum()
    match metric:
        case "accuracy":
            return shares.max()
        case "roc_auc":
            return 0.5
        case "log_loss":
            return -shares @ np.log(shares)
        case "brier":
            return 1 - shares @ shares
        case "mcc":
            return 0.0
        case "auprc_paper" if len(counts) == 2:
            return positive_rows / counts.sum()
        case "auprc_paper" | "auprc_macro" | "balanced_accuracy" | "f1_macro":
            return 1 / len(counts)
    return np.nan
