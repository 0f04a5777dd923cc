"""`sslbench reproduce`: all experiments in stages, cheapest first, with a report after each."""

import argparse
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from sslbench.cli import INTERRUPTED
from sslbench.cli.console import say, show_table
from sslbench.cli.fetch import fetch_all
from sslbench.data.catalog import catalog
from sslbench.errors import UserError
from sslbench.paths import REFERENCE_DIR
from sslbench.study.configs import Configs
from sslbench.study.stages import EXPERIMENTS, Costs, Stage, stages, still_to_do
from sslbench.study.store import Store
from sslbench.study.sweep.placement import local_workers
from sslbench.wording import count


def main(arguments: list[str]) -> int:
    given = _parser().parse_args(arguments)
    if given.seeds is not None and given.seeds < 1:
        raise UserError(f"The number of seeds is 1 or more, not {given.seeds}.")
    configs, store = Configs.standalone(), Store(given.folder)
    launcher = shlex.split(f"hydra/launcher={given.launcher}") if given.launcher else []
    configs.compose(launcher)  # a typo shows before any download

    costs = Costs(configs, Store(REFERENCE_DIR).read())
    ordered = stages(configs, given.seeds, given.data, given.methods, given.experiments)
    ordered.sort(key=lambda stage: sum(map(costs.of, stage.jobs)))
    _show_costs(ordered, costs, store)
    if given.estimate:
        return 0

    wanted = dict.fromkeys(job.data_name for stage in ordered for job in stage.jobs)
    public = [name for name in wanted if catalog()[name].copy != "missing"]
    unavailable = fetch_all(public) if public else []
    failed, report = bool(unavailable), ["report", str(given.folder)]
    folder = str(given.folder).replace("'", r"\'")
    for number, stage in enumerate(ordered, 1):
        if not (stage := stage.without(unavailable)).jobs:
            continue
        say(f"\nStage {number} of {len(ordered)}: {stage.title}")
        status = _sslbench("-m", *stage.command, *launcher, f"results_dir='{folder}'")
        if status not in (0, 1):  # 1 is for failed runs, which need not stop the others
            return status
        if (reported := _sslbench(*report)) == INTERRUPTED:
            return reported
        failed |= bool(status or reported)
    if unavailable:
        say(f"\nLeft out, since they could not be fetched: {', '.join(unavailable)}.")
    return int(failed)


def _sslbench(*arguments: str) -> int:
    with subprocess.Popen([sys.executable, "-m", "sslbench", *arguments]) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            process.wait()  # it has had the Ctrl-C too, and is storing its finished runs
            return INTERRUPTED


def _show_costs(ordered: Sequence[Stage], costs: Costs, store: Store) -> None:
    stored, workers = store.read(), local_workers()
    # Stages overlap, as in SSLAE's default runs, and the first to have a run computes it.
    seen: set[tuple[object, ...]] = set()
    rows: list[tuple[str, int, float]] = []
    for number, stage in enumerate(ordered, 1):
        jobs = [job for job in still_to_do(stage.jobs, stored) if job.identity not in seen]
        jobs = [job for job in jobs if catalog()[job.data_name].copy != "missing"]
        seen |= {job.identity for job in jobs}
        n_runs = sum(len(job.runs) for job in jobs)
        rows.append((f"{number:>2}  {stage.title}", n_runs, sum(map(costs.of, jobs))))
    rows.append(("    all", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    say("Rough costs on this computer. Run the command again at any time to go on.\n")
    show_table(
        ["stage", "runs to do", "on one core", f"on {count(workers, 'worker')}"],
        ([title, f"{n:,}", _span(seconds), _span(seconds / workers)] for title, n, seconds in rows),
    )


def _span(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sslbench reproduce",
        description="Run the experiments of both papers, cheapest first, with a report after each.",
    )
    add = parser.add_argument
    add("folder", metavar="DIR", nargs="?", type=Path, default=Path("results"))
    add("--seeds", metavar="N", type=int, help="only the first N seeds")
    add("--data", metavar="A,B", type=_names, default=[], help="only these datasets")
    add("--methods", metavar="A,B", type=_names, default=[], help="only these methods")
    among = f"only these of {', '.join(EXPERIMENTS)}"
    add("--experiments", metavar="A,B", type=_names, default=[], help=among)
    add("--launcher", metavar="NAME", help="such as 'slurm hydra.launcher.partition=cpu'")
    add("--estimate", action="store_true", help="say what the stages would cost, and stop")
    return parser
