"""A sweep's jobs as files that workers on any node take by renaming them.

This module and the supervisor import nothing heavy: every worker pays for their start.
"""

import json
import pickle
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sslbench.paths import atomic_write

Run = tuple[str, float, int]  # variant, budget, seed


@dataclass
class Ticket:
    jobs: bytes  # pickled, since only the process that computes needs to understand them
    runs: list[Run]  # those still to do
    needs_gpu: bool = False  # one of those that the queue hands out


class Queue:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._journal = folder / "journals" / uuid.uuid4().hex[:8]  # each writer has its own
        self._journal_offsets: dict[Path, int] = {}

    @classmethod
    def create(cls, parent: Path, tickets: Sequence[Ticket], gpus: Sequence[str] = ()) -> Self:
        folder = parent / f"{time.strftime('%Y-%m-%d_%H%M')}_{uuid.uuid4().hex[:8]}"
        for name in ("waiting", "taken", "journals", "logs", "gpus"):
            (folder / name).mkdir(parents=True)
        for number, ticket in enumerate(tickets):
            name = f"{number:07}.{'gpu' if ticket.needs_gpu else 'any'}"
            (folder / "waiting" / name).write_bytes(pickle.dumps(ticket))
        for number, gpu in enumerate(gpus):
            (folder / "gpus" / f"{number}.free").write_text(gpu)
        (folder / "running").touch()
        return cls(folder)

    def claim_gpu(self) -> str | None:
        """A GPU that no other worker has, if one is left."""
        for free in sorted((self.folder / "gpus").glob("*.free")):
            with suppress(FileNotFoundError):  # another worker was faster
                return free.rename(free.with_suffix(".taken")).read_text()
        return None

    @contextmanager
    def take(self, has_gpu: bool = False) -> Iterator[Ticket | None]:
        """The next ticket, if any. Runs that are still on it afterwards go back into the queue."""
        kinds = ["[0-9]*.gpu"] * has_gpu + ["[0-9]*.any"]
        for waiting in (p for kind in kinds for p in sorted((self.folder / "waiting").glob(kind))):
            try:
                taken = waiting.rename(self.folder / "taken" / waiting.name)
            except FileNotFoundError:  # another worker was faster
                continue
            ticket = pickle.loads(taken.read_bytes())
            try:
                yield ticket
            finally:
                if ticket.runs and not self.stopped:
                    with atomic_write(waiting) as scratch:
                        scratch.write_bytes(pickle.dumps(ticket))
            return
        yield None

    def stop(self) -> None:
        """Tell all workers to end. Removing a file works on a full disk too."""
        (self.folder / "running").unlink(missing_ok=True)

    @property
    def stopped(self) -> bool:
        return not (self.folder / "running").exists()

    def report(self, outcomes: Sequence[dict[str, Any]]) -> None:
        with self._journal.open("a") as journal:
            journal.writelines(json.dumps(outcome) + "\n" for outcome in outcomes)

    def news(self) -> Iterator[dict[str, Any]]:
        """The outcomes reported since the last call."""
        for path in (self.folder / "journals").iterdir():
            offset = self._journal_offsets.get(path, 0)
            with path.open("rb") as journal:
                journal.seek(offset)
                whole_lines, newline, _ = journal.read().rpartition(b"\n")
            self._journal_offsets[path] = offset + len(whole_lines + newline)
            yield from map(json.loads, whole_lines.splitlines())
