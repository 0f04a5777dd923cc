"""Writes the user's table again with its predictions, and never over anything of the user's."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from sslbench.data.files.own_columns import new_columns, whole_outputs
from sslbench.data.files.sheet import Sheet
from sslbench.data.files.text import FORMULA, as_text
from sslbench.errors import UserError
from sslbench.paths import atomic_write

FORMATS = (".csv", ".tsv", ".parquet")
DECIMALS = 6


def default_output(source: Path) -> Path:
    return source.with_name(f"{source.stem}.predicted.csv")


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Only an output that is still exactly as it was written may be replaced."""
    if path.suffix.lower() not in FORMATS:
        raise UserError(f"--out must end in one of {', '.join(FORMATS)}.")
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise UserError(
            f"{path.name} is the input, which is never overwritten. Choose another --out."
        )
    receipt = _receipt(path)
    if not (path.is_file() and receipt.is_file() and receipt.read_bytes() == _digest(path)):
        raise UserError(
            f"{path} was edited, or not written by sslbench, so it is not overwritten.\n"
            "To learn from labels typed into it, give it as FILE. Else move it or choose an --out."
        )


def write_output(
    path: Path,
    sheet: Sheet,
    classes: Sequence[str],
    probabilities: np.ndarray,
    decimal: str | None,
) -> list[str]:
    """Returns the names of the new columns."""
    earlier = whole_outputs(sheet.cells)
    header = [typed for typed, n in zip(sheet.header, sheet.names, strict=True) if n not in earlier]
    names = new_columns(classes, header)
    added = pd.DataFrame(probabilities.round(DECIMALS), sheet.data_rows, names[2:])
    added.insert(0, names[1], added.max(axis=1))
    added.insert(0, names[0], pd.Categorical.from_codes(probabilities.argmax(1), classes))
    table = pd.concat([sheet.cells.drop(columns=earlier), added.reindex(sheet.cells.index)], axis=1)
    with atomic_write(path) as scratch:
        if path.suffix.lower() == ".parquet":
            table.to_parquet(scratch, index=False)
        else:
            separator = ";" if sheet.separator == ";" else ","
            separator = "\t" if path.suffix.lower() == ".tsv" else separator
            _write_text(scratch, table, header + names, sheet, separator, decimal)
        check_output(path, [sheet.path])  # it may have been edited while the method trained
        _receipt(path).write_bytes(_digest(scratch))
    return names


def _write_text(
    path: Path,
    table: pd.DataFrame,
    header: list[str],
    sheet: Sheet,
    separator: str,
    decimal: str | None,
) -> None:
    # The cells of a text file are copied as they are. Text from any other source was inert there,
    # and must not become a formula.
    n_copied = len(sheet.cells.columns.intersection(table.columns)) if sheet.separator else 0
    for name in table.iloc[:, n_copied:].select_dtypes(["str", "object", "category"]):
        table[name] = _inert(table[name])
    header[n_copied:] = _inert(pd.Series(header[n_copied:]))
    # Spreadsheets that save semicolons expect decimal commas, unless the file shows otherwise.
    has_commas = separator != "," and sheet.separator and decimal != "point"
    try:
        table.to_csv(
            path,
            sep=separator,
            header=header,
            index=False,
            decimal="," if has_commas else ".",
            # Excel needs the byte-order mark to read UTF-8.
            encoding=sheet.encoding or ("utf-8-sig" if _is_workbook(sheet) else "utf-8"),
            compression=None,
        )
    except UnicodeError:
        raise UserError(f"The classes cannot be written in {sheet.encoding}.") from None


def _is_workbook(sheet: Sheet) -> bool:
    return sheet.path.suffix.lower().startswith(".xls")


def _inert(cells: pd.Series) -> pd.Series:
    text = as_text(cells).to_pandas()
    return text.mask(text.str.match(f"(?:{FORMULA})"), "'" + text)


def _receipt(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
