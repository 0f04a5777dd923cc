"""The figure of one condition: what the unlabelled rows give, above what the condition costs."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sslbench.analysis.metrics import Metric
from sslbench.analysis.plots import style
from sslbench.analysis.plots.style import INK, Look
from sslbench.analysis.statistics import Estimate

Series = Mapping[str, Sequence[Estimate]]  # for each method, one estimate for each level
HEIGHT, BETWEEN = 1.25, 0.48


def by_level(
    panels: Mapping[str, Series],
    levels: Sequence[str],
    label: str,
    looks: dict[str, Look],
    metric: Metric,
) -> Figure:
    top = style.key_size([*looks])[1]
    figure = Figure((style.WIDTH, top + len(panels) * (HEIGHT + BETWEEN) + 0.14))
    offsets = dict(zip(looks, 0.13 * (np.arange(len(looks)) - (len(looks) - 1) / 2), strict=True))
    for position, (title, series) in enumerate(reversed([*panels.items()])):
        bottom = 0.4 + position * (HEIGHT + BETWEEN)
        axes = style.place(figure, 0.62, bottom, style.WIDTH - 0.67, HEIGHT)
        axes.axhline(0, color=INK, linewidth=0.6)
        for name, (color, marker) in looks.items():
            means, margins = metric.scale * np.array(series[name]).T
            x, margins = np.arange(len(levels)) + offsets[name], np.nan_to_num(margins)
            axes.vlines(x, means - margins, means + margins, color, linewidth=1)
            axes.plot(x, means, color=color, marker=marker, linestyle="none")
        axes.set_xticks(range(len(levels)), levels)
        axes.set(title=title, ylabel=metric.unit, xlim=(-0.5, len(levels) - 0.5))
        axes.set_xlabel("" if position else label)
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.grid(axis="y")
    style.add_key(figure, looks, linestyle="none")
    return figure
