"""Computes a job's runs and gives a row of the results file for each."""

import json
import platform
import traceback
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sslbench.data.problem import Problem, pose
from sslbench.data.table import Table
from sslbench.errors import Skip, UserError
from sslbench.methods.base import Fit, Method, checked_probabilities
from sslbench.methods.metrics import scores
from sslbench.methods.revisions import version_of
from sslbench.study.chosen_labels import checksum_of, split_of
from sslbench.study.halving import attempts
from sslbench.study.job import Job, RunId, Setup
from sslbench.study.predictions import Predictions
from sslbench.study.store import Row

# Each seed has its own encoded copy of the table; this many cells of them exist at once.
ENCODED_CELLS = 100_000_000


def run_job(job: Job, table: Table) -> Iterator[Row]:
    """Whatever goes wrong in a method fails only the runs that it goes wrong for."""
    seeds = sorted({seed for _, seed in job.runs})
    stride = max(1, ENCODED_CELLS // max(table.features.size, 1))
    for start in range(0, len(seeds), stride):
        chosen = set(seeds[start : start + stride])
        yield from _run_isolating(job, table, [run for run in job.runs if run[1] in chosen])


def row_without_score(job: Job, run: RunId, error: BaseException) -> Row:
    status = "skipped" if isinstance(error, Skip) else "failed"
    return _row(job, run, status=status, error=_describe(error))


def _run_isolating(job: Job, table: Table, runs: Sequence[RunId]) -> Iterator[Row]:
    unfinished = list(runs)
    for group in attempts(unfinished):
        try:
            for run, row in _run_together(job, table, group):
                unfinished.remove(run)
                yield row
            if group[0] in unfinished:
                raise RuntimeError("the method yielded no fit for this run")
        except Exception as error:
            if len(group) == 1 and group[0] in unfinished:
                yield row_without_score(job, group[0], error)


def _run_together(job: Job, table: Table, runs: Sequence[RunId]) -> Iterator[tuple[RunId, Row]]:
    setup = job.setup
    method = _build(setup)
    splits = [split_of(table, setup, run) for run in runs]
    posed = pose(table, splits, setup.method.needs, setup.protocol.scaling)
    context = {
        problem: (run, rows, encoder)
        for run, rows, (problem, encoder) in zip(runs, splits, posed, strict=True)
    }
    test_features: dict[Any, np.ndarray] = {}
    for fit in method.fit(list(context)):
        run, rows, encoder = context[fit.problem]
        if encoder not in test_features:
            test_features[encoder] = encoder.transform(table.features.take(rows.test))
            test_features[encoder].flags.writeable = False
        try:
            probabilities = checked_probabilities(fit, test_features[encoder])
        except Exception as error:
            yield run, row_without_score(job, run, error)
            continue
        truth = table.labels[rows.test]
        values = scores(truth, probabilities) | _sizes(fit.problem) | _cost(fit)
        values["device"] = setup.device
        if setup.keeps_predictions:
            # A copy, since a model may write its next predictions into the same array.
            kept = probabilities.copy()
            values["predictions"] = Predictions(rows.test, truth, kept, table.classes)
        values["data_checksum"] = table.checksum
        values["split_checksum"] = checksum_of(table, setup.protocol, run)
        yield run, _row(job, run, status="ok", n_test=len(rows.test), **values)


def _build(setup: Setup) -> Method:
    if not setup.method.tuning:
        return setup.method.build(setup.device)
    from sslbench.study.tuning import Tuned  # Optuna is slow to import

    return Tuned(setup.method, device=setup.device, **setup.method.tuning)


def _sizes(problem: Problem) -> dict[str, Any]:
    return {
        "n_labeled": len(problem.labeled),
        "n_unlabeled": len(problem.unlabeled),
        "n_val": len(problem.validation),
    }


def _cost(fit: Fit) -> dict[str, Any]:
    return {
        "epochs": fit.epochs,
        "steps": fit.steps,
        "fit_seconds": fit.seconds,
        "tuned_params": json.dumps(fit.tuned_params, sort_keys=True) if fit.tuned_params else "",
    }


def _row(job: Job, run: RunId, **values: Any) -> Row:
    identity = {"data": job.data_name, "budget": run[0], "seed": run[1], **job.setup.columns}
    return identity | {"error": "", "versions": _versions(), "created": datetime.now(UTC)} | values


def _describe(error: BaseException) -> str:
    if isinstance(error, UserError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    # The last line outside the libraries is most likely the one to look at.
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    place = f" ({Path(own[-1].filename).name}:{own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}{place}"


@cache
def _versions() -> str:
    packages = {name: version_of(name) for name in ("sslbench", "numpy", "pandas")}
    system = f"{platform.system()} {platform.machine()}"
    return json.dumps({"python": platform.python_version(), "system": system, **packages})
