"""`sslbench reproduce`, narrowed to quick methods on bundled tables."""

import subprocess
from pathlib import Path

import pandas as pd
import pytest

from sslbench.analysis.runs import controls
from sslbench.paths import CONF_DIR
from sslbench.study.configs import plain
from sslbench.study.stages import Costs, stages
from sslbench.study.sweep.grid import expand


def runs_of(jobs):
    return {(*job.identity, *run) for job in jobs for run in job.runs}


def swept(configs, overrides):
    sweeper = configs.compose(overrides[:1]).hydra.sweeper
    return runs_of(expand(configs, overrides, plain(sweeper.params), plain(sweeper.grids)))


def test_the_stages_hold_all_experiments_and_each_command_just_its_own(configs):
    found = stages(configs, 2, ["car", "adult"], [])
    for stage in found:
        assert swept(configs, stage.command) == runs_of(stage.jobs)
    everything = runs_of(job for stage in found for job in stage.jobs)
    for preset, data in [
        ("study", "car"),
        ("lambda", "car"),
        ("tuning", "car"),
        ("thesis", "adult"),
    ]:
        assert swept(configs, [f"experiment={preset}", f"data={data}", "seed=0,1"]) <= everything
    assert {run[1] for run in everything} == {path.stem for path in CONF_DIR.glob("method/*.yaml")}


def test_seeds_from_a_slower_computer_add_their_steps_to_the_estimate_but_not_their_pace(configs):
    reference = pd.DataFrame(
        {
            "method": ["random_forest", "random_forest", "slae", "slae"],
            "steps": [None, None, 100, 300],
            "fit_seconds": [0.1, 0.3, 1.0, 9.0],
        }
    ).assign(status="ok", variant="", protocol="paper", data="car", budget=50.0)
    costs = Costs(configs, reference)
    assert costs.usual("random_forest", "paper", "car", 50) == pytest.approx(0.1)
    assert costs.usual("slae", "paper", "car", 50) == pytest.approx(2.0)


def test_every_method_meets_its_control(configs):
    found = stages(configs, 1, ["car"], [], ["study", "controls"])
    variants = {job.identity[1:3] for stage in found for job in stage.jobs}
    names = {f"{method}[{variant}]" if variant else method for method, variant in variants}
    methods = (path.stem for path in CONF_DIR.glob("method/*.yaml"))
    semi_supervised = {name for name in methods if configs.method(name).needs.uses_unlabeled}
    assert controls(names, configs).keys() == semi_supervised - {"slae_matched"}


def test_an_experiment_can_be_had_without_the_others_that_use_its_methods(configs):
    def runs(*experiments):
        found = stages(configs, 1, ["car"], ["sslae"], experiments)
        return runs_of(job for stage in found for job in stage.jobs)

    assert runs("study") == {("car", "sslae", "", "paper", n, 0) for n in (50, 100, 200, 350, 500)}
    assert runs("study") < runs("study", "tuning") < runs()


def test_it_goes_on_without_a_broken_dataset_and_from_where_it_stopped(
    sslbench, stored, data_cache
):
    (data_cache / "german.parquet").write_bytes(b"damaged")
    narrowed = "reproduce", "my results", "--seeds", 1, "--methods", "xgboost,label_spreading"
    narrowed += "--experiments", "study"
    first = sslbench(*narrowed, "--data", "car,german,pgp")
    assert first.status == 1
    assert "Left out, since they could not be fetched: german." in first.out
    assert first.out.index("runs to do") < first.out.index("Stage 1 of 2")
    assert first.out.count("Report: ") == 2
    counts = stored("my results").value_counts(["data", "status"]).to_dict()
    assert counts == {("car", "ok"): 10, ("pgp", "skipped"): 10}

    again = sslbench(*narrowed, "--data", "car,digits,pgp", "--estimate")
    assert (again.status, again.out.split()[-5]) == (0, "10")  # those on digits


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--methods", "slea"], "Did you mean 'slae'"),
        (["--data", "carr"], "Did you mean 'car'"),
        (["--experiments", "lamda"], "Did you mean 'lambda'"),
        (["--seeds", "0"], "1 or more"),
        (["--launcher", "slrum"], "Did you mean 'slurm'"),
        (["--data", "adult", "--methods", "catboost"], "No experiment"),
    ],
)
def test_a_mistake_is_named_before_any_work(sslbench, tmp_path, arguments, message):
    outcome = sslbench("reproduce", *arguments)
    assert outcome.status == 2 and message in outcome.err
    assert not [*tmp_path.iterdir()]


def test_make_passes_its_own_variables_and_not_the_environments(monkeypatch):
    monkeypatch.setenv("DATA", "/scratch/data")
    command = ["make", "-n", "reproduce", "SEEDS=3", "METHODS=sslae,slae"]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert "--seeds '3'" in printed and "--data '' --methods 'sslae,slae'" in printed
