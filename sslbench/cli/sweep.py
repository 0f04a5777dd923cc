"""Runs a multirun: plans it, queues its jobs, and has Hydra's launcher start the workers."""

import os
import pickle
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, read_write

from sslbench.cli.console import progress_bar, say, show_sweep_scores, show_tally
from sslbench.errors import UserError
from sslbench.study.configs import Configs
from sslbench.study.plan import Plan
from sslbench.study.store import Store, StoreError
from sslbench.study.sweep.grid import expand
from sslbench.study.sweep.placement import local_workers, spread
from sslbench.study.sweep.queue import Queue, Ticket
from sslbench.study.sweep.supervisor import serve
from sslbench.wording import count

SLURM_ARRAY_LIMIT = 1000  # Slurm's default MaxArraySize is 1,001


def sweep(
    context: HydraContext,
    config: DictConfig,
    arguments: Sequence[str],
    params: Mapping[str, Any],
    grids: Sequence[Mapping[str, Any]],
) -> int:
    jobs = expand(Configs(context.config_loader), arguments, params, grids)
    store = Store(str(config.results_dir))
    plan = Plan(jobs, store)
    for note in plan.notes:
        say(note)
    # A method is slow to import, and a user's may crash, so only changed built-in ones are tried.
    for method in (setup.method for setup in {job.setup for job in plan.pending}):
        if method.is_built_in and method.config != method.defaults:
            method.refuse_bad_settings()
    try:
        if plan.pending:
            _compute(plan, context, config, arguments)
    finally:
        store.merge()
    show_sweep_scores(plan.scores())
    show_tally(plan.tally)
    missing = sum(len(job.runs) for job in jobs) - plan.tally.counts.total()
    if missing > 0:
        say(f"{missing:,} runs were not reached. Run the command again to go on.")
    say(f"Results: {store.path}")
    return int(missing > 0 or plan.tally.counts["failed"] > 0)


def _compute(
    plan: Plan, context: HydraContext, config: DictConfig, arguments: Sequence[str]
) -> None:
    settings = config.hydra.launcher
    on_slurm = "array_parallelism" in settings
    if on_slurm:
        n_workers = min(settings.array_parallelism, SLURM_ARRAY_LIMIT)
    else:
        n_workers = max(settings.get("n_jobs", 0), 0) or local_workers()
    # A cluster is shared, so its jobs are not split to fill it.
    jobs = spread(plan.pending, plan.cells, 1 if on_slurm else n_workers)
    n_workers = min(n_workers, len(jobs))

    with plan.store.writing():
        tickets = [Ticket(pickle.dumps(job), list(job.runs)) for job in jobs]
        queue = Queue.create(Path(config.hydra.sweep.dir).resolve(), tickets)

    with read_write(settings):
        if "n_jobs" in settings:
            settings.n_jobs = n_workers
    # Submitit's workers outlive the process that submitted them; joblib's end with it.
    launcher_pid = None if "submitit_folder" in settings else os.getpid()
    task = partial(serve, queue.folder, plan.store.folder.resolve(), launcher_pid)
    launcher = Plugins.instance().instantiate_launcher(
        hydra_context=context, task_function=task, config=config
    )
    # Launchers compose each worker's config, and make the folders that it names.
    overrides = [a for a in arguments if a.startswith(("results_dir=", "experiment="))]
    amount = f"{count(plan.n_pending, 'run')} in {count(len(jobs), 'job')}"
    say(f"Computing {amount} on {count(n_workers, 'worker')}.")
    with _watching(queue, plan):
        try:
            returns = launcher.launch([overrides] * n_workers, initial_job_idx=0)
            complaints = [result.return_value for result in returns]
        except Exception as error:
            cause = str(error).strip().split("\n")[0]
            raise UserError(
                f"The launcher stopped: {cause}\n"
                "Finished runs are stored. Run the command again to go on."
            ) from error
    if any(complaints):
        raise UserError(max(complaints))
    if plan.tally.counts["failed"]:
        say(f"The workers' output is in {queue.folder / 'logs'}")
    else:
        shutil.rmtree(queue.folder, ignore_errors=True)


@contextmanager
def _watching(queue: Queue, plan: Plan) -> Iterator[None]:
    """Count outcomes, draw the bar and merge the results while the launcher blocks."""
    over = threading.Event()

    def watch() -> None:
        while not over.wait(0.5):
            take_news()
            try:
                plan.store.merge_if_due()
            except StoreError:
                queue.stop()  # the last merge meets the same error and reports it

    def take_news() -> None:
        for outcome in queue.news():
            plan.tally.add(outcome)
            bar.advance(task)

    with progress_bar() as bar:
        task = bar.add_task("", total=plan.n_pending)
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        except KeyboardInterrupt:
            queue.stop()
            raise
        finally:
            over.set()
            watcher.join()
            with suppress(OSError):
                take_news()
