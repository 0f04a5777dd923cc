"""Each test against another library's, or a printed table."""

import baycomp
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sslbench.analysis import statistics


@pytest.mark.parametrize(
    ("datasets", "lead", "spread"),
    [(3, 0.01, 0.02), (5, 0.05, 0.01), (20, -0.008, 0.02), (88, 0.008, 0.012), (88, 0.003, 0.05)],
)
def test_the_bayesian_test_agrees_with_baycomp(datasets, lead, spread):
    random = np.random.default_rng(datasets)
    rival = random.uniform(0.4, 0.8, datasets)
    method = rival + random.normal(lead, spread, datasets)
    expected = baycomp.two_on_multiple(method, rival, rope=0.01, nsamples=20_000, random_state=1)
    assert statistics.signed_rank_test(method - rival) == pytest.approx(expected, abs=0.015)


def test_one_difference_is_no_evidence():
    assert np.isnan(statistics.signed_rank_test(np.array([0.5]))).all()


def test_friedman_agrees_with_scipy_on_tied_ranks():
    scores = pd.DataFrame(np.random.default_rng(0).integers(4, size=(12, 5)) + np.arange(5) // 3)
    expected = stats.friedmanchisquare(*scores.to_numpy().T).pvalue
    assert statistics.friedman_p(scores.rank(axis=1)) == pytest.approx(expected)


def test_the_critical_difference_is_demsars():
    # The worked example of Demšar (2006): four classifiers on 14 datasets.
    assert statistics.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
    quantile = stats.studentized_range.ppf(0.95, 40, np.inf)
    assert statistics.critical_difference(40, 88) == pytest.approx(
        quantile * (40 * 41 / 12 / 88) ** 0.5, rel=1e-4
    )


def test_cliques_are_the_longest_stretches_within_the_critical_difference():
    assert statistics.cliques(np.array([1, 1.5, 1.9, 2.7, 5]), 1) == [(0, 2), (2, 3)]


def test_holm_leaves_out_the_tests_that_could_not_be_made():
    adjusted = statistics.holm(pd.Series([0.04, np.nan, 0.01, 0.03]))
    np.testing.assert_allclose(adjusted, [0.06, np.nan, 0.03, 0.06])
    assert statistics.holm(pd.Series([np.nan])).isna().all()


def test_an_interval_is_students_and_copies_of_a_dataset_do_not_narrow_it():
    values = np.random.default_rng(0).normal(size=7)
    found = statistics.mean_estimate(np.tile(values, 5), np.tile(np.arange(7), 5))
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_kendalls_tau_agrees_with_scipy_on_ties():
    first, second = np.random.default_rng(0).integers(5, size=(2, 20))
    assert statistics.kendall_tau(first, second) == pytest.approx(
        stats.kendalltau(first, second)[0]
    )
