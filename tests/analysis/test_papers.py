"""The side studies, and our numbers beside the published ones."""

import pytest

from sslbench.analysis.published import methods_of, published
from sslbench.analysis.sections.paper import beside_the_paper
from sslbench.analysis.sections.studies import side_studies
from sslbench.data.catalog import catalog
from tests.analysis.made_up import evidence_of, runs, tables_of

DATA = ("abalone", "car", "german")


def sslae(weight, score):
    variant = "" if weight == 0.5 else f"reconstruction_weight={weight}"
    return runs("sslae", score, DATA, variant=variant, settings={"reconstruction_weight": weight})


def thesis(method, score, data, **changed):
    variant = ",".join(f"{key}={value}" for key, value in sorted(changed.items()))
    settings = {"unlabeled_weight": 150, "contrastive_weight": 0.5} | changed
    return runs(method, score, [data], [0.1], protocol="thesis", variant=variant, settings=settings)


@pytest.mark.parametrize("table", ["1", "6", "9"])
def test_the_published_ranks_add_up(table):
    ranks = published(table).query("measure == 'rank'").groupby(["variant", "budget"])["value"]
    methods = len(methods_of(table))
    assert list(ranks.sum()) == pytest.approx([methods * (methods + 1) / 2] * len(ranks), abs=0.05)


def test_ours_is_the_papers_metric_on_the_papers_datasets(tmp_path):
    evidence = evidence_of(
        tmp_path,
        runs("sslae", 0.1, DATA, auprc_paper=0.7),
        runs("sslae", 0.1, ["my_file"]),
        runs("catboost", 0.1, DATA[:2], seeds=[0], auprc_paper=0.8),
    )
    tables = tables_of(beside_the_paper(evidence))
    columns = ["50 labels: ours", "50 labels: paper", "50 labels: Δ"]
    rows = tables["paper_table_9_auprc"][[*columns, "covers: datasets", "covers: seeds"]]
    assert list(rows.loc["sslae"]) == pytest.approx([70, 69.3, 0.7, 3, 2])
    assert list(rows.loc["catboost"]) == pytest.approx([80, 76.3, 3.7, 2, 1])
    assert tables["paper_table_10_p_better_than_sslae"].loc["catboost", columns[0]] > 0.9
    assert tables["paper_datasets_won"].loc["catboost"].tolist()[:2] == pytest.approx(
        [0, 1300 / 90]
    )
    assert "paper_table_9_rank" not in tables  # two methods' ranks say nothing about nine


def test_ranks_are_taken_among_the_methods_of_the_papers_table(tmp_path):
    grids = [runs(m, 0.9 if m == "sslae" else 0.5, DATA) for m in methods_of("1")]
    tables = tables_of(beside_the_paper(evidence_of(tmp_path, *grids, runs("catboost", 1.0, DATA))))
    ranks = tables["paper_table_1_rank"]["50 labels: ours"]
    assert (ranks["sslae"], ranks["slae"]) == (1, 5)


def test_an_unfinished_budget_is_marked_and_leaves_the_agreement_alone(tmp_path):
    study = [name for name, dataset in catalog().items() if dataset.study == "sslae"]
    whole = runs("sslae", 0.7, study, [50], [0])
    before = beside_the_paper(evidence_of(tmp_path / "a", whole))
    after = beside_the_paper(evidence_of(tmp_path / "b", whole, runs("sslae", 0.1, DATA, [100])))
    assert after.findings == before.findings != []
    assert "For sslae, on far fewer" in tables_of(after)["paper_table_1_auprc"].attrs["note"]


def test_the_caption_blames_the_datasets_only_for_a_method_that_lacks_them(tmp_path):
    study = [name for name, dataset in catalog().items() if dataset.study == "sslae"]
    grids = [runs(m, 0.5, study, [50], [0]) for m in ("sslae", "tabnet")]
    evidence = evidence_of(tmp_path, *grids, runs("ft_transformer", 0.5, DATA, [50], [0]))
    note = tables_of(beside_the_paper(evidence))["paper_table_1_auprc"].attrs["note"]
    assert "few settings for tabnet" in note and "For ft_transformer, on far fewer" in note
    assert "mostly tells" not in note


def test_the_lambda_study_has_its_own_table(tmp_path):
    evidence = evidence_of(tmp_path, sslae(1.0, 0.3), sslae(0.5, 0.7), sslae(0, 0.6))
    assert evidence.methods == ["sslae"]
    table = tables_of(side_studies(evidence))["lambda_study"]
    assert list(table["macro AUPRC × 100: 50"].items()) == [(0, 60), (0.5, 70), (1, 30)]
    beside = tables_of(beside_the_paper(evidence))["paper_table_3_auprc"]["50 labels: Δ"]
    assert beside.to_dict() == pytest.approx({"λ = 0.0": -9.2, "λ = 0.5": 0.7, "λ = 1.0": -7.3})


def test_tuned_and_default_are_compared_on_the_tuned_runs(tmp_path):
    def default(data, budget, seed):
        return 0.1 if data == "german" else 0.6

    evidence = evidence_of(
        tmp_path,
        *(runs(method, default, DATA) for method in ("sslae", "slae")),
        runs("sslae", 0.65, DATA[:2], variant="tuned"),
        runs("slae", 0.8, DATA[:2], variant="tuned,tuning.trials=5"),
    )
    assert sorted(evidence.methods) == ["slae", "sslae"]
    tables = tables_of(side_studies(evidence))
    row = tables["tuning"].loc["sslae"]
    assert list(row[["tuned: 50", "default: 50", "tuned: mean rank: 50"]]) == [65, 60, 2]
    assert tables["tuning_bayesian"]["50 labels: better"].item() > 0.9
    beside = tables_of(beside_the_paper(evidence))
    assert beside["paper_table_6_auprc"].loc["sslae[tuned]", "50 labels: paper"] == 65.1
    assert beside["paper_table_7_p_rope"]["50 labels: paper"].item() == 0.6885


def test_the_thesis_knows_its_ablations_whatever_else_a_dataset_changes(tmp_path):
    evidence = evidence_of(
        tmp_path,
        thesis("learned_augment", 0.84, "adult", unlabeled_weight=125),
        thesis("learned_augment", 0.83, "adult", unlabeled_weight=0),
        thesis("learned_augment", 0.82, "adult", unlabeled_weight=125, contrastive_weight=0.0),
        thesis("learned_augment", 0.98, "mnist"),
        thesis("mlp", 0.93, "mnist"),
        thesis("mlp", 0.81, "adult", min_epoch_steps=235),
    )
    tables = tables_of(side_studies(evidence))
    assert tables["thesis"]["accuracy × 100: mnist"].to_dict() == {"learned_augment": 98, "mlp": 93}
    assert tables["thesis_ablation"]["accuracy × 100: adult"].to_dict() == {
        "all three losses": 84,
        "lambda_dcl=0": 82,
        "lambda_u=0": 83,
        "mlp, as many steps": 81,
    }
    beside = tables_of(beside_the_paper(evidence))["thesis_beside_ours"]
    assert list(beside["accuracy × 100: Δ"]) == pytest.approx([-0.69, 0.17, 0.02, -0.42, -1.89])
