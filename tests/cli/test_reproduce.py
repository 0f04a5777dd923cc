"""`sslbench reproduce`, narrowed to quick methods on bundled tables."""

import subprocess
import time
from pathlib import Path

import pytest

from sslbench.cli import reproduce
from sslbench.paths import REFERENCE_DIR
from sslbench.study.store import Store

ONE_WORKER = "--launcher", "joblib hydra.launcher.n_jobs=1"


@pytest.fixture
def reports(monkeypatch):
    """In place of each report, which takes seconds: the datasets and seeds that it would show."""
    found = []

    def record(self):
        runs = self.store.read().query("status == 'ok'")
        found.append(
            {f"{data} {seed}" for data, seed in zip(runs["data"], runs["seed"], strict=True)}
        )
        self.has_report = True

    monkeypatch.setattr(reproduce.Reproduction, "_report", record)
    return found


def test_it_goes_on_without_a_broken_dataset_and_from_where_it_stopped(
    sslbench, stored, data_cache, tmp_path
):
    (data_cache / "german.parquet").write_bytes(b"damaged")
    narrowed = "reproduce", "my 'results'", "--seeds", 1, "--methods", "xgboost"
    first = sslbench(*narrowed, "--data", "car,german,pgp", "--experiments", "study")
    assert first.status == 1
    assert "Left out, since they could not be fetched: german." in first.out
    assert first.out.index("it is complete on") < first.out.index("Pass 1 of 1")
    assert (tmp_path / "my 'results'/report/tables/paper_table_9_auprc.csv").exists()
    assert [path.name for path in tmp_path.iterdir()] == ["my 'results'"]
    assert not (tmp_path / "my 'results'/predictions").exists()
    counts = stored("my 'results'").value_counts(["data", "status"]).to_dict()
    assert counts == {("car", "ok"): 5, ("pgp", "skipped"): 5}

    again = sslbench(*narrowed, "--data", "car,digits,pgp", "--experiments", "study", "--estimate")
    total = next(line.split() for line in again.out.splitlines() if line.startswith("    all"))
    assert (again.status, total[1]) == (0, "5")  # those on digits


def test_a_table_that_arrives_late_goes_through_the_earlier_passes(sslbench, reports, monkeypatch):
    outages = iter([["german"], []])
    monkeypatch.setattr(reproduce, "fetch_all", lambda *_, **__: next(outages))
    narrowed = "--seeds", 2, "--methods", "xgboost", "--experiments", "study"
    assert sslbench("reproduce", *narrowed, "--data", "car,german", *ONE_WORKER).status == 0
    assert reports == [{"car 0"}, {"car 0", "german 0"}, {"car 0", "german 0", "car 1", "german 1"}]


def test_it_stops_when_the_hours_are_over_and_says_what_is_left(sslbench, reports, monkeypatch):
    narrowed = "--seeds", 1, "--methods", "xgboost,catboost_self_training", "--experiments", "study"
    arguments = "reproduce", *narrowed, "--data", "digits", *ONE_WORKER, "--hours", 0.05
    # Self-training on this table takes many minutes. The clock jumps once XGBoost is done.
    now, is_late = time.time, []
    merge = Store.merge_if_due

    def look(store):
        is_late.extend([True] * (len(store.read()) == 5))
        merge(store)

    monkeypatch.setattr(Store, "merge_if_due", look)
    monkeypatch.setattr(time, "time", lambda: now() + 180 * bool(is_late))
    outcome = sslbench(*arguments)
    assert outcome.status == 0 and reports == [{"digits 0"}]
    left = outcome.out.partition("The time is up")[2]
    assert next(line.split()[1] for line in left.splitlines() if line.startswith("    all")) == "5"


def test_what_the_reference_lacks_is_named_and_left_out(sslbench, monkeypatch):
    runs = Store(REFERENCE_DIR).read().query("method != 'slae'")
    costs = reproduce.Costs(runs)
    monkeypatch.setattr(reproduce.Costs, "on_this_computer", lambda *_: costs)
    narrowed = "reproduce", "--estimate", "--seeds", 1, "--data", "car", "--experiments"
    some = sslbench(*narrowed, "strict", "--methods", "slae,mlp")
    words = " ".join(some.out.split())
    assert some.status == 0 and " all 5 " in words
    assert (
        "Left out of the pass 'the strict protocol': the reference has no CPU time of slae" in words
    )
    assert "python -m sslbench -m experiment=strict method=slae" in words

    none = sslbench(*narrowed, "strict", "--methods", "slae")
    assert "Left out the whole pass 'the strict protocol'" in none.out
    assert none.status == 2 and "nothing to run" in none.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--methods", "slea"], "Did you mean 'slae'"),
        (["--data", "carr"], "Did you mean 'car'"),
        (["--experiments", "lamda"], "Did you mean 'lambda'"),
        (["--seeds", "0"], "1 or more"),
        (["--hours", "0"], "above 0"),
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
    command = ["make", "-n", "reproduce", "SEEDS=3", "HOURS=8", "METHODS=sslae,slae"]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert "--seeds '3' --hours '8'" in printed and "--data '' --methods 'sslae,slae'" in printed
