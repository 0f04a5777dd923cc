"""The papers' side studies: the reconstruction weight, tuning, and the thesis's experiment."""

import pandas as pd

from sslbench.analysis.comparison import RUN, Comparison, common_ground
from sslbench.analysis.document import Block, Column, ReportTable, Section
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.metrics import METRICS
from sslbench.analysis.runs import settings
from sslbench.analysis.sections.columns import is_best, rank_column, score_columns
from sslbench.analysis.sections.duels import bayesian_table, duels_of, lead_table
from sslbench.wording import budget_name, count_range, listing

THESIS_METHOD = "learned_augment"
THESIS_BUDGET = 0.1
ABLATIONS = {"unlabeled_weight": "lambda_u=0", "contrastive_weight": "lambda_dcl=0"}
LONG_MLP = "as many steps"  # the method's classifier alone, trained on the labelled rows


def side_studies(evidence: Evidence) -> Section:
    blocks = [*_lambda_study(evidence), *_tuning_study(evidence), *_thesis_study(evidence)]
    return Section("studies", "λ, tuning and the thesis", blocks)


def _lambda_study(evidence: Evidence) -> list[Block]:
    names = [name for name in evidence.lambdas if name in evidence.scores()]
    if len(names) < 2:
        text = "The λ study needs SSLAE with more than one reconstruction weight."
        return [evidence.advice(text, "experiment=lambda")]
    shared = common_ground(evidence.scores()[names].dropna(how="all"))
    comparison = Comparison(shared, evidence.metric).complete()
    names = [name for name in names if name in comparison.methods]
    columns = [
        Column("λ", map(evidence.lambdas.get, names), "g"),
        *score_columns(comparison, names),
    ]
    title = "SSLAE by the weight λ of its reconstruction loss"
    return [ReportTable("lambda_study", title, evidence.covers(comparison), columns)]


def _tuning_study(evidence: Evidence) -> list[Block]:
    scores = evidence.scores()
    tuned = {method: name for method, name in evidence.tuned.items() if {method, name} <= {*scores}}
    duels = duels_of(evidence, [(variant, name) for name, variant in tuned.items()])
    if not duels:
        text = "The tuning study needs a method both tuned and with its default settings."
        return [evidence.advice(text, "experiment=tuning")]
    paired = pd.DataFrame({duel.rival: duel.comparison.scores[duel.method] for duel in duels})
    after = Comparison(common_ground(paired), evidence.metric).complete()
    before = Comparison(scores.reindex_like(after.scores), evidence.metric)
    names = before.methods
    sides = {"tuned": after, "default": before}
    columns = [
        Column("method", names),
        *(c for side, comparison in sides.items() for c in score_columns(comparison, names, side)),
        *(
            rank_column(budget_name(budget), ranks, f"{side}: mean rank")
            for side, comparison in sides.items()
            for budget, ranks in comparison.mean_ranks[names].iterrows()
        ),
    ]
    note = f"Covers {after.coverage}. {evidence.failures([*names, *map(tuned.__getitem__, names)])}"
    blocks: list[Block] = [
        ReportTable(
            "tuning", f"Tuned against default settings: {evidence.metric.label}", note, columns
        ),
        lead_table(evidence, "tuning_gain", "What tuning adds", duels),
    ]
    champion = tuned.get(evidence.own or "") or tuned.get("sslae") or tuned[after.methods[0]]
    if duels := duels_of(
        evidence, [(name, champion) for name in tuned.values() if name != champion]
    ):
        title = f"Bayesian test against {champion}"
        blocks.append(bayesian_table(evidence, "tuning_bayesian", title, duels))
    return blocks


def thesis_runs(evidence: Evidence) -> pd.DataFrame:
    """The runs of the thesis's experiment, each with its `ablation`, which is "" for none.

    The thesis changes settings from dataset to dataset, so a variant alone does not tell them
    apart. Where a dataset has several variants for one row, the newest stands for it.
    """
    runs = evidence.scored.query("protocol == 'thesis' and budget == @THESIS_BUDGET")
    ablations = {
        params: ",".join(
            ablation
            for weight, ablation in ABLATIONS.items()
            if settings(params).get(f"method.{weight}") == 0
        )
        for params in runs["params"].unique()
    }
    ablation = runs["params"].map(ablations).where(runs["method"] == THESIS_METHOD, "")
    is_long = (runs["method"] == "mlp") & runs["variant"].str.contains("min_epoch_steps=")
    runs = runs.assign(ablation=ablation.mask(is_long, LONG_MLP)).sort_values("created")
    newest = runs.groupby(["data", "method", "ablation"])["variant"].transform("last")
    return runs[runs["variant"] == newest]


def _thesis_study(evidence: Evidence) -> list[Block]:
    runs = thesis_runs(evidence)
    if runs.empty:
        text = "The thesis's tables need runs under its protocol, with 10% of the labels."
        return [evidence.advice(text, "experiment=thesis")]
    whole = runs[runs["ablation"] == ""]
    own = runs[(runs["method"] == THESIS_METHOD) | (runs["ablation"] == LONG_MLP)]
    blocks: list[Block] = []
    if not whole.empty:
        whole = whole.assign(row=whole["method"])
        blocks.append(_accuracies(evidence, "thesis", "The thesis's experiment", whole))
    if (own["ablation"] == "").all():
        text = f"The thesis's ablations need {THESIS_METHOD} with a loss weight of 0."
        return [*blocks, evidence.advice(text, "experiment=thesis")]
    own = own.assign(
        row=own["ablation"].replace({"": "all three losses", LONG_MLP: f"mlp, {LONG_MLP}"})
    )
    title = f"{THESIS_METHOD} without some of its losses"
    return [*blocks, _accuracies(evidence, "thesis_ablation", title, own)]


def _accuracies(evidence: Evidence, name: str, title: str, runs: pd.DataFrame) -> ReportTable:
    metric, rows = METRICS["accuracy"], sorted(runs["row"].unique())
    columns, seeds = [Column("method", rows)], []
    for data, part in runs.groupby("data"):
        scores = common_ground(part.pivot(index=RUN, columns="row", values=metric.column))
        scores = scores.reindex(columns=rows) * metric.scale
        means = scores.mean()
        columns.append(Column(data, means, ".2f", metric.label, scores.std(), is_best(means, 1)))
        seeds.append(f"{count_range([len(scores)], 'seed')} on {data}")
    attempted = evidence.runs[evidence.runs["method"].isin(runs["method"])]["name"].unique()
    note = (
        f"Test accuracy with {budget_name(THESIS_BUDGET)} of the training rows labelled, ± the "
        f"deviation over seeds. Covers {listing(seeds)}. {evidence.failures(attempted, 'thesis')}"
    )
    changed = runs[runs["variant"] != ""][["name", "data"]].drop_duplicates()
    if not changed.empty:
        note += f" Changed settings: {listing(sorted(changed['name'] + ' on ' + changed['data']))}."
    return ReportTable(name, title, note, columns)
