"""Times a method's 50 runs of a dataset beside the plain way to run them, on one thread.

    python -m scripts.benchmark sslae slae --data abalone car

The plain way is `scripts/plain/<method>.py`, or with `--alone` our own engine on one run at a
time. It is timed on one run of each budget, and scaled by optimiser steps to all 50. Times are
CPU seconds and leave out encoding and scoring, which both ways share.
"""

import argparse
import os
import time
import warnings
from collections.abc import Callable, Sequence
from importlib import import_module
from statistics import geometric_mean
from typing import Any

import yaml

from sslbench.cli.console import show_table
from sslbench.data.problem import Problem, pose
from sslbench.data.sources import load_dataset
from sslbench.data.splits import Protocol, split
from sslbench.methods.base import Fit, Method
from sslbench.study.configs import Configs
from sslbench.study.method_spec import MethodSpec

DATASETS = ("abalone", "car", "spambase", "satimage", "magictelescope", "mfeat_factors")
BUDGETS = (50, 100, 200, 350, 500)

# Trains the problem for about this many steps or more, and returns how many it took.
Plain = Callable[[Any, Problem, int], int]


def alone(method: Method, problem: Problem, _steps: int) -> int:
    return sum(fit.steps for fit in method.fit([problem]))


def timed_fits(method: Method, problems: Sequence[Problem]) -> tuple[list[Fit], float]:
    started = time.process_time()
    fits = list(method.fit(problems))
    return fits, time.process_time() - started


def plain_seconds_per_step(plain: Plain, method: Method, problem: Problem, steps: int) -> float:
    started = time.process_time()
    taken = plain(method, problem, steps)
    return (time.process_time() - started) / taken


def compare(spec: MethodSpec, plain: Plain, data: str, n_seeds: int, steps: int) -> list[float]:
    """Our seconds and the plain way's for the whole grid, then for one run of 200 labels."""
    method, table = spec.build(), load_dataset(data)
    splits = [split(table, Protocol(), b, seed) for seed in range(n_seeds) for b in BUDGETS]
    problems = [problem for problem, _ in pose(table, splits, spec.needs)]
    plain(method, problems[0], 1)  # warm up

    # The cost of a plain step depends on the budget, through the share of validation.
    per_step = {
        len(problem.labeled): plain_seconds_per_step(plain, method, problem, steps)
        for problem in problems[: len(BUDGETS)]
    }
    seconds = []
    for chosen in (problems, [problems[BUDGETS.index(200)]]):
        fits, ours = timed_fits(method, chosen)
        seconds += [ours, sum(fit.steps * per_step[len(fit.problem.labeled)] for fit in fits)]
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="+")
    parser.add_argument("--data", nargs="+", default=DATASETS)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--sample-steps", type=int, default=400, help="plain steps per budget")
    parser.add_argument("--alone", action="store_true", help="compare with stacks of one")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="for both ways")
    options = parser.parse_args()
    settings = {key: yaml.safe_load(value) for key, value in (s.split("=") for s in options.set)}
    os.environ["OMP_NUM_THREADS"] = "1"
    warnings.simplefilter("ignore")

    for name in options.methods:
        spec = Configs.standalone().method(name).changed(settings)
        plain = alone if options.alone else import_module(f"scripts.plain.{name}").train
        rows, grid_ratios, single_ratios = [], [], []
        for data in options.data:
            ours, theirs, our_single, their_single = compare(
                spec, plain, data, options.seeds, options.sample_steps
            )
            grid_ratios.append(theirs / ours)
            single_ratios.append(their_single / our_single)
            ratios = f"{grid_ratios[-1]:.1f}×", f"{single_ratios[-1]:.1f}×"
            rows.append([data, f"{ours:.2f}", f"{theirs:.1f}", *ratios])
        means = [f"{geometric_mean(ratios):.1f}×" for ratios in (grid_ratios, single_ratios)]
        rows.append(["geometric mean", "", "", *means])
        show_table([name, "ours (s)", "plain (s)", "all runs", "single run"], rows)


if __name__ == "__main__":
    main()
