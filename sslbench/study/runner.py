"""Computes a job's runs and gives a row of the results file for each."""

import json
import platform
import traceback
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sslbench.data.problem import Problem, pose
from sslbench.data.table import Table
from sslbench.errors import Skip, UserError
from sslbench.methods.base import Fit, checked_probabilities
from sslbench.methods.metrics import scores
from sslbench.methods.revisions import version_of
from sslbench.methods.spec import MethodSpec
from sslbench.methods.variants import fit_each
from sslbench.study.chosen_labels import checksum_of, split_of
from sslbench.study.halving import attempts
from sslbench.study.job import Job, RunId, Setup
from sslbench.study.logs import log_of, mark_scored
from sslbench.study.notices import with_warnings
from sslbench.study.predictions import Predictions
from sslbench.study.store import Row
from sslbench.training.logs import Log

Task = tuple[Job, RunId]

# Each seed has its own encoded copy of the table; this many cells of them exist at once.
ENCODED_CELLS = 100_000_000


def run_job(job: Job, table: Table) -> Iterator[Row]:
    return run_jobs([job], table)


def run_jobs(jobs: Sequence[Job], table: Table) -> Iterator[Row]:
    """The jobs have one `stack_key`. A fault in a method fails only the runs that it hits."""
    tasks = [(job, run) for job in jobs for run in job.runs]
    seeds = sorted({seed for _, (_, seed) in tasks})
    stride = max(1, ENCODED_CELLS // max(table.features.size, 1))
    for start in range(0, len(seeds), stride):
        chosen, method = set(seeds[start : start + stride]), jobs[0].setup.method
        rows = _run_isolating([task for task in tasks if task[1][1] in chosen], table)
        yield from rows if method.is_built_in and not method.watching else with_warnings(rows)


def row_without_score(job: Job, run: RunId, error: BaseException) -> Row:
    status = "skipped" if isinstance(error, Skip) else "failed"
    return _row(job, run, status=status, error=_describe(error))


def _run_isolating(tasks: Sequence[Task], table: Table) -> Iterator[Row]:
    unfinished = list(range(len(tasks)))
    for group in attempts(unfinished):
        try:
            for position, row in _run_together([tasks[number] for number in group], table):
                unfinished.remove(group[position])
                yield row
            if group[0] in unfinished:
                raise RuntimeError("the method yielded no fit for this run")
        except Exception as error:
            if len(group) == 1 and group[0] in unfinished:
                yield row_without_score(*tasks[group[0]], error)


def _run_together(tasks: Sequence[Task], table: Table) -> Iterator[tuple[int, Row]]:
    """Yields each row with the position of its task."""
    setup = tasks[0][0].setup
    splits = {run: split_of(table, setup, run) for run in {run for _, run in tasks}}
    posed = pose(
        table, [splits[run] for _, run in tasks], setup.method.needs, setup.protocol.scaling
    )
    positions = {problem: position for position, (problem, _) in enumerate(posed)}
    specs = {problem: tasks[position][0].setup.method for problem, position in positions.items()}
    logs = {problem: log for problem, at in positions.items() if (log := log_of(*tasks[at]))}
    test_features: dict[Any, np.ndarray] = {}
    for fit in _fits(setup, specs, logs):
        position = positions[fit.problem]
        (job, run), (_, encoder) = tasks[position], posed[position]
        rows = splits[run]
        if encoder not in test_features:
            test_features[encoder] = encoder.transform(table.features.take(rows.test))
            test_features[encoder].flags.writeable = False
        try:
            probabilities = checked_probabilities(fit, test_features[encoder])
        except Exception as error:
            yield position, row_without_score(job, run, error)
            continue
        truth = table.labels[rows.test]
        values = scores(truth, probabilities) | _sizes(fit.problem) | _cost(fit)
        values["device"] = setup.device
        if fit.diverged:  # it may have kept the weights of an earlier epoch
            text = f"a run's loss was not finite {fit.diverged}, though its predictions are"
            values["warnings"] = {job.data_name: text}
        if setup.keeps_predictions:
            # A copy, since a model may write its next predictions into the same array.
            kept = probabilities.copy()
            values["predictions"] = Predictions(rows.test, truth, kept, table.classes)
        values["data_checksum"] = table.checksum
        values["split_checksum"] = checksum_of(table, setup.protocol, run)
        row = _row(job, run, status="ok", n_test=len(rows.test), **values)
        if fit.problem in logs:
            mark_scored(logs[fit.problem], row["created"])
        yield position, row


def _fits(
    setup: Setup, specs: Mapping[Problem, MethodSpec], logs: Mapping[Problem, Log]
) -> Iterator[Fit]:
    if not setup.method.tuning:
        return fit_each(specs, setup.device, logs)
    from sslbench.study.tuning import Tuned  # Optuna is slow to import

    tuned = Tuned(setup.method, device=setup.device, **setup.method.tuning)
    tuned.logs = logs
    return tuned.fit(list(specs))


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
