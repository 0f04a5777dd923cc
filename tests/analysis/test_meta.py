"""The meta-analysis finds what is planted and claims nothing in noise."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from sslbench.analysis import meta_model
from sslbench.analysis.document import Advice, exhibits
from sslbench.analysis.metafeatures import PAPER_SIX
from sslbench.analysis.sections.meta import when_it_works
from tests.analysis.made_up import evidence_of, runs, tables_of

NAMES = [f"table{number}" for number in range(60)]
ALONE = pd.Series(NAMES, NAMES)


def metafeatures(seed=0):
    """Six independent metafeatures, each with two paler relatives."""
    random = np.random.default_rng(seed)
    columns = {}
    for name in PAPER_SIX:
        columns[name] = random.uniform(size=len(NAMES))
        for relative in (1, 2):
            columns[f"like_{name}{relative}"] = columns[name] / 2 + random.normal(
                0, 0.05, len(NAMES)
            )
    return pd.DataFrame(columns, NAMES)


def analyse(folder, features, leads):
    evidence = evidence_of(
        folder,
        runs("sslae", lambda data, *_: 0.5 + leads[data], NAMES, seeds=[0]),
        runs("slae", 0.5, NAMES, seeds=[0]),
        runs("tabnet", 0.51, NAMES[:30], seeds=[0]),
    )
    evidence.datasets.cache.mkdir()
    for name, row in features.iterrows():
        evidence.datasets.cache_path(name, "pymfe").write_text(json.dumps(row.to_dict()))
    return when_it_works(evidence)


@pytest.fixture
def few_repeats(monkeypatch):
    monkeypatch.setattr(meta_model, "SEEDS", 3)
    monkeypatch.setattr(meta_model, "FOLDS", 4)


def test_a_planted_dependence_is_found(tmp_path, few_repeats):
    features = metafeatures()
    leads = 0.1 * (0.5 - features["w_lambda"]) + np.random.default_rng(1).normal(0, 0.005, 60)
    section = analyse(tmp_path, features, leads)
    tables = tables_of(section)
    assert "it gains less with a higher w_lambda" in section.findings[0]
    assert section.findings[1].startswith("Metafeatures do predict")
    assert tables["importance_paper"].index[0] == tables["importance_ours"].index[0] == "w_lambda"
    slope = tables["metafeature_trends"].loc["w_lambda", "regression over datasets: slope"]
    assert slope == pytest.approx(-0.1 * 50, rel=0.1)
    assert "tree_other_methods_ours" in [exhibit.name for exhibit in exhibits(section.blocks)]


def test_nothing_is_claimed_in_noise(tmp_path, few_repeats):
    leads = pd.Series(np.random.default_rng(1).normal(0, 0.02, 60), NAMES)
    trend, prediction = analyse(tmp_path, metafeatures(), leads).findings
    assert "none is clearly related" in trend
    assert prediction.startswith("Metafeatures are not shown to predict")


def test_copies_of_a_dataset_make_no_trend():
    random = np.random.default_rng(3)
    family = pd.Series(np.arange(60) // 6, NAMES)
    features = pd.DataFrame(random.normal(size=(10, 8))[family], NAMES)
    trends = meta_model.trends(features, pd.Series(random.normal(size=10)[family], NAMES), family)
    assert trends["p"].min() < 0.001
    assert trends["adjusted_p"].min() > 0.05


def test_held_out_families_cannot_be_learnt_from_their_relatives(few_repeats, monkeypatch):
    random = np.random.default_rng(0)
    family = pd.Series(np.arange(800) // 10)
    features = pd.DataFrame(random.uniform(size=(80, 6))[family])
    won = pd.Series(random.permutation(80)[family] < 40)
    seen, select = [], meta_model.select
    monkeypatch.setattr(meta_model, "select", lambda f: seen.append(f.index) or select(f))
    predicted = meta_model.held_out_predictions(features, won, family, reselect=True)
    assert (predicted == won).mean() < 0.7
    # Each row is missing from exactly one selection: that of its own fold.
    assert set(pd.Series(np.concatenate(seen)).value_counts()) == {len(seen) - 1}
    unaware = meta_model.held_out_predictions(features, won, pd.Series(family.index), False)
    assert (unaware == won).mean() > 0.9


def test_the_selection_keeps_the_most_variable_member_of_each_cluster():
    features = metafeatures().assign(
        constant=1.0, with_gap=[np.nan, *range(59)], with_outlier=[900.0, *range(59)]
    )
    selection = meta_model.select(features)
    assert sorted(selection.chosen) == sorted(PAPER_SIX)
    assert not {"constant", "with_gap", "with_outlier"} & {*selection.clusters.index}


def test_a_tree_splits_where_each_rival_starts_to_lose():
    features = pd.DataFrame({"x": np.arange(30.0), "noise": np.arange(30) % 2})
    wins = pd.DataFrame({"weak": features["x"] >= 8, "strong": features["x"] >= 20})
    leaves = [node for node in meta_model.decision_tree(features, wins) if node.is_leaf]
    assert [(n.datasets, *n.wins) for n in leaves] == [(8, 0, 0), (12, 12, 0), (10, 10, 10)]
    assert leaves[-1].rule[-1] == "x > 19.5"


def test_balanced_accuracy_agrees_with_scikit_learn():
    wins, predicted = np.random.default_rng(0).random((2, 40, 3)) < 0.3
    expected = np.mean([balanced_accuracy_score(wins[:, t], predicted[:, t]) for t in range(3)])
    assert meta_model.balanced_accuracy(wins, predicted) == pytest.approx(expected)


def test_it_says_what_is_missing(tmp_path):
    def advice(section):
        return next(block for block in section.blocks if isinstance(block, Advice))

    leads = pd.Series(0.1, NAMES)
    assert "every dataset" in advice(analyse(tmp_path / "1", metafeatures(), leads)).text
    assert "fetch" in advice(analyse(tmp_path / "2", metafeatures()[:5], leads)).command
    few = evidence_of(tmp_path / "3", runs("sslae", 0.5), runs("slae", 0.4))
    assert "experiment=study" in advice(when_it_works(few)).command
