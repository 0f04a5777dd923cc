"""What every file in conf/method/ must do."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

from sslbench.data.problem import pose
from sslbench.data.protocol import Protocol
from sslbench.data.splits import split
from tests.methods.predicting import predictions
from tests.methods.schedules import METHODS, SHORT, TO_LEARN, limited
from tests.tables import learnable, problems_of, table_of

pytestmark = pytest.mark.parametrize("name", METHODS)
PAPER, STRICT = Protocol(), Protocol(budget_validation_share=0.2)
REAL = replace(STRICT, labels="random", unlabeled=1)


def predict_test_rows(spec, table, rows):
    [(problem, encoder)] = pose(table, [rows], spec.needs)
    return predictions(spec, [problem], encoder.transform(table.features.take(rows.test)))[0]


def test_it_learns_with_classes_in_the_tables_order(configs, name):
    table = learnable(700)
    # The first class is never labelled, so the others' columns must not move up.
    table = table_of(table.features, table.labels + 1, n_classes=4)
    rows = split(table, PAPER, 300, 0)
    probabilities = predict_test_rows(limited(configs.method(name), TO_LEARN), table, rows)
    assert accuracy_score(table.labels[rows.test], probabilities.argmax(1)) > 0.6  # prior: 1/3


@pytest.mark.parametrize("protocol", [PAPER, STRICT], ids=["paper", "strict"])
def test_a_run_is_the_same_alone_and_in_a_stack(configs, name, protocol):
    spec = limited(configs.method(name), SHORT)
    problems = problems_of(learnable(300), [30, 70], [0, 1], spec.needs, protocol)
    features = problems[0].features[:40]
    together = predictions(spec, problems, features)
    for position in (0, 3):
        [alone] = predictions(spec, [problems[position]], features)
        np.testing.assert_allclose(together[position], alone, atol=1e-3)


def test_only_a_semi_supervised_method_depends_on_the_unlabelled_rows(configs, name):
    spec = configs.method(name)
    # Self-training and the like use unlabelled rows only once they are confident.
    spec = limited(spec, TO_LEARN if spec.needs.uses_unlabeled else SHORT)
    [problem] = problems_of(learnable(300), [90], needs=spec.needs)
    hidden = problem.labels < 0
    features = problem.features.copy()
    features[hidden, : problem.layout.n_numeric] += 1
    before, after = predictions(
        spec, [problem, replace(problem, features=features)], problem.features[:60]
    )
    # slae_matched takes SSLAE's steps, in which the unlabelled rows only fill places.
    depends = spec.needs.uses_unlabeled and name != "slae_matched"
    assert np.allclose(before, after, atol=1e-5, rtol=0) != depends


def test_its_control_exists_and_ignores_the_unlabelled_rows(configs, name):
    control = configs.control(configs.method(name))
    if control is None:
        pytest.skip("has no control")
    spec = limited(control, SHORT)
    [problem] = problems_of(learnable(200), [40], needs=spec.needs)
    features = problem.features.copy()
    features[problem.labels < 0, : problem.layout.n_numeric] += 1
    both = predictions(spec, [problem, replace(problem, features=features)], problem.features)
    np.testing.assert_allclose(*both, atol=1e-5)


def with_missing_cells():
    table = learnable(150)
    holes = np.random.default_rng(0).random(table.features.shape) < 0.2
    return table_of(table.features.mask(holes).assign(empty=np.nan), table.labels)


def with_categories_only_in_test_rows():
    table = learnable(150)
    values = table.features["c0"].to_numpy(object)
    values[split(table, PAPER, 30, 0).test[::2]] = "new"
    return table_of(table.features.assign(c0=pd.Categorical(values)), table.labels)


def with_rare_classes():
    table = learnable(150)
    labels = table.labels.copy()
    labels[:3] = 4, 5, 5  # class 3 has no row at all
    return table_of(table.features, labels)


def with_labels_of_one_class():
    table = learnable(150, n_classes=2)
    table = table_of(table.features, (np.arange(150) > 2).astype(int))
    assert table.labels[split(table, REAL, 10, 0).labeled].all()
    return table


def with_constants_and_duplicates():
    table = learnable(15, n_classes=2)
    features = table.features.assign(same=0.1, copy=table.features["x0"], one="a")
    features["one"] = features["one"].astype("category")
    return table_of(pd.concat([features] * 10, ignore_index=True), np.tile(table.labels, 10))


AWKWARD = {
    "all nominal": (lambda: learnable(150, numeric=0, nominal=4), PAPER, 30),
    "all numeric": (lambda: learnable(150, nominal=0, n_classes=2), PAPER, 30),
    "one column": (lambda: learnable(150, numeric=1, nominal=0), PAPER, 30),
    "one column, nominal": (lambda: learnable(150, numeric=0, nominal=1), PAPER, 30),
    "one nominal column": (lambda: learnable(150, nominal=1), PAPER, 30),
    "missing cells": (with_missing_cells, PAPER, 30),
    "categories only in test rows": (with_categories_only_in_test_rows, PAPER, 30),
    "last batch of one row": (lambda: learnable(172), PAPER, 33),  # and a pool of 3 × 32 + 1
    "classes with one labelled row or none": (with_rare_classes, STRICT, 30),
    "constants and duplicates": (with_constants_and_duplicates, PAPER, 30),
    "no validation rows": (lambda: learnable(150), STRICT, 3),
    "no unlabelled rows": (lambda: learnable(150), PAPER, 85),
    "labels of one class, one unlabelled row": (with_labels_of_one_class, REAL, 10),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_tables(configs, name, case):
    make, protocol, budget = AWKWARD[case]
    table = make()
    rows = split(table, protocol, budget, 0)
    probabilities = predict_test_rows(limited(configs.method(name), SHORT), table, rows)
    assert np.isfinite(probabilities).all()
