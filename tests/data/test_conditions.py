"""The four keys of `protocol` that make conditions less than ideal."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sslbench.data.problem import Needs, pose
from sslbench.data.protocol import Protocol
from sslbench.data.splits import split
from sslbench.errors import Skip, UserError
from tests.tables import table_of

DRAWS = ["stratified", "random", "balanced", "biased"]
class_sizes = st.lists(st.integers(60, 300), min_size=3, max_size=7)
budgets, seeds = st.integers(8, 60), st.integers(0, 2**31 - 1)
shares = st.sampled_from([0.05, 0.1, 0.25, 0.5, 1])
bases = st.sampled_from([Protocol(), Protocol(budget_validation_share=0.2)])
protocols = st.builds(
    replace,
    bases,
    labels=st.sampled_from(DRAWS),
    unlabeled=st.just("all") | st.integers(0, 200),
    label_noise=st.just(0) | shares,
)


def table_with(sizes):
    labels = np.repeat(range(len(sizes)), sizes)
    return table_of({"row": np.arange(len(labels), dtype=float)}, labels)


def labels_of(table, rows):
    return table.labels if rows.labels is None else rows.labels


@given(class_sizes, protocols, budgets, seeds)
def test_the_test_rows_are_those_of_the_ideal_conditions(sizes, protocol, budget, seed):
    table = table_with(sizes)
    rows = split(table, protocol, budget, seed)
    np.testing.assert_array_equal(rows.test, split(table, Protocol(), budget, seed).test)
    assert len(rows.labeled) == budget


@given(class_sizes, protocols, st.just(0) | shares, budgets, seeds)
def test_a_method_gets_no_test_row_and_no_hidden_label(sizes, protocol, foreign, budget, seed):
    table = table_with([size + 60 for size in sizes])
    rows = split(table, replace(protocol, foreign_rows=foreign), budget, seed)
    [(problem, _)] = pose(table, [rows], Needs("codes", True, True))
    seen = problem.features[:, 0].astype(int)
    labeled = np.union1d(rows.labeled, rows.validation)
    assert sorted(seen) == sorted([*labeled, *rows.unlabeled])
    assert not np.isin(seen, rows.test).any()
    expected = np.where(np.isin(seen, labeled), labels_of(table, rows)[seen], -1)
    np.testing.assert_array_equal(problem.labels, expected)


@given(class_sizes, protocols, budgets, budgets, seeds)
def test_budgets_are_nested_with_their_wrong_labels(sizes, protocol, one, other, seed):
    table = table_with(sizes)
    small, large = (split(table, protocol, budget, seed) for budget in sorted([one, other]))
    assert set(small.labeled) <= set(large.labeled)
    assert (labels_of(table, small) == labels_of(table, large))[small.labeled].all()


@given(class_sizes, bases, st.integers(0, 400), st.integers(0, 400), budgets, seeds)
def test_unlabelled_rows_are_as_many_as_asked_and_nested(sizes, base, one, other, budget, seed):
    table, limits = table_with(sizes), [*sorted([one, other]), "all"]
    few, more, every = (split(table, replace(base, unlabeled=n), budget, seed) for n in limits)
    assert set(few.unlabeled) <= set(more.unlabeled) <= set(every.unlabeled)
    assert len(few.unlabeled) == min(limits[0], len(every.unlabeled))
    np.testing.assert_array_equal(few.labeled, every.labeled)
    np.testing.assert_array_equal(few.validation, every.validation)


@given(class_sizes, protocols, shares, budgets, seeds)
def test_the_asked_share_of_the_budget_is_wrong(sizes, protocol, share, budget, seed):
    table = table_with(sizes)
    rows = split(table, replace(protocol, label_noise=share), budget, seed)
    wrong = np.flatnonzero(rows.labels != table.labels)
    assert abs(len(wrong) - share * budget) <= 0.5 + 1e-9
    assert set(wrong) <= set(rows.labeled)
    assert set(rows.labels) == set(table.labels)


def test_wrong_labels_fall_on_every_class_and_keep_the_labelled_rows():
    table = table_with([1501, 1499])
    rows = split(table, Protocol(label_noise=0.1), 1000, 0)
    assert np.bincount(table.labels[rows.labels != table.labels]).min() > 35
    np.testing.assert_array_equal(rows.labeled, split(table, Protocol(), 1000, 0).labeled)


@given(class_sizes, bases, shares, st.just("all") | st.integers(1, 40), seeds)
def test_foreign_rows_are_of_classes_neither_labelled_nor_tested(sizes, base, share, limit, seed):
    table = table_with(sizes)
    rows = split(table, replace(base, foreign_rows=share, unlabeled=limit), 20, seed)
    known = set(table.labels[rows.test])
    assert len(known) >= 2
    assert set(table.labels[np.r_[rows.labeled, rows.validation]]) == known
    foreign = ~np.isin(table.labels[rows.unlabeled], list(known))
    assert len(foreign) >= (20 if limit == "all" else min(limit, 20))
    assert limit == "all" or len(foreign) <= limit
    assert abs(foreign.sum() - share * len(foreign)) <= 0.5
    other = split(table, replace(base, foreign_rows=0.3), 20, seed)
    np.testing.assert_array_equal(rows.test, other.test)


@given(class_sizes, budgets, seeds)
def test_balanced_labels_are_equally_many(sizes, budget, seed):
    table = table_with(sizes)
    rows = split(table, Protocol(labels="balanced"), budget, seed)
    assert np.ptp(np.bincount(table.labels[rows.labeled], minlength=len(sizes))) <= 1


@given(seeds)
def test_biased_labels_come_from_a_third_of_the_table(seed):
    rows = split(table_with([1000, 1000]), Protocol(labels="biased"), 50, seed)
    assert 400 < np.ptp(rows.labeled) < 800


def test_random_labels_miss_a_rare_class_as_often_as_chance_has_it():
    table = table_with([1960, 40])
    draws = [split(table, Protocol(labels="random"), 50, seed).labeled for seed in range(200)]
    missed = np.mean([not table.labels[rows].any() for rows in draws])
    assert missed == pytest.approx(0.98**50, abs=0.1)


def test_two_classes_have_no_foreign_rows():
    with pytest.raises(Skip, match="needs three classes"):
        split(table_with([100, 100]), Protocol(foreign_rows=0.5), 20, 0)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("labels", "rand"),
        ("unlabeled", -1),
        ("unlabeled", 0.5),
        ("unlabeled", True),
        ("label_noise", 10),
        ("label_noise", "10%"),
        ("foreign_rows", -0.1),
        ("foreign_rows", float("nan")),
    ],
)
def test_a_value_out_of_range_is_refused(key, value):
    with pytest.raises(UserError, match=f"protocol.{key} is"):
        Protocol(**{key: value})
