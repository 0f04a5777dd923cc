"""The datasets, each one's results, and whether the ranking depends on the doubtful ones."""

from functools import partial
from itertools import chain
from math import nan

import pandas as pd

from sslbench.analysis.comparison import Comparison
from sslbench.analysis.datasets import MANY_DUPLICATES, design_half, families
from sslbench.analysis.document import Beside, Column, DatasetPicker, Plot, ReportTable, Section
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.metrics import Metric
from sslbench.analysis.plots import scores as plots
from sslbench.analysis.sections.columns import rank_column, score_columns
from sslbench.analysis.statistics import kendall_tau
from sslbench.wording import budget_name, count, extent, listing

OWN_SEEDS = "Each method has all of its seeds; ± is the deviation over them."


def datasets(evidence: Evidence) -> Section:
    everything = Comparison(evidence.ranked, evidence.metric, paired=False)
    facts = evidence.datasets.facts(everything.datasets, evidence.metric.column)
    table = _facts_table(evidence.metric, facts)
    section = Section("datasets", "The datasets", [_picker(evidence, everything, facts), table])
    if facts["rows"].count() > 1:
        note = f"Covers {count(facts['rows'].count(), 'dataset')}. Logarithmic scales."
        draw = partial(plots.dataset_histograms, facts)
        section.blocks[-1] = Beside([Plot("datasets", "Sizes of the datasets", note, draw), table])
    if len(evidence.headline.methods) > 1:
        _add_robustness(section, evidence, facts)
    return section


def _picker(evidence: Evidence, everything: Comparison, facts: pd.DataFrame) -> DatasetPicker:
    tables, metric = [], evidence.metric
    for number, (name, scores) in enumerate(evidence.ranked.groupby("data"), 1):
        found = Comparison(scores.dropna(axis=1, how="all"), metric, paired=False)
        methods = [*dict.fromkeys([*evidence.roles.main(found.methods), *found.methods])]
        note = f"{OWN_SEEDS} Controls and variants come last."
        if pd.notna(chance := facts.loc[name, "chance"]):
            note += f" Chance scores {metric.show(chance)}."
        if name in evidence.on_other_splits:
            note += " Your runs and the reference's are on other splits."
        columns = [
            Column("method", methods),
            *score_columns(found, methods),
            Column("seeds", (extent(found.seeds_of(method)) for method in methods)),
        ]
        tables.append(ReportTable(f"dataset_{number}", name, note, columns))
    note = f"{OWN_SEEDS} {evidence.failures(evidence.methods)}"
    joined = _joined(tables, [*map(budget_name, everything.budgets)])
    return DatasetPicker(
        tables,
        evidence.baseline,
        ReportTable("scores_by_dataset", "Scores by dataset", note, joined),
    )


def _joined(tables: list[ReportTable], budgets: list[str]) -> list[Column]:
    """One below the other, with gaps where a dataset lacks a budget."""
    like = tables[0].columns[1]
    parts = [{column.header: column for column in table.columns} for table in tables]
    columns = [Column("dataset", (table.title for table in tables for _ in table.rows))]
    for header in ("method", *budgets, "seeds"):
        cells = [
            part.get(header) or Column("", [nan] * len(part["method"].values)) for part in parts
        ]
        values, spreads = ([*chain(*(getattr(c, a) for c in cells))] for a in ("values", "spreads"))
        spec, group = (like.spec, like.group) if header in budgets else ("", "")
        columns.append(Column(header, values, spec, group, spreads))
    return columns


def _facts_table(metric: Metric, facts: pd.DataFrame) -> ReportTable:
    family = families(facts.index)
    columns = [
        Column("dataset", facts.index),
        *(Column(size, facts[size], ",.0f") for size in ("rows", "features", "classes")),
        Column("chance", facts["chance"] * metric.scale, f".{metric.digits}f"),
        Column(
            "duplicates (%)",
            facts["duplicates"] * 100,
            ".0f",
            bold=facts["duplicates"] > MANY_DUPLICATES,
        ),
        Column("leak", facts["leak"].map({True: "yes", False: ""})),
        Column("blend designed on it", ("yes" * (name in design_half()) for name in facts.index)),
        Column("family", family.where(family.duplicated(keep=False), "")),
    ]
    note = (
        f"Chance is the {metric.label} of a guess that knows only how common each class is. "
        "Duplicates are the test rows whose features all recur outside the test rows, in the "
        f"paper's split with seed 0; bold above {MANY_DUPLICATES:.0%}. A leak is a feature that "
        "gives the class away. Datasets of a family are the same data or close relatives."
    )
    if len(absent := facts.index[facts["duplicates"].isna()]):
        note += f" The table that the runs used is not available for {listing(absent)}."
    return ReportTable("datasets", count(len(facts), "dataset"), note, columns)


def _add_robustness(section: Section, evidence: Evidence, facts: pd.DataFrame) -> None:
    headline = evidence.headline
    facts = facts.loc[headline.datasets]
    ranks = headline.ranks[headline.methods]
    leaking, duplicated = facts["leak"], facts["duplicates"] > MANY_DUPLICATES

    def mean_ranks(without: pd.Series, family: pd.Series) -> tuple[pd.Series, int]:
        kept = ranks.drop(index=facts.index[without], level="data")
        units = kept.index.get_level_values("data").map(family)
        by_budget = kept.groupby([units, "budget"]).mean().groupby("budget").mean()
        return by_budget.mean().round(12), units.nunique()

    alone, related = facts.index.to_series(), families(facts.index)
    none = pd.Series(False, facts.index)
    checks = {
        "all datasets": mean_ranks(none, alone),
        "no leaks": mean_ranks(leaking, alone),
        "few duplicates": mean_ranks(duplicated, alone),
        "each family once": mean_ranks(none, related),
        "all three": mean_ranks(leaking | duplicated, related),
    }
    columns = [rank_column(f"{check} ({n})", found) for check, (found, n) in checks.items()]
    note = (
        "Mean rank over all budgets; in brackets, the datasets or families that remain. "
        f"Few duplicates means at most {MANY_DUPLICATES:.0%}. {evidence.covers(headline)}"
    )
    if unknown := facts["duplicates"].isna().sum():
        note += f" Duplicates are unknown for {count(unknown, 'dataset')}, which stay in."
    title = "Does the ranking hold?"
    section.blocks.append(
        ReportTable("robustness", title, note, [Column("method", ranks), *columns])
    )

    (before, total), (after, remaining) = checks["all datasets"], checks["all three"]
    if 0 < remaining < total:
        best = before.idxmin()
        first = f"{best} stays first" if after[best] == after.min() else f"{after.idxmin()} leads"
        same = before.rank().equals(after.rank())
        tau = kendall_tau(before.to_numpy(), after.to_numpy())
        order = "is the same" if same else f"has a Kendall's τ of {tau:.2f} with that on all"
        kinds = {"leaking dataset": leaking.sum(), "duplicate-heavy dataset": duplicated.sum()}
        doubtful = " and ".join(count(n, kind) for kind, n in kinds.items() if n)
        opening = f"Without {doubtful}, and with" if doubtful else "With"
        section.findings.append(
            f"{opening} each family counted once, {first} and the order {order}."
        )
