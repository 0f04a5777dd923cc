"""Scores that a report computes from the kept predictions."""

import numpy as np
import pytest
from sklearn import metrics

from sslbench.analysis.metrics import brier, ece, mcc
from sslbench.analysis.sections.coverage import notices
from sslbench.errors import UserError
from sslbench.study.predictions import Predictions
from tests.analysis.made_up import evidence_of, runs

TRUTH = np.arange(300) % 3


def guesses(skill):
    given = np.random.default_rng(0).dirichlet(np.ones(3), 300) + skill * np.eye(3)[TRUTH]
    return given / given.sum(axis=1, keepdims=True)


def kept(method, skill):
    return runs(
        method, 0.5, predictions=Predictions(np.arange(300), TRUTH, guesses(skill), (*"abc",))
    )


def worst_probability(truth, probabilities):
    return probabilities[np.arange(len(truth)), truth].min()


def test_mcc_and_brier_agree_with_scikit_learn():
    given = guesses(0.3)
    assert mcc(TRUTH, given) == pytest.approx(metrics.matthews_corrcoef(TRUTH, given.argmax(1)))
    assert brier(TRUTH, given) == pytest.approx(metrics.brier_score_loss(TRUTH, given))


def test_ece_weighs_each_bins_gap_by_its_rows():
    given = np.repeat([[0.9, 0.1], [0.45, 0.55]], [6, 4], axis=0)
    truth = np.array([0, 0, 0, 1, 1, 1, 1, 1, 1, 0])
    assert ece(truth, given) == pytest.approx(0.6 * (0.9 - 0.5) + 0.4 * (0.75 - 0.55))


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("brier", metrics.brier_score_loss),
        ("sklearn.metrics.zero_one_loss", lambda truth, given: np.mean(truth != given.argmax(1))),
        (f"{__name__}.worst_probability", worst_probability),
    ],
)
def test_a_metric_ranks_in_its_own_direction_and_names_the_runs_that_lack_it(
    tmp_path, name, oracle
):
    evidence = evidence_of(
        tmp_path, kept("bad", 0.1), kept("good", 0.6), runs("old", 0.9), metric=name
    )
    assert evidence.headline.methods == ["good", "bad"]
    assert evidence.headline.score("good").mean == pytest.approx(oracle(TRUTH, guesses(0.6)))
    [notice] = notices(evidence)
    assert "8 runs of old" in notice and "predictions" in notice


def test_a_metric_that_fails_is_named(tmp_path):
    with pytest.raises(UserError, match=r"sklearn\.metrics\.f1_score failed"):
        evidence_of(tmp_path, kept("x", 0.1), metric="sklearn.metrics.f1_score")
