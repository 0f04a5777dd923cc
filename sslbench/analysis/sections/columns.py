"""Columns that several sections' tables share."""

from collections.abc import Sequence

import pandas as pd

from sslbench.analysis.comparison import Comparison
from sslbench.analysis.document import Column
from sslbench.analysis.metrics import Metric
from sslbench.analysis.statistics import Estimate
from sslbench.wording import budget_name, extent

MARGIN = "95% margin"
INTERVALS = (
    "± gives the 95% interval over families of datasets, or with one family over seeds. "
    "A lead is bold where that excludes zero."
)


def score_columns(comparison: Comparison, methods: Sequence[str], group: str = "") -> list[Column]:
    """Mean ± deviation at each budget, with the best in bold."""
    metric = comparison.metric
    places = comparison.means.columns.get_indexer(pd.Index(methods))
    means = comparison.means.to_numpy()[:, places] * metric.scale
    deviations = comparison.deviations.to_numpy()[:, places] * metric.scale
    spec, group = f".{metric.digits}f", group or metric.label
    return [
        Column(budget_name(b), row, spec, group, spreads, is_best(row, metric.sign), metric.sign)
        for b, row, spreads in zip(
            comparison.budgets, means.tolist(), deviations.tolist(), strict=True
        )
    ]


def lead_column(header: str, leads: Sequence[Estimate], metric: Metric, group: str = "") -> Column:
    return Column(
        header,
        (lead.mean * metric.scale for lead in leads),
        f"+z.{metric.digits}f",
        group,
        (lead.margin * metric.scale for lead in leads),
        (lead.sign != 0 for lead in leads),
        kind=MARGIN,
    )


def lead_columns(pairs: Sequence[Comparison], metric: Metric) -> list[Column]:
    """At each budget, the lead of each comparison's first method over its second."""
    return [
        lead_column(
            budget_name(budget),
            [
                p.lead(p.names[0], p.names[1], budget) if budget in p.budgets else Estimate()
                for p in pairs
            ],
            metric,
            f"lead in {metric.unit}",
        )
        for budget in sorted({budget for pair in pairs for budget in pair.budgets})
    ]


def rank_column(header: str, ranks: pd.Series, group: str = "mean rank") -> Column:
    return Column(header, ranks, ".2f", group, bold=is_best(ranks, -1), sign=-1)


def coverage_columns(comparisons: Sequence[Comparison]) -> list[Column]:
    return [
        Column("datasets", (extent(c.dataset_counts) for c in comparisons), group="covers"),
        Column("seeds", (extent(c.seed_counts) for c in comparisons), group="covers"),
    ]


def is_best(values: Sequence[float] | pd.Series, sign: int) -> list[bool]:
    signed = [round(sign * value, 12) for value in values]
    known = [value for value in signed if value == value]
    best = max(known) if len(known) > 1 else None
    return [value == best for value in signed]
