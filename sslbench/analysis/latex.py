"""A table as LaTeX that fits the text width of `article` and stays legible.

Long texts wrap, and a table that is still too wide is cut into parts between its columns.
Widths are in points, estimated for Computer Modern at `\\footnotesize`.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from sslbench.analysis.document import Cell, Column, ReportTable

TEXT_WIDTH = 345
MOST_SHRINKING = 1.12  # a float's type shrinks from 8 points to 7; a `longtable` cannot shrink
WIDEST_TEXT = 116
GAP = 6
LINES_IN_A_FLOAT = 44
LETTER_WIDTHS = (
    dict.fromkeys("ijl.,:;'![] ", 2.9)
    | dict.fromkeys("frst()_-", 3.4)
    | dict.fromkeys("0123456789aceogz", 4.3)
    | dict.fromkeys("bdhknpquvxy", 4.8)
    | dict.fromkeys("mwMW", 8.8)
)
OTHER_LETTERS = 6.7
LONGEST_HEADING = 16  # letters in a line
LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    # Bare, these would be read as an argument of the `\\` before them, or join into a ligature.
    | {sign: "{" + sign + "}" for sign in "[]*-`"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "−": "$-$",
        "–": "--",
        "≤": r"$\le$",
        "²": "$^2$",
        "λ": r"$\lambda$",
        "ρ": r"$\rho$",
        "τ": r"$\tau$",
        "Δ": r"$\Delta$",
    }
)


def to_latex(table: ReportTable) -> str:
    """Floats, or `longtable`s if the rows need several pages."""
    tallest = [max(map(_lines, row)) for row in table.rows]
    is_long = sum(tallest) > LINES_IN_A_FLOAT
    lines = [rf"% Needs \usepackage{{booktabs,{'longtable' if is_long else 'graphicx'}}}"]
    parts = _parts(table.columns, TEXT_WIDTH * (0.97 if is_long else MOST_SHRINKING))
    for number, columns in enumerate(parts):
        part = replace(table, columns=columns)
        caption = rf"\caption{{{_escape(f'{table.title}, continued.', breakable=True)}}}"
        if not number:
            text = _escape(f"{table.title}. {table.note}", breakable=True)
            caption = rf"\caption{{{text}}}\label{{tab:{table.name}}}"
        head, body = _head(part), [_line(map(_cell, row)) for row in part.rows]
        alignment = "@{}" + "".join("r" if column.spec else "l" for column in columns) + "@{}"
        setup = rf"\footnotesize\setlength{{\tabcolsep}}{{{GAP / 2:g}pt}}"
        if is_long:
            lines += [
                rf"{{\sloppy{setup}\begin{{longtable}}{{{alignment}}}",
                *(_line([caption]), *head, r"\endfirsthead", *head, r"\endhead"),
                *(*body, r"\bottomrule", r"\end{longtable}}"),
            ]
        else:
            lines += [
                *(r"\begin{table}", rf"\sloppy\centering{setup}", caption + r"\smallskip"),
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{alignment}}}",
                *(*head, *body, r"\bottomrule", r"\end{tabular}}", r"\end{table}"),
            ]
    return "\n".join(lines) + "\n"


def _parts(columns: list[Column], room: float) -> Iterator[list[Column]]:
    """Each starts with the rows' names. Columns under one heading stay together if they can."""
    names = columns[:1]
    if len(columns) > 1 and len({*columns[0].values}) < len(columns[0].values):
        names = columns[:2]
    room -= sum(map(_column_width, names))
    part: list[Column] = []
    used = 0.0
    for heading, members in groupby(columns[len(names) :], lambda column: column.group):
        group = [(column, _column_width(column)) for column in members]
        is_whole = heading and sum(width for _, width in group) <= room
        for piece in [group] if is_whole else [[each] for each in group]:
            width = sum(width for _, width in piece)
            if part and used + width > room:
                yield names + part
                part, used = [], 0.0
            part, used = part + [column for column, _ in piece], used + width
    yield names + part


def _head(table: ReportTable) -> list[str]:
    headings, rules, start = [], "", 0
    for heading, span in table.groups:
        room = sum(map(_column_width, table.columns[start : start + span])) - GAP
        headings.append(rf"\multicolumn{{{span}}}{{c}}{{{_stacked(heading, room, 'c')}}}")
        rules += rf"\cmidrule(lr){{{start + 1}-{start + span}}}" if heading else ""
        start += span
    headers = (
        _stacked(column.header, _column_width(column) - GAP, "r" if column.spec else "l")
        for column in table.columns
    )
    groups = [_line(headings), rules] if headings else []
    return [r"\toprule", *groups, _line(headers), r"\midrule"]


def _stacked(heading: str, room: float, side: str) -> str:
    if _width(heading) <= room:
        return _escape(heading)
    letters = int(len(heading) * room / _width(heading))
    lines = textwrap.wrap(heading, max(1, letters), break_long_words=False)
    lines = [piece for line in lines for piece in textwrap.wrap(line, LONGEST_HEADING)]
    stack = r" \\ ".join(map(_escape, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stack}\end{{tabular}}"


def _cell(cell: Cell) -> str:
    wraps = _lines(cell) > 1
    text = _escape(cell.text, breakable=wraps)
    text = rf"\textbf{{{text}}}" if cell.bold else text
    if wraps:
        return rf"\parbox[t]{{{WIDEST_TEXT}pt}}{{\raggedright {text}\strut}}"
    return rf"{text}$_{{\pm {cell.spread}}}$" if cell.spread else text


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


@lru_cache(maxsize=4096)
def _escape(text: str, breakable: bool = False) -> str:
    """A `breakable` text may break inside its long words."""
    text = " ".join(text.split())
    if not breakable:
        return text.translate(LATEX)
    marked = re.sub(
        r"\S{20,}", lambda word: re.sub(r"(.{0,11}?[_,=/]|.{12})(?=.)", "\\1\n", word[0]), text
    )
    return marked.translate(LATEX).replace("\n", r"\allowbreak{}")


@lru_cache(maxsize=4096)
def _width(text: str) -> float:
    return sum(LETTER_WIDTHS.get(letter, OTHER_LETTERS) for letter in text)


def _lines(cell: Cell) -> int:
    return int(_width(cell.text) // WIDEST_TEXT) + 1


@lru_cache(maxsize=64)
def _column_width(column: Column) -> float:
    """With its gap. A spread is in smaller type, and a header wraps between its words."""
    cells = (
        _width(text) * (1.15 if bold else 1) + (7.5 + 0.9 * _width(spread) if spread else 0)
        for _, text, spread, bold in column.cells
    )
    words = (_width(word[:LONGEST_HEADING]) for word in column.header.split())
    return max(min(max(cells, default=0), WIDEST_TEXT), max(words, default=0)) + GAP
