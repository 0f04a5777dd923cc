"""A run's rows. Under `protocol.labels=chosen` the labels are bought as with `predict --next`."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from filelock import FileLock

from sslbench.data.problem import pose
from sslbench.data.protocol import Protocol
from sslbench.data.splits import Split, split, training_split
from sslbench.data.table import UNLABELED, Table
from sslbench.methods import choosing
from sslbench.methods.configs import MethodConfigs
from sslbench.methods.spec import MethodSpec
from sslbench.paths import atomic_write
from sslbench.study.job import RunId, Setup

ROUND = 25  # labels


def split_of(table: Table, setup: Setup, run: RunId) -> Split:
    return split(table, setup.protocol, *run, partial(_bought, table, setup, run[1]))


def checksum_of(table: Table, protocol: Protocol, run: RunId) -> str:
    """For chosen labels it covers what decides them, so that planning need not choose them."""
    if protocol.labels != "chosen":
        return split(table, protocol, *run).checksum
    return _digest(split(table, replace(protocol, labels="random"), *run).checksum)


def _bought(
    table: Table,
    setup: Setup,
    seed: int,
    pool: np.ndarray,
    label: Callable[[np.ndarray], np.ndarray],
    budget: int,
) -> np.ndarray:
    """The rows are kept with the results, where every other method and budget finds them."""
    name = _digest(table.checksum, pool.tobytes(), setup.protocol.label_noise, seed)
    with TemporaryDirectory() as nowhere:
        path = Path(setup.results_dir or nowhere, "chosen", f"{name}.npy")
        with FileLock(path.with_suffix(".lock")):
            rows = np.load(path) if path.exists() else pool[:0]
            while len(rows) < budget:
                labels = np.full(len(table.labels), UNLABELED)
                labels[rows] = label(rows)
                known = replace(table, labels=labels).take(pool)
                rows = np.r_[rows, pool[choosing.choose(known, _fitted(known, seed), ROUND, seed)]]
                with atomic_write(path) as scratch, scratch.open("wb") as file:
                    np.save(file, rows)
    return rows[:budget]


def _fitted(table: Table, seed: int) -> choosing.PredictProba | None:
    labeled = np.flatnonzero(table.labels != UNLABELED)
    if len(np.unique(table.labels[labeled])) < 2:
        return None
    rows = training_split(table, labeled, labeled[:0], seed)
    [(problem, encoder)] = pose(table, [rows], _model().needs)
    [fit] = _model().build().fit([problem])
    return lambda frame: fit.model.predict_proba(encoder.transform(frame))


@cache
def _model() -> MethodSpec:
    return MethodConfigs.standalone().method("blend")


def _digest(*parts: object) -> str:
    text = repr((*parts, choosing.REVISION, _model().revision))
    return hashlib.sha256(text.encode()).hexdigest()[:16]
