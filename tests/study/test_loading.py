"""`sslbench.load_runs` and `sslbench.load_predictions`."""

import numpy as np
import pytest

import sslbench
from sslbench.errors import UserError
from sslbench.study.predictions import Predictions
from tests.analysis.made_up import runs, stored

RUN = {"data": "a", "method": "x", "budget": 50, "seed": 0}


def kept(first):
    given = np.array([[first, 1 - first], [0.5, 0.5]])
    return Predictions(np.array([3, 8]), np.array([1, 0]), given, ("no", "yes"))


@pytest.fixture
def folder(tmp_path):
    stored(
        tmp_path,
        runs("x", 0.5, "a", predictions=kept(0.25)),
        runs("x", 0.5, "a", predictions=kept(0.75), variant="depth=2", protocol="strict"),
        runs("bare", 0.5, "a"),
        runs("broken", None, "a", status="failed", error="out of memory"),
    )
    return tmp_path


def test_predictions_are_those_of_the_run_asked_for(folder):
    assert sslbench.load_predictions(folder, **RUN).to_dict("list") == {
        "row": [3, 8],
        "truth": ["yes", "no"],
        "probability_no": [0.25, 0.5],
        "probability_yes": [0.75, 0.5],
    }
    other = sslbench.load_predictions(str(folder), **RUN, variant="depth=2", protocol="strict")
    assert other["probability_no"][0] == 0.75


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"budget": 70}, "budget=70, only with 50.0 and 100.0"),
        ({"variant": "depth=2"}, "protocol='paper', only with 'strict'"),
        ({"method": "bare"}, "kept no predictions.*rerun=true"),
        ({"method": "broken"}, "failed: out of memory"),
    ],
)
def test_missing_predictions_name_their_cause(folder, change, message):
    with pytest.raises(UserError, match=message):
        sslbench.load_predictions(folder, **RUN | change)


def test_a_mistyped_folder_is_no_empty_frame(tmp_path):
    with pytest.raises(UserError, match="no runs in"):
        sslbench.load_runs(tmp_path / "reslts")


def test_ones_own_score_replaces_the_references(tmp_path):
    stored(tmp_path, runs("sslae", 0.125, ["car"], [50], [0]))
    assert len(sslbench.load_runs(tmp_path)) == 1
    both = sslbench.load_runs(tmp_path, with_reference=True)
    found = both.query("data == 'car' and method == 'sslae' and variant == '' and budget == 50")
    found = found[found["protocol"] == "paper"].set_index("seed")
    assert found["reference"].tolist() == [False] + [True] * 9
    assert found.loc[0, "accuracy"] == 0.125
