"""Our numbers beside those that the papers print."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from sslbench.analysis.comparison import Comparison, performance_areas
from sslbench.analysis.document import Block, Column, ReportTable, Section, Tabs
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.meta_data import meta_data
from sslbench.analysis.metafeatures import PAPER_SIX
from sslbench.analysis.metrics import METRICS
from sslbench.analysis.published import PAPER_DATASETS, TUNING_DATASETS, published
from sslbench.analysis.sections.columns import coverage_columns
from sslbench.analysis.sections.duels import Duel
from sslbench.analysis.sections.studies import thesis_runs
from sslbench.data.catalog import catalog
from sslbench.wording import budget_name, count, count_range, listing

METRIC = METRICS["auprc_paper"]
MOST = 0.9  # of the paper's datasets; with fewer, a difference mostly tells which were run
TABLES = {
    "1": "the neural methods",
    "2": "the neural methods against SSLAE",
    "3": "the weight λ",
    "6": "tuned and default settings",
    "7": "the tuned methods against tuned SSLAE",
    "9": "the tree methods",
    "10": "the tree methods against SSLAE",
}
CAUSES = (
    "Known causes of Δ: the splits are not the paper's, some methods have fewer seeds, and of its "
    "datasets two have no public copy and a few only a near one."
)
READINGS = (
    "The paper gives no code and few settings for {}, so their stopping rows and batches are our "
    "reading of their libraries' defaults."
)
MEASURES = {
    "auprc": ("AUPRC × 100", ".1f"),
    "rank": ("mean rank", ".2f"),
    "p_better_than_sslae": ("probability of beating SSLAE", ".3f"),
    "p_rope": ("probability of practical equivalence", ".3f"),
}


class Match(NamedTuple):
    """A row of numbers by budget or dataset, theirs and ours, and the runs behind ours."""

    label: str
    theirs: pd.Series
    ours: pd.Series
    comparison: Comparison


def beside_the_paper(evidence: Evidence) -> Section:
    section = Section("paper", "Ours beside the papers'")
    scores = evidence.scores(
        "paper", METRIC.column, also=["sslae", evidence.tuned.get("sslae", "")]
    )
    study = [name for name, dataset in catalog().items() if dataset.study == "sslae"]
    scores = _on(scores, study)
    options: dict[str, list[Block]] = {}
    main_scores: dict[str, Match] = {}
    for table, subject in TABLES.items():
        covered = _on(scores, TUNING_DATASETS) if table in ("6", "7") else scores
        for measure, numbers in published(table).groupby("measure", sort=False):
            if matches := list(_matches(evidence, covered, measure, numbers)):
                what, spec = MEASURES[measure]
                title = f"Table {table}, {subject}: {what}"
                note = _note(evidence, table, matches)
                block = _table(f"paper_table_{table}_{measure}", title, note, matches, spec)
                options.setdefault(f"Table {table}", []).append(block)
            if table in ("1", "9") and measure == "auprc":
                main_scores |= {match.label: match for match in matches}
    options |= {"Meta-analysis": _meta_analysis(evidence, scores), "Thesis": _thesis(evidence)}
    options = {label: blocks for label, blocks in options.items() if blocks}
    if not options:
        text = "No stored run is one of the papers' experiments."
        section.blocks = [evidence.advice(text, "experiment=study")]
        return section
    section.blocks = [
        "Here AUPRC is the paper's own measure, auprc_paper: with two classes, that of the "
        "positive class alone. Δ is ours minus the paper's. A rank is shown only when every "
        "method of the paper's table has run. Run times come from other hardware and are not "
        "compared.",
        Tabs(options),
    ]
    section.findings = _agreement(list(main_scores.values()))
    return section


def _on(scores: pd.DataFrame, datasets: list[str] | tuple[str, ...]) -> pd.DataFrame:
    return scores[scores.index.isin(datasets, level="data")]


def _matches(
    evidence: Evidence, scores: pd.DataFrame, measure: str, numbers: pd.DataFrame
) -> Iterator[Match]:
    lambdas = {f"lambda={weight}": name for name, weight in evidence.lambdas.items()}

    def our_name(method: str, variant: str) -> str:
        if variant.startswith("lambda="):
            return lambdas.get(variant, variant)
        return evidence.tuned.get(method, "") if variant == "tuned" else method

    for (variant, method), row in numbers.groupby(["variant", "method"], sort=False):
        name, sslae = our_name(method, variant), our_name("sslae", variant)
        field = [our_name(other, variant) for other in numbers["method"].unique()]
        needed = {"auprc": [name], "rank": field}.get(measure, [name, sslae])
        theirs = row.set_index("budget")["value"]
        if not {*needed} <= {*scores}:
            continue
        comparison = Comparison(scores[needed][scores.index.isin(theirs.index, "budget")], METRIC)
        if not comparison:
            continue
        if measure == "auprc":
            ours = comparison.means[name] * METRIC.scale
        elif measure == "rank":
            ours = comparison.mean_ranks[name]
        elif len(comparison.datasets) > 1:
            verdicts = Duel(name, sslae, comparison).verdicts
            ours = verdicts["equivalent" if measure == "p_rope" else "better"]
        else:
            continue  # the paper's test is over datasets
        label = variant.replace("lambda=", "λ = ") if variant in lambdas else name
        by_budget = [s.rename(lambda b: f"{budget_name(b)} labels") for s in (theirs, ours)]
        yield Match(label, by_budget[0], by_budget[1], comparison)


def _note(evidence: Evidence, table: str, matches: list[Match]) -> str:
    theirs = len(TUNING_DATASETS) if table in ("6", "7") else PAPER_DATASETS
    note = f"The paper's numbers rest on {theirs} datasets × 10 seeds."
    few = [m.label for m in matches if min(m.comparison.dataset_counts) < MOST * theirs]
    if all(max(m.comparison.dataset_counts) < MOST * theirs for m in matches):
        note += " Ours rest on far fewer datasets, so Δ mostly tells which were run."
    else:
        note += f" {CAUSES}"
        if read := [match.label for match in matches if match.label.startswith(("vime", "tabnet"))]:
            note += f" {READINGS.format(listing(read))}"
        if few:
            note += f" For {listing(few)}, on far fewer datasets at some or all budgets, "
            note += "Δ also tells which were run."
    methods = dict.fromkeys(name for match in matches for name in match.comparison.scores)
    return f"{note} {evidence.failures(methods, 'paper')}"


def _side_by_side(theirs: pd.Series, ours: pd.Series, spec: str, group: str = "") -> list[Column]:
    return [
        Column("ours", ours, f"z{spec}", group),
        Column("paper", theirs, spec, group),
        Column("Δ", ours - theirs, f"+z{spec}", group),
    ]


def _table(name: str, title: str, note: str, matches: list[Match], spec: str) -> ReportTable:
    theirs = pd.DataFrame([match.theirs for match in matches]).reset_index(drop=True)
    ours = pd.DataFrame([match.ours for match in matches]).reset_index(drop=True)
    columns = [Column("method", (match.label for match in matches))]
    for heading in theirs.columns.intersection(ours.columns):
        columns += _side_by_side(theirs[heading], ours[heading], spec, heading)
    columns += coverage_columns([match.comparison for match in matches])
    return ReportTable(name, title, note, columns)


def _agreement(matches: list[Match]) -> list[str]:
    """At the budgets where a method has most of the paper's datasets."""
    matches = [
        m._replace(ours=m.ours[[n >= MOST * PAPER_DATASETS for n in m.comparison.dataset_counts]])
        for m in matches
    ]
    if not (matches := [match for match in matches if len(match.ours)]):
        return []
    gaps = pd.concat({match.label: (match.ours - match.theirs).dropna() for match in matches})
    method, labels = gaps.abs().idxmax()
    datasets = count_range((len(match.comparison.datasets) for match in matches), "dataset")
    return [
        f"Our scores differ from the paper's by {gaps.abs().mean():.1f} points on average, over "
        f"{count(len(matches), 'method')} on {datasets} of its {PAPER_DATASETS}. The widest gap is "
        f"{METRIC.show(gaps[method, labels] / METRIC.scale, '+')}, for {method} at {labels}."
    ]


def _meta_analysis(evidence: Evidence, scores: pd.DataFrame) -> list[Block]:
    numbers = published("text")
    won = numbers.query("measure == 'datasets_won_by_sslae'").set_index("method")["value"]
    rivals = won.index.intersection(scores.columns) if "sslae" in scores else []
    areas = {rival: performance_areas(scores, "sslae", rival, METRIC) for rival in rivals}
    areas = {rival: found for rival, found in areas.items() if len(found)}
    if not areas:
        return []
    ours = pd.Series({rival: (found > 0).mean() * 100 for rival, found in areas.items()})
    shared = {rival: Comparison(scores[["sslae", rival]], METRIC) for rival in areas}
    columns = [
        Column("rival", areas),
        *_side_by_side(won[ours.index] / PAPER_DATASETS * 100, ours, ".0f", "datasets won (%)"),
        *coverage_columns(list(shared.values())),
    ]
    failures = evidence.failures(["sslae", *areas], "paper")
    note = (
        f"The paper's shares are of {PAPER_DATASETS} datasets. Our areas span the budgets "
        f"that the two methods share. {failures}"
    )
    title = "How often SSLAE's Performance Area is positive"
    blocks: list[Block] = [ReportTable("paper_datasets_won", title, note, columns)]

    if "slae" in areas and (data := meta_data(evidence, areas["slae"])):
        from sslbench.analysis import meta_model  # scikit-learn is slow to import

        six, theirs = data.features[list(PAPER_SIX)], numbers.set_index("measure")["value"]
        columns = [Column("metafeature", six)]
        for measure, found, spec, group in (
            ("importance", meta_model.importances(six, data.wins).mean(), ".3f", "importance"),
            ("p", meta_model.trends(six, data.areas, data.families)["p"], ".4f", "p of the slope"),
        ):
            printed = theirs[f"{measure}:" + six.columns].set_axis(six.columns)
            columns += _side_by_side(printed, found, spec, group)
        seeds = count_range(shared["slae"].seed_counts, "seed")
        note = f"Ours rest on {len(six)} datasets × {seeds}. {failures}"
        title = "The six metafeatures, for SSLAE against SLAE"
        blocks.append(ReportTable("paper_metafeatures", title, note, columns))
    return blocks


def _thesis(evidence: Evidence) -> list[Block]:
    numbers = pd.concat(published(table, "thesis") for table in ("2", "figure 3"))
    ours = thesis_runs(evidence).groupby(["method", "ablation", "data"])["accuracy"]
    both = numbers.join(ours.agg(["mean", "size"]), ["method", "variant", "data"], how="inner")
    if both.empty:
        return []
    columns = [
        Column("method", both["method"]),
        Column("ablation", both["variant"]),
        Column("dataset", both["data"]),
        *_side_by_side(both["value"], both["mean"] * 100, ".2f", "accuracy × 100"),
        Column("seeds", both["size"], ".0f"),
    ]
    attempted = evidence.runs.query("protocol == 'thesis'")["name"].unique()
    note = (
        f"Covers {listing(both['data'].unique())}. The thesis copies its baselines' scores from "
        f"another paper. {evidence.failures(attempted, 'thesis')}"
    )
    return [ReportTable("thesis_beside_ours", "The thesis's Table 2 and Figure 3", note, columns)]
