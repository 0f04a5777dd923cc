"""Each run's folder under `logs/`, and whether it holds the log of the stored score."""

import hashlib
import re
from datetime import datetime

from sslbench.study.job import Job, RunId
from sslbench.training.logs import Log

MARK = ".scored"  # names the logger, and the time at which the run's score was created
LONGEST_NAME = 120


def log_of(job: Job, run: RunId) -> Log | None:
    """None unless a logger is asked for, and the method has epochs to log."""
    setup = job.setup
    if not (setup.logger and setup.results_dir):
        return None
    data, method, variant, protocol = job.identity
    names = data, f"{method},{variant}".rstrip(","), protocol, f"budget={run[0]:.12g},seed={run[1]}"
    return Log(setup.logger, setup.results_dir.joinpath("logs", *map(_folder_name, names)))


def mark_scored(log: Log, created: datetime) -> None:
    log.folder.mkdir(parents=True, exist_ok=True)
    (log.folder / MARK).write_text(_mark(log, created))


def lacks_log(job: Job, run: RunId, created: datetime) -> bool:
    if (log := log_of(job, run)) is None:
        return False
    path = log.folder / MARK
    return not (path.exists() and path.read_text() == _mark(log, created))


def _mark(log: Log, created: datetime) -> str:
    return f"{log.kind} {created.isoformat(timespec='microseconds')}\n"


def _folder_name(name: str) -> str:
    """A user's names and settings may not be valid in a path."""
    safe = re.sub(r"^\.|[^\w.,=+\[\]-]", "_", name, flags=re.ASCII)[:LONGEST_NAME]
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
