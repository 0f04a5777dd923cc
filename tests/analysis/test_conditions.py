"""What the unlabelled rows give under each condition, against planted effects."""

import pytest
from scipy import stats

from scripts.findings.conditions import chosen_labels
from scripts.findings.conditions import conditions as findings_table
from sslbench.analysis.document import Advice
from sslbench.analysis.sections.conditions import conditions
from sslbench.cli.report import main
from tests.analysis.made_up import evidence_of, runs, stored, tables_of

SPREAD = {"a": -0.01, "b": 0.0, "c": 0.01}
# For each condition: the control's score, and what the unlabelled rows add to it.
PLANTED = {
    "": (0.7, 0.02),
    "label_noise=0.3": (0.5, -0.03),
    "unlabeled=1000": (0.7, 0.015),
    "unlabeled=30": (0.7, 0.0),
    "labels=random": (0.68, 0.02),
    "labels=chosen": (0.75, 0.01),
    "foreign_rows=0.01": (0.9, 0.01),
    "foreign_rows=1.0": (0.88, -0.04),
}


def planted():
    for condition, (score, gain) in PLANTED.items():
        change = f"protocol.{condition}" * bool(condition)
        grid = {"data": "abc", "budgets": [100], "protocol": "strict"}
        yield runs("scarf", lambda d, *_, s=score + gain: s + SPREAD[d], variant=change, **grid)
        yield runs("scarf", score, variant=f"{change},uses_unlabeled=false".lstrip(","), **grid)
    # Runs that no condition has must not enter the baseline.
    yield runs("scarf", 0.1, "z", [100], protocol="strict")
    yield runs("scarf", 0.9, "z", [100], protocol="strict", variant="uses_unlabeled=false")


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    return evidence_of(tmp_path_factory.mktemp("results"), *planted())


@pytest.mark.parametrize(
    ("key", "gains", "changes"),
    [
        ("label_noise", [2, -3], [-20]),
        ("unlabeled", [0, 1.5, 2], [0, 0]),
        ("labels", [2, 1, 2], [5, -2]),
        ("foreign_rows", [1, -4], [-2]),
    ],
)
def test_gains_and_changes_are_the_planted_ones(evidence, key, gains, changes):
    table = tables_of(conditions(evidence))[f"condition_{key}"]
    assert list(table["from unlabelled rows: gain"]) == pytest.approx(gains)
    assert list(table["control: change"].dropna()) == pytest.approx(changes)
    margin = stats.t.ppf(0.975, 2) * stats.sem([-1, 0, 1])
    assert table["from unlabelled rows: gain (95% margin)"].to_numpy() == pytest.approx(margin)


def test_the_findings_have_the_conditions_and_what_chosen_labels_are_worth(evidence):
    table = findings_table(evidence).set_index("Condition")
    assert table.loc["`label_noise=0.3`"].tolist() == ["−3.0 (−5.5 to −0.5)", "3 × 2"]
    assert table.index[0] == "default" and len(table) == len(PLANTED)
    means = [cell.split()[0] for cell in chosen_labels(evidence).iloc[0]]
    assert means == ["`scarf`", "72.0", "+2.0", "+4.0", "+5.0", "+7.0", "+3.0", "3"]


def test_a_method_without_a_control_or_a_baseline_still_shows(tmp_path):
    noisy = runs("mlp", 0.4, variant="protocol.label_noise=0.2")
    stored(tmp_path, runs("mlp", 0.5), noisy, runs("mlp", 0.4, variant="protocol.foreign_rows=0.5"))
    assert main([str(tmp_path)]) == 0
    assert "−10.0 ± 0.0" in (tmp_path / "report/tables/condition_label_noise.md").read_text(
        "utf-8"
    ).replace("*", "")
    assert (tmp_path / "report/figures/condition_foreign_rows.pdf").exists()


def test_without_the_runs_it_says_what_to_run(tmp_path):
    [advice] = conditions(evidence_of(tmp_path, runs("sslae", 0.5))).blocks
    assert isinstance(advice, Advice) and "experiment=conditions" in advice.command
