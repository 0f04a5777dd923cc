"""Means, ranks and coverage, against answers worked out by hand."""

import numpy as np
import pytest
from scipy import stats

from sslbench.analysis.comparison import performance_areas
from sslbench.analysis.metrics import METRICS
from sslbench.analysis.roles import controls, method_files
from sslbench.analysis.sections.cost import cost
from sslbench.analysis.sections.datasets import datasets
from sslbench.analysis.sections.duels import against_baseline
from sslbench.analysis.sections.leaderboard import leaderboard
from sslbench.analysis.sections.unlabeled import unlabeled_rows
from tests.analysis.made_up import AUPRC, evidence_of, noise, runs, tables_of


def test_each_dataset_weighs_the_same_however_many_seeds_it_has(tmp_path):
    three_seeds = runs("m", lambda d, b, s: 0.5 + 0.1 * s, ["a"], [50], range(3))
    two_seeds = runs("m", lambda d, b, s: 0.8 + 0.2 * s, ["b"], [50], range(2))
    table = tables_of(leaderboard(evidence_of(tmp_path, three_seeds, two_seeds)))["ranking"]
    assert table.loc["m", "macro AUPRC × 100: 50"] == pytest.approx((60 + 90) / 2)
    assert table.loc["m", "macro AUPRC × 100: 50 (deviation)"] == pytest.approx((10 + 200**0.5) / 2)
    assert "2 datasets × 2 to 3 seeds" in table.attrs["note"]


def test_tied_methods_share_their_ranks_even_if_rounding_parts_them(tmp_path):
    evidence = evidence_of(
        tmp_path,
        runs("x", lambda d, b, s: (0.1, 0.2)[s] if d == "a" else 0.9),  # 0.15000000000000002
        runs("y", lambda d, b, s: 0.15 if d == "a" else 0.5),
        runs("z", lambda d, b, s: 0.1 if d == "a" else 0.7),
    )
    assert evidence.headline.mean_ranks.loc[50].to_dict() == {"x": 1.25, "y": 2.25, "z": 2.5}
    assert evidence.headline.methods == ["x", "z", "y"]


def test_a_lower_log_loss_wins(tmp_path):
    evidence = evidence_of(
        tmp_path, runs("high", 0.9), runs("low", 0.2), metric="log_loss", against="high"
    )
    assert evidence.headline.methods == ["low", "high"]
    assert tables_of(against_baseline(evidence))["leads"].loc["low", "lead in nats: 50"] == 0.7


@pytest.mark.parametrize(
    "unfinished",
    [
        {"data": "a"},
        {"data": "abcd"},  # nearly all
        {"data": "abcde", "budgets": [50]},
        {"data": "z"},
    ],
)
def test_an_unfinished_method_leaves_the_headline_alone(tmp_path, unfinished):
    finished = runs("x", noise(0.6), "abcde"), runs("y", noise(0.6, 1), "abcde")
    before = evidence_of(tmp_path / "before", *finished)
    after = evidence_of(tmp_path / "after", *finished, runs("late", 0.99, **unfinished))
    assert after.headline.scores.equals(before.headline.scores)


def test_a_stray_dataset_does_not_empty_the_headline(tmp_path):
    grids = runs("x", 0.5, "abcde"), runs("y", 0.6, "abcd"), runs("z", 0.7, "abcd")
    table = tables_of(leaderboard(evidence_of(tmp_path, *grids)))["ranking"]
    assert list(table.index) == ["z", "y", "x"]
    assert "Too few runs to count: e." in table.attrs["note"]


def test_a_score_has_all_of_its_seeds_and_a_lead_those_that_the_pair_shares(tmp_path):
    levels = {"a": 0.0, "b": 0.1, "c": 0.3}
    best = runs("mlp", lambda data, _, seed: 0.5 + 0.2 * seed + levels[data], levels)
    evidence = evidence_of(tmp_path, best, runs("catboost", 0.4, levels, seeds=[0]))
    table = tables_of(leaderboard(evidence))["leaderboard_50"]
    margin = stats.t.ppf(0.975, 2) * stats.sem([0, 10, 30])
    assert table.iloc[0, :2].tolist() == pytest.approx([60 + 40 / 3, margin])
    assert table.iloc[1, 2:5].tolist() == pytest.approx([-10 - 40 / 3, margin, "can't tell"])
    assert table["seeds"].tolist() == [2, 1]


def test_labels_beyond_the_budget_are_pointed_out(tmp_path):
    evidence = evidence_of(
        tmp_path,
        runs("outside", 0.5, budgets=[50], n_labeled=50, n_val=400),
        runs("inside", 0.5, budgets=[50], n_labeled=40, n_val=10),
        runs("tree", 0.5, budgets=[50], n_labeled=50, n_val=0),
    )
    table = tables_of(leaderboard(evidence))["leaderboard"]
    assert table["extra labels"].to_dict() == {"outside": "yes", "inside": "no", "tree": "no"}


def test_controls_and_variants_show_on_request(tmp_path):
    methods, extras = {"sslae", "xgboost", "xgboost_self_training"}, {"slae_matched", "sslae[a=1]"}
    grids = [runs(name, 0.5) for name in (*methods, "slae_matched")]
    tables = tables_of(
        leaderboard(evidence_of(tmp_path, *grids, runs("sslae", 0.9, variant="a=1")))
    )
    assert {*tables["leaderboard"].index} == methods
    assert {*tables["leaderboard_with_controls"].index} == methods | extras


def test_under_strict_a_run_that_saw_only_its_labels_counts_as_it_is(tmp_path):
    evidence = evidence_of(
        tmp_path,
        runs("mlp", 0.6, protocol="strict", n_val=10, n_unlabeled=0),
        runs("mlp", 0.7, n_val=400, n_unlabeled=0),
        runs("xgboost", 0.8, n_val=0, n_unlabeled=0),
        runs("blend", 0.9, n_val=0, n_unlabeled=900),
        runs("blend", 0.9, n_val=0, n_unlabeled=0, variant="uses_unlabeled=false"),
        protocol="strict",
    )
    assert evidence.headline.means.loc[50].to_dict() == {"mlp": 0.6, "xgboost": 0.8}


def test_tests_are_against_ones_own_method_else_the_best(tmp_path):
    assert evidence_of(tmp_path, runs("sslae", 0.5), runs("mlp", 0.6)).baseline == "mlp"
    evidence = evidence_of(tmp_path, runs("mine", 0.1))
    assert (evidence.baseline, evidence.pair) == ("mine", ("mine", "mlp"))


def test_protocols_never_meet(tmp_path):
    evidence = evidence_of(
        tmp_path,
        runs("x", 0.5, "abc"),
        runs("x", 0.7, protocol="strict"),
        runs("y", 0.9, "a", variant="depth=[1,2],protocol.test_share=0.2"),
    )
    assert evidence.protocols == ["paper", "strict", "paper[test_share=0.2]"]
    tables = [t for name, t in tables_of(leaderboard(evidence)).items() if "ranking" in name]
    scores = [table["macro AUPRC × 100: 50"].to_dict() for table in tables]
    assert scores == [{"x": 50}, {"x": 70}, {"y[depth=[1,2]]": 90}]


def test_performance_area_is_the_trapezoid_between_two_curves(tmp_path):
    lead = {"a": {50: 0.1, 100: 0.02, 200: -0.04}, "b": {50: -0.01, 100: -0.01, 200: -0.01}}
    evidence = evidence_of(
        tmp_path,
        runs("x", lambda d, b, s: 0.5 + lead[d][b], "ab", (50, 100, 200)),
        runs("x", 0.9, "c", (50, 100)),  # a shorter curve has no comparable area
        runs("y", 0.5, "abc", (50, 100, 200)),
    )
    areas = performance_areas(evidence.scores(), "x", "y", AUPRC)
    assert areas.to_dict() == pytest.approx({"a": 50 * 0.06 + 100 * -0.01, "b": -1.5})
    assert performance_areas(evidence.scores(), "x", "y", METRICS["log_loss"]).equals(-areas)


def test_wins_ties_and_losses_respect_the_rope(tmp_path):
    scores = {"a": 0.53, "b": 0.52, "c": 0.51, "d": 0.495, "e": 0.4}
    grids = runs("sslae", 0.5, scores), runs("mlp", lambda d, b, s: scores[d], scores)
    row = tables_of(against_baseline(evidence_of(tmp_path, *grids, against="sslae")))[
        "wins_and_losses"
    ].loc["mlp"]
    assert [row[f"50 labels: {outcome}"] for outcome in ("won", "tied", "lost")] == [2, 2, 1]


def test_one_dataset_is_compared_over_seeds_and_says_so(tmp_path):
    grids = (
        runs(m, noise(level), "a", seeds=range(8)) for m, level in (("sslae", 0.5), ("x", 0.7))
    )
    section = against_baseline(evidence_of(tmp_path, *grids, against="sslae"))
    table = tables_of(section)["bayesian"]
    assert table.loc["x", "50 labels: better"] > 0.99
    assert "over seeds" in table.attrs["note"]
    assert "over the seeds of a single dataset, sslae is beaten by x" in section.findings[0]


def test_a_method_meets_the_control_that_its_file_names(tmp_path):
    grids = runs("sslae", 0.7), runs("slae_matched", 0.68), runs("slae", 0.6)
    by_settings = runs("scarf", 0.5), runs("scarf", 0.51, variant="uses_unlabeled=false")
    table = tables_of(unlabeled_rows(evidence_of(tmp_path, *grids, *by_settings)))["unlabeled_rows"]
    assert table["lead in points: 50"].to_dict() == pytest.approx({"sslae": 2, "scarf": -1})


def test_of_two_spellings_the_control_is_the_one_in_the_file(configs):
    exact, other = "vat[unlabeled_weight=0.0]", "vat[unlabeled_weight=0]"
    for names in (["vat", exact, other], ["vat", other, exact]):
        assert controls(names, method_files(names, configs)) == {"vat": exact}


def test_findings_pass_over_a_method_that_has_barely_begun(tmp_path):
    grids = runs("sslae", 0.5, "abcdef"), runs("mlp", 0.4, "abcdef")
    evidence = evidence_of(tmp_path, *grids, runs("vat", 0.9, "a", seeds=range(9)))
    findings = " ".join(against_baseline(evidence).findings)
    assert "on 6 datasets, sslae beats mlp" in findings
    assert "vat" not in findings


def test_run_times_are_sorted_by_time_and_not_by_their_rank(tmp_path):
    uneven = [
        row | {"fit_seconds": 90.0 if row["data"] == "c" else 0.1} for row in runs("x", 0.5, "abc")
    ]
    table = tables_of(cost(evidence_of(tmp_path, uneven, runs("y", 0.6, "abc"))))["run_times"]
    assert table["seconds per run: 50"].to_dict() == pytest.approx({"y": 1, "x": 90.2 / 3})
    assert list(table.index) == ["y", "x"]


def test_a_dataset_has_every_method_that_ran_there_with_all_its_seeds(tmp_path):
    grids = runs("x", lambda d, b, s: 0.5 + 0.2 * s), runs("half", 0.9, "a", [100], [0])
    tables = tables_of(datasets(evidence_of(tmp_path, *grids)))
    columns = ["macro AUPRC × 100: 100", "macro AUPRC × 100: 100 (deviation)"]
    for table in (tables["dataset_1"], tables["scores_by_dataset"].loc["a"]):
        np.testing.assert_allclose(table[columns], [[60, 200**0.5], [90, np.nan]])


def test_the_ranking_is_checked_without_leaks_and_with_each_family_once(tmp_path):
    # x wins on two leaking tables of one family and on two car tables; y wins on the other two.
    names = ["cardiotocogramy3", "cardiotocogramy10", "car", "car_evaluation", "abalone", "german"]
    x = runs("x", lambda d, b, s: 0.9 if d.startswith("car") else 0.1, names)
    section = datasets(evidence_of(tmp_path, x, runs("y", 0.5, names)))
    ranks = tables_of(section)["robustness"].loc["x"].rename(lambda h: h.split(": ")[1])
    assert ranks.to_dict() == pytest.approx(
        {
            "all datasets (6)": 8 / 6,
            "no leaks (4)": 1.5,
            "few duplicates (6)": 8 / 6,
            "each family once (4)": 1.5,
            "all three (3)": np.mean([1, 2, 2]),
        }
    )
    assert section.findings[0].startswith(
        "Without 2 leaking datasets, and with each family counted once, y leads"
    )
