"""The warnings of an author's code, which travel with the runs' rows from any process."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from sslbench.study.store import Row

FOR_MAINTAINERS = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)
LONGEST = 3000  # characters; enough for the traceback of `detect_anomaly`


def with_warnings(rows: Iterator[Row]) -> Iterator[Row]:
    """Adds `warnings` to each row: by place in the code, the first one raised for that row."""
    while True:
        with warnings.catch_warnings(record=True, action="default") as caught:
            row = next(rows, None)
        if row is None:
            return
        found = {
            f"{Path(each.filename).name}:{each.lineno}": (
                f"{each.category.__name__}: {str(each.message).strip()[-LONGEST:]}"
            )
            for each in reversed(caught or ())
            if not (issubclass(each.category, FOR_MAINTAINERS) and "-packages" in each.filename)
        }
        yield row | {"warnings": found}
