"""Scores may move only together with a revision, or users would be shown stale stored runs.

After raising a revision, record anew with `RECORD_SCORES=1 pytest tests/methods -k recorded`.
"""

import json
import os
import re
from pathlib import Path

import pytest

from sslbench.data.protocol import Protocol
from sslbench.study.job import Job, Setup
from sslbench.study.runner import run_job
from tests.methods.schedules import METHODS, SHORT, limited
from tests.tables import learnable

MOVED = "Scores moved: raise the revision in the method's YAML file or in methods/revisions.py."


def our_numbers(revision):
    """The method's, the harness's and the engine's, without the versions of libraries."""
    return [int(n) for n in re.findall(r"(?:^|harness=|engine=)(\d+)", revision)]


def check(path, revision, log_loss, record):
    recorded = json.loads(path.read_text()) if path.exists() else None
    if recorded and our_numbers(revision) == our_numbers(recorded["revision"]):
        assert log_loss == pytest.approx(recorded["log_loss"], rel=2e-4, abs=1e-5), MOVED
        return
    if recorded:
        pairs = zip(our_numbers(revision), our_numbers(recorded["revision"]), strict=False)
        assert all(new >= old for new, old in pairs), "A revision was lowered."
    assert record, "The revision is new: record its scores."
    path.write_text(json.dumps({"revision": revision, "log_loss": round(log_loss, 6)}) + "\n")


@pytest.mark.parametrize("name", METHODS)
def test_recorded_scores(configs, name):
    spec = limited(configs.method(name), SHORT, trained_checkpoint=False)
    if name.startswith("tabnet"):  # at its own rate, another processor's rounding moves the score
        spec = spec.changed({"learning_rate": 1e-4})
    if name == "tabicl_self_training":  # an untrained checkpoint is sure of no row
        spec = spec.changed({"threshold": 0.0})
    job = Job("made_up", {}, Setup(spec, "paper", Protocol()), ((60.0, 0),))
    [row] = run_job(job, learnable(300))
    assert row["error"] == ""
    path = Path(__file__).parent / "recorded" / f"{name}.json"
    check(path, row["revision"], row["log_loss"], record=bool(os.environ.get("RECORD_SCORES")))


def test_only_a_raised_revision_lets_other_scores_be_recorded(tmp_path):
    path = tmp_path / "method.json"
    check(path, "2 harness=1 engine=1 torch=2.13.0", 0.5, record=True)
    for revision in ("2 harness=1 engine=1 torch=2.14.1", "1 harness=1 engine=1 torch=2.13.0"):
        with pytest.raises(AssertionError):
            check(path, revision, 0.6, record=True)
    with pytest.raises(AssertionError):
        check(path, "2 harness=1 engine=2 torch=2.13.0", 0.6, record=False)
    assert json.loads(path.read_text())["log_loss"] == 0.5
    check(path, "2 harness=1 engine=2 torch=2.13.0", 0.6, record=True)
    assert json.loads(path.read_text())["log_loss"] == 0.6
