"""One job from the command line."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from sslbench.study.store import METRICS
from tests.tables import learnable, save_as_pmlb

CONF = Path(__file__).parent / "conf"
SCRIPTED = "--config-dir", CONF, "method=scripted", "data=car"
EXAMPLES = Path(__file__).parents[2] / "docs/examples/my_conf"


def test_the_main_job_is_quiet_and_repeatable(sslbench, stored, tmp_path):
    arguments = ["method=sslae", "data=abalone", "budget=[50,200]", "method.epochs=8"]
    done = subprocess.run(
        [sys.executable, "-m", "sslbench", *arguments], capture_output=True, text=True
    )
    sslbench(*arguments, "results_dir=again")

    assert (done.returncode, done.stderr) == (0, "")
    assert "50 + 420 validation = 470" in done.stdout
    assert f"{100 * stored()['auprc_macro'][0]:.1f}" in done.stdout
    assert "results/runs.parquet" in done.stdout
    assert (stored()["auprc_macro"] > 0.7).all()
    pd.testing.assert_frame_equal(stored()[METRICS], stored("again")[METRICS], check_exact=True)
    assert {path.name for path in tmp_path.iterdir()} == {"results", "again"}


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "sslbench", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "random_forest" in done.stdout
    assert "hydra" in imported
    assert not imported & {"torch", "pandas", "sklearn"}


def test_stored_runs_are_reused_and_variants_kept_apart(sslbench, stored):
    assert "2 done, 0 reused" in sslbench(*SCRIPTED, "budget=[50,100]").out
    assert "1 done, 1 reused" in sslbench(*SCRIPTED, "budget=[100,200]").out
    assert "1 done, 0 reused" in sslbench(*SCRIPTED, "budget=50", "rerun=true").out
    sslbench(*SCRIPTED, "budget=50", "method.shrink=0.5", "protocol.test_share=0.2")

    assert stored()["variant"].tolist() == ["", "", "", "protocol.test_share=0.2,shrink=0.5"]
    assert json.loads(stored()["params"][3])["method"]["shrink"] == 0.5


def test_edited_code_settings_or_data_are_computed_again(sslbench, stored, tmp_path, data_cache):
    def run():
        command = [sys.executable, "-m", "sslbench", "--config-dir=mine", "method=scripted"]
        command += ["data=pmlb", "data.name=mine", "budget=50"]
        return subprocess.run(command, capture_output=True, text=True).stdout

    def edit(name, old, new):
        path = tmp_path / "mine/method" / name
        path.write_text(path.read_text().replace(old, new))

    shutil.copytree(CONF, tmp_path / "mine")
    save_as_pmlb(learnable(), data_cache, "mine")
    assert "1 done" in run()
    assert "1 reused" in run()
    for change in (
        lambda: edit("scripted.py", "1 / (1 + ", "1 / (20 + "),
        lambda: edit("scripted.yaml", "shrink: 1.0", "shrink: 0.5"),
        lambda: save_as_pmlb(learnable(seed=1), data_cache, "mine"),
    ):
        [before] = stored()["log_loss"]
        change()
        assert "1 done" in run()
        assert stored()["log_loss"].item() != before

    edit("scripted.py", "seconds=0", "seconds=1 / 0")
    printed = run()
    assert "ZeroDivisionError" in printed
    assert "auprc_macro" not in printed  # the old score is kept, but not shown as this code's
    assert stored()["status"].item() == "ok"


def test_impossible_runs_are_skipped_and_the_others_go_on(sslbench, stored):
    outcome = sslbench(*SCRIPTED, "budget=[3,50,5000]")
    assert outcome.status == 0
    assert stored()["status"].tolist() == ["skipped", "ok", "skipped"]
    assert ["50", "1", "50"] in [line.split()[:3] for line in outcome.out.split("\n")]
    assert "4 classes" in outcome.out
    assert "exceeds the pool" in outcome.out
    assert "no public copy" in sslbench(*SCRIPTED, "data=pgp").out


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("raise", "RuntimeError: bad seed (scripted.py:"), ("nan", "NaN"), ("forget", "no fit")],
)
def test_a_fault_fails_only_its_own_runs(sslbench, stored, monkeypatch, fault, cause):
    arguments = *SCRIPTED, "budget=[50,100]", "seed=[0,1,2]"
    monkeypatch.setenv("FAULT", fault)
    outcome = sslbench(*arguments)
    assert outcome.status == 1
    assert outcome.out.count(cause) == 1
    assert stored()["status"].tolist() == ["ok", "failed", "ok"] * 2

    status = sslbench("status")
    assert cause in status.out
    assert ["scripted", "paper", "1", "2", "2", "2", "0", "2"] in map(
        str.split, status.out.split("\n")
    )

    monkeypatch.delenv("FAULT")
    assert "2 done, 4 reused" in sslbench(*arguments).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("method=sslea", "Unknown method 'sslea'. Did you mean 'sslae'?"),
        ("data=abalon", "Unknown dataset 'abalon'. Did you mean 'abalone'?"),
        ("-m data=car,abalon", "Did you mean 'abalone'?"),
        ("bugdet=50", "Unknown key 'bugdet'. Did you mean 'budget'?"),
        ("+seeds=3", "Unknown key 'seeds'. Did you mean 'seed'?"),
        ("method.dropuot=0.1", "Did you mean 'method.dropout'?"),
        ("dropout=0.1", "Did you mean 'method.dropout'?"),
        ("-m method=sslae,slae method.dropuot=0.1", "Did you mean 'method.dropout'?"),
        ("method.epochs=many", "method.epochs must be a whole number"),
        ("method.batch_size=0", "method.batch_size must be 1 or more"),
        ("budget=0", "0 is neither"),
        ("budget=[]", "[] is neither"),
        ("-m budget=50,12.5", "12.5 is neither"),
        ("seed=-1", "A seed is a whole number"),
        ("seed=1,2", "add -m"),
        ("seed=(", "Cannot read"),
        ("device=gpu", "auto, cpu or cuda"),
        ("method=xgboost tune=true", "needs a search_space"),
        ("--config-dir nowhere", "nowhere"),
        ("stauts", "Did you mean 'status'?"),
        ("status", "No runs are stored"),
    ],
)
def test_a_mistake_gets_a_short_message(sslbench, tmp_path, arguments, message):
    outcome = sslbench(*arguments.split())
    assert outcome.status == 2
    assert message in outcome.err
    assert outcome.err.startswith("error: ")
    assert outcome.err.count("\n") <= 2
    assert not list(tmp_path.rglob("*.parquet"))


def test_a_damaged_cache_file_is_named(sslbench, data_cache):
    (data_cache / "car.parquet").write_text("not parquet")
    outcome = sslbench(*SCRIPTED)
    assert outcome.status == 2
    assert "car.parquet" in outcome.err


def test_tuning_is_a_variant_that_stores_its_choice(sslbench, stored):
    sslbench(*SCRIPTED, "budget=100", "tune=true", "tuning.trials=6")
    [run] = stored().itertuples()
    assert (run.variant, run.tuned_params) == ("tuned,tuning.trials=6", '{"shrink": 1.0}')


@pytest.mark.parametrize("name", ["noisy_module", "noisy_student", "extra_trees"])
def test_the_examples_in_the_docs_learn(sslbench, stored, name):
    outcome = sslbench(
        "--config-dir", EXAMPLES, f"method={name}", "data=digits", "budget=[100,200]"
    )
    assert outcome.status == 0
    assert (stored()["accuracy"] > 0.8).all()
    page = (EXAMPLES.parents[1] / "your-method.md").read_text()
    assert all(path.read_text() in page for path in EXAMPLES.glob(f"method/{name}.*"))


def test_the_report_sets_ones_own_method_against_its_control(sslbench, stored, tmp_path):
    own = "--config-dir", EXAMPLES
    for change in ([], ["method.unlabeled_weight=0"]):
        sslbench(*own, "method=noisy_student", "data=car", "budget=50", *change)
    assert sslbench("report", *own).status == 0
    with_rows, without = stored().sort_values("variant")["auprc_macro"]
    table = pd.read_csv(tmp_path / "results/report/tables/unlabeled_rows.csv", index_col=0)
    lead = table.loc["noisy_student", "lead in points: 50"]
    assert lead == pytest.approx(100 * (with_rows - without))
