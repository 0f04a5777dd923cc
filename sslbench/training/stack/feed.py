"""A stack's data loader: holds each table once, and turns epochs into batches of row indices."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from sslbench.data.problem import Problem
from sslbench.data.table import UNLABELED
from sslbench.training.batch import Draws
from sslbench.training.epochs import Epoch
from sslbench.training.stack.run import to_device
from sslbench.training.stack.weights import Span

VALIDATION_CELLS = 2**18  # runs are validated together up to this many cells, to stay in cache


class Step(NamedTuple):
    """A batch of one shape for consecutive runs of the stack. Rows are never padded."""

    span: Span
    number: int  # within the epoch
    rows: Tensor  # (runs, rows)
    labels: Tensor
    has_labels: Sequence[bool]  # for each of the span's cohorts
    unlabeled: Tensor | None = None


class Feed:
    def __init__(self, problems: Sequence[Problem], device: torch.device) -> None:
        self.problems = list(problems)
        self.device = device
        tables = {id(problem.features): problem.features for problem in problems}
        starts = dict(zip(tables, np.cumsum([0, *map(len, tables.values())]), strict=False))
        self.table = self._tensor(np.concatenate(list(tables.values())))
        self.starts = np.array([starts[id(problem.features)] for problem in problems])
        self.nothing = self.table[None, :0]
        self._pools: tuple[Tensor, Tensor, list[int]] | None = None
        self._validation: list[Step] | None = None

    def keep(self, runs: Sequence[int]) -> None:
        self.problems = [self.problems[run] for run in runs]
        self.starts = self.starts[runs]
        self._validation = self._pools = None

    def gather(self, rows: Tensor) -> Tensor:
        return torch.embedding(self.table, rows)

    def training_steps(
        self, epochs: Sequence[Epoch], cohorts: Sequence[Span], label_free_apart: bool
    ) -> list[Step]:
        """Cohorts whose next batch has the same shape take their step together."""
        shape = (max(e.steps for e in epochs), len(epochs), max(e.batch_size for e in epochs))
        rows, labels = np.zeros(shape, np.int64), np.full(shape, UNLABELED)
        sizes = np.zeros(shape[:2], np.int64)
        for first, stop in cohorts:
            like = epochs[first]
            order = np.stack([epoch.rows for epoch in epochs[first:stop]])
            known = [p.labels[own] for p, own in zip(self.problems[first:], order, strict=False)]
            step, place = np.divmod(np.arange(len(like.rows)), like.batch_size)
            rows[step, first:stop, place] = order.T + self.starts[first:stop]
            labels[step, first:stop, place] = np.stack(known, axis=1)
            sizes[: like.steps, first:stop] = np.bincount(step)[:, None]
        has_labels = (labels != UNLABELED).any(2)
        if any((has_labels[:, a:b] != has_labels[:, a : a + 1]).any() for a, b in cohorts):
            raise ValueError("Runs of one size must have their label-free batches at equal steps.")

        unlabeled = self._second_batches(epochs, shape[0])
        all_rows, all_labels = self._tensor(rows), self._tensor(labels)
        firsts = [first for first, _ in cohorts]
        labeled = has_labels[:, firsts]
        kinds = np.stack([sizes[:, firsts], labeled & label_free_apart], axis=2).tolist()
        steps = []
        for number, kind_of in enumerate(kinds):
            for (size, _), (a, b) in merge_spans(cohorts, kind_of):
                if size:
                    at = number, slice(a, b), slice(size)
                    second = None if unlabeled is None else unlabeled[number, a:b]
                    own = [bool(labeled[number, i]) for i, f in enumerate(firsts) if a <= f < b]
                    steps.append(Step((a, b), number, all_rows[at], all_labels[at], own, second))
        return steps

    def validation_steps(self) -> list[Step]:
        if self._validation is None:
            self._validation = []
            sizes = [len(problem.validation) for problem in self.problems]
            for size, (first, stop) in equal_neighbours(sizes):
                if size:
                    stride = max(1, VALIDATION_CELLS // (size * self.table.shape[1]))
                    for a in range(first, stop, stride):
                        self._validation.append(self._validation_step(a, min(a + stride, stop)))
        return self._validation

    def donors(self, span: Span, draw: Draws, n_rows: int, sources: np.ndarray) -> Tensor:
        """See `Batch.shuffled_cells`."""
        if self._pools is None:
            each = [p.training + start for p, start in zip(self.problems, self.starts, strict=True)]
            sizes = [len(pool) for pool in each]
            firsts = np.cumsum([0, *sizes[:-1]])[:, None, None]
            self._pools = self._tensor(np.concatenate(each)), self._tensor(firsts), sizes
        (pools, offsets, sizes), runs = self._pools, slice(*span)
        picks = draw.integers(sizes[runs], n_rows, sources.max() + 1) + offsets[runs]
        rows = pools.take(picks).gather(2, self._tensor(sources).expand(*picks.shape[:2], -1))
        return self.table.gather(0, rows.flatten(0, 1)).view(rows.shape)

    def _validation_step(self, first: int, stop: int) -> Step:
        problems = self.problems[first:stop]
        rows = np.stack([p.validation for p in problems]) + self.starts[first:stop, None]
        labels = np.stack([p.labels[p.validation] for p in problems])
        has_labels = [bool((labels != UNLABELED).any())]
        return Step((first, stop), 0, self._tensor(rows), self._tensor(labels), has_labels)

    def _second_batches(self, epochs: Sequence[Epoch], n_steps: int) -> Tensor | None:
        if epochs[0].unlabeled is None:
            return None
        rows = np.zeros((n_steps, len(epochs), epochs[0].unlabeled.shape[1]), np.int64)
        for run, epoch in enumerate(epochs):
            rows[: epoch.steps, run] = epoch.unlabeled + self.starts[run]
        return self._tensor(rows)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return to_device(values, self.device)


def merge_spans(spans: Sequence[Span], kinds: Sequence[Any]) -> list[tuple[Any, Span]]:
    """Join neighbouring spans of the same kind."""
    merged: list[tuple[Any, Span]] = []
    for (first, stop), kind in zip(spans, kinds, strict=True):
        if merged and merged[-1][0] == kind:
            first = merged.pop()[1][0]
        merged.append((kind, (first, stop)))
    return merged


def equal_neighbours(kinds: Sequence[Any]) -> list[tuple[Any, Span]]:
    """The spans of runs that have the same kind."""
    return merge_spans([(run, run + 1) for run in range(len(kinds))], kinds)
