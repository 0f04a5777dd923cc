"""Estimates a job's CPU time on this computer from the times of the reference's runs."""

import math
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
from sklearn.linear_model import GammaRegressor

from sslbench.data.catalog import catalog
from sslbench.data.sources import BUNDLED_DIR
from sslbench.data.table import Table
from sslbench.paths import REFERENCE_DIR, TIMING_DIR
from sslbench.study.configs import Configs
from sslbench.study.job import Job
from sslbench.study.runner import run_job
from sslbench.study.store import Store

STACK_GAIN = 0.5  # in a stack of n, a run is about n ** 0.5 times as fast as alone
YARDSTICK = "random_forest"  # quick to time on a user's computer


class Costs:
    def __init__(
        self, reference: pd.DataFrame, timing: pd.DataFrame | None = None, slowness: float = 1.0
    ) -> None:
        self.runs = reference[(reference["status"] == "ok") & (reference["device"] != "cuda")]
        self.timing = {} if timing is None else dict(list(timing.groupby("method")))
        self.slowness = slowness  # of this computer, against the one that timed the yardstick
        self.similar_runs = cache(self._similar_runs)
        self.times = cache(self._times)
        self.timing_slowness = cache(self._timing_slowness)

    @classmethod
    def on_this_computer(cls, configs: Configs) -> Self:
        """Times a few of the reference's runs again."""
        config = configs.compose([f"method={YARDSTICK}", "data=german"])
        table = Table.from_frame("german", pd.read_parquet(BUNDLED_DIR / "german.parquet"))
        job = configs.job(config, config.hydra.runtime.choices)
        seconds = sum(row["fit_seconds"] for row in run_job(job, table))
        costs = cls(Store(REFERENCE_DIR).read(), Store(TIMING_DIR).read())
        costs.slowness = seconds / costs.of(job)
        return costs

    def has_estimate(self, job: Job) -> bool:
        return not self.similar_runs(*_kind(job)).empty

    def of(self, job: Job) -> float:
        gain = STACK_GAIN * job.setup.method.gains_from_stacks
        method, thesis_variant = _kind(job)
        times = self.times(method, thesis_variant, gain)
        alone = self.slowness * sum(times.seconds(job.data_name, budget) for budget, _ in job.runs)
        # Some methods ran only on slow processors. The timing runs correct that, but they each
        # ran alone, so they are no measure of a method that is stacked.
        if method in self.timing and thesis_variant is None and not gain:
            alone *= self.timing_slowness(method) / self.timing_slowness(YARDSTICK)
        if tuning := job.setup.method.tuning:
            # A trial is a stack of folds, each of which lacks its share of the labels.
            return alone * (1 + tuning["trials"] * (tuning["folds"] - 1) / tuning["folds"] ** gain)
        return alone / len(job.runs) ** gain

    def _timing_slowness(self, method: str) -> float:
        """How many times as long the method's timing runs took as the reference predicts."""
        runs, times = self.timing[method], self.times(method, None, 0.0)
        return runs["fit_seconds"].sum() / sum(map(times.seconds, runs["data"], runs["budget"]))

    def _similar_runs(self, method: str, thesis_variant: str | None) -> pd.DataFrame:
        runs = self.runs[self.runs["method"] == method]
        if thesis_variant is None:
            runs = runs.query("protocol in ('paper', 'strict') and variant == ''")
            preferred = runs["protocol"] == "paper"
        else:
            runs = runs.query("protocol == 'thesis'")
            preferred = runs["variant"] == thesis_variant  # these variants differ widely in length
        return runs[preferred] if preferred.any() else runs

    def _times(self, method: str, thesis_variant: str | None, gain: float) -> "RunTimes":
        runs = self.similar_runs(method, thesis_variant)
        stack_size = runs.groupby(["variant", "data"])["seed"].transform("size")
        alone = runs["fit_seconds"] * stack_size**gain
        # The reference mixes processors, and `slowness` is measured against the fastest of them.
        # A stacked run's time also varies with its stack, so those keep all their seeds.
        if not gain:
            alone = alone.groupby([runs["data"], runs["budget"]]).transform("min")
        return RunTimes(runs.assign(alone=alone))


class RunTimes:
    """One method's seconds for a run alone: a power law in the table's shape and the budget."""

    def __init__(self, runs: pd.DataFrame) -> None:
        # Runs without a device have wall times. They count only on datasets with no CPU time,
        # and one coefficient learns how much too high they are.
        is_wall = runs["device"].isna()
        runs = runs[is_wall == is_wall.groupby(runs["data"]).transform("all")]
        cells = runs.groupby(["data", "budget", is_wall])["alone"].mean()
        inputs = np.array([_inputs(*cell) for cell in cells.index])
        self.law = GammaRegressor(alpha=1e-3, solver="newton-cholesky").fit(inputs, cells)
        # What the law misses on a dataset at one budget, it misses at the others too.
        expected = pd.Series(self.law.predict(inputs), cells.index)
        self.corrections = dict(
            (cells.groupby("data").sum() / expected.groupby("data").sum()).items()
        )

    def seconds(self, data: str, budget: float) -> float:
        logarithm = self.law.intercept_ + self.law.coef_ @ _inputs(data, budget, False)
        return math.exp(logarithm) * self.corrections.get(data, 1.0)


def _kind(job: Job) -> tuple[str, str | None]:
    _, method, variant, protocol = job.identity
    return method, variant if protocol == "thesis" else None


@cache
def _inputs(data: str, budget: float, is_wall_time: bool) -> np.ndarray:
    table = catalog()[data]
    n_classes = len(table.class_rows)
    n_outputs = n_classes if n_classes > 2 else 1
    n_numeric = table.features - len(table.nominal)
    sizes = table.rows, table.features, 1 + n_numeric, n_outputs, budget
    return np.append(np.log(sizes), is_wall_time)
