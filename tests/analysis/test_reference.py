"""`report --with-reference`."""

import re

import pandas as pd
import pytest

from sslbench.analysis.evidence import Evidence
from sslbench.analysis.metrics import METRICS
from sslbench.analysis.sections.coverage import notices
from sslbench.analysis.sections.leaderboard import leaderboard
from sslbench.cli.report import main
from sslbench.paths import CONF_DIR, REFERENCE_DIR
from sslbench.study.store import Store
from tests.analysis.made_up import page_of, runs, stored, tables_of

LEVELS = {"a": 0.5, "b": 0.7, "c": 0.1}


@pytest.fixture
def beside_the_reference(tmp_path):
    def score(data, budget, seed):
        return LEVELS[data] + seed / 10

    reference = stored(
        tmp_path / "reference",
        runs("old", score, "abc", seeds=range(3)),
        runs("weak", 0.2, "abc", seeds=range(3)),
    )

    def evidence(*grids):
        own = stored(tmp_path, *grids) if grids else Store(tmp_path).read()
        return Evidence(tmp_path, own, METRICS["auprc_macro"], reference=reference)

    return evidence


def means(evidence):
    return tables_of(leaderboard(evidence))["ranking"]["macro AUPRC × 100: 50"].to_dict()


def test_a_new_method_meets_the_others_on_its_own_datasets(beside_the_reference):
    evidence = beside_the_reference(runs("new", 0.9, "ab", seeds=[2]))
    assert means(evidence) == pytest.approx({"new": 90, "old": 70, "weak": 20})
    assert "other splits" not in notices(evidence)[-1]


def test_without_runs_of_ones_own_the_whole_reference_counts(beside_the_reference):
    assert means(beside_the_reference()) == pytest.approx({"old": 160 / 3, "weak": 20})


def test_ones_own_score_replaces_the_references_but_ones_failure_does_not(beside_the_reference):
    evidence = beside_the_reference(
        runs("old", 0.4, "a", seeds=range(3), day=-5), runs("weak", None, "a", status="failed")
    )
    assert means(evidence) == pytest.approx({"old": 40, "weak": 20})


@pytest.mark.parametrize("column", ["data_checksum", "split_checksum"])
def test_another_copy_of_a_dataset_counts_and_is_marked(beside_the_reference, column):
    evidence = beside_the_reference(
        runs("new", 0.9, "a", day=1), runs("new", 0.9, "b", day=1, **{column: "reordered"})
    )
    assert means(evidence) == pytest.approx({"new": 90, "old": 70, "weak": 20})
    assert tables_of(leaderboard(evidence))["ranking"].attrs["note"].endswith("other splits: b.")
    assert "Your copy of b differs" in notices(evidence)[-1]


def test_two_revisions_of_a_method_are_not_mixed(beside_the_reference):
    evidence = beside_the_reference(
        runs("new", 0.9, "ab"), runs("old", 0.3, "a", revision="2", day=1)
    )
    assert evidence.scores()["old"].dropna().unique().tolist() == [0.3]
    assert evidence.left_out == ["old: 12 runs of an older revision"]


def test_a_table_that_the_reference_lacks_is_still_reported(beside_the_reference):
    evidence = beside_the_reference(runs("new", 0.9, ["mine"]))
    assert means(evidence) == pytest.approx({"new": 90})
    assert "The reference adds no run" in notices(evidence)[-1]


def test_the_shipped_runs_rank_a_new_method_and_are_not_copied(tmp_path):
    stored(tmp_path, runs("mine", 0.99, ["car", "letter"], seeds=[0]))
    assert main([str(tmp_path), "--with-reference", "--methods", "mine,blend, catboost"]) == 0
    tables = {path.stem: pd.read_csv(path) for path in tmp_path.glob("report/tables/*.csv")}
    assert list(tables["ranking"]["method"]) == ["mine", "blend", "catboost"]
    assert list(tables["leads"]["method"]) == ["blend", "catboost"]
    assert list(tables["unlabeled_rows"]["method"]) == ["blend"]
    assert {*tables["paper_table_9_auprc"]["method"]} == {"sslae", "catboost"}
    assert not re.search("xgboost|tabnet|fixmatch", page_of(tmp_path))
    # No copy of letter is at hand, so what the page knows of it is the reference's.
    assert "not available" not in page_of(tmp_path)
    assert {*Store(tmp_path).read()["method"]} == {"mine"}


def test_the_shipped_runs_have_the_methods_and_no_failure():
    shipped = Store(REFERENCE_DIR).read()
    assert {*shipped["status"]} <= {"ok", "skipped"}
    methods = {path.stem for path in CONF_DIR.glob("method/*.yaml")}
    need_weights = {"tabicl", "tabicl_self_training"}
    assert methods - need_weights <= {*shipped["method"]} <= methods
