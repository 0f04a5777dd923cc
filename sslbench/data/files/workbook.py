"""Reads a sheet of an Excel or OpenDocument workbook. Its numbers and dates keep their type."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from io import SEEK_END, BytesIO
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import pandas as pd
from python_calamine import CalamineSheet, CellError, load_workbook

from sslbench.data.files.grid import TOP_ROWS, header_position, names_any
from sslbench.data.files.limits import check_size
from sslbench.data.files.options import Options
from sslbench.data.files.sheet import UNSAVED, Sheet
from sslbench.data.files.text import require_name, shown

ODF_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(path: Path, file: IO[bytes], names: Sequence[str], options: Options) -> Sheet:
    check_size(path, size=file.seek(0, SEEK_END))
    parts = {p.filename: p.file_size for p in ZipFile(file).filelist} if is_zipfile(file) else {}
    check_size(path, size=sum(parts.values()))
    file.seek(0)
    book = load_workbook(file)
    titles = book.sheet_names
    if options.sheet is not None:
        titles = [require_name(options.sheet, titles, path.name, "sheet")]
    is_ods = "content.xml" in parts
    pages = [book.get_sheet_by_name(title, load_merged_cells=not is_ods) for title in titles]
    named = [page for page in pages if any(names_any(row, names) for row in _top(page, names)[-1:])]
    page = max(named or pages, key=lambda page: min(page.height, TOP_ROWS))
    n_top = len(_top(page, names)) if options.header else 0
    check_size(path, page.total_height + 1 - n_top, page.total_width + 1)

    rows = page.to_python(skip_empty_area=False, preserve_errors=True)
    grid = pd.DataFrame(([_value(cell) for cell in row] for row in rows), dtype=object)
    merged = _merged_in_ods(file, page.name) if is_ods else page.merged_cell_ranges
    for (top, left), (bottom, right) in merged:
        is_banner = top == bottom and left <= (page.start or (0, 0))[1]  # a title or a remark
        if not is_banner and top < len(grid) and left < grid.shape[1]:
            grid.iloc[top : bottom + 1, left : right + 1] = grid.iloc[top, left]
    cells = grid[n_top:].reset_index(drop=True)
    sheet = Sheet.from_grid(path, grid[:n_top].to_numpy().tolist(), cells, options, separator="")
    sheet.encoding = "utf-8-sig"  # Excel needs the byte-order mark to read UTF-8
    if len(pages) > 1:
        other = f" For another, add {options.spelled('sheet', 'NAME')}." * (len(named) != 1)
        sheet.notes.insert(0, f"Read the sheet {shown(page.name)}.{other}")
    empty = [name for name in sheet.names if (sheet.cells[name] == "").all()]
    if empty and n_top and "xl/workbook.xml" in parts:
        formulas = {str(grid.iloc[n_top - 1, i]).strip() for i in _formulas(file, page.name, n_top)}
        sheet.not_features = {name: UNSAVED for name in empty if name in formulas}
    return sheet


def _top(page: CalamineSheet, names: Sequence[str]) -> list[list[Any]]:
    """The rows down to the header."""
    rows = page.to_python(skip_empty_area=False, nrows=TOP_ROWS)
    return rows[: header_position(rows, names) + 1]


def _value(cell: Any) -> object:
    match cell:
        case bool():
            return str(cell).upper()
        case float() if cell.is_integer() and abs(cell) < 2**53:
            return int(cell)
        case timedelta():
            return cell / timedelta(days=1)
        case CellError():
            return cell.value
    return cell


def _merged_in_ods(file: IO[bytes], title: str) -> Iterator[tuple[tuple[int, int], ...]]:
    """The first and last cell of each merged range, which calamine gives only for Excel."""

    def number(element: ElementTree.Element, of: str) -> int:
        return int(element.get(f"{ODF_TABLE}number-{of}", 1))

    name, top, content = None, 0, ZipFile(file).read("content.xml")
    if b"covered-table-cell" not in content:
        return  # a real merge covers cells; pandas writes wrong spans and covers none
    for event, row in ElementTree.iterparse(BytesIO(content), ("start", "end")):
        if (event, row.tag) == ("start", f"{ODF_TABLE}table"):
            name = row.get(f"{ODF_TABLE}name")
        elif (event, row.tag) == ("end", f"{ODF_TABLE}table-row"):
            if name == title:
                left = 0
                for cell in row:
                    height, width = number(cell, "rows-spanned"), number(cell, "columns-spanned")
                    if height * width > 1:
                        yield (top, left), (top + height - 1, left + width - 1)
                    left += number(cell, "columns-repeated")
                top += number(row, "rows-repeated")
            row.clear()


def _formulas(file: IO[bytes], title: str, n_top: int) -> set[int]:
    """The columns that start with formulas. calamine sees only the values that were saved."""
    import openpyxl  # slow to import

    page = openpyxl.load_workbook(file, read_only=True)[title]
    rows = page.iter_rows(n_top + 1, n_top + TOP_ROWS)
    return {cell.column - 1 for row in rows for cell in row if cell.data_type == "f"}
