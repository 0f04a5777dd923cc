"""The estimate, on made-up times that follow a known law."""

import time
from dataclasses import replace

import pandas as pd
import pytest

from sslbench.data.catalog import catalog
from sslbench.data.protocol import Protocol
from sslbench.paths import REFERENCE_DIR, TIMING_DIR
from sslbench.study.costs import Costs
from sslbench.study.job import Job, Setup
from sslbench.study.passes import passes
from sslbench.study.runner import run_job
from sslbench.study.store import Store
from tests.methods.schedules import METHODS
from tests.tables import learnable

NAMES = [name for name, dataset in catalog().items() if dataset.study == "sslae"]


def law(data, budget):
    return 1e-4 * catalog()[data].rows ** 0.5 * catalog()[data].features * budget**0.3


def reference(method, names, device="cpu", factor=1, seeds=1):
    runs = [(d, b, s, factor * law(d, b)) for d in names for b in (50, 500) for s in range(seeds)]
    frame = pd.DataFrame(runs, columns=["data", "budget", "seed", "fit_seconds"])
    return frame.assign(method=method, variant="", protocol="paper", status="ok", device=device)


def job(configs, method, data, runs=((200.0, 0),)):
    return Job(data, {}, Setup(configs.method(method), "paper", Protocol()), runs)


def test_it_finds_the_cpu_time_of_another_table_and_budget_among_inflated_wall_times(configs):
    others = [name for name in NAMES if name != "usps"]
    runs = pd.concat(
        [reference("catboost", others[:20]), reference("catboost", others[20:], None, 3)]
    )
    under_heavy_load = reference("catboost", others[:3], None, 10).assign(seed=1)
    costs = Costs(pd.concat([runs, under_heavy_load], ignore_index=True), slowness=2)
    for data in ("usps", others[0], others[-1]):
        assert costs.of(job(configs, "catboost", data)) == pytest.approx(
            2 * law(data, 200), rel=0.03
        )


@pytest.mark.parametrize(
    ("method", "cheaper"), [("sslae", 2), ("ft_transformer", 1), ("xgboost", 1)]
)
def test_only_a_stack_makes_more_seeds_cheaper(configs, method, cheaper):
    costs, seed = (
        Costs(reference(method, NAMES)),
        job(configs, method, "car", ((50.0, 0), (500.0, 0))),
    )
    assert costs.of(seed) == pytest.approx(law("car", 50) + law("car", 500), rel=0.01)
    four = replace(seed, runs=tuple((budget, n) for budget, _ in seed.runs for n in range(4)))
    assert costs.of(four) == pytest.approx(4 * costs.of(seed) / cheaper)


def test_times_from_a_slower_processor_or_a_gpu_are_not_this_ones(configs):
    slower = reference("catboost", NAMES, factor=3).assign(seed=1)
    on_gpu = reference("tabm", NAMES, "cuda")
    costs = Costs(pd.concat([reference("catboost", NAMES), slower, on_gpu], ignore_index=True))
    assert costs.of(job(configs, "catboost", "car")) == pytest.approx(law("car", 200), rel=0.01)
    assert not costs.has_estimate(job(configs, "tabm", "car"))


def test_a_method_that_ran_only_on_a_slow_processor_is_not_priced_higher_for_it(configs):
    factors = {"random_forest": 1, "catboost": 4, "xgboost": 1}
    runs = pd.concat([reference(m, NAMES, factor=f) for m, f in factors.items()], ignore_index=True)
    timing = pd.concat(reference(m, NAMES[:8], factor=3) for m in ("random_forest", "catboost"))
    costs = Costs(runs, timing)
    for method in factors:
        assert costs.of(job(configs, method, "usps")) == pytest.approx(law("usps", 200), rel=0.01)


def test_times_under_strict_count_only_for_a_method_that_has_no_others(configs):
    strict = [
        reference(m, NAMES, factor=0.5).assign(protocol="strict") for m in ("tabm", "catboost")
    ]
    costs = Costs(pd.concat([reference("catboost", NAMES), *strict], ignore_index=True))
    for method, factor in (("tabm", 0.5), ("catboost", 1)):
        expected = factor * law("car", 200)
        assert costs.of(job(configs, method, "car")) == pytest.approx(expected, rel=0.01)


def test_one_run_is_enough_for_an_estimate_under_its_own_protocol(configs):
    costs, asked = Costs(reference("mlp", ["car"])[:1]), job(configs, "mlp", "usps")
    assert costs.has_estimate(asked) and costs.of(asked) > 0
    assert not costs.has_estimate(job(configs, "slae", "car"))
    thesis = replace(asked, setup=replace(asked.setup, protocol_name="thesis"))
    assert not costs.has_estimate(thesis)


def test_the_reference_prices_every_job_of_its_methods(configs):
    costs = Costs(Store(REFERENCE_DIR).read(), Store(TIMING_DIR).read())
    experiments = ["study", "lambda", "thesis", "tuning"]  # every way in which a job is priced
    found = passes(configs, 1, ["car", "mnist"], [], experiments, costs.has_estimate)
    jobs = [job for each in found for job in each.jobs]
    assert {job.identity[1] for job in jobs} >= set(costs.runs["method"]) & set(METHODS)
    assert all(1e-3 < costs.of(job) < 1e5 for job in jobs)


@pytest.mark.parametrize("method", ["xgboost", "slae"])
def test_a_stored_time_is_the_processors_and_not_the_clocks(configs, monkeypatch, method):
    monkeypatch.setattr(time, "process_time", lambda: 7.0)
    [row] = run_job(job(configs, method, "made_up", ((50.0, 0),)), learnable())
    assert (row["fit_seconds"], row["device"]) == (0, "cpu")
