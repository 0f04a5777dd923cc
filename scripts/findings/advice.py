"""The tables that say which method to use."""

from collections.abc import Iterator

import pandas as pd

from scripts.findings import supplement
from scripts.findings.tables import covers, leads, on_half, table, with_interval
from sslbench.analysis.comparison import Comparison
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.metrics import METRICS, Metric
from sslbench.paths import TIMING_DIR


def _blend_against(
    evidence: Evidence, rival: str, metric: Metric
) -> Iterator[tuple[str, Comparison]]:
    everyday = supplement.stored(supplement.EVERYDAY, metric.column)[["blend", rival]]
    yield "Held-out half", on_half(evidence, "held_out_half", "blend", rival, metric=metric)
    yield "Design half", on_half(evidence, "design_half", "blend", rival, metric=metric)
    yield "Everyday tables", Comparison(everyday, metric)


def _leads_over(evidence: Evidence, rival: str) -> pd.DataFrame:
    rows = {
        tables: leads(pair, "blend", rival) | {"Runs": covers(pair)}
        for tables, pair in _blend_against(evidence, rival, evidence.metric)
    }
    return table("", rows)


def lead_over_catboost(evidence: Evidence) -> pd.DataFrame:
    return _leads_over(evidence, "catboost")


def lead_over_its_control(evidence: Evidence) -> pd.DataFrame:
    return _leads_over(evidence, "blend_supervised")


def blend_by_table(evidence: Evidence) -> pd.DataFrame:
    rows = {}
    losses = dict(_blend_against(evidence, "catboost", METRICS["log_loss"]))
    for tables, pair in _blend_against(evidence, "catboost", evidence.metric):
        if tables == "Design half":
            continue
        gaps = 100 * (pair.cells["blend"] - pair.cells["catboost"]).unstack("budget")
        means = losses[tables].means
        rows[f"{tables}: median lead"] = gaps.median().map("{:.1f}".format)
        rows[f"{tables}: leads by over 2, trails by over 2"] = gaps.apply(
            lambda gap: f"{sum(gap > 2)}, {sum(gap < -2)}"
        )
        rows[f"{tables}: log loss (CatBoost's)"] = means.apply(
            lambda row: f"{row['blend']:.2f} ({row['catboost']:.2f})", axis=1
        )
    return table("", {name: dict(cells.items()) for name, cells in rows.items()})


def foundation_models(_: Evidence) -> pd.DataFrame:
    means = (100 * supplement.beside_foundation_models()).map("{:.1f}".format)
    return table("Method", {str(name): dict(row.items()) for name, row in means.iterrows()})


def _ranked(evidence: Evidence) -> list[str]:
    names = evidence.leaderboard("strict", with_extras=True).names
    return [name for name in names if "[" not in name]


def ranking(evidence: Evidence) -> pd.DataFrame:
    held_out = on_half(evidence, "held_out_half", *_ranked(evidence), protocol="strict")
    seconds = supplement.stored(TIMING_DIR, "fit_seconds").mean()
    rows = {
        f"`{name}`": {budget: f"{100 * mean:.1f}" for budget, mean in held_out.means[name].items()}
        | {"Mean rank": f"{held_out.mean_ranks[name].mean():.1f}"}
        | {"Seconds a fit": f"{seconds[name]:.1f}"}
        for name in held_out.methods
    }
    return table("Method", rows)


def unranked(evidence: Evidence) -> pd.DataFrame:
    """The methods that `ranking` lacks, under `paper`, the nearest to `blend` first."""
    seconds = supplement.stored(TIMING_DIR, "fit_seconds").mean()
    names = seconds.index.drop(_ranked(evidence))
    pairs = {name: evidence.compare(name, "blend") for name in names}
    gaps = {name: pair.lead(name, "blend") for name, pair in pairs.items()}
    rows = {
        f"`{name}`": {
            "Lead over `blend`": with_interval(gaps[name]),
            "Budgets": str(len(pairs[name].budgets)),
            "Runs": covers(pairs[name]),
            "Seconds a fit": f"{seconds[name]:.1f}",
        }
        for name in sorted(gaps, key=lambda name: -gaps[name].mean)
    }
    return table("Method", rows)


TABLES = (
    lead_over_catboost,
    lead_over_its_control,
    blend_by_table,
    foundation_models,
    ranking,
    unranked,
)
