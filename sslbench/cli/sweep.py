"""Runs a multirun: plans it, queues its jobs, and watches the workers."""

import math
import pickle
import shutil
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from hydra.core.config_loader import ConfigLoader
from omegaconf import DictConfig

from sslbench.cli.console import progress_bar, say, show_places, show_sweep_scores, show_tally
from sslbench.errors import UserError
from sslbench.study.configs import Configs
from sslbench.study.job import Job, without_runs
from sslbench.study.plan import Plan
from sslbench.study.store import KEY, Store, StoreError
from sslbench.study.sweep.grid import expand
from sslbench.study.sweep.launcher import Launcher
from sslbench.study.sweep.placement import bundled, spread
from sslbench.study.sweep.queue import Queue, Ticket
from sslbench.wording import count


def sweep(
    loader: ConfigLoader,
    config: DictConfig,
    arguments: Sequence[str],
    params: Mapping[str, Any],
    grids: Sequence[Mapping[str, Any]],
) -> int:
    launcher = Launcher(loader, config, arguments)
    jobs = expand(Configs(loader), arguments, params, grids)
    store = Store(str(config.results_dir))
    plan = Plan(jobs, store)
    for note in plan.notes:
        say(note)
    # A method is slow to import, and a user's may crash, so only changed built-in ones are tried.
    for method in (setup.method for setup in {job.setup for job in plan.pending}):
        if method.is_built_in and method.config != method.defaults:
            method.refuse_bad_settings()
    # A cluster is shared, so its jobs are not split to fill it.
    queued = [
        job
        for alike, n_workers in launcher.by_device(plan.pending)
        for job in spread(alike, plan.cells, 1 if launcher.on_slurm else n_workers)
    ]
    unfinished = sum(len(job.runs) for job in compute(plan, queued, launcher))
    show_sweep_scores(plan.scores())
    show_tally(plan.tally)
    if unfinished:
        say(f"{unfinished:,} runs were not reached. Run the command again to go on.")
    show_places(plan, {job.setup for job in jobs}, config)
    return int(unfinished > 0 or plan.tally.counts["failed"] > 0)


def compute(
    plan: Plan, jobs: Sequence[Job], launcher: Launcher, deadline: float = math.inf
) -> Sequence[Job]:
    """Works through the jobs in their order. Returns what is left of them."""
    for (status, cause), runs in plan.tally.causes.items():
        if status == "failed" and jobs:
            _announce(*runs[0], cause)
    try:
        while jobs and time.time() < deadline:
            left, deaths = _launch(plan, jobs, launcher, deadline)
            if not (deaths and left) or time.time() >= deadline:
                return left
            if left == jobs:
                raise UserError(
                    f"The tasks died before they finished a run: {deaths[0]}\n"
                    "Finished runs are stored. Run the command again to go on."
                )
            say(f"{count(len(deaths), 'task')} died, so what is left is submitted again.")
            jobs = left
    finally:
        plan.store.merge()
    return jobs


def _launch(
    plan: Plan, jobs: Sequence[Job], launcher: Launcher, deadline: float
) -> tuple[list[Job], list[str]]:
    tickets, n_workers, gpus = [], 0, launcher.gpus_for(jobs)
    for alike, most_workers in launcher.by_device(jobs):
        bundles = bundled(alike, most_workers)
        tickets += [_ticket(bundle, has_gpus=bool(gpus)) for bundle in bundles]
        n_workers = min(n_workers + min(most_workers, len(bundles)), launcher.n_workers)
    with plan.store.writing():
        queue = Queue.create(launcher.folder, tickets, gpus[: sum(t.needs_gpu for t in tickets)])
    n_runs = sum(len(job.runs) for job in jobs)
    amount = f"{count(n_runs, 'run')} in {count(len(jobs), 'job')}"
    say(f"Computing {amount} on {count(n_workers, 'worker')}.")
    with _watching(queue, plan, n_runs, deadline) as finished:
        deaths = launcher.launch(queue, plan.store.folder, n_workers)
    if plan.tally.counts["failed"] or any(job.setup.method.watching for job in jobs):
        say(f"The workers' output is in {queue.folder / 'logs'}")
    else:
        shutil.rmtree(queue.folder, ignore_errors=True)
    return without_runs(jobs, finished), deaths


def _ticket(jobs: Sequence[Job], has_gpus: bool) -> Ticket:
    runs = [(job.setup.columns["variant"], *run) for job in jobs for run in job.runs]
    return Ticket(pickle.dumps(jobs), runs, has_gpus and jobs[0].setup.device == "cuda")


@contextmanager
def _watching(queue: Queue, plan: Plan, n_runs: int, deadline: float) -> Iterator[set[tuple]]:
    """Counts outcomes, draws the bar and merges the results. Gives the keys of finished runs."""
    over = threading.Event()
    finished: set[tuple] = set()

    def watch() -> None:
        while not over.wait(0.5):
            take_news()
            if len(finished) == n_runs or time.time() >= deadline:
                queue.stop()
            try:
                plan.store.merge_if_due()
            except StoreError:
                queue.stop()  # the last merge meets the same error and reports it

    def take_news() -> None:
        for run in queue.news():
            if run["status"] == "failed" and ("failed", run["error"]) not in plan.tally.causes:
                _announce(run["method"], run["data"], run["error"])
            plan.tally.add(run)
            finished.add(tuple(run[column] for column in KEY))
            bar.advance(task)

    with progress_bar() as bar:
        task = bar.add_task("", total=n_runs)
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield finished
        except KeyboardInterrupt:
            queue.stop()
            raise
        finally:
            over.set()
            watcher.join()
            with suppress(OSError):
                take_news()


def _announce(method: str, data: str, cause: str) -> None:
    say(f"Failed: {method} on {data}: {cause}")
