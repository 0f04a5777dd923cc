import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sslbench.data.protocol import Protocol
from sslbench.data.splits import split, training_split
from sslbench.errors import Skip, UserError
from tests.tables import table_of

PAPER, STRICT = Protocol(), Protocol(budget_validation_share=0.2)
class_sizes = st.lists(st.integers(1, 3) | st.integers(20, 300), min_size=2, max_size=8)
seeds = st.integers(0, 2**31 - 1)


def table_with(sizes, blank=0):
    labels = np.concatenate([np.repeat(range(len(sizes)), sizes), np.full(blank, -1)])
    return table_of({"x": np.arange(len(labels))}, labels)


def split_or_reject(table, protocol, budget, seed):
    try:
        return split(table, protocol, budget, seed)
    except Skip:
        assume(False)


@given(class_sizes, st.integers(0, 30), st.integers(8, 60), seeds)
def test_every_row_has_one_role_and_every_class_a_label(sizes, blank, budget, seed):
    table = table_with(sizes, blank)
    rows = split_or_reject(table, PAPER, budget, seed)
    parts = [rows.labeled, rows.unlabeled, rows.validation, rows.test]

    assert sorted(np.concatenate(parts)) == list(range(len(table.labels)))
    assert len(rows.labeled) == budget
    assert set(table.labels[rows.labeled]) == set(range(len(sizes)))
    assert set(np.flatnonzero(table.labels < 0)) <= set(rows.unlabeled)
    assert len(rows.test) == np.ceil(0.33 * sum(sizes))
    assert len(rows.validation) == np.ceil(0.15 * (sum(sizes) - len(rows.test)))


@given(st.lists(st.integers(60, 500), min_size=2, max_size=5), st.integers(40, 60), seeds)
def test_all_parts_are_stratified(sizes, budget, seed):
    table = table_with(sizes)
    rows = split(table, PAPER, budget, seed)
    for part in (rows.labeled, rows.validation, rows.test):
        counts = np.bincount(table.labels[part], minlength=len(sizes))
        assert np.abs(counts - len(part) * np.array(sizes) / sum(sizes)).max() < 2


@given(class_sizes, st.integers(8, 30), st.integers(0, 30), seeds, st.sampled_from([PAPER, STRICT]))
def test_budgets_are_nested_in_any_order_of_asking(sizes, budget, more, seed, protocol):
    large = split_or_reject(table_with(sizes), protocol, budget + more, seed)
    small = split(table_with(sizes), protocol, budget, seed)
    assert set(small.labeled) <= set(large.labeled)
    assert list(small.test) == list(large.test)


@given(class_sizes, st.integers(8, 60), seeds)
def test_strict_has_the_papers_rows_and_no_other_labels(sizes, budget, seed):
    table = table_with(sizes)
    paper, strict = split_or_reject(table, PAPER, budget, seed), split(table, STRICT, budget, seed)

    assert list(strict.test) == list(paper.test)
    assert list(strict.labeled) == list(paper.labeled)
    assert set(strict.unlabeled) == {*paper.unlabeled, *paper.validation}
    assert set(strict.validation) <= set(strict.labeled)
    assert len(strict.validation) == min(round(0.2 * budget), budget - len(sizes))
    trained_on = np.setdiff1d(strict.labeled, strict.validation)
    assert set(table.labels[trained_on]) == set(range(len(sizes)))


def test_seeds_give_different_splits():
    table = table_with([100, 100])
    assert len({split(table, PAPER, 20, seed).checksum for seed in range(10)}) == 10


def test_a_share_counts_the_training_rows():
    rows = split(table_with([500, 500]), PAPER, 0.1, 0)
    assert len(rows.labeled) == round(0.1 * (len(rows.labeled) + len(rows.unlabeled)))


@pytest.mark.parametrize(("budget", "reason"), [(2, "each of the 3 classes"), (86, "3 to 85 fit")])
def test_impossible_budgets_are_skipped_with_the_reason(budget, reason):
    with pytest.raises(Skip, match=reason):
        split(table_with([50, 50, 50]), PAPER, budget, 0)


def test_a_training_split_uses_the_given_labels_only():
    table = table_with([30, 30, 1], blank=10)
    rows = training_split(table, np.arange(10, 61), np.arange(5), seed=0)
    assert list(rows.unlabeled) == [*range(5, 10), *range(61, 71)]
    assert len(rows.validation) == 10
    assert set(rows.validation) <= set(range(10, 60))


def test_a_bad_share_is_refused():
    with pytest.raises(UserError, match="test_share"):
        Protocol(test_share=1.5)
