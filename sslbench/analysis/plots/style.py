"""What all figures share: size, type, colours, labels that do not collide, and saving."""

import atexit
import io
import re
import string
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from fontTools import subset
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from sslbench.wording import budget_name

INK, GREY, FAINT, GRID, PAPER = "#1c2330", "#6b7482", "#d3d8e0", "#e9ecf1", "#ffffff"
# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, VERMILLION, ORANGE = "#0072b2", "#d55e00", "#e69f00"
COLORS = (BLUE, VERMILLION, "#009e73", "#cc79a7", ORANGE, "#56b4e9")
MARKERS = "os^DvP"
# On the page these are variables, which a dark page sets otherwise.
THEMED = {INK: "ink", GREY: "grey", FAINT: "faint", GRID: "grid", PAPER: "paper", BLUE: "blue"}

# Lengths are in inches. Every figure is as wide as a column of a paper, and a phone's screen.
WIDTH = 3.3
LINE = 0.15  # what a line of text needs
FONT_SIZE = 7.5
SMALL_FONT = "DejaVu Sans Latin"
STYLE: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "font.family": [SMALL_FONT, "DejaVu Sans", "sans-serif"],
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.parse_math": False,  # a `$` in a name is a dollar sign
    "text.hinting": "no_hinting",
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.titlesize": FONT_SIZE,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed place spares measuring every tick
    "axes.titlepad": 4,
    "axes.edgecolor": GREY,
    "axes.facecolor": "none",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.facecolor": PAPER,
    "grid.color": GRID,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0.3,
    "legend.labelspacing": 0.4,
    "legend.columnspacing": 0.8,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.4,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "sslbench",
}
Look = tuple[str, str]  # colour and marker


@contextmanager
def applied() -> Iterator[None]:
    """Figures are drawn and saved within this."""
    _small_font()
    with matplotlib.rc_context(STYLE):
        yield


@cache
def _small_font() -> None:
    """Each PDF cuts its letters out of the font. From all of DejaVu that is most of its time."""
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    options = subset.Options(
        drop_tables=["GPOS", "GSUB", "GDEF", "MATH", "kern", "FFTM"], hinting=False
    )
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=f"{string.printable}×−…≤²")
    with subset.load_font(findfont(FontProperties(family="DejaVu Sans")), options) as font:
        subsetter.subset(font)
        font.save(path := f"{folder.name}/small.ttf")
    fontManager.ttflist.append(FontEntry(fname=path, name=SMALL_FONT, size="scalable"))


def canvas(
    height: float, left: float = 0.56, right: float = 0.1, top: float = 0.08, bottom: float = 0.4
) -> tuple[Figure, Axes]:
    """Axes of this height inside these margins. Measuring them instead would take twice as long."""
    figure = Figure((WIDTH, top + height + bottom))
    return figure, place(figure, left, bottom, WIDTH - left - right, height)


def place(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def label_x(axes: Axes, text: str) -> None:
    """At the figure's lower right, where a label may be wider than its axes."""
    axes.figure.text(0.985, 0.04 * axes.figure.dpi / axes.figure.bbox.height, text, ha="right")


def named_rows(
    names: Sequence[str], marked: Collection[str] = (), right: float = 0.15, **margins: float
) -> tuple[Figure, Axes]:
    """Axes with a row for each name, the first at y = 0 on top. Ticks would be far slower."""
    left = max(text_width(short(name)) for name in names) + 0.12
    figure, axes = canvas(LINE * (len(names) + 0.4), left, right, **margins)
    axes.set(ylim=(len(names) - 0.3, -0.7), yticks=[])
    axes.spines["left"].set_visible(False)
    for row, name in enumerate(names):
        font = {"color": BLUE if name in marked else INK}
        at = -0.06 / (WIDTH - left - right), row
        axes.text(
            *at, short(name), font, transform=axes.get_yaxis_transform(), ha="right", va="center"
        )
    return figure, axes


def key_size(names: Sequence[str]) -> tuple[int, float]:
    """The columns and the height of a key to these names."""
    widest = max(text_width(short(name)) for name in names) + 0.28
    columns = max(1, int(WIDTH // widest))
    return columns, LINE * -(-len(names) // columns) + 0.08


def add_key(figure: Figure, looks: dict[str, Look], **line: Any) -> None:
    """Along the figure's top, which needs `key_size` free."""
    lines = [Line2D([], [], color=color, marker=marker, **line) for color, marker in looks.values()]
    figure.legend(lines, map(short, looks), ncols=key_size([*looks])[0], loc="upper center")


@cache
def text_width(text: str) -> float:
    font = FontProperties(family=STYLE["font.family"], size=FONT_SIZE)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


@cache
def short(name: str, room: float = 1.55) -> str:
    """Cut from the middle, since variants differ at the end."""
    name = shown = "".join(letter if letter.isprintable() else " " for letter in name)
    half = min(20, len(name) // 2)
    while text_width(shown) > room:
        half -= 1
        shown = f"{name[:half]}…{name[-half:]}"
    return shown


def budget_axis(axes: Axes, budgets: Sequence[float]) -> np.ndarray:
    """On a log scale; evenly spaced where shares are mixed with numbers of labels."""
    positions = np.arange(len(budgets)) if budgets[0] < 1 <= budgets[-1] else np.log(budgets)
    axes.set_xticks(positions, map(budget_name, budgets))
    return positions


class Point(NamedTuple):
    name: str
    x: float
    y: float
    color: str


def label_at_right(axes: Axes, points: Sequence[Point]) -> None:
    """Name each point beside the axes, as near to its height as the others allow."""
    low, high = axes.get_ylim()
    gap = LINE * (high - low) / (axes.bbox.height / axes.figure.dpi)
    points = sorted(points, key=lambda point: point.y)
    steps = gap * np.arange(len(points))
    wanted = [point.y for point in points] - steps
    # Halfway between pushing crowded labels up and pushing them down.
    heights = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    heights = heights.clip(low, max(low, high - steps[-1])) + steps
    axes.set(xlim=axes.get_xlim(), ylim=(low, high))  # the leader lines must not move the limits
    beside = axes.get_yaxis_transform()
    for (name, x, y, color), height in zip(points, heights, strict=True):
        # Level up to the edge and slanted beyond it, so that no two leader lines cross.
        axes.plot([x, axes.get_xlim()[1]], [y, y], color=color, linewidth=0.4, zorder=1)
        axes.plot([1, 1.07], [y, height], transform=beside, clip_on=False, color=color, lw=0.4)
        axes.text(1.09, height, short(name), transform=beside, va="center")


def to_pdf(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    return file.getvalue()


def to_svg(figure: Figure) -> str:
    file = io.StringIO()
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    return file.getvalue()


def for_the_page(svg: str, name: str) -> str:
    """The element alone, in the page's colours, with ids that no other figure has."""

    def adapted(tag: re.Match[str]) -> str:
        text = re.sub(r' id="[\w.]+_\d+"', "", tag[0])
        text = re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", text)
        return re.sub("|".join(THEMED), lambda color: f"var(--{THEMED[color[0]]})", text)

    return re.sub(r"<[^>]*(?:id=|#)[^>]*>", adapted, svg[svg.index("<svg") :])
