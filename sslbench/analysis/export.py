"""A table as CSV, Markdown and LaTeX. In each, a name stays text whatever it holds."""

import csv
import io
import math
import re

from sslbench.analysis.document import Cell, ReportTable
from sslbench.analysis.latex import to_latex

# An underscore inside a word is no markup, and method names are full of them.
MARKUP = re.compile(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])")


def to_csv(table: ReportTable) -> str:
    """Unrounded numbers, with each spread in a column of its own."""
    columns = []
    for column in table.columns:
        columns.append([column.full_header, *column.values])
        if not all(map(math.isnan, column.spreads)):
            columns.append([f"{column.full_header} ({column.kind})", *column.spreads])
    file = io.StringIO()
    csv.writer(file).writerows(map(_csv_field, row) for row in zip(*columns, strict=True))
    return file.getvalue()


def _csv_field(value: str | float) -> str:
    if isinstance(value, str):
        # A spreadsheet would run such a field as a formula.
        return f"'{value}" if re.match(r"\s*[=+@-]", value) else value
    return "" if math.isnan(value) else f"{value:.10g}"


def to_markdown(table: ReportTable) -> str:
    def escape(text: str) -> str:
        return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

    def show(cell: Cell) -> str:
        text = escape(cell.text) if isinstance(cell.value, str) else cell.text
        text = f"**{text}**" if cell.bold else text
        return f"{text} ± {cell.spread}" if cell.spread else text

    rows = [
        [escape(column.full_header) for column in table.columns],
        ["--:" if column.spec else ":--" for column in table.columns],
        *(list(map(show, row)) for row in table.rows),
    ]
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"**{escape(table.title)}**\n\n{body}\n{escape(table.note)}\n"


FORMATS = {"csv": to_csv, "md": to_markdown, "tex": to_latex}
