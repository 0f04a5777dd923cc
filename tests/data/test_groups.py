import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslbench.data.groups import find_groups
from sslbench.data.problem import Needs, pose
from sslbench.data.protocol import Protocol
from sslbench.data.sources import load_table, table_name
from sslbench.data.splits import folds_of, split
from sslbench.data.table import UNLABELED, Table
from sslbench.errors import UserError


def measurements(n_rows, seed=0):
    return pd.DataFrame(
        np.random.default_rng(seed).normal(size=(n_rows, 3)).round(2), None, [*"abc"]
    )


def read(tmp_path, frame, **options):
    frame.assign(y=np.resize(["p", "q", "q"], len(frame))).to_csv(tmp_path / "t.csv", index=False)
    return load_table({"source": "file", "path": tmp_path / "t.csv", "target": "y", **options})


def same_groups(numbers, keys):
    return list(pd.factorize(numbers)[0]) == list(pd.factorize(np.asarray(keys))[0])


def test_repeated_rows_are_groups(tmp_path):
    source = np.random.default_rng(0).integers(150, size=300)
    table = read(tmp_path, measurements(150).take(source))
    assert same_groups(table.groups, source)
    assert f"Rows that are equal stay in one fold: {len(set(source))} groups." in table.notes[-1]


def test_rows_that_are_equal_by_chance_are_not(tmp_path):
    answers = np.random.default_rng(0).choice(["yes", "no", "maybe"], size=(600, 3))
    assert read(tmp_path, pd.DataFrame(answers, columns=[*"abc"])).groups is None


def test_a_few_kinds_of_row_are_not():
    products = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 12)))
    assert find_groups(products.take(np.arange(500) % 5), {}).numbers is None


@pytest.mark.parametrize("rows_each", [2, 5])
@pytest.mark.parametrize(
    ("name", "spelling", "options"),
    [
        ("patient_id", "{}", {}),
        ("Patient ID", "P-{}", {}),
        ("patient", "P{:04}", {}),
        ("patient_id", "{}", {"drop": "patient_id"}),
        ("ward", "{}", {"group": "Ward"}),
    ],
)
def test_rows_that_share_an_identifier_are_groups(tmp_path, rows_each, name, spelling, options):
    keys = np.arange(250 * rows_each) % 250
    frame = measurements(len(keys)).assign(**{name: [spelling.format(key) for key in keys]})
    table = read(tmp_path, frame, **options)
    assert same_groups(table.groups, keys) and list(table.features) == [*"abc"]
    assert f"Rows that share '{name}' stay in one fold: 250 groups." in table.notes[-1]


def test_a_blank_or_a_placeholder_joins_no_rows():
    keys = pd.Series([None] * 5 + ["unknown"] * 30 + [f"k{i // 2}" for i in range(200)])
    numbers = find_groups(measurements(len(keys)), {"key": keys}).numbers
    assert same_groups(numbers, [*range(35)] + [i // 2 + 35 for i in range(200)])


def test_two_identifiers_do_not_chain_the_table_into_one_group():
    rows = np.arange(400)
    keys = {"customer": pd.Series(rows // 2), "product": pd.Series((rows + 1) // 2)}
    found = find_groups(measurements(400), keys)
    assert same_groups(found.numbers, rows // 2) and found.by_columns == ["customer"]


def test_the_group_column_must_exist_and_is_part_of_the_name(tmp_path):
    with pytest.raises(UserError, match="ward"):
        read(tmp_path, measurements(30), group="ward")
    with pytest.raises(UserError, match="names the target"):
        read(tmp_path, measurements(30), group="y")
    file = {"source": "file", "path": "t.csv", "target": "y"}
    assert table_name(file) != table_name(file | {"group": "a"})


def grouped_table(seed, n_classes):
    rng = np.random.default_rng(seed)
    labels = rng.choice(n_classes, 200, p=rng.dirichlet(np.ones(n_classes)))
    labels[:n_classes] = range(n_classes)
    labels[150:] = UNLABELED
    names = tuple(map(str, range(n_classes)))
    return Table("t", measurements(200), labels, names, groups=rng.integers(70, size=200))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 6))
def test_folds_keep_groups_whole_and_every_class_in_training(seed, n_classes):
    table = grouped_table(seed, n_classes)
    folds = folds_of(table.labels, 5, seed, table.groups)
    held = np.concatenate(folds)
    assert len(set(held)) == len(held) > 120 and held.max() < 150
    for fold in folds:
        rest = np.setdiff1d(np.arange(150), fold)
        assert set(table.groups[fold]).isdisjoint(table.groups[rest])
        assert len(set(table.labels[rest])) == n_classes


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 6), st.sampled_from([None, 0.2]))
def test_no_row_of_a_tested_group_reaches_a_method(seed, n_classes, share):
    table = grouped_table(seed, n_classes)
    rows = split(table, Protocol(budget_validation_share=share), 40, seed)
    seen = np.concatenate([rows.labeled, rows.unlabeled, rows.validation])
    assert set(table.groups[rows.test]).isdisjoint(table.groups[seen])
    assert 50 <= len(rows.test) < 60
    trained = np.setdiff1d(rows.labeled, rows.validation)
    assert set(table.groups[rows.validation]).isdisjoint(table.groups[trained])
    assert len(set(table.labels[trained])) == n_classes

    [(problem, _)] = pose(table, [rows], Needs())
    sizes = [
        np.unique(g, return_counts=True)[1] for g in (problem.groups, table.groups[np.unique(seen)])
    ]
    assert sorted(sizes[0]) == sorted(sizes[1])
