"""The largest table that is read."""

from pathlib import Path

from sslbench.errors import UserError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 300_000_000
MAX_CLASSES = 100


def check_size(path: Path, rows: int, columns: int) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise UserError(
                f"{path.name} has {count:,} {unit}, and the limit is {limit:,}. Save a part of it."
            )
