"""Figures of scores, ranks and costs."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from sslbench.analysis.comparison import Comparison
from sslbench.analysis.metrics import Metric
from sslbench.analysis.plots import style
from sslbench.analysis.plots.style import (
    BLUE,
    COLORS,
    FAINT,
    GREY,
    INK,
    LINE,
    MARKERS,
    ORANGE,
    VERMILLION,
    Look,
    Point,
)
from sslbench.analysis.statistics import Estimate, cliques
from sslbench.wording import budget_name

MOST_NAMED_COSTS = 12


def looks(methods: Sequence[str], baseline: str = "") -> dict[str, Look]:
    """Colour and marker for the baseline and for as many methods as there are colours."""
    palette = zip(COLORS, MARKERS, strict=True)
    found = {name: (INK, "X") if name == baseline else next(palette, None) for name in methods}
    return {name: look for name, look in found.items() if look}


def leads(
    estimates: Mapping[str, Estimate],
    metric: Metric,
    label: str,
    marked: Sequence[str] = (),
    scores: Sequence[str] = (),
) -> Figure:
    """A row for each lead with its interval, in colour if that excludes zero."""
    right = 0.15 + max(map(style.text_width, scores), default=0)
    figure, axes = style.named_rows([*estimates], marked, right, top=0.2 if scores else 0.05)
    means, margins = metric.scale * np.array([*estimates.values()]).T
    rows = np.arange(len(means))
    colors = [(GREY, BLUE, VERMILLION)[lead.sign] for lead in estimates.values()]
    axes.axvline(0, color=INK, linewidth=0.6)
    margins = np.nan_to_num(margins)
    axes.hlines(rows, means - margins, means + margins, colors)
    axes.scatter(means, rows, 14, colors, zorder=3, linewidths=0)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.grid(axis="x")
    style.label_x(axes, label)
    beside = axes.get_yaxis_transform()
    edge = 1 + (right - 0.03) * figure.dpi / axes.bbox.width
    for row, text in enumerate(["score", *scores] if scores else [], -1):
        color = GREY if row < 0 else INK
        axes.text(edge, row, text, transform=beside, ha="right", va="center", color=color)
    return figure


def learning_curves(comparison: Comparison, baseline: str) -> Figure:
    """No reader tells 30 colours apart, so all but the best methods are grey."""
    means = comparison.means * comparison.metric.scale
    highlighted = looks(comparison.methods, baseline)
    figure, axes = style.canvas(2.1, top=style.key_size([*highlighted])[1])
    x = style.budget_axis(axes, comparison.budgets)
    backdrop = [np.column_stack([x, y]) for name, y in means.items() if name not in highlighted]
    axes.add_collection(LineCollection(backdrop, colors=FAINT, linewidths=0.6), autolim=False)
    for name, (color, marker) in highlighted.items():
        axes.plot(x, means[name].to_numpy(), color=color, marker=marker)
    axes.set(xlabel="labelled rows", ylabel=style.short(comparison.metric.label, 2))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    style.add_key(figure, highlighted)
    return figure


def score_against_cost(
    scores: pd.Series, seconds: pd.Series, metric: Metric, baseline: str
) -> Figure:
    seconds = seconds.sort_values().clip(lower=1e-4)
    scores = scores[seconds.index] * metric.scale
    unbeaten = metric.sign * scores >= (metric.sign * scores).cummax()
    names = scores.index[unbeaten | (scores.index == baseline) | (len(scores) <= MOST_NAMED_COSTS)]
    right = 0.25 + max(style.text_width(style.short(name)) for name in names)
    figure, axes = style.canvas(max(2.1, LINE * len(names)), right=right)
    axes.plot(seconds[unbeaten], scores[unbeaten], "o-", color=BLUE, drawstyle="steps-post", ms=4.5)
    axes.plot(seconds[~unbeaten], scores[~unbeaten], "o", color=GREY, mfc="none", mew=0.7)
    axes.set(xscale="log", xlabel="seconds per run", ylabel=style.short(metric.label, 2))
    axes.set_xlim(10 ** np.floor(np.log10(seconds.min() / 1.1)), seconds.max() * 2)
    axes.xaxis.set(
        major_locator=LogLocator(numticks=5),
        major_formatter=FuncFormatter(lambda value, _: f"{value:g}"),
        minor_locator=NullLocator(),
    )
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    points = [Point(n, seconds[n], scores[n], BLUE if unbeaten[n] else GREY) for n in names]
    style.label_at_right(axes, points)
    return figure


def wins_and_losses(outcomes: Mapping[float, pd.DataFrame]) -> Figure:
    """For each budget, a frame of methods × (wins, ties, losses)."""
    methods = next(iter(outcomes.values())).index.tolist()
    figure, axes = style.named_rows(methods, right=0.05, top=0.2)
    rows, pitch = np.arange(len(methods)), 1.15
    kinds = {"wins": (BLUE, ""), "ties": (FAINT, ""), "loses": (ORANGE, "")}
    for panel, counts in enumerate(outcomes.values()):
        shares = counts.div(counts.sum(axis=1), axis=0).fillna(0).to_numpy()
        edges = panel * pitch + np.column_stack([0 * rows, shares.cumsum(axis=1)])
        for kind, (color, _) in enumerate(kinds.values()):
            axes.hlines(rows, edges[:, kind], edges[:, kind + 1], color, linewidth=8)
    axes.set_xticks(pitch * np.arange(len(outcomes)) + 0.5, map(budget_name, outcomes))
    axes.set_xlim(0, pitch * (len(outcomes) - 1) + 1)
    axes.tick_params(length=0)
    axes.spines["bottom"].set_visible(False)
    style.label_x(axes, "share of the datasets, by labelled rows")
    style.add_key(figure, kinds, linewidth=6, solid_capstyle="butt")
    return figure


def critical_difference_diagram(mean_ranks: pd.Series, difference: float) -> Figure:
    """Demšar's diagram with all names on one side, since a column has no room for two."""
    ranks = mean_ranks.sort_values(kind="stable")
    groups = cliques(ranks.to_numpy(), difference)
    names = ranks.index.tolist()
    bars = 0.3 * len(groups) + 0.3  # in lines of text below the axis
    figure, axes = style.named_rows([*[""] * round(bars), *names], top=0.38, bottom=0.03)
    rows = range(round(bars), round(bars) + len(ranks))
    edge = 1 - 0.03 * len(ranks)
    elbows = [[(r, -0.7), (r, row), (edge, row)] for r, row in zip(ranks, rows, strict=True)]
    axes.add_collection(LineCollection(elbows, colors=GREY, linewidths=0.5))
    ends = ranks.to_numpy()[np.array(groups, int).reshape(-1, 2)]
    overhang = 0.008 * len(ranks)
    depths = 0.3 * np.arange(len(groups)) - 0.35
    axes.hlines(depths, ends[:, 0] - overhang, ends[:, 1] + overhang, BLUE, linewidth=2, zorder=3)
    axes.set_xlim(edge, len(ranks) + overhang)
    axes.xaxis.set(major_locator=MaxNLocator(5, integer=True), ticks_position="top")
    axes.spines["bottom"].set_visible(False)
    axes.spines["top"].set_visible(True)
    label = f"mean rank (critical difference {difference:.2f})"
    figure.text(0.985, 1 - 0.04 / figure.get_figheight(), label, ha="right", va="top")
    return figure


def dataset_histograms(facts: pd.DataFrame) -> Figure:
    columns, pitch = ("rows", "features", "classes"), 1.05
    figure = Figure((style.WIDTH, pitch * len(columns)))
    for position, column in enumerate(reversed(columns)):
        axes = style.place(figure, 0.5, pitch * position + 0.38, style.WIDTH - 0.7, 0.6)
        values = np.log10(facts[column].dropna().clip(lower=1))
        counts, edges = np.histogram(values, 12, (values.min() - 0.06, values.max() + 0.06))
        axes.stairs(counts, edges, fill=True, color=BLUE)
        ticks = np.unique([float(f"{10**edge:.1g}") for edge in edges[1::5]])
        axes.set_xticks(np.log10(ticks), [f"{tick:,.0f}" for tick in ticks])
        axes.set(xlabel=column, ylabel="datasets")
        axes.yaxis.set_major_locator(MaxNLocator(2, integer=True))
    return figure
