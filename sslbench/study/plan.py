"""Compares what was asked for with what is stored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from sslbench.data.protocol import Protocol
from sslbench.data.sources import load_table
from sslbench.data.table import Table
from sslbench.errors import Skip, UserError
from sslbench.methods.pretrained import fetch_weights
from sslbench.study.chosen_labels import checksum_of
from sslbench.study.job import Job, RunId, Setup, without_runs
from sslbench.study.logs import lacks_log
from sslbench.study.runner import row_without_score
from sslbench.study.store import KEY, Row, Store
from sslbench.study.versions import renew_reused

# A stored score is reused only if all of these are unchanged.
FINGERPRINT = [*KEY, "params", "revision", "data_checksum", "split_checksum", "device"]


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)  # ok, reused, skipped, failed
    # For each status and distinct cause, the method and dataset of each run.
    causes: dict[tuple[str, str], list[tuple[str, str]]] = field(default_factory=dict)
    warnings: dict[tuple[str, str], str] = field(default_factory=dict)  # by method and place

    def add(self, row: Row) -> None:
        for place, text in (row.get("warnings") or {}).items():
            self.warnings.setdefault((row["method"], place), text)
        self.counts[row["status"]] += 1
        if row["status"] != "ok":
            runs = self.causes.setdefault((row["status"], row["error"]), [])
            runs.append((row["method"], row["data"]))


class Plan:
    """Downloads all tables and weights, so workers need no network. Stores impossible runs."""

    def __init__(
        self,
        jobs: Sequence[Job],
        store: Store,
        load: Callable[[dict[str, Any]], Table] = load_table,
    ) -> None:
        self.store = store
        self.pending: list[Job] = []
        self.cells: dict[str, int] = {}  # of each table
        self.tally = Tally()
        self.notes: list[str] = []
        self.fingerprints: list[tuple[Any, ...]] = []
        self._impossible: list[Row] = []
        self._reused: dict[Setup, list[int]] = defaultdict(list)  # index labels of stored runs

        everything = _with_devices(store.read())
        stored = everything[everything["data"].isin({job.data_name for job in jobs})]
        scored = stored[stored["status"] == "ok"]
        self._scored = dict(zip(_tuples(scored, FINGERPRINT), scored.index, strict=True))
        self._created = scored["created"]
        by_table = defaultdict(list)
        for job in jobs:
            by_table[job.data_name].append(job)
        for group in by_table.values():
            try:
                table = load(group[0].data)
            except UserError as error:
                self._impossible += [row_without_score(j, r, error) for j in group for r in j.runs]
            else:
                self._add(table, group)
        self._fetch_weights()
        if self._reused:
            renew_reused(store, everything[everything["status"] == "ok"], self._reused)

        for row in self._impossible:
            self.tally.add(row)
        columns = [*KEY, "status", "error"]
        known = set(_tuples(stored[stored["status"] != "ok"], columns))
        if new := [row for row in self._impossible if tuple(map(row.get, columns)) not in known]:
            store.add(new)

    @property
    def n_pending(self) -> int:
        return sum(len(job.runs) for job in self.pending)

    def scores(self) -> pd.DataFrame:
        """The stored rows that are scores of the planned runs, and not of older code or data."""
        stored = _with_devices(self.store.read())
        if not self.fingerprints:
            return stored[:0]
        return stored.merge(pd.DataFrame(self.fingerprints, columns=FINGERPRINT), on=FINGERPRINT)

    def _add(self, table: Table, jobs: Sequence[Job]) -> None:
        self.cells[jobs[0].data_name] = table.features.size
        self.notes += table.notes
        splits: dict[tuple[Protocol, RunId], str | Skip] = {}
        for job in jobs:
            setup, waiting = job.setup, []
            code = setup.columns["params"], setup.columns["revision"], table.checksum
            identity = job.identity
            for run in job.runs:
                if (checksum := splits.get((setup.protocol, run))) is None:
                    checksum = splits[setup.protocol, run] = _checksum(table, setup.protocol, run)
                if isinstance(checksum, Skip):
                    self._impossible.append(row_without_score(job, run, checksum))
                    continue
                self.fingerprints.append((*identity, *run, *code, checksum, setup.device))
                if setup.rerun or not self._is_stored(job, run, self.fingerprints[-1]):
                    waiting.append(run)
                else:
                    self.tally.counts["reused"] += 1
                    self._reused[setup].append(self._scored[self.fingerprints[-1]])
            if waiting:
                self.pending.append(replace(job, runs=tuple(waiting)))

    def _is_stored(self, job: Job, run: RunId, fingerprint: tuple[Any, ...]) -> bool:
        if (label := self._scored.get(fingerprint)) is None:
            return False
        return not (job.setup.logger and lacks_log(job, run, self._created[label]))

    def _fetch_weights(self) -> None:
        for setup in dict.fromkeys(job.setup for job in self.pending):
            try:
                fetch_weights(setup.method.config)
            except UserError as error:
                jobs = [job for job in self.pending if job.setup == setup]
                self._impossible += [row_without_score(j, r, error) for j in jobs for r in j.runs]
                self.pending = [job for job in self.pending if job.setup != setup]


def still_to_do(jobs: Sequence[Job], stored: pd.DataFrame) -> list[Job]:
    """Without the runs that are stored. Unlike a `Plan`, this needs none of the tables."""
    codes = {(job.setup.columns["params"], job.setup.columns["revision"]) for job in jobs}
    settled = stored[stored["status"] != "failed"]
    rows = _tuples(settled, [*KEY, "params", "revision"])
    return without_runs(jobs, {row[:-2] for row in rows if row[-2:] in codes})


def _with_devices(stored: pd.DataFrame) -> pd.DataFrame:
    """Format 1 names no device, and neither does a run without a score."""
    return stored.assign(device=stored["device"].fillna("cpu"))


def _checksum(table: Table, protocol: Protocol, run: RunId) -> str | Skip:
    try:
        return checksum_of(table, protocol, run)
    except Skip as reason:
        return reason


def _tuples(rows: pd.DataFrame, columns: list[str]) -> "zip[tuple[Any, ...]]":
    return zip(*(rows[column].tolist() for column in columns), strict=True)
