"""One table of all methods, for each budget and for their mean."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pandas as pd
import yaml

from sslbench.analysis.comparison import Comparison
from sslbench.analysis.datasets import design_half
from sslbench.analysis.document import Block, Column, ReportTable, Section, Tabs
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.runs import conditions_of, method_of
from sslbench.analysis.sections.columns import (
    INTERVALS,
    MARGIN,
    is_best,
    lead_column,
    rank_column,
    score_columns,
)
from sslbench.analysis.statistics import Estimate
from sslbench.wording import budget_name, count, extent, listing

VERDICTS = "can't tell", "better", "worse"  # by the sign of a lead


def leaderboard(evidence: Evidence) -> Section:
    views: dict[str, list[Block]] = {}
    for label, suffix, protocol, comparison in _views(evidence):
        views[label] = [Tabs(_tables(evidence, suffix, protocol, comparison))]
    known = [name for name in evidence.methods if name in descriptions()]
    blocks: list[Block] = [Tabs(views)]
    if len(evidence.ranked.columns) > len(
        evidence.leaderboard(evidence.protocol, with_extras=True).names
    ):
        blocks.append("To rank a method that was left out, name it and its rivals with --methods.")
    if known:
        columns = [
            Column("method", sorted(known)),
            Column("is", map(descriptions().get, sorted(known))),
        ]
        note = "A name with brackets, such as vat[unlabeled_weight=0.0], has that setting changed."
        blocks.append(ReportTable("methods", "What the methods are", note, columns, rows_shown=4))
    return Section("leaderboard", "Leaderboard", blocks)


def _views(evidence: Evidence) -> Iterator[tuple[str, str, str, Comparison]]:
    yield "Methods", "", evidence.protocol, evidence.headline
    everyone = evidence.leaderboard(evidence.protocol, with_extras=True)
    if len(everyone.names) > len(evidence.headline.names):
        yield "With controls and variants", "_with_controls", evidence.protocol, everyone
    ran = evidence.scored["protocol"].unique().tolist()
    for number, name in enumerate(evidence.protocols, 1):
        if name in ran and name not in (evidence.protocol, "thesis") and not conditions_of(name)[1]:
            yield f"Under {name}", f"_protocol_{number}", name, evidence.leaderboard(name)


def _tables(
    evidence: Evidence, suffix: str, protocol: str, comparison: Comparison
) -> dict[str, list[Block]]:
    seconds = evidence.seconds(comparison, protocol)
    extra = _extra_labels(evidence.grid_runs(protocol), comparison.names)
    covers = " ".join(
        filter(
            None,
            [
                evidence.covers(comparison, protocol),
                *_absent(evidence, protocol),
                about_blend(comparison),
            ],
        )
    )
    under = "" if protocol == evidence.protocol else f" under {protocol}"
    tables = {}
    for budget in [None, *comparison.budgets] if comparison.budgets[1:] else [None]:
        label = "All budgets" if budget is None else f"{budget_name(budget)} labels"
        seen = extra if budget is None else extra[extra["budget"] == budget]
        best = evidence.roles.main(comparison.best_first(budget))[0]
        note = (
            "A score uses all of its method's seeds, and a lead the seeds that it shares with "
            f"{best}. {INTERVALS} Seconds are per run."
        )
        if len(seen):
            note += (
                f" Extra labels are {extent(seen['n_val'].astype(int))} validation labels beyond "
                "the budget; under the protocol strict there are none."
            )
        name = f"leaderboard{suffix}" + ("" if budget is None else f"_{budget:g}")
        title = f"Leaderboard{under}" + f", {label.lower()}" * bool(comparison.budgets[1:])
        columns = _columns(comparison, seconds, budget, best, {*seen["name"].unique()})
        tables[label] = ReportTable(name, title, f"{note} {covers}", columns)
    note = f"± is the deviation over seeds, averaged over datasets. Rank 1 is best. {covers}"
    title = f"Scores and ranks by budget{under}"
    tables["Side by side"] = ReportTable(f"ranking{suffix}", title, note, _by_budget(comparison))
    return {label: [table] for label, table in tables.items()}


def _columns(
    comparison: Comparison, seconds: Comparison, budget: float | None, best: str, extra: set[str]
) -> list[Column]:
    metric, names = comparison.metric, comparison.best_first(budget)

    def at_budget(by_budget: pd.DataFrame) -> pd.Series:
        return (by_budget.mean() if budget is None else by_budget.loc[budget]).reindex(names)

    estimates = [comparison.score(name, budget) for name in names]
    scores, margins = ([metric.scale * x for x in part] for part in zip(*estimates, strict=True))
    leads = [Estimate() if n == best else comparison.lead(n, best, budget) for n in names]
    verdicts = ["" if n == best else VERDICTS[e.sign] for n, e in zip(names, leads, strict=True)]
    bold, spec, against = is_best(scores, metric.sign), f".{metric.digits}f", f"against {best}"
    return [
        Column("method", names),
        Column(metric.label, scores, spec, "", margins, bold, metric.sign, MARGIN),
        lead_column("lead", leads, metric, against),
        Column("test", verdicts, group=against),
        rank_column("mean rank", at_budget(comparison.mean_ranks), ""),
        Column("seconds", at_budget(seconds.means), ".2f", sign=-1),
        Column("extra labels", ("yes" if name in extra else "no" for name in names)),
        Column("seeds", (extent(comparison.seeds_of(name, budget)) for name in names)),
    ]


def _by_budget(comparison: Comparison) -> list[Column]:
    methods = comparison.methods
    columns = [Column("method", methods), *score_columns(comparison, methods)]
    if len(methods) > 1:
        ranks = comparison.mean_ranks[methods]
        columns += [rank_column(budget_name(budget), row) for budget, row in ranks.iterrows()]
        columns += [rank_column("all", ranks.mean())] if len(ranks) > 1 else []
    return columns


def _extra_labels(runs: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The runs that saw validation labels which their budget does not count."""
    is_share = (runs["budget"] < 1) & ~runs["protocol"].str.startswith("strict")
    exceeds = (runs["budget"] >= 1) & (runs["n_labeled"] + runs["n_val"] > runs["budget"])
    found = (runs["n_val"] > 0) & (is_share | exceeds) & runs["name"].isin(names)
    return runs.loc[found, ["name", "budget", "n_val"]].drop_duplicates()


def _absent(evidence: Evidence, protocol: str) -> Iterator[str]:
    ran, shown = evidence.contenders(protocol), evidence.leaderboard(protocol, with_extras=True)
    if methods := sorted({*ran.columns} - {*shown.names}):
        yield f"Left out for lack of these runs: {listing(methods)}."
    beyond = [
        *sorted({*ran.index.unique("data")} - {*shown.datasets}),
        *(
            f"{budget_name(b)} labels"
            for b in sorted({*ran.index.unique("budget")} - {*shown.budgets})
        ),
    ]
    if beyond:
        yield f"Too few runs to count: {listing(beyond)}."


def about_blend(comparison: Comparison) -> str:
    if not any(method_of(name) in ("blend", "blend_supervised") for name in comparison.names):
        return ""
    seen = [name for name in comparison.datasets if name in design_half()]
    if not seen:
        return "blend is sslbench's own method. The study's datasets that shaped it are not here."
    return (
        f"blend is sslbench's own method. It was designed on {len(seen)} of these "
        f"{count(len(comparison.datasets), 'dataset')}, which favours it: {listing(seen, most=4)}."
    )


@cache
def descriptions() -> dict[str, str]:
    return yaml.load(
        Path(__file__).parents[1].joinpath("methods.yaml").read_bytes(), yaml.CSafeLoader
    )
