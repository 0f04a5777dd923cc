"""Writes the user's table again with its predictions, and never over a file of the user's."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from sslbench.data.files.formats import unpacked
from sslbench.data.files.own_columns import free_names, whole_outputs
from sslbench.data.files.sheet import Sheet
from sslbench.data.files.text import as_text
from sslbench.errors import UserError
from sslbench.paths import atomic_write

FORMATS = (".csv", ".tsv", ".parquet")
LONGEST_NAME = 200  # bytes; file systems allow 255, and the files beside the output need more
FORMULA = r"[=@\t\r].|[+-].*[^\d.,eE%+ -]"  # the start of a cell that a spreadsheet would compute


def default_output(source: Path) -> Path:
    return source.with_name(f"{unpacked(source).stem}.predicted.csv")


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Only an output that is still exactly as it was written may be replaced."""
    if path.suffix.lower() not in FORMATS:
        raise UserError(f"--out must end in one of {', '.join(FORMATS)}.")
    if len(path.name.encode()) > LONGEST_NAME:
        raise UserError("The name of the output has grown too long. Choose one with --out.")
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise UserError(f"{path.name} is the input, and is never replaced. Choose another --out.")
    stored = _checksum_file(path)
    if not (path.is_file() and stored.is_file() and stored.read_bytes() == _checksum(path)):
        raise UserError(
            f"{path} was edited, or not written by sslbench, so it is not overwritten.\n"
            "To learn from labels typed into it, give it as FILE. Else move it or choose an --out."
        )


def write_output(
    path: Path,
    inputs: Sequence[Path],
    sheet: Sheet,
    columns: Mapping[str, object],
    decimal: str | None,
) -> list[str]:
    """Returns the names of the new columns."""
    earlier = whole_outputs(sheet.cells)
    header = [typed for typed, n in zip(sheet.header, sheet.names, strict=True) if n not in earlier]
    names = free_names(list(columns), header)
    added = pd.DataFrame(columns, sheet.data().index).set_axis(names, axis=1)
    table = pd.concat([sheet.cells.drop(columns=earlier), added.reindex(sheet.cells.index)], axis=1)
    with atomic_write(path, private_as=[*inputs, path]) as scratch:
        if path.suffix.lower() == ".parquet":
            table.apply(_of_one_type).to_parquet(scratch, index=False)
        else:
            separator = ";" if sheet.separator == ";" else ","
            separator = "\t" if path.suffix.lower() == ".tsv" else separator
            # Spreadsheets that save semicolons expect decimal commas, unless the file shows points.
            mark = "," if separator != "," and sheet.separator and decimal != "point" else "."
            # Cells of a CSV or TSV file are copied. Other text must not become a formula.
            n_copied = len(header) if sheet.separator in (",", ";", "\t") else 0
            for name in table.iloc[:, n_copied:].select_dtypes(["str", "object", "category"]):
                table[name] = _escape_formulas(table[name])
            header = (
                header[:n_copied] + list(_escape_formulas(pd.Series(header + names)))[n_copied:]
            )
            style = {"sep": separator, "decimal": mark, "encoding": sheet.encoding}
            try:
                table.to_csv(scratch, header=header, index=False, compression=None, **style)
            except UnicodeError:
                raise UserError(f"The classes cannot be written in {sheet.encoding}.") from None
        check_output(path, inputs)  # it may have been edited while the method trained
        _checksum_file(path).write_bytes(_checksum(scratch))
    return names


def _of_one_type(cells: pd.Series) -> pd.Series:
    """A workbook's column may mix types, which parquet cannot hold."""
    if cells.dtype != object:
        return cells
    cells = cells.map(lambda cell: None if isinstance(cell, str) and not cell else cell)
    return cells.astype("str") if cells.dropna().map(type).nunique() > 1 else cells


def _escape_formulas(cells: pd.Series) -> pd.Series:
    text = as_text(cells).to_pandas()
    return text.mask(text.str.match(f"(?:{FORMULA})"), "'" + text)


def _checksum_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
