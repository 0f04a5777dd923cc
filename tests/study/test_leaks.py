"""Nothing about the test rows or the hidden labels reaches a method."""

from dataclasses import fields

import numpy as np
import pytest

from sslbench.data.problem import Needs, pose
from sslbench.data.protocol import Protocol
from sslbench.data.splits import split
from tests.methods.schedules import SHORT, limited
from tests.tables import learnable, table_of

PROTOCOLS = [Protocol(), Protocol(budget_validation_share=0.2)]


def tampered(table, rows):
    features, labels = table.features.copy(), table.labels.copy()
    features["c0"] = features["c0"].cat.set_categories(
        ["a test level", *features["c0"].cat.categories]
    )
    features.loc[rows.test, ["x0", "x1", "c0"]] = 1e6, np.nan, "a test level"
    for hidden in (rows.test, rows.unlabeled):
        labels[hidden] = (labels[hidden] + 1) % 3
    return table_of(features, labels)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("encoding", ["one_hot", "codes"])
def test_the_problem_is_the_same(protocol, encoding):
    table, needs = learnable(), Needs(encoding, uses_unlabeled=True, uses_validation=True)
    rows = split(table, protocol, 50, 0)
    (ours, _), (other, _) = (pose(t, [rows], needs)[0] for t in (table, tampered(table, rows)))
    for field in fields(ours):
        np.testing.assert_equal(getattr(ours, field.name), getattr(other, field.name))
    assert len(ours.features) == len(table.labels) - len(rows.test)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("name", ["sslae", "slae", "random_forest_self_training"])
def test_the_fitted_model_is_the_same(configs, protocol, name):
    table, spec = learnable(), limited(configs.method(name), SHORT)
    rows, found = split(table, protocol, 50, 0), []
    for version in (table, tampered(table, rows)):
        [(problem, encoder)] = pose(version, [rows], spec.needs)
        [fit] = spec.build().fit([problem])
        found.append(fit.model.predict_proba(encoder.transform(table.features)))
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize(("validation", "sizes"), [(True, (40, 10)), (False, (50, 0))])
def test_under_strict_the_budget_is_all_the_labels_there_are(validation, sizes):
    table = learnable()
    [(problem, _)] = pose(
        table, [split(table, PROTOCOLS[1], 50, 0)], Needs("codes", True, validation)
    )
    assert (len(problem.labeled), len(problem.validation)) == sizes
    assert (problem.labels >= 0).sum() == 50


def test_a_table_sorted_by_class_does_not_show_its_order():
    table = table_of({"position": np.arange(600.0)}, np.arange(600) // 300)
    [(problem, _)] = pose(table, [split(table, PROTOCOLS[0], 50, 0)], Needs("codes", True))
    positions = problem.features[problem.unlabeled, 0]
    assert abs(np.corrcoef(positions, np.arange(len(positions)))[0, 1]) < 0.2
