"""Small made-up tables, and problems on them."""

import numpy as np
import pandas as pd

from sslbench.data.problem import Needs, pose
from sslbench.data.protocol import Protocol
from sslbench.data.splits import split
from sslbench.data.table import Table

SEMI_SUPERVISED = Needs(uses_unlabeled=True, uses_validation=True)


def table_of(features, labels, n_classes=None):
    classes = tuple(f"class {i}" for i in range(n_classes or max(labels) + 1))
    return Table("made_up", pd.DataFrame(features), np.asarray(labels, np.int64), classes)


def learnable(n_rows=400, numeric=4, nominal=2, n_classes=3, seed=0):
    """Every column says something about the class."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(n_rows) % n_classes)
    columns = {}
    for i in range(numeric):
        columns[f"x{i}"] = 2 * ((labels + i) % n_classes) + rng.normal(size=n_rows)
    for i in range(nominal):
        noisy = np.where(rng.random(n_rows) < 0.8, labels, rng.integers(0, n_classes + 1, n_rows))
        columns[f"c{i}"] = pd.Categorical([f"level {code}" for code in noisy])
    return table_of(columns, labels, n_classes)


def problems_of(table, budgets, seeds=(0,), needs=SEMI_SUPERVISED, protocol=None):
    protocol = protocol or Protocol()
    splits = [split(table, protocol, budget, seed) for seed in seeds for budget in budgets]
    return [problem for problem, _ in pose(table, splits, needs)]


def save_as_pmlb(table, cache, name):
    """Lets a command use the table as `data=pmlb data.name=<name>`."""
    target = pd.Categorical.from_codes(table.labels, table.classes)
    table.features.assign(target=target).to_parquet(cache / f"pmlb-{name}.parquet")
