"""Each run's probabilities for its test rows, as immutable files in `predictions/`.

A file is written before the scores of its runs, and names each run by the time that its score
was `created`. So a kill leaves no score without its predictions, and no score gets older ones.
"""

import hashlib
import json
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sslbench.errors import UserError
from sslbench.paths import atomic_write

JOB = ["data", "method", "variant", "protocol"]
Run = Mapping[Any, Any]  # a row of the results file


@dataclass(frozen=True, eq=False)
class Predictions:
    rows: np.ndarray  # positions in the table
    truth: np.ndarray  # positions in `classes`
    probabilities: np.ndarray  # (rows, classes)
    classes: tuple[str, ...]

    def frame(self) -> pd.DataFrame:
        truth = pd.Categorical.from_codes(self.truth, pd.Index(self.classes))
        names = [f"probability_{name}" for name in self.classes]
        return pd.DataFrame(
            {"row": self.rows, "truth": truth} | dict(zip(names, self.probabilities.T, strict=True))
        )


class PredictionFiles:
    """A folder for each job. A file has a row group for each run, and lists them in its footer."""

    def __init__(self, results_dir: Path) -> None:
        self.folder = results_dir / "predictions"

    def add(self, runs: Iterable[Run]) -> None:
        """Writes the `predictions` of those runs that have them."""
        kept = [run for run in runs if run.get("predictions")]
        for folder, group in self._by_folder(kept).items():
            _write(group, folder / f"{time.time_ns()}-{uuid.uuid4().hex}.parquet")

    def read(self, runs: pd.DataFrame) -> Iterator[tuple[Any, Predictions]]:
        """The index label and predictions of each of these stored runs that has them."""
        records = runs[[*JOB, "budget", "seed", "created"]].assign(label=runs.index)
        for folder, group in self._by_folder(records.to_dict("records")).items():
            wanted = {_name(run): run["label"] for run in group}
            for path in folder.glob("*.parquet"):
                try:
                    yield from _read(path, wanted)
                except FileNotFoundError:  # its runs have just been computed again
                    continue
                except (pa.ArrowException, OSError) as error:
                    raise UserError(
                        f"{path} cannot be read or is damaged ({error}). Restore or delete it."
                    ) from error

    def prune(self, scores: Iterable[Run]) -> None:
        """Deletes the files whose runs all have a newer score among these."""
        for folder, group in self._by_folder(scores).items():
            newest = {(run["budget"], run["seed"]): run["created"] for run in group}
            for path in folder.glob("*.parquet"):
                with suppress(pa.ArrowException, OSError):  # no reason to stop storing scores
                    if all(
                        (budget, seed) in newest
                        and datetime.fromisoformat(created) < newest[budget, seed]
                        for budget, seed, created in _footer(pq.read_schema(path))["runs"]
                    ):
                        path.unlink()

    def _by_folder(self, runs: Iterable[Run]) -> dict[Path, list[Run]]:
        jobs = defaultdict(list)
        for run in runs:
            jobs[tuple(run[column] for column in JOB)].append(run)
        # A digest, since a user's names and settings may not be valid in a path.
        return {
            self.folder / hashlib.sha256(json.dumps(job).encode()).hexdigest()[:16]: group
            for job, group in jobs.items()
        }


def _name(run: Run) -> tuple[float, int, str]:
    return run["budget"], run["seed"], run["created"].isoformat(timespec="microseconds")


def _footer(schema: pa.Schema) -> dict[str, Any]:
    return json.loads(schema.metadata[b"sslbench"])


def _write(runs: list[Run], path: Path) -> None:
    kept: list[Predictions] = [run["predictions"] for run in runs]
    columns = [f"probability_{position}" for position in range(len(kept[0].classes))]
    footer = {column: runs[0][column] for column in JOB}
    footer |= {"classes": kept[0].classes, "runs": [_name(run) for run in runs]}
    # In single precision confident rows would tie, and give other scores.
    types = {"row": pa.int64(), "truth": pa.int64()} | dict.fromkeys(columns, pa.float64())
    schema = pa.schema(
        [pa.field(name, kind, nullable=False) for name, kind in types.items()],
        metadata={"sslbench": json.dumps(footer)},
    )
    with (
        atomic_write(path) as scratch,
        scratch.open("wb") as file,
        pq.ParquetWriter(
            file,
            schema,
            compression="zstd",
            use_dictionary=["truth"],
            column_encoding={"row": "DELTA_BINARY_PACKED"}
            | dict.fromkeys(columns, "BYTE_STREAM_SPLIT"),
            write_statistics=False,
            write_page_checksum=True,
        ) as writer,
    ):
        for each in kept:
            table = pa.table([each.rows, each.truth, *each.probabilities.T], schema=schema)
            writer.write_table(table, row_group_size=len(table))


def _read(path: Path, wanted: Mapping[tuple, Any]) -> Iterator[tuple[Any, Predictions]]:
    with path.open("rb") as file:
        parquet = pq.ParquetFile(file, page_checksum_verification=True)
        footer = _footer(parquet.schema_arrow)
        for number, name in enumerate(map(tuple, footer["runs"])):
            if name in wanted:
                table = parquet.read_row_group(number, use_threads=False)
                rows, truth, *by_class = (column.to_numpy() for column in table.columns)
                probabilities = np.stack(by_class, axis=1)
                classes = tuple(footer["classes"])
                yield wanted[name], Predictions(rows, truth, probabilities, classes)
