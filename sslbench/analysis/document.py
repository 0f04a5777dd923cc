"""What a report is made of, whatever format it is written in. All text here is plain text."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from matplotlib.figure import Figure

MISSING = "–"


class Cell(NamedTuple):
    value: Any
    text: str
    spread: str
    bold: bool


class Column:
    """Text, or numbers if there is a format `spec`. Neighbours of one `group` share a heading.

    A number may have ± a spread of some `kind`. Its `sign` is -1 if the lowest is the best.
    """

    def __init__(
        self,
        header: str,
        values: Iterable[Any],
        spec: str = "",
        group: str = "",
        spreads: Iterable[float] | None = None,
        bold: Iterable[bool] | None = None,
        sign: int = 1,
        kind: str = "deviation",
    ) -> None:
        self.header, self.spec, self.group = header, spec, group
        self.sign, self.kind = sign, kind
        self.values = list(values)
        rows = len(self.values)
        self.spreads = [math.nan] * rows if spreads is None else list(spreads)
        self.bold = [False] * rows if bold is None else list(bold)

    @property
    def full_header(self) -> str:
        return f"{self.group}: {self.header}" if self.group else self.header

    @cached_property
    def cells(self) -> list[Cell]:
        return [*map(self._cell, self.values, self.spreads, self.bold)]

    def _cell(self, value: Any, spread: float, bold: bool) -> Cell:
        if not self.spec:
            return Cell(value, str(value), "", bold)
        if math.isnan(value):
            return Cell(None, MISSING, "", False)
        shown = "" if math.isnan(spread) else format(spread, self.spec.lstrip("+"))
        return Cell(value, format(value, self.spec).replace("-", "−"), shown, bold)


@dataclass
class ReportTable:
    name: str  # the stem of its files, so never a user's text
    title: str
    note: str
    columns: list[Column]
    rows_shown: int = 0  # until the reader asks for all; 0 leaves it to the page

    @cached_property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading above the columns with its width, or nothing if there are none."""
        spans: list[tuple[str, int]] = []
        for column in self.columns:
            width = spans.pop()[1] if spans and spans[-1][0] == column.group else 0
            spans.append((column.group, width + 1))
        return spans if any(heading for heading, _ in spans) else []


@dataclass
class Plot:
    name: str
    title: str
    note: str
    draw: Callable[[], Figure]


@dataclass
class Advice:
    """Shown in place of a table that lacks runs, with the command that makes them."""

    text: str
    command: str = ""


@dataclass
class Tabs:
    options: dict[str, list["Block"]]


@dataclass
class Beside:
    """Blocks that share a row where the page is wide enough."""

    blocks: Sequence["Block"]


@dataclass
class DatasetPicker:
    """A table for each dataset, from which the page draws curves, and one of all for export."""

    tables: list[ReportTable]
    baseline: str
    table: ReportTable


Block = str | ReportTable | Plot | Advice | Tabs | Beside | DatasetPicker


@dataclass
class Section:
    name: str
    title: str
    blocks: list[Block] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)


class Answer(NamedTuple):
    question: str
    verdict: str
    reason: str
    section: str  # where the evidence is


@dataclass
class Summary:
    """The first screen."""

    scope: str
    answers: list[Answer]
    plot: Plot
    terms: dict[str, str]
    notices: list[str]


def exhibits(blocks: Sequence[Block]) -> Iterator[ReportTable | Plot]:
    """Every table and figure that gets files of its own."""
    for block in blocks:
        if isinstance(block, ReportTable | Plot):
            yield block
        elif isinstance(block, DatasetPicker):
            yield from (*block.tables, block.table)
        elif isinstance(block, Beside):
            yield from exhibits(block.blocks)
        elif isinstance(block, Tabs):
            for option in block.options.values():
                yield from exhibits(option)
