"""Figures of the meta-analysis."""

from collections.abc import Sequence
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
from sslbench.analysis.plots.style import BLUE, FAINT, GREY, INK, ORANGE, VERMILLION

DIVERGING = LinearSegmentedColormap.from_list("lost_to_won", [ORANGE, "white", BLUE])


def clustering(selection: Selection) -> Figure:
    tree = hierarchy.dendrogram(selection.linkage, no_plot=True)
    names = selection.correlations.index[tree["leaves"]]
    size = len(names)
    figure, axes = style.canvas(*[max(3, 0.125 * size)] * 2)
    cells = axes.imshow(
        selection.correlations.loc[names, names], DIVERGING, vmin=-1, vmax=1, interpolation="none"
    )
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    for place, name in enumerate(names):
        font = {"size": 7, "weight": "bold" if name in selection.chosen else "normal"}
        axes.text(size, place, name, font, va="center")
        axes.text(place, size, name, font, ha="center", va="top", rotation=90)
    borders = np.flatnonzero(np.diff(selection.clusters[names], prepend=-1, append=-1)) - 0.5
    for start, end in pairwise(borders):
        square = [start, end, end, start, start], [start, start, end, end, start]
        axes.plot(*square, color=INK, linewidth=0.8, clip_on=False)

    branches = axes.inset_axes((-0.26, 0, 0.25, 1))
    # SciPy puts leaf i at 10 i + 5.
    lines = np.stack([tree["dcoord"], np.array(tree["icoord"]) / 10 - 0.5], axis=-1)
    branches.add_collection(LineCollection(list(lines), colors=GREY, linewidths=0.8))
    heights = selection.linkage[:, 2]
    cut = size - selection.clusters.nunique()
    branches.axvline(heights[cut - 1 : cut + 1].mean(), color=VERMILLION, ls="--", lw=1)
    branches.set(xlim=(heights[-1] * 1.03, 0), ylim=axes.get_ylim(), yticks=[], xlabel="distance")
    branches.spines["left"].set_visible(False)
    bar = figure.colorbar(cells, axes.inset_axes((0.3, 1.02, 0.4, 0.02)), location="top")
    bar.set_label("rank correlation")
    bar.set_ticks([-1, 0, 1])
    return figure


def scatter(values: pd.Series, areas: pd.Series, trend: pd.Series) -> Figure:
    figure, axes = style.canvas(2.35, 1.7)
    axes.axhline(0, color=GREY, linestyle="--", linewidth=0.8)
    axes.plot(values, areas, "o", color=BLUE, alpha=0.6, markeredgewidth=0)
    if trend.notna().all():
        ends = np.array([values.min(), values.max()])
        axes.plot(ends, trend["intercept"] + trend["slope"] * ends, color=VERMILLION)
        title = f"slope {trend['slope']:.3g}, p = {trend['p']:.2g}, R² = {trend['r2']:.2f}"
        axes.set_title(title.replace(" -", " −"), size=8)
    axes.set(xlabel=values.name, ylabel="Performance Area")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(4))
    return figure


def tree(nodes: Sequence[Node], rivals: Sequence[str]) -> Figure:
    """An outline of the splits, and beside each node how often each rival is beaten there."""
    rules = 3.1  # inches; so is every other length along x
    indent, cell = 0.16, 0.52
    width = rules + cell * len(rivals)
    figure, axes = style.canvas(width, 0.23 * len(nodes))
    axes.set(xlim=(0, width), ylim=(len(nodes) - 0.5, -0.5))
    axes.set_axis_off()
    shares = np.array([node.wins / node.datasets for node in nodes])
    axes.pcolormesh(
        rules + cell * np.arange(len(rivals) + 1),
        np.arange(len(nodes) + 1) - 0.5,
        np.where([[node.is_leaf] for node in nodes], shares, 0.5),
        cmap=DIVERGING,
        vmin=-0.2,  # short of the darkest colours, so that the counts stay readable
        vmax=1.2,
        edgecolor="white",
        linewidth=0.5,
    )
    last_row_at = {}
    for row, node in enumerate(nodes):
        x, color = indent * node.depth, INK if node.is_leaf else GREY
        last_row_at[node.depth] = row
        if node.depth:
            stem, parent = x - indent + 0.04, last_row_at[node.depth - 1]
            axes.plot([stem, stem, x - 0.03], [parent + 0.4, row, row], color=FAINT, linewidth=1)
        axes.text(x, row, node.condition, va="center", color=color)
        for column, wins in enumerate(node.wins):
            x = rules + cell * (column + 0.5)
            text = f"{wins}/{node.datasets}"
            axes.text(x, row, text, ha="center", va="center", size=7.5, color=color)
    for column, rival in enumerate(rivals):
        x = rules + cell * (column + 0.4)
        axes.text(x, -0.7, style.short(rival), rotation=35, rotation_mode="anchor")
    return figure


def importance(losses: pd.DataFrame) -> Figure:
    losses = losses[losses.mean().sort_values().index]
    rows = np.arange(losses.shape[1])
    figure, axes = style.canvas(3.0, 0.26 * len(rows) + 0.2)
    axes.barh(rows, losses.mean(), 0.65, color=BLUE, alpha=0.75)
    axes.plot(losses.to_numpy().ravel(), np.tile(rows, len(losses)), "o", color=INK, ms=2)
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set_yticks(rows, losses.columns)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.set_xlabel("balanced accuracy lost when shuffled")
    return figure
