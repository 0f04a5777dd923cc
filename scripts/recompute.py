"""Computes random CPU runs of the reference again, and prints how far their scores move.

    python -m scripts.recompute [--runs 20] [--seed 0]

A network's rounding depends on its stack, so each is trained beside the runs stored with it.
"""

import argparse
from dataclasses import replace
from typing import Any

import pandas as pd

from sslbench.analysis.runs import OUTSIDE_THE_METHOD, changes
from sslbench.cli.console import say
from sslbench.data.sources import load_table
from sslbench.paths import REFERENCE_DIR
from sslbench.study.configs import Configs
from sslbench.study.predictions import JOB
from sslbench.study.runner import run_job
from sslbench.study.store import Store

# The results do not name a run's stack, but its rows are made within moments of each other.
SAME_STACK = pd.Timedelta(seconds=2)


def overrides(run: pd.Series) -> list[str]:
    found = [f"{key}={run[key]}" for key in ("data", "method", "protocol", "budget", "seed")]
    for change in changes(run["variant"]):
        if change == "tuned":
            found.append("tune=true")
        else:
            found.append(change if change.startswith(OUTSIDE_THE_METHOD) else f"method.{change}")
    return found


def recomputed(run: pd.Series, stored: pd.DataFrame) -> dict[str, Any]:
    configs = Configs.standalone()
    config = configs.compose(overrides(run))
    job = configs.job(config, config.hydra.runtime.choices)
    if job.setup.method.gains_from_stacks:
        same_job = stored[(stored[JOB] == run[JOB]).all(axis=1)]
        seeds = same_job["seed"][(same_job["created"] - run["created"]).abs() < SAME_STACK]
        stack = same_job[same_job["seed"].isin(seeds)].sort_values(["seed", "budget"])
        job = replace(job, runs=tuple(zip(stack["budget"], stack["seed"], strict=True)))
    rows = run_job(job, load_table(job.data))
    return next(row for row in rows if (row["budget"], row["seed"]) == (run["budget"], run["seed"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    stored = Store(REFERENCE_DIR).read().query("status == 'ok' and device != 'cuda'")
    for _, run in stored.sample(options.runs, random_state=options.seed).iterrows():
        row = recomputed(run, stored)
        moved = row["error"] or f"{row['auprc_macro'] - run['auprc_macro']:+.8f}"
        say(f"{moved}  {' '.join(overrides(run))}")


if __name__ == "__main__":
    main()
