"""What the commands that run and inspect a study print."""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence

import pandas as pd
from omegaconf import DictConfig
from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from rich.table import Table

from sslbench.study.job import Setup
from sslbench.study.plan import Plan, Tally
from sslbench.training.logs import LOGGERS
from sslbench.wording import budget_name, listing

SHOWN_METRICS = ("auprc_macro", "auprc_paper", "accuracy")
MAX_SCORE_ROWS = 12


def say(text: str = "") -> None:
    print(text, flush=True)


def show_table(headers: Sequence[str], rows: Iterable[Sequence[str]], n_labels: int = 1) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for position, header in enumerate(headers):
        table.add_column(header, justify="left" if position < n_labels else "right")
    for row in rows:
        table.add_row(*row)
    # Names are the user's text, not markup; and a wide table is better wrapped than cut.
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)
    say()


def progress_bar() -> Progress:
    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), "runs", TimeElapsedColumn(), "spent,"
    return Progress(
        *columns,
        TimeRemainingColumn(),
        "left",
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # else what is printed would miss its pipe
        refresh_per_second=2,
        speed_estimate_period=24 * 3600,
        disable=not console.is_terminal,
    )


def show_job_scores(runs: pd.DataFrame) -> None:
    """A line for each budget of one job."""
    if runs.empty:
        return
    first = runs.iloc[0]
    say(
        f"{method_label(first['method'], first['variant'])} on {first['data']}, "
        f"protocol {first['protocol']}: scores × 100, mean ± standard deviation over seeds\n"
    )
    rows = []
    for budget, group in runs.groupby("budget"):
        labeled, validation = int(group["n_labeled"].max()), int(group["n_val"].max())
        used = f"{labeled} + {validation} validation = " * bool(validation)
        cells = [f"{used}{labeled + validation}", *(_mean(group[m]) for m in SHOWN_METRICS)]
        rows.append([budget_name(budget), str(len(group)), *cells])
    show_table(["budget", "seeds", "labels used", *SHOWN_METRICS], rows, n_labels=0)


def show_sweep_scores(runs: pd.DataFrame) -> None:
    """A line for each job, if they are few. Means over datasets are the report's to make."""
    jobs = runs.groupby(["data", "method", "variant", "protocol"])
    if jobs.ngroups == 1:
        show_job_scores(runs)
    elif 1 < jobs.ngroups <= MAX_SCORE_ROWS:
        budgets = sorted(runs["budget"].unique())
        say("auprc_macro × 100 by budget, mean ± standard deviation over seeds\n")
        rows = [
            [data, method_label(method, variant), protocol]
            + [_mean(group.loc[group["budget"] == budget, "auprc_macro"]) for budget in budgets]
            for (data, method, variant, protocol), group in jobs
        ]
        show_table(["data", "method", "protocol", *map(budget_name, budgets)], rows, n_labels=3)


def show_tally(tally: Tally) -> None:
    names = {"ok": "done", "reused": "reused", "skipped": "skipped", "failed": "failed"}
    say("Runs: " + ", ".join(f"{tally.counts[key]:,} {name}" for key, name in names.items()) + ".")
    show_causes(tally.causes)
    for (method, place), text in tally.warnings.items():
        say(f"  Warning from {method} ({place}): {text}")


def show_places(plan: Plan, setups: Collection[Setup], config: DictConfig) -> None:
    """Where the results are, and what a logger or a Trainer could not see."""
    asked = "logger" if config.logger in LOGGERS else "trainer" if config.trainer else ""
    if asked and (others := {s.method.name for s in setups if not s.method.has_trainer}):
        names = listing(sorted(others), 4)
        say(f"{asked} has no effect on {names}, which Lightning does not train.")
    if plan.tally.counts["reused"] and any(setup.method.watching for setup in setups):
        say("The Trainer did not see the reused runs. Add rerun=true to train them again.")
    if any(setup.logger for setup in setups):
        say(f"Logs: {plan.store.folder / 'logs'}")
    say(f"Results: {plan.store.path}")


def show_causes(causes: Mapping[tuple[str, str], Sequence[tuple[str, str]]]) -> None:
    for (status, cause), runs in sorted(causes.items()):
        methods, datasets = (listing(sorted(set(names)), 4) for names in zip(*runs, strict=True))
        say(f"  {len(runs):,} {status} ({methods} on {datasets}): {cause}")


def method_label(method: str, variant: str) -> str:
    return f"{method} ({variant})" if variant else method


def _mean(scores: pd.Series) -> str:
    if not scores.count():
        return "-"
    return f"{100 * scores.mean():.1f}" + f" ± {100 * scores.std():.1f}" * int(scores.count() > 1)
