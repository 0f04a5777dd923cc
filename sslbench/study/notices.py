"""The warnings of an author's code, which travel with the runs' rows from any process."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from sslbench.study.store import Row

FOR_MAINTAINERS = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)
LAST_LINES = 11  # the traceback of `detect_anomaly` ends with the frames of the loss


def with_warnings(rows: Iterator[Row]) -> Iterator[Row]:
    """Adds `warnings` to each row: by place in the code, the first one raised for that row."""
    while True:
        with warnings.catch_warnings(record=True, action="default") as caught:
            row = next(rows, None)
        if row is None:
            return
        found = {
            f"{Path(each.filename).name}:{each.lineno}": _describe(each)
            for each in reversed(caught or ())
            if not (issubclass(each.category, FOR_MAINTAINERS) and "-packages" in each.filename)
        }
        yield row | {"warnings": row.get("warnings", {}) | found}


def _describe(warning: warnings.WarningMessage) -> str:
    first, *rest = str(warning.message).strip().split("\n")
    return "\n".join([f"{warning.category.__name__}: {first}", *rest[-LAST_LINES:]])
