"""The splits of `protocol=thesis`, against the counts in the thesis."""

from dataclasses import replace

import numpy as np
import pytest

from sslbench.data.problem import pose
from sslbench.data.protocol import Protocol
from sslbench.data.splits import split
from sslbench.errors import UserError
from tests.tables import SEMI_SUPERVISED, learnable, table_of


@pytest.fixture(scope="module")
def thesis(configs):
    return Protocol(**configs.defaults("protocol", "thesis"))


def blank(labels, standard_test_start=None):
    table = table_of({"x": np.zeros(len(labels))}, labels)
    return replace(table, standard_test_start=standard_test_start)


def sizes(rows):
    return len(rows.labeled), len(rows.unlabeled), len(rows.validation), len(rows.test)


def test_a_table_is_split_65_15_20_and_a_tenth_keeps_its_labels(thesis):
    rows = split(blank(np.arange(2000) % 7), thesis, 0.1, 0)
    assert sizes(rows) == (130, 1170, 300, 400)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_standard_test_set_is_kept_and_the_rest_split_80_20(thesis, seed):
    rows = split(blank(np.arange(70_000) % 10, 60_000), thesis, 0.1, seed)
    assert sizes(rows) == (4800, 43_200, 12_000, 10_000)
    assert rows.test.tolist() == list(range(60_000, 70_000))
    others = np.concatenate([rows.labeled, rows.unlabeled, rows.validation])
    assert sorted(others) == list(range(60_000))


def test_the_other_protocols_ignore_a_standard_test_set():
    labels = np.arange(600) % 3
    with_own, without = (split(blank(labels, start), Protocol(), 50, 0) for start in (500, None))
    assert with_own.checksum == without.checksum


def test_labels_are_a_plain_random_draw(thesis):
    table = blank(np.arange(4000) % 2)
    positives = [table.labels[split(table, thesis, 100, seed).labeled].sum() for seed in range(200)]
    # 98 draws from 2,598 rows are hypergeometric with a deviation of 4.86. Stratified, it is 0.
    assert np.mean(positives) == pytest.approx(50, abs=1)
    assert np.std(positives) == pytest.approx(4.86, rel=0.15)


def test_budgets_are_nested_and_label_every_class(thesis):
    table = blank(np.array([0] * 990 + [1] * 8 + [2] * 2))
    for seed in range(10):
        small, large = (split(table, thesis, budget, seed).labeled for budget in (3, 0.1))
        assert sorted(table.labels[small]) == [0, 1, 2]
        assert set(small) < set(large)


def test_every_column_spans_minus_one_to_one(thesis):
    table = learnable(300)
    [(problem, _)] = pose(table, [split(table, thesis, 0.1, 0)], SEMI_SUPERVISED, thesis.scaling)
    training = problem.features[problem.training]
    np.testing.assert_allclose(training.min(0), -1, atol=1e-6)
    np.testing.assert_allclose(training.max(0), 1, atol=1e-6)


@pytest.mark.parametrize("setting", [{"standard_validation_share": 1}, {"stratified_labels": "no"}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(UserError, match=f"protocol.{next(iter(setting))}"):
        Protocol(**setting)
