"""Times methods beside their baselines, in CPU seconds on one thread.

    python -m scripts.benchmarks.methods                     all methods
    python -m scripts.benchmarks.methods sslae slae --data abalone car

A network's baseline is `plain/<method>.py`, or else our own engine on one run at a time. It
is timed on one run of each budget, and scaled by optimiser steps. Both leave out encoding and
scoring. Any other method's whole job is set against the time inside its `fit` and `predict_proba`.
"""

import argparse
import gc
import math
import os
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from statistics import geometric_mean
from typing import Any, NamedTuple
from unittest import mock

import pandas as pd
import yaml
from hydra.utils import get_class
from threadpoolctl import threadpool_limits

from scripts.benchmarks.tables import EIGHT, THREE
from sslbench.analysis.published import methods_of
from sslbench.cli.console import say, show_table
from sslbench.data.catalog import catalog
from sslbench.data.problem import Problem, pose
from sslbench.data.protocol import Protocol
from sslbench.data.sources import load_dataset
from sslbench.data.splits import split
from sslbench.methods.base import Method
from sslbench.methods.spec import MethodSpec
from sslbench.study.configs import Configs
from sslbench.study.costs import Costs
from sslbench.study.job import Job, Setup
from sslbench.study.passes import preset_jobs
from sslbench.study.runner import run_job

BUDGETS = (50, 100, 200, 350, 500)
PAPER_NETWORKS = methods_of("1")
RIVALS = ("tabm", "realmlp", "tabicl")  # rivals.py times these

# Upper limits, for both sides, on the schedules that would take hours. `--full` lifts them.
SHORT = {"epochs": 4, "pretraining_epochs": 1, "steps": 80}
SHORT |= {"iterations": 100, "estimator.iterations": 30, "max_iter": 2}
LIMITS: dict[str, dict[str, int]] = {name: {} for name in PAPER_NETWORKS | {"slae_matched"}}
LIMITS |= {"tabnet_self": {"epochs": 4, "pretraining_epochs": 4}}
LIMITS |= {"tab_transformer": {"epochs": 1}, "ft_transformer": {"epochs": 1}}

# Trains the problem for about this many steps or more, and returns how many it took.
Plain = Callable[[Any, Problem, int], int]


class Timing(NamedTuple):
    ours: float
    baseline: float


def alone(method: Method, problem: Problem, _steps: int) -> int:
    return sum(fit.steps for fit in method.fit([problem]))


def grid_of(spec: MethodSpec, data: str, seeds: int) -> list[Problem]:
    table = load_dataset(data)
    splits = [split(table, Protocol(), b, seed) for seed in range(seeds) for b in BUDGETS]
    return [problem for problem, _ in pose(table, splits, spec.needs)]


@cache
def _apart() -> ProcessPoolExecutor:
    """The baseline has its own process, since the engine changes how much memory malloc keeps."""
    return ProcessPoolExecutor(1, get_context("spawn"), warnings.simplefilter, ("ignore",))


def time_step(plain: Plain, method: Method, problem: Problem, steps: int) -> float:
    started = time.process_time()
    taken = plain(method, problem, steps)
    return (time.process_time() - started) / taken


def time_network(spec: MethodSpec, plain: Plain, data: str, seeds: int, steps: int) -> list[Timing]:
    """The whole grid, and then one run of 200 labels."""
    method, problems = spec.build(), grid_of(spec, data, seeds)
    # The cost of a plain step depends on the budget, through the share of validation.
    per_step = {
        len(problem.labeled): _apart().submit(time_step, plain, method, problem, steps).result()
        for problem in problems[: len(BUDGETS)]
    }
    timings = []
    for chosen in (problems, [problems[BUDGETS.index(200)]]):
        gc.collect()
        started = time.process_time()
        fits = [(fit.steps, per_step[len(fit.problem.labeled)]) for fit in method.fit(chosen)]
        ours = time.process_time() - started
        timings.append(Timing(ours, sum(n * each for n, each in fits)))
    return timings


def time_library(spec: MethodSpec, data: str, seeds: int) -> list[Timing]:
    table, timings = load_dataset(data), []
    for runs in ([(b, seed) for seed in range(seeds) for b in BUDGETS], [(200, seeds)]):
        with time_inside(get_class(spec.config["_target_"])) as inside:
            started = time.process_time()
            for row in run_job(Job(data, {}, Setup(spec, "paper", Protocol()), tuple(runs)), table):
                assert row["status"] == "ok", row["error"]
            timings.append(Timing(time.process_time() - started, sum(inside)))
    return timings


@contextmanager
def time_inside(estimator: Any) -> Iterator[list[float]]:
    spent: list[float] = []

    def timed(name: str) -> Callable[..., Any]:
        function = getattr(estimator, name)

        def call(*arguments: Any, **options: Any) -> Any:
            started = time.process_time()
            result = function(*arguments, **options)
            spent.append(time.process_time() - started)
            return result

        return call

    with ExitStack() as patches:
        for name in ("fit", "predict_proba"):
            patches.enter_context(mock.patch.object(estimator, name, timed(name)))
        yield spent


def shortened(spec: MethodSpec) -> dict[str, int]:
    settings = pd.json_normalize(spec.config).iloc[0].dropna()
    limits = LIMITS.get(spec.name, SHORT)
    return {key: limit for key, limit in limits.items() if settings.get(key, 0) > limit}


def measure(spec: MethodSpec, given: argparse.Namespace) -> tuple[list[str], dict[str, Timing]]:
    """A line of the table, and the grid's timing on each dataset."""
    changes = ({} if given.full else shortened(spec)) | given.set
    spec = spec.changed(changes)
    seeds = given.seeds or (10 if spec.gains_from_stacks else 1)
    module = f"scripts.benchmarks.plain.{spec.name}"
    plain = import_module(module).train if find_spec(module) and not given.alone else alone

    def timings(spec: MethodSpec, data: str, seeds: int, steps: int) -> list[Timing]:
        if spec.is_neural:
            return time_network(spec, plain, data, seeds, steps)
        return time_library(spec, data, seeds)

    # Libraries load and warm up in their first run.
    brief = spec.changed({key: 1 for key in SHORT if spec.config.get(key)})
    timings(brief, "contraceptive", 1, 1)
    grids, singles = {}, []
    for data in given.data or (EIGHT if spec.name in PAPER_NETWORKS else THREE):
        grid, single = timings(spec, data, seeds, given.sample_steps)
        seconds = (
            f"{timing.ours:.2f} s against {timing.baseline:.2f} s" for timing in (grid, single)
        )
        say(f"{spec.name} on {data}: {', and a single run '.join(seconds)}")
        grids[data] = grid
        singles.append(single)
    gains = [[t.baseline / t.ours for t in found] for found in (grids.values(), singles)]
    ratios = geometric_mean(gains[0]), min(gains[0]), geometric_mean(gains[1])
    baseline = (
        "inside the library" if not spec.is_neural else "alone" if plain is alone else "plain"
    )
    cells = [f"{r:.1f}×" if spec.is_neural else f"{1 / r - 1:+.1%}" for r in ratios]
    limits = " ".join(f"{key}={value}" for key, value in changes.items())
    return [spec.name, baseline, limits, str(seeds * len(BUDGETS)), *cells], grids


def distance(method: str, data: str, other: str) -> tuple[bool, float]:
    first, second = catalog()[data], catalog()[other]
    # Without nominal columns TabTransformer is another, far cheaper network.
    other_network = method == "tab_transformer" and bool(first.nominal) != bool(second.nominal)
    return other_network, abs(math.log(first.features / second.features))


def show_study(configs: Configs, timings: dict[str, dict[str, Timing]]) -> None:
    """Our time for each job of the study, and that times the gain on the table nearest in width."""
    costs, seconds = Costs.on_this_computer(configs), []
    for job in preset_jobs(configs, "study"):
        name = job.setup.method.name
        if name in timings and catalog()[job.data_name].copy != "missing":
            timing = timings[name][min(timings[name], key=partial(distance, name, job.data_name))]
            seconds.append((name, ours := costs.of(job), ours * timing.baseline / timing.ours))
    hours = pd.DataFrame(seconds).groupby(0).sum() / 3600
    hours.loc["all"] = hours.sum()
    rows = [[name, f"{a:.2f}", f"{b:.1f}", f"{b / a:.1f}×"] for name, (a, b) in hours.iterrows()]
    show_table(["the whole study", "ours (h)", "plain (h)", "gain"], rows)


def main() -> None:
    configs = Configs.standalone()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    names = configs.loader.get_group_options("method")
    add("methods", nargs="*", default=[name for name in names if not name.startswith(RIVALS)])
    add("--data", nargs="+")
    add("--seeds", type=int)
    add("--sample-steps", type=int, default=200, help="plain steps per budget")
    add("--alone", action="store_true", help="compare with stacks of one")
    add("--full", action="store_true", help="shorten no schedule")
    add("--set", nargs="+", default=[], metavar="KEY=VALUE", help="for both sides")
    given = parser.parse_args()
    given.set = {key: yaml.safe_load(value) for key, value in (s.split("=") for s in given.set)}
    warnings.simplefilter("ignore")

    rows, timings = [], {}
    for name in given.methods:
        row, timings[name] = measure(configs.method(name), given)
        rows.append(row)
    say()
    headers = ["method", "baseline", "shortened to", "runs", "mean", "worst", "single run"]
    show_table(headers, rows, n_labels=3)
    if timings.keys() >= PAPER_NETWORKS and not given.alone:
        show_study(configs, {name: timings[name] for name in sorted(PAPER_NETWORKS)})


if __name__ == "__main__":
    with threadpool_limits(1):
        os.environ["OMP_NUM_THREADS"] = "1"  # for the libraries that load later
        main()
