"""Sweeps, with real worker processes."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

from sslbench.study.store import KEY, METRICS, Store
from sslbench.study.sweep import launcher

SCRIPTED = ["--config-dir", str(Path(__file__).parent / "conf"), "method=scripted"]
TWO_WORKERS = "hydra.launcher.n_jobs=2"


def scores(runs):
    return runs[[*KEY, "status", *METRICS]]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("workers", [TWO_WORKERS, "hydra/launcher=submitit_local"])
def test_a_sweep_gives_the_scores_of_the_list_form(sslbench, stored, tmp_path, workers):
    axes = "data=car", "budget=50,100", "seed=range(3)"
    first = sslbench("-m", *SCRIPTED, *axes, workers, "results_dir=swept")
    again = sslbench("-m", *SCRIPTED, *axes, workers, "results_dir=swept")
    assert [path.name for path in tmp_path.iterdir()] == ["swept"]
    sslbench(*SCRIPTED, "data=car", "budget=[50,100]", "seed=[0,1,2]")

    assert (first.status, first.err) == (0, "")
    assert "6 done, 0 reused" in first.out
    assert "0 done, 6 reused" in again.out
    assert "Computing" not in again.out
    pd.testing.assert_frame_equal(scores(stored("swept")), scores(stored()))


def test_a_setting_is_judged_by_the_swept_methods_and_not_by_the_default_one(sslbench, stored):
    job = "data=car", "budget=50", "method.n_estimators=5", "method.n_jobs=2"
    assert sslbench("-m", "method=xgboost,lightgbm", *job, "hydra.launcher.n_jobs=1").status == 0
    assert stored()["variant"].tolist() == ["n_estimators=5,n_jobs=2"] * 2
    assert "0 done, 1 reused" in sslbench("method=xgboost", *job).out

    refused = sslbench("-m", "method=xgboost,sslae", *job)
    assert refused.status == 2 and "Unknown key 'method.n_estimators'" in refused.err


def test_variants_in_one_stack_get_their_own_scores_and_logs(sslbench, stored, tmp_path):
    job = "method=slae", "data=car", "budget=50", "method.epochs=3"
    rates = [f"method.learning_rate={rate}" for rate in ("0.002,0.03", "0.002", "0.03")]
    sslbench("-m", *job, rates[0], "logger=csv", "hydra.launcher.n_jobs=1")
    for rate in rates[1:]:
        sslbench(*job, rate, "results_dir=alone")
    pd.testing.assert_frame_equal(scores(stored()), scores(stored("alone")), atol=1e-4)
    assert len({path.read_text() for path in tmp_path.rglob("metrics.csv")}) == 2


@pytest.mark.parametrize("fault", ["SIGSEGV", "SIGKILL"])
def test_a_method_that_kills_its_process_fails_alone(sslbench, stored, monkeypatch, fault):
    arguments = "-m", *SCRIPTED, "data=car", "budget=50", "seed=range(4)", "hydra.launcher.n_jobs=1"
    monkeypatch.setenv("FAULT", fault)
    outcome = sslbench(*arguments)
    assert outcome.status == 1
    assert f"killed by {fault}" in outcome.out
    assert stored()["status"].tolist() == ["ok", "failed", "ok", "ok"]

    monkeypatch.delenv("FAULT")
    assert "1 done, 3 reused" in sslbench(*arguments).out


def test_a_dead_task_neither_ends_the_sweep_nor_makes_runs_be_computed_twice(
    sslbench, stored, monkeypatch, tmp_path
):
    monkeypatch.setenv("FAULT", "kill the task")
    monkeypatch.setenv("FITS", str(tmp_path / "fits"))
    axes = "data=car", "budget=50", "seed=range(16)", "hydra/launcher=submitit_local"
    outcome = sslbench("-m", *SCRIPTED, *axes)
    assert outcome.status == 0
    assert "1 task died" in outcome.out and "16 done" in outcome.out
    assert sorted(map(int, (tmp_path / "fits").read_text().split())) == [*range(16)]
    assert stored()["status"].tolist() == ["ok"] * 16


def test_a_failure_is_printed_once_and_into_a_pipe_while_the_sweep_goes_on(sslbench):
    arguments = [
        "-m",
        *SCRIPTED,
        "data=car",
        "budget=50",
        "seed=range(3)",
        "hydra.launcher.n_jobs=1",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "sslbench", *arguments],
        env=os.environ | {"FAULT": "raise and wait"},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        # Were the line held back, only this timer would let the sweep end.
        timer = threading.Timer(60, Path("go on").resolve().touch)
        timer.start()
        failure = next(line for line in process.stdout if line.startswith("Failed"))
        timer.cancel()
        assert not Path("go on").exists()
        Path("go on").touch()
        rest = process.stdout.read()
    assert failure.startswith("Failed: scripted on car: RuntimeError: bad seed")
    assert "Failed" not in rest and "1 done, 0 reused, 0 skipped, 2 failed" in rest


def test_on_windows_a_sweep_says_in_one_line_that_it_cannot_run(sslbench, monkeypatch):
    monkeypatch.setattr(launcher, "sys", SimpleNamespace(platform="win32"))
    outcome = sslbench("-m", "experiment=quick")
    assert outcome.status == 2
    assert outcome.err.count("\n") == 1 and "need Linux or macOS" in outcome.err


def test_a_dataset_that_cannot_be_had_fails_alone(sslbench, stored, data_cache):
    (data_cache / "german.parquet").write_text("not parquet")
    outcome = sslbench("-m", *SCRIPTED, "data=car,german,pgp", "budget=50")
    assert outcome.status == 1
    assert stored()["status"].tolist() == ["ok", "failed", "skipped"]


def test_a_worker_that_cannot_store_stops_the_sweep(sslbench, tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/parts").write_text("a file in the folder's place")
    outcome = sslbench("-m", *SCRIPTED, "data=car,german", "budget=50", TWO_WORKERS)
    assert outcome.status == 2
    assert outcome.err.startswith("error: Cannot write to")


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_sweep_leaves_no_workers_and_goes_on(sslbench, stored, stop):
    arguments = ["-m", *SCRIPTED, "data=car", "budget=50,100", "seed=range(8)", TWO_WORKERS]
    hanging = os.environ | {"FAULT": "hang"}
    process = psutil.Popen(
        [sys.executable, "-m", "sslbench", *arguments], env=hanging, stderr=subprocess.PIPE
    )
    wait_for(lambda: len(Store("results").read()))
    workers = process.children(recursive=True)
    process.send_signal(getattr(signal, stop))
    _, complaints = process.communicate(timeout=30)
    wait_for(lambda: not alive(workers), 30)

    kept = len(Store("results").read())
    assert len(workers) >= 4
    assert 0 < kept < 16
    assert stop == "SIGKILL" or (process.returncode, complaints) == (130, b"Interrupted.\n")
    assert f"{16 - kept} done, {kept} reused" in sslbench(*arguments).out
    sslbench(*SCRIPTED, "data=car", "budget=[50,100]", f"seed={[*range(8)]}", "results_dir=calm")
    pd.testing.assert_frame_equal(stored()[METRICS], stored("calm")[METRICS])


def test_a_setting_out_of_range_is_refused_before_any_run(sslbench, tmp_path):
    outcome = sslbench("-m", "method=sslae", "data=car", "method.batch_size=32,0")
    assert outcome.status == 2
    assert "method.batch_size must be 1 or more" in outcome.err
    assert Store(tmp_path / "results").read().empty
