"""Old and new runs are never mixed."""

import pytest

from sslbench.analysis.runs import changes
from sslbench.analysis.sections.coverage import coverage, notices
from tests.analysis.made_up import evidence_of, runs, tables_of


def test_only_the_newest_revision_counts(tmp_path):
    evidence = evidence_of(
        tmp_path,
        runs("x", 0.1, "a", revision="9"),
        runs("x", 0.9, "b", revision="10", day=1),
        runs("x", None, "c", revision="11", day=2, status="failed"),
    )
    assert evidence.headline.datasets == ["b"]
    assert "x: 4 runs of an older revision" in notices(evidence)[-1]


@pytest.mark.parametrize(
    ("protocol", "revision", "is_kept"),
    [
        ("strict", "1 torch=2.14.0", True),
        ("paper", "1 torch=2.14.0", False),
        ("strict", "2 torch=2.13.0", False),
        ("strict", "1 tabm=0.1 torch=2.14.0", False),
    ],
)
def test_only_torch_may_differ_and_only_between_protocols(tmp_path, protocol, revision, is_kept):
    evidence = evidence_of(
        tmp_path,
        runs("x", 0.1, "a", revision="1 torch=2.13.0"),
        runs("x", 0.9, "b", revision=revision, protocol=protocol, day=1),
    )
    assert evidence.left_out == ([] if is_kept else ["x: 4 runs of an older revision"])


def test_only_the_newest_copy_of_a_table_counts(tmp_path):
    evidence = evidence_of(
        tmp_path, runs("x", 0.1), runs("y", 0.9, "a", data_checksum="new", day=1)
    )
    assert evidence.left_out == ["a: 4 runs on an older copy of the table"]
    assert evidence.scores()["x"].dropna().index.unique("data").tolist() == ["b"]


def test_a_variant_goes_with_the_defaults_that_it_was_made_from(tmp_path):
    evidence = evidence_of(
        tmp_path,
        runs("x", 0.1, "a", settings={"rate": 1, "net": {"depth": 1}}),
        runs("x", 0.2, variant="net.depth=2", settings={"rate": 1, "net": {"depth": 2}}),
        runs("x", 0.3, variant="net.depth=3", settings={"rate": 2, "net": {"depth": 3}}, day=1),
        runs("x", 0.4, "b", settings={"rate": 2, "net": {"depth": 1}}, day=2),
    )
    assert evidence.scores().mean().to_dict() == {"x": 0.4, "x[net.depth=3]": 0.3}
    assert evidence.left_out == ["x: 12 runs with older default settings"]


def test_a_protocols_defaults_bind_all_methods(tmp_path):
    evidence = evidence_of(
        tmp_path,
        runs("x", 0.1, splitting={"test_share": 0.5}),
        runs("y", 0.2, splitting={"test_share": 0.3}, day=1),
    )
    assert evidence.methods == ["y"]


def test_a_variant_is_split_between_changes_and_not_inside_values():
    assert changes("a=[1,2],b.c=x,tuned,tuning.trials=3,~d") == [
        *("a=[1,2]", "b.c=x", "tuned", "tuning.trials=3", "~d")
    ]


def test_failures_are_listed_by_cause(tmp_path):
    evidence = evidence_of(
        tmp_path,
        runs("x", 0.5),
        runs("y", None, status="failed", error="out of memory"),
        runs("x", None, budgets=[9000], status="skipped", error="too many labels"),
    )
    table = tables_of(coverage(evidence))["failures"]
    assert table[["runs", "methods", "cause"]].to_numpy().tolist() == [
        [8, "y", "out of memory"],
        [4, "x", "too many labels"],
    ]
