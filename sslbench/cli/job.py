"""Runs one job in this process, where a debugger or profiler can see it."""

from contextlib import suppress
from functools import cache
from typing import Any

from hydra.core.config_loader import ConfigLoader
from omegaconf import DictConfig

from sslbench.cli.console import progress_bar, say, show_job_scores, show_tally
from sslbench.data.sources import load_table
from sslbench.errors import Skip
from sslbench.study.configs import Configs
from sslbench.study.plan import Plan
from sslbench.study.recorder import Recorder
from sslbench.study.runner import run_job
from sslbench.study.store import Store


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
        job.setup.method.refuse_bad_settings()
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
    say(f"Results: {store.path}")
    return int(plan.tally.counts["failed"] > 0)
