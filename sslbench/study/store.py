"""The results folder: `runs.parquet`, the `parts/` that are merged into it, and predictions."""

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from sslbench.errors import UserError
from sslbench.paths import atomic_write
from sslbench.study.predictions import JOB, PredictionFiles

FORMAT = 2
MERGE_SECONDS = 60
KEY = [*JOB, "budget", "seed"]
METRICS = [
    "auprc_macro",
    "auprc_paper",
    "accuracy",
    "balanced_accuracy",
    "f1_macro",
    "roc_auc",
    "log_loss",
]
SCHEMA = pa.schema(
    [
        *[(name, pa.string()) for name in ("data", "method", "variant", "protocol")],
        ("budget", pa.float64()),
        ("seed", pa.int64()),
        ("status", pa.string()),
        ("error", pa.string()),
        *[(name, pa.float64()) for name in METRICS],
        *[(name, pa.int64()) for name in ("n_labeled", "n_unlabeled", "n_val", "n_test")],
        ("epochs", pa.int64()),
        ("steps", pa.int64()),
        ("fit_seconds", pa.float64()),
        ("device", pa.string()),
        *[(name, pa.string()) for name in ("params", "tuned_params")],
        *[(name, pa.string()) for name in ("data_checksum", "split_checksum")],
        *[(name, pa.string()) for name in ("revision", "versions")],
        ("created", pa.timestamp("us", "UTC")),
    ],
    metadata={"sslbench.format": str(FORMAT)},
)
# These long texts recur in thousands of rows, and take most of the time to read.
REPEATED = ["params", "revision", "versions"]
COMPACT = pa.schema(
    field.with_type(pa.dictionary(pa.int32(), field.type)) if field.name in REPEATED else field
    for field in SCHEMA
)

Row = dict[str, Any]  # the columns of SCHEMA, and perhaps `predictions`


class StoreError(UserError):
    """The results folder cannot be read or written, so no more work should be done."""


class Store:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.path = self.folder / "runs.parquet"
        self.parts = self.folder / "parts"
        self.predictions = PredictionFiles(self.folder)
        self._merged_at = time.monotonic()

    def add(self, rows: Sequence[Row]) -> None:
        """Store rows as a new part. Any number of processes may do so at once."""
        with self.writing():
            self.predictions.add(rows)
        name = f"{time.time_ns()}-{uuid.uuid4().hex}.parquet"
        self._write(pa.Table.from_pylist(rows, SCHEMA), self.parts / name)

    def read(self, compact: bool = False) -> pd.DataFrame:
        """One row for each stored run, merged or not. If `compact`, REPEATED are categories."""
        schema = COMPACT if compact else SCHEMA
        # Parts come first: one that vanishes meanwhile is in the main file by then.
        return self._combine([_read(p, schema) for p in self._part_paths()], schema).to_pandas()

    def merge(self) -> None:
        """Fold the parts into `runs.parquet`. Safe to kill at any moment."""
        self._merged_at = time.monotonic()
        if not self._part_paths():
            return
        with self.writing(), FileLock(self.folder / ".merge.lock"):
            paths = self._part_paths()
            parts = [_read(path) for path in paths]
            merged = self._combine(parts)
            self._write(merged, self.path)
            if parts and self.predictions.folder.exists():
                self._prune_predictions(merged, pa.concat_tables(parts))
            for path in paths:
                path.unlink()
            # Only the lock's holder writes these, so any that are left are from a killed merge.
            for scratch in self.folder.glob(f".{self.path.name}.*.tmp"):
                scratch.unlink()

    def merge_if_due(self) -> None:
        if time.monotonic() - self._merged_at >= MERGE_SECONDS:
            self.merge()

    def _part_paths(self) -> list[Path]:
        return sorted(self.parts.glob("*.parquet"))

    def _prune_predictions(self, merged: pa.Table, new: pa.Table) -> None:
        runs = merged.select([*KEY, "status", "created"]).to_pandas()
        runs = runs.merge(new.select(JOB).to_pandas().drop_duplicates())
        self.predictions.prune(runs[runs["status"] == "ok"].to_dict("records"))

    def _combine(self, parts: list[pa.Table], schema: pa.Schema = SCHEMA) -> pa.Table:
        table = pa.concat_tables([_read(self.path, schema), *parts])
        if not parts:
            return table
        runs = table.select([*KEY, "status", "created"]).to_pandas()
        runs["ok"] = runs["status"] == "ok"
        # The newest row of a run wins, but a failed or skipped row never replaces a score.
        kept = runs.sort_values(["ok", "created"], kind="stable").drop_duplicates(KEY, keep="last")
        return table.take(kept.sort_values(KEY).index.to_numpy())

    def _write(self, table: pa.Table, path: Path) -> None:
        with self.writing(), atomic_write(path) as scratch, scratch.open("wb") as file:
            pq.write_table(table, file, compression="zstd", write_page_checksum=True)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Names this folder in the error if a write fails."""
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"Cannot write to {self.folder}: {error.strerror or error}. "
                "What was stored is intact; fix this and run the command again."
            ) from error


def _read(path: Path, schema: pa.Schema = SCHEMA) -> pa.Table:
    advice = "It is left as it is: restore it, move it away, or choose another results_dir."
    try:
        with path.open("rb") as file:
            repeated = REPEATED if schema is COMPACT else None
            options = {"read_dictionary": repeated, "page_checksum_verification": True}
            table = pq.ParquetFile(file, **options).read()
    except FileNotFoundError:
        return schema.empty_table()
    except (pa.ArrowException, OSError) as error:
        raise StoreError(f"{path} cannot be read or is damaged ({error}). {advice}") from error
    # pandas drops the marker when it saves a filtered copy; the columns then tell the format.
    written_as = int((table.schema.metadata or {}).get(b"sslbench.format", FORMAT))
    if written_as > FORMAT:
        raise StoreError(
            f"{path} has the newer format {written_as}, and this sslbench reads up to {FORMAT}. "
            "Upgrade sslbench, or choose another results_dir."
        )
    # Any other extra column is refused, since a merge would lose it.
    table = table.select([name for name in table.column_names if name != "__index_level_0__"])
    try:
        if "device" not in table.column_names:  # format 1, whose times are wall times
            place = SCHEMA.get_field_index("device")
            table = table.add_column(place, "device", pa.nulls(len(table), pa.string()))
        return table.cast(schema)
    except (pa.ArrowException, ValueError) as error:
        raise StoreError(f"{path} does not have the columns of a results file. {advice}") from error
