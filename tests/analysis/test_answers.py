"""The first screen says yes, no or "can't tell" as the intervals do."""

import pytest
from scipy import stats

from sslbench.analysis.sections.answers import answers, summary
from tests.analysis.made_up import evidence_of, runs

CLEAR, NOISY, TINY = (3, 4, 2, 5), (3, -2, 1, 0), (0.1, -0.1, 0.2, 0)


def ahead(method, points):
    return runs(method, lambda data, *_: 0.5 + points["abcd".index(data)] / 100, "abcd")


def interval(points):
    low, high = stats.ttest_1samp(points, 0).confidence_interval()
    return f"{sum(points) / 4:+.1f} points ({low:+.1f} to {high:+.1f})".replace("-", "−")


@pytest.mark.parametrize(
    ("points", "verdict"), [(CLEAR, "Yes: mlp"), (NOISY, "Can't tell"), (TINY, "No")]
)
def test_which_method_is_best(tmp_path, points, verdict):
    best, _ = answers(evidence_of(tmp_path, ahead("mlp", points), runs("xgboost", 0.5, "abcd")))
    assert best.verdict == verdict
    assert interval(points) in best.reason


def test_the_best_must_beat_every_other_and_not_only_the_second(tmp_path):
    grids = runs("mlp", 0.52, "abcd"), runs("xgboost", 0.5, "abcd"), ahead("vat", (9, -9, 8, -9))
    best, _ = answers(evidence_of(tmp_path, *grids))
    assert best.verdict == "Can't tell" and "over vat" in best.reason


@pytest.mark.parametrize(
    ("points", "verdict"), [(CLEAR, "Yes"), (NOISY, "Can't tell"), ([-p for p in CLEAR], "No")]
)
def test_the_unlabelled_rows_and_ones_own_method(tmp_path, points, verdict):
    grids = ahead("sslae", points), runs("slae_matched", 0.5, "abcd")
    _, rows = answers(evidence_of(tmp_path / "rows", *grids))
    assert rows.verdict == f"{verdict}, for sslae" and interval(points) in rows.reason
    grids = ahead("mine", points), runs("xgboost", 0.5, "abcd"), runs("mlp", 0.1, "abcd")
    own, *_ = answers(evidence_of(tmp_path / "own", *grids))
    assert own.verdict == verdict and f"over xgboost is {interval(points)}" in own.reason


def test_methods_without_a_shared_seed_are_not_told_apart(tmp_path):
    best, _ = answers(evidence_of(tmp_path, runs("mlp", 0.9, seeds=[7]), runs("xgboost", 0.5)))
    assert best.verdict == "Can't tell" and "too few seeds" in best.reason


def test_it_says_what_blend_is_and_where_it_was_designed(tmp_path):
    data = ["abalone", "car"]
    found = summary(evidence_of(tmp_path, runs("blend", 0.9, data), runs("mlp", 0.5, data)))
    assert [*found.terms] == ["score", "blend", "mlp"]
    assert "own method. It was designed on 1 of these 2 datasets" in found.notices[0]
    assert found.notices[0].endswith(": abalone.")
