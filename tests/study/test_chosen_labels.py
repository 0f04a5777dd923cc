from dataclasses import replace

import numpy as np
import pytest

from sslbench.data.protocol import Protocol
from sslbench.data.splits import split
from sslbench.methods import choosing
from sslbench.study import chosen_labels
from sslbench.study.job import Job, Setup
from sslbench.study.plan import Plan
from sslbench.study.runner import run_job
from sslbench.study.store import Store
from tests.tables import learnable

CHOSEN = Protocol(budget_validation_share=0.2, labels="chosen")


@pytest.fixture
def setup(configs, tmp_path):
    return Setup(configs.method("logistic_regression"), "strict", CHOSEN, results_dir=tmp_path)


@pytest.fixture
def shown(monkeypatch):
    """The tables that the rule is handed."""
    tables, choose = [], choosing.choose

    def spy(table, *arguments):
        tables.append(table)
        return choose(table, *arguments)

    monkeypatch.setattr(choosing, "choose", spy)
    return tables


@pytest.mark.parametrize("noise", [0, 0.2])
def test_the_rule_sees_no_test_row_and_only_the_labels_it_bought(setup, shown, noise):
    table = learnable()
    setup = replace(setup, protocol=replace(CHOSEN, label_noise=noise))
    rows = chosen_labels.split_of(table, setup, (60, 0))
    np.testing.assert_array_equal(rows.test, split(table, Protocol(), 60, 0).test)
    assert [(known.labels >= 0).sum() for known in shown] == [0, 25, 50]
    row_of = {value: row for row, value in enumerate(table.features["x0"])}
    seen, bought = shown[-1].features["x0"].map(row_of).to_numpy(), shown[-1].labels >= 0
    assert not np.isin(seen, rows.test).any()
    assert set(seen[bought]) <= set(rows.labeled)
    np.testing.assert_array_equal(shown[-1].labels[bought], rows.labels[seen[bought]])
    assert (rows.labels != table.labels).sum() == 60 * noise


def test_the_rows_are_chosen_once_for_all_methods_and_budgets(setup, shown, configs):
    table = learnable()
    small, large = (chosen_labels.split_of(table, setup, (budget, 0)) for budget in (30, 50))
    other = replace(setup, method=configs.method("mlp"), protocol=Protocol(labels="chosen"))
    assert set(small.labeled) < set(large.labeled)
    assert set(chosen_labels.split_of(table, other, (50, 0)).labeled) == set(large.labeled)
    assert len(shown) == 2
    afresh = chosen_labels.split_of(table, replace(setup, results_dir=None), (50, 0))
    assert afresh.checksum == large.checksum


def test_a_stored_run_is_reused_until_the_rule_changes(setup, shown, tmp_path, monkeypatch):
    table, job, store = learnable(), Job("made_up", {}, setup, ((25.0, 0),)), Store(tmp_path)
    assert Plan([job], store, lambda _: table).n_pending == 1
    assert not shown
    store.add(list(run_job(job, table)))
    assert Plan([job], store, lambda _: table).n_pending == 0
    monkeypatch.setattr(choosing, "REVISION", 0)
    assert Plan([job], store, lambda _: table).n_pending == 1


@pytest.mark.parametrize(
    ("typed", "variant"),
    [
        ("label_noise=0", ""),
        ("unlabeled=all", ""),
        ("foreign_rows=1", "protocol.foreign_rows=1.0"),
        ("labels=chosen", "protocol.labels=chosen"),
    ],
)
def test_a_condition_is_a_variant_unless_it_is_the_ideal_one(configs, typed, variant):
    config = configs.compose([f"protocol.{typed}"])
    columns = configs.setup(config, config.hydra.runtime.choices).columns
    assert columns["variant"] == variant
    assert (f'"{typed.split("=")[0]}"' in columns["params"]) == bool(variant)
