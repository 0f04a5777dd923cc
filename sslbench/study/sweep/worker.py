"""The process that computes a supervisor's jobs."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterable
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from sslbench.data.sources import load_table
from sslbench.errors import UserError
from sslbench.study.job import Job
from sslbench.study.recorder import Recorder
from sslbench.study.runner import row_without_score, run_jobs
from sslbench.study.store import KEY, Row, Store, StoreError
from sslbench.study.sweep.queue import Queue, Run

REPORTED = (*KEY, "status", "error", "warnings")


def work(connection: Connection, store: Store, queue: Queue) -> None:
    def report(rows: list[Row]) -> None:
        # The journal comes first: these runs must count as done even if the supervisor has died.
        with store.writing():
            queue.report([{key: row.get(key) for key in REPORTED} for row in rows])
        connection.send([(row["variant"], row["budget"], row["seed"]) for row in rows])

    recorder = Recorder(store, report)
    threading.Thread(target=_exit_with_supervisor, args=[recorder], daemon=True).start()
    while True:
        pickled, runs, failure = connection.recv()
        jobs = [_narrowed(job, set(runs)) for job in pickle.loads(pickled)]
        try:
            with recorder:
                _compute(jobs, failure, recorder)
        except StoreError as error:
            connection.send(str(error))
        else:
            connection.send(None)


def _narrowed(job: Job, wanted: set[Run]) -> Job:
    variant = job.setup.columns["variant"]
    return replace(job, runs=tuple(run for run in job.runs if (variant, *run) in wanted))


def _compute(jobs: list[Job], failure: str | None, recorder: Recorder) -> None:
    try:
        if failure is not None:
            raise UserError(failure)
        rows: Iterable[Row] = run_jobs(jobs, load_table(jobs[0].data))
    except UserError as error:
        rows = [row_without_score(job, run, error) for job in jobs for run in job.runs]
    for row in rows:
        recorder.add(row)


def _exit_with_supervisor(recorder: Recorder) -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the supervisor closes the pipe or dies
    try:
        recorder.flush()
    finally:
        os._exit(0)


if __name__ == "__main__":
    # Ctrl-C and Slurm's warning of the time limit are the supervisor's to act on.
    for number in (signal.SIGINT, signal.SIGUSR1, signal.SIGUSR2):
        signal.signal(number, signal.SIG_IGN)
    work(Connection(int(sys.argv[1])), Store(sys.argv[2]), Queue(Path(sys.argv[3])))
