"""Figures of the meta-analysis."""

from collections.abc import Sequence
from dataclasses import astuple
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.cluster import hierarchy

from sslbench.analysis.meta_model import Node, Selection
from sslbench.analysis.plots import style
from sslbench.analysis.plots.style import BLUE, FAINT, GREY, INK, LINE, ORANGE, VERMILLION, WIDTH

DIVERGING = LinearSegmentedColormap.from_list("lost_to_won", [ORANGE, "#fefefe", BLUE])


def clustering(selection: Selection) -> Figure:
    """The columns of the matrix are in the order of its rows."""
    tree = hierarchy.dendrogram(selection.linkage, no_plot=True)
    names = selection.correlations.index[tree["leaves"]]
    size = len(names)
    height = max(1.5, 0.115 * size)
    right = 0.1 + max(style.text_width(name) for name in names)
    figure, axes = style.canvas(height, 0.6, right, top=0.05)
    correlations = selection.correlations.loc[names, names]
    look = {"vmin": -1, "vmax": 1, "interpolation": "none", "aspect": "auto"}
    axes.imshow(correlations, DIVERGING, **look)  # type: ignore[arg-type]
    axes.set_axis_off()
    for place, name in enumerate(names):
        font = {"color": VERMILLION if name in selection.chosen else INK}
        axes.text(size - 0.5 + 0.02 * size, place, name, font, va="center")
    borders = np.flatnonzero(np.diff(selection.clusters[names], prepend=-1, append=-1)) - 0.5
    for start, end in pairwise(borders):
        square = [start, end, end, start, start], [start, start, end, end, start]
        axes.plot(*square, color="black", linewidth=0.7, clip_on=False)

    branches = style.place(figure, 0.05, 0.4, 0.53, height)
    # SciPy puts leaf i at 10 i + 5.
    lines = np.stack([tree["dcoord"], np.array(tree["icoord"]) / 10 - 0.5], axis=-1)
    branches.add_collection(LineCollection(list(lines), colors=GREY, linewidths=0.7))
    heights = selection.linkage[:, 2]
    cut = size - selection.clusters.nunique()
    branches.axvline(heights[cut - 1 : cut + 1].mean(), color=VERMILLION, ls="--", lw=1)
    branches.set(xlim=(heights[-1] * 1.03, 0), ylim=axes.get_ylim())
    branches.set_axis_off()
    bar = style.place(figure, 0.6, 0.28, WIDTH - 0.6 - right, 0.07)
    bar.imshow([np.linspace(-1, 1, 32)], DIVERGING, aspect="auto", extent=(-1, 1, 0, 1))
    bar.set(xticks=[-1, 0, 1], yticks=[])
    bar.text(1.05, 0, "rank correlation", transform=bar.transAxes)
    return figure


def scatters(features: pd.DataFrame, areas: pd.Series, trends: pd.DataFrame) -> Figure:
    """A panel for each metafeature, two in a row."""
    rows, pitch = -(-features.shape[1] // 2), 1.5
    figure = Figure((WIDTH, pitch * rows))
    for position, (name, values) in enumerate(features.items()):
        row, column = divmod(position, 2)
        axes = style.place(
            figure, 0.52 + 1.42 * column, pitch * (rows - row - 1) + 0.38, 1.22, 0.92
        )
        axes.axhline(0, color=GREY, linestyle="--", linewidth=0.7)
        axes.plot(values, areas, "o", color=BLUE, alpha=0.6, ms=2.8, markeredgewidth=0)
        if (trend := trends.loc[name]).notna().all():
            ends = np.array([values.min(), values.max()])
            axes.plot(ends, trend["intercept"] + trend["slope"] * ends, color=VERMILLION)
            axes.set_title(f"p = {trend['p']:.1g}, R² = {trend['r2']:.2f}")
        axes.set_xlabel(style.short(str(name), 1.3))
        axes.xaxis.set_major_locator(MaxNLocator(2))
        axes.yaxis.set_major_locator(MaxNLocator(3))
        if column:
            axes.set_yticks([])
        else:
            axes.set_ylabel("Performance Area")
    return figure


def tree(nodes: Sequence[Node], rival: str) -> Figure:
    """An outline of the splits, and beside each node how often the rival is beaten there."""
    indent, cell = 0.12, WIDTH - 0.65  # inches, as is all along x
    figure, axes = style.canvas(LINE * len(nodes), 0, 0, 0.22, 0.03)
    axes.set(xlim=(0, WIDTH), ylim=(len(nodes) - 0.5, -0.5))
    axes.set_axis_off()
    axes.text(WIDTH - 0.03, -0.8, f"wins against {style.short(rival)}", ha="right")
    last_row_at, stems = {}, []
    for row, (rule, datasets, (wins,), is_leaf) in enumerate(map(astuple, nodes)):
        x, color = 0.03 + indent * len(rule), INK if is_leaf else GREY
        last_row_at[len(rule)] = row
        if rule:
            stem, parent = x - indent + 0.03, last_row_at[len(rule) - 1]
            stems.append([(stem, parent + 0.4), (stem, row), (x - 0.02, row)])
        condition = style.short(rule[-1], cell - x) if rule else "all datasets"
        axes.text(x, row, condition, va="center", color=color)
        color = BLUE if is_leaf and 2 * wins > datasets else color
        axes.text(WIDTH - 0.03, row, f"{wins} of {datasets}", ha="right", va="center", color=color)
    axes.add_collection(LineCollection(stems, colors=FAINT, linewidths=0.8))
    return figure


def importance(losses: pd.DataFrame) -> Figure:
    losses = losses[losses.mean().sort_values(ascending=False).index]
    rows = np.arange(losses.shape[1])
    figure, axes = style.named_rows(losses.columns.tolist())
    axes.hlines(rows, 0, losses.mean(), BLUE, linewidth=7, alpha=0.75)
    axes.plot(losses.to_numpy().ravel(), np.tile(rows, len(losses)), "o", color=INK, ms=1.5)
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    style.label_x(axes, "balanced accuracy lost when shuffled")
    return figure
