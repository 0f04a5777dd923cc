"""Runs one job in this process, where a debugger or profiler can see it."""

import logging
from contextlib import suppress
from functools import cache
from typing import Any

from hydra.core.config_loader import ConfigLoader
from omegaconf import DictConfig

from sslbench.cli.console import progress_bar, say, show_job_scores, show_places, show_tally
from sslbench.data.sources import load_table
from sslbench.errors import Skip
from sslbench.study.configs import Configs
from sslbench.study.job import Setup
from sslbench.study.plan import Plan
from sslbench.study.recorder import Recorder
from sslbench.study.runner import run_job
from sslbench.study.store import Store
from sslbench.study.sweep.placement import visible_gpus


def run_here(loader: ConfigLoader, config: DictConfig, choices: Any) -> int:
    job = Configs(loader).job(config, choices)
    store = Store(str(config.results_dir))
    load = cache(lambda: load_table(job.data))
    # A table that cannot be loaded is an error here, where in a sweep it only fails its runs.
    with suppress(Skip):
        load()
    plan = Plan([job], store, load=lambda _: load())
    for note in plan.notes:
        say(note)
    if plan.pending:
        _prepare(job.setup)
    try:
        with progress_bar() as bar, Recorder(store, lambda rows: None) as recorder:
            task = bar.add_task("", total=plan.n_pending)
            for pending in plan.pending:
                for row in run_job(pending, load()):
                    recorder.add(row)
                    plan.tally.add(row)
                    bar.advance(task)
                    store.merge_if_due()
    finally:
        store.merge()
    show_job_scores(plan.scores())
    show_tally(plan.tally)
    show_places(plan, [job.setup], config)
    return int(plan.tally.counts["failed"] > 0)


def _prepare(setup: Setup) -> None:
    if setup.device == "cuda":
        visible_gpus()
    setup.method.refuse_bad_settings()
    if setup.method.watching or setup.method.has_own_code:
        logging.disable(logging.NOTSET)  # a profiler reports through logging, as an author may
