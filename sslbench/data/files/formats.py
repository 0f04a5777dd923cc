"""Opens a file, unpacks it if need be, and reads it as its suffix says."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Sequence
from io import SEEK_END
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from sslbench.data.files.arff import read_arff
from sslbench.data.files.delimited import read_delimited
from sslbench.data.files.limits import check_size
from sslbench.data.files.options import Options
from sslbench.data.files.sheet import Sheet
from sslbench.data.files.text import listed, printable
from sslbench.data.files.workbook import read_workbook
from sslbench.errors import UserError

# ZipFile raises RuntimeError for a password, or a compression that it lacks.
UNPACKING_ERRORS = (OSError, EOFError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError)
# Read as text, these would be blamed for their encoding or their quotes.
OTHER_FORMATS = {".json", ".jsonl", ".feather", ".arrow", ".pkl", ".npy", ".h5", ".sqlite", ".db"}
OTHER_FORMATS |= {".dta", ".sav", ".sas7bdat", ".rds", ".rdata", ".mat", ".numbers", ".pdf"}


def read_sheet(path: Path, names: Sequence[str], options: Options) -> Sheet:
    """`names` are columns that the table should have. They show which row is its header."""
    if not path.is_file():
        raise UserError(f"There is no file {printable(str(path))}.")
    if not path.stat().st_size:
        raise UserError(f"{path.name} is empty.")
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            inner = Path(file.name) if path.suffix.lower() == ".zip" else unpacked(path)
            if inner.suffix.lower() in OTHER_FORMATS:
                raise UserError(
                    f"{path.name} is a {inner.suffix} file, a format that sslbench does not read. "
                    "Save it as .csv, .xlsx or .parquet."
                )
            reader = READERS.get(inner.suffix.lower(), read_delimited)
            return reader(path, file, names if options.header else [], options)
    except UnicodeError:
        raise UserError(
            f"{path.name} is not {options.encoding.upper()} text. Name its encoding, such as "
            f"{options.spelled('encoding', 'cp1252', 'utf-16')}, or save it as .csv or .xlsx."
        ) from None
    except (*UNPACKING_ERRORS, pa.ArrowException, CalamineError, ParseError) as error:
        raise UserError(
            f"Cannot read {path.name} ({printable(str(error)[:200])}). Is its suffix right?"
        ) from None


def unpacked(path: Path) -> Path:
    """Without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in OPENERS else path


def _open_zipped(path: Path, mode: str) -> IO[bytes]:
    with ZipFile(path) as archive:  # an open member keeps the file open
        files = [Path(name) for name in archive.namelist() if not name.endswith("/")]
        names = [file.as_posix() for file in files if not file.name.startswith(".")]
        if len(names) != 1:
            raise UserError(f"{path.name} holds {listed(names) or 'no file'}. Unpack the table.")
        return archive.open(names[0])


def _read_parquet(path: Path, file: IO[bytes], names: Sequence[str], options: Options) -> Sheet:
    check_size(path, size=file.seek(0, SEEK_END))
    parquet = pq.ParquetFile(file)
    check_size(path, parquet.metadata.num_rows, len(parquet.schema_arrow))
    table = parquet.read()
    # pandas would make floats of whole numbers with a gap, and Python objects of dates.
    kept = [t for t in table.schema.types if pa.types.is_integer(t) or pa.types.is_date(t)]
    numbered = table.rename_columns([str(position) for position in range(table.num_columns)])
    cells = numbered.to_pandas(
        ignore_metadata=True, types_mapper={t: pd.ArrowDtype(t) for t in kept}.get
    )
    sheet = Sheet(path, table.column_names, cells)
    for name in (table.schema.pandas_metadata or {}).get("index_columns", []):
        # A named index whose values repeat, such as a region, describes its rows.
        if name in sheet.names and cells[name].is_unique:
            sheet.not_features[name] = "row names"
    return sheet


OPENERS: dict[str, Callable[..., Any]]
OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _open_zipped}
READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
    ".arff": read_arff,
}
