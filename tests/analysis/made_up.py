"""Results with known answers."""

import io
import json
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from sslbench.analysis.comparison import RUN
from sslbench.analysis.document import ReportTable, exhibits
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.export import to_csv
from sslbench.analysis.metrics import metric_named
from sslbench.study.store import METRICS, Store

AUPRC = metric_named("auprc_macro")


def runs(method, score, data=("a", "b"), budgets=(50, 100), seeds=(0, 1), **columns):
    """A grid of runs. `score` is a number, or a function of the dataset, budget and seed."""
    settings = {"method": columns.pop("settings", {}), "protocol": columns.pop("splitting", {})}
    created = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=columns.pop("day", 0))
    return [
        dict(zip(RUN, run, strict=True))
        | dict.fromkeys(METRICS, score(*run) if callable(score) else score)
        | {"method": method, "variant": "", "protocol": "paper", "status": "ok", "error": ""}
        | {"params": json.dumps(settings), "revision": "1", "created": created}
        | {"fit_seconds": 1.0, "device": "cpu", "data_checksum": run[0].encode().hex()[-100:]}
        | columns
        for run in product(data, budgets, seeds)
    ]


def noise(level, seed=0):
    random = np.random.default_rng(seed)
    return lambda *run: level + random.normal(0, 0.02)


def stored(folder, *grids):
    Store(folder).add([row for grid in grids for row in grid])
    return Store(folder).read(compact=True)


def evidence_of(folder, *grids, metric="auprc_macro", **options):
    return Evidence(folder, stored(folder, *grids), metric_named(metric), **options)


def tables_of(section):
    """A section's tables by name: each as a frame, indexed by its first column, with its note."""
    found = {}
    for table in exhibits(section.blocks):
        if isinstance(table, ReportTable):
            found[table.name] = pd.read_csv(io.StringIO(to_csv(table)), index_col=0)
            found[table.name].attrs["note"] = table.note
    return found


def page_of(folder: Path) -> str:
    return (folder / "report/index.html").read_text(encoding="utf-8")
