"""`sslbench reproduce`: the paper's tables first, then the other experiments, then more seeds."""

import argparse
import math
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString

from sslbench.cli.console import say, show_table, show_tally
from sslbench.cli.fetch import fetch_all
from sslbench.cli.sweep import compute
from sslbench.data.catalog import catalog
from sslbench.errors import UserError
from sslbench.study.configs import Configs
from sslbench.study.costs import Costs
from sslbench.study.job import Job
from sslbench.study.passes import EXPERIMENTS, Pass, passes
from sslbench.study.plan import Plan, still_to_do
from sslbench.study.store import Store
from sslbench.study.sweep.launcher import Launcher
from sslbench.study.sweep.placement import in_short_pieces
from sslbench.wording import count, duration

REPORT_SECONDS = 60  # of --hours, kept for the last report; at most a tenth


def main(arguments: list[str]) -> int:
    given = _parser().parse_args(arguments)
    if given.seeds is not None and given.seeds < 1:
        raise UserError(f"The number of seeds is 1 or more, not {given.seeds}.")
    if not given.hours > 0:
        raise UserError(f"The number of hours is above 0, not {given.hours:g}.")
    allowed = 3600 * given.hours
    deadline = time.time() + allowed - min(REPORT_SECONDS, allowed / 10)

    configs = Configs.standalone()
    overrides = shlex.split(f"hydra/launcher={given.launcher}") if given.launcher else []
    overrides.append(f"results_dir={QuotedString(str(given.folder), Quote.single).with_quotes()}")
    launcher = Launcher(configs.loader, configs.compose(overrides), overrides)
    costs = cache(lambda: Costs.on_this_computer(configs))  # a typo is named before this wait
    limits = given.seeds, given.data, given.methods, given.experiments
    wanted = passes(configs, *limits, lambda job: costs().has_estimate(job), say)
    reproduction = Reproduction(wanted, Store(given.folder), launcher, costs(), deadline)
    reproduction.show_what_is_left()
    return 0 if given.estimate else reproduction.run()


@dataclass
class Reproduction:
    passes: Sequence[Pass]
    store: Store
    launcher: Launcher
    costs: Costs
    deadline: float
    failed: bool = False
    has_report: bool = False

    def run(self) -> int:
        missing: list[str] = []
        waiting: list[Pass] = []  # the passes so far, with the jobs that they have not yet run
        for current in self.passes:
            if time.time() >= self.deadline:
                break
            waiting.append(current)
            needed = dict.fromkeys(job.data_name for each in waiting for job in each.jobs)
            public = [name for name in needed if catalog()[name].copy != "missing"]
            missing = fetch_all(public, deadline=self.deadline, quiet=True) if public else []
            # A table that has only now arrived goes through the earlier passes first.
            for index, each in enumerate(waiting):
                self._run_pass(index, [job for job in each.jobs if job.data_name not in missing])
                waiting[index] = replace(
                    each, jobs=[j for j in each.jobs if j.data_name in missing]
                )
        self.store.merge()
        if not self.has_report:
            self._report()
        if missing:
            say(f"\nLeft out, since they could not be fetched: {', '.join(missing)}.")
        if time.time() < self.deadline:
            return int(self.failed or bool(missing))
        say("\nThe time is up. Run the command again to go on.\n")
        self.show_what_is_left()
        return int(self.failed)

    def show_what_is_left(self) -> None:
        stored, n_workers = self.store.read(), self.launcher.n_workers
        rows = []
        for number, each in enumerate(self.passes, 1):
            jobs = [j for j in each.jobs if catalog()[j.data_name].copy != "missing"]
            jobs = in_short_pieces(still_to_do(jobs, stored), self.costs.of)
            seconds = [self.costs.of(job) for job in jobs]
            wait = max([sum(seconds) / n_workers, *seconds])
            n_runs = sum(len(job.runs) for job in jobs)
            rows.append((f"{number:>2}  {each.title}", n_runs, sum(seconds), wait))
        _, all_runs, all_seconds, all_waits = zip(*rows, strict=True)
        rows.append(("    all", sum(all_runs), sum(all_seconds), sum(all_waits)))
        show_table(
            ["pass", "runs to do", "on one core", f"on {count(n_workers, 'worker')}"],
            ([title, f"{n:,}", *map(duration, times)] for title, n, *times in rows),
        )
        _, n_runs, _, wait = rows[0]
        outlook = "is complete"
        if n_runs:
            then = time.strftime("%A at %H:%M", time.localtime(time.time() + wait))
            outlook = f"takes about {duration(wait)}: started now, it is complete on {then}"
        say(f"The first pass, {self.passes[0].title}, {outlook}.")

    def _run_pass(self, index: int, jobs: Sequence[Job]) -> None:
        if not jobs or time.time() >= self.deadline:
            return
        plan = Plan(jobs, self.store)
        if plan.pending or plan.tally.counts["failed"]:
            say(f"\nPass {index + 1} of {len(self.passes)}: {self.passes[index].title}")
            queued = in_short_pieces(plan.pending, self.costs.of)
            # A job that cannot end in time must not keep a worker from those that can.
            queued.sort(key=lambda job: time.time() + self.costs.of(job) > self.deadline)
            # The predictions of all passes would take many gigabytes.
            queued = [replace(j, setup=replace(j.setup, keeps_predictions=False)) for j in queued]
            compute(plan, queued, self.launcher, self.deadline)
            show_tally(plan.tally)
            self.failed |= plan.tally.counts["failed"] > 0
            self._report()

    def _report(self) -> None:
        if (self.store.read()["status"] == "ok").any():
            # In its own process, so that a fault in the report cannot end days of runs.
            command = [sys.executable, "-m", "sslbench", "report", "--", str(self.store.folder)]
            self.failed |= subprocess.run(command, check=False).returncode != 0
            self.has_report = True


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sslbench reproduce",
        description="Run the experiments of both papers in passes, with a report after each. "
        "The first pass gives the paper's main tables.",
    )
    add = parser.add_argument
    add("folder", metavar="DIR", nargs="?", type=Path, default=Path("results"))
    add("--hours", metavar="H", type=float, default=math.inf, help="stop in time, with a report")
    add("--seeds", metavar="N", type=int, help="only the first N seeds")
    add("--data", metavar="A,B", type=_names, default=[], help="only these datasets")
    add("--methods", metavar="A,B", type=_names, default=[], help="only these methods")
    among = f"only these of {', '.join(EXPERIMENTS)}"
    add("--experiments", metavar="A,B", type=_names, default=[], help=among)
    add("--launcher", metavar="NAME", help="such as 'slurm hydra.launcher.partition=cpu'")
    add("--estimate", action="store_true", help="say what the passes would cost, and stop")
    return parser
