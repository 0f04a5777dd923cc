"""Each table is a frame of text."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from sslbench.analysis.comparison import CELL, Comparison, performance_areas
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.meta_data import held_out_accuracies, meta_data
from sslbench.analysis.metrics import METRICS, Metric
from sslbench.analysis.published import published
from sslbench.analysis.runs import is_among
from sslbench.analysis.sections.gaps import PARTS, under_both_protocols
from sslbench.analysis.sections.studies import thesis_runs
from sslbench.analysis.statistics import Estimate
from sslbench.study.configs import Configs
from sslbench.study.passes import EXPERIMENTS
from sslbench.wording import budget_name, extent

PAPER = METRICS["auprc_paper"]
# These columns are left-aligned.
TEXT = ("", "Method", "Claim", "Holds", "Control", "Predictor", "Experiment", "Condition")
ALL_DATASETS = 88


def signed(value: float, digits: int = 1) -> str:
    return f"{value:+z.{digits}f}".replace("-", "−")


def with_interval(lead: Estimate, digits: int = 1, scale: int = 100) -> str:
    if math.isnan(lead.mean):
        return "–"
    mean, low, high = (signed(scale * x, digits) for x in (lead.mean, lead.low, lead.high))
    return mean if math.isnan(lead.margin) else f"{mean} ({low} to {high})"


def covers(*comparisons: Comparison) -> str:
    datasets = extent(n for each in comparisons for n in each.dataset_counts)
    return f"{datasets} × {extent(n for each in comparisons for n in each.seed_counts)}"


def compare(evidence: Evidence, metric: Metric, *names: str) -> Comparison:
    return Comparison(evidence.scores(column=metric.column)[list(names)], metric)


def on_half(
    evidence: Evidence, preset: str, *names: str, metric: Metric | None = None, protocol: str = ""
) -> Comparison:
    listed = Configs.standalone().compose([f"experiment={preset}"]).hydra.sweeper.params.data
    metric = metric or evidence.metric
    scores = evidence.scores(protocol, metric.column)[list(names)]
    return Comparison(scores[scores.index.isin(listed.replace(" ", "").split(","), "data")], metric)


def printed_scores() -> pd.DataFrame:
    """The paper's Tables 1 and 9, as budgets × methods."""
    numbers = pd.concat([published("1"), published("9")]).query("measure == 'auprc'")
    return numbers.pivot_table("value", "budget", "method", sort=False)


def table(heading: str, rows: Mapping[str, Mapping[Any, str]]) -> pd.DataFrame:
    frame = pd.DataFrame.from_dict(rows, orient="index").loc[list(rows)]
    frame = frame.rename(columns=lambda key: key if isinstance(key, str) else budget_name(key))
    return frame.rename_axis(heading).reset_index()


def leads(comparison: Comparison, method: str, rival: str) -> dict:
    return {b: with_interval(comparison.lead(method, rival, b)) for b in comparison.budgets}


def agreement(evidence: Evidence) -> pd.DataFrame:
    """At the budgets where a method has all datasets."""
    rows = {}
    for name, theirs in printed_scores().items():
        ours = compare(evidence, PAPER, name)
        counts = zip(ours.budgets, ours.dataset_counts, strict=True)
        ours = ours.on(ours.datasets, [budget for budget, n in counts if n == ALL_DATASETS])
        means = 100 * ours.means[name]
        cells = {budget: f"{mean:.1f} ({theirs[budget]:.1f})" for budget, mean in means.items()}
        widest = (means - theirs).abs().max()
        rows[f"`{name}`"] = cells | {"Widest gap": f"{widest:.1f}", "Runs": covers(ours)}
    return table("Method", rows)


def lead_of_sslae(evidence: Evidence) -> pd.DataFrame:
    trio = evidence.compare("sslae", "slae_matched", "slae")
    return table("", {name: leads(trio, *pair) for name, pair in PARTS.items()})


def unlabeled_rows(evidence: Evidence) -> pd.DataFrame:
    rows = {}
    for name, control in sorted(evidence.controls().items()):
        pair = evidence.compare(name, control)
        gains = leads(pair, name, control)
        cells: dict[Any, str] = {budget: gains[budget] for budget in (50, 500)}
        rows[f"`{name}`"] = {"Control": f"`{control}`"} | cells | {"Runs": covers(pair)}
    return table("Method", rows)


def validation_labels(evidence: Evidence) -> pd.DataFrame:
    rows = {
        f"`{name}`": leads(both, "paper", "strict") | {"Runs": covers(both)}
        for name, both in under_both_protocols(evidence).items()
        if evidence.is_on_grid(both)
    }
    return table("Method", rows)


def meta_model(evidence: Evidence) -> pd.DataFrame:
    areas = performance_areas(evidence.scores(column=PAPER.column), "sslae", "slae", PAPER)
    found = held_out_accuracies(meta_data(evidence, areas))
    rows = {
        name: {
            "Right (%)": f"{row['accuracy']:.0f}",
            "Gain over guessing": with_interval(Estimate(*row[["gain", "margin"]]), 0, scale=1),
        }
        for name, row in found.iterrows()
    }
    return table("Predictor", rows)


def thesis_accuracies(evidence: Evidence) -> pd.DataFrame:
    """Ours and the thesis's in percent, by method, ablation and dataset."""
    numbers = pd.concat(published(table, "thesis") for table in ("2", "figure 3"))
    theirs = numbers.set_index(["method", "variant", "data"])["value"]
    ours = thesis_runs(evidence).groupby(["method", "ablation", "data"])["accuracy"].mean() * 100
    return pd.DataFrame({"ours": ours.rename_axis(theirs.index.names), "theirs": theirs})


def thesis(evidence: Evidence) -> pd.DataFrame:
    rows: dict[str, dict] = {}
    for (method, ablation, data), (ours, theirs) in thesis_accuracies(evidence).iterrows():
        name = f"`{method}`" + f", {ablation.replace('lambda', 'λ')}" * bool(ablation)
        cell = "–" if pd.isna(ours) else f"{ours:.2f}"
        rows.setdefault(name, {})[f"`{data}`"] = cell + f" ({theirs:.2f})" * pd.notna(theirs)
    return table("Method", rows)


def coverage(evidence: Evidence) -> pd.DataFrame:
    """What the reference holds. Methods with the same extent share a row."""
    runs = evidence.scored
    experiment = runs["protocol"].replace({"paper": "study"})
    is_control = runs["name"].isin(evidence.controls().values())
    experiment[is_control & (runs["variant"] != "")] = "controls"
    experiment[runs["name"].isin(evidence.lambdas.keys() - {"sslae"})] = "lambda"
    experiment[runs["name"].isin(evidence.tuned.values())] = "tuning"
    # The conditions' baselines are plain runs, of some methods that `strict` itself lacks.
    is_strict = runs["protocol"] == "strict"
    elsewhere = runs["name"][is_strict & ~is_among(runs, evidence.condition_cells("strict"), CELL)]
    experiment[is_strict & ~runs["name"].isin(elsewhere)] = "conditions"
    experiment[runs["protocol"].isin([*evidence.conditions("strict")])] = "conditions"
    experiment = pd.Categorical(experiment, list(EXPERIMENTS))
    by_method = runs.assign(Experiment=experiment).groupby(["Experiment", "method"], observed=True)
    extents = by_method.apply(_extent).reset_index()
    extents = extents.sort_values(["Experiment", "Runs"], ascending=[True, False], kind="stable")
    shared = extents.groupby(
        ["Experiment", "Datasets", "Budgets", "Seeds"], observed=True, sort=False
    )
    found = shared["method"].agg(lambda names: " ".join(f"`{name}`" for name in names))
    found = found.reset_index(name="Method").astype(str)
    found["Experiment"] = "`" + found["Experiment"] + "`"
    return found[["Experiment", "Method", "Datasets", "Budgets", "Seeds"]]


def _extent(runs: pd.DataFrame) -> pd.Series:
    by_data = runs.groupby("data")
    return pd.Series(
        {
            "Datasets": by_data.ngroups,
            "Budgets": extent(by_data["budget"].nunique()),
            "Seeds": extent(runs.groupby(["name", "protocol", *CELL]).size()),
            "Runs": len(runs),
        }
    )


TABLES = (
    coverage,
    agreement,
    lead_of_sslae,
    unlabeled_rows,
    validation_labels,
    meta_model,
    thesis,
)
