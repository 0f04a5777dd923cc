"""Trains runs through a stage: forms the stacks, and shares pretraining between budgets."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any

import torch

from sslbench.training.stack.driver import drive
from sslbench.training.stack.modules import constants, named_tensors
from sslbench.training.stack.run import Run
from sslbench.training.stack.stack import Stack, cohort_of
from sslbench.training.stage import Stage
from sslbench.training.trainer import require_device

# Parameters in one stack. Past the processor's cache a larger stack is no faster.
STACK_PARAMETERS = {"cpu": 2_000_000, "cuda": 100_000_000}


def train(
    stage: Stage, runs: Sequence[Run], device: str = "cpu", trainer: Mapping[str, Any] = {}
) -> Iterator[Run]:
    """Train each run's network in place, and yield the runs as they finish."""
    if stage.epochs < 1:
        raise ValueError(f"A stage needs at least one epoch, not {stage.epochs}.")
    require_device(device)
    _keep_freed_memory()
    if stage.pretrains:
        yield from _pretrain(stage, runs, device, trainer)
        return
    for members in _stacks(stage, runs, STACK_PARAMETERS[device]):
        yield from drive(Stack(stage, members, torch.device(device)), trainer)


@cache
def _keep_freed_memory() -> None:
    """glibc keeps twice the largest block that was freed, up to 32 MB: see `man mallopt`.

    With less, it returns a step's tensors to the system, and the next step faults them in again.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8, device="cpu")


def _stacks(stage: Stage, runs: Sequence[Run], max_parameters: int) -> Iterator[list[Run]]:
    alike: dict[Hashable, list[Run]] = defaultdict(list)
    for run in runs:
        shapes = _shapes(run)
        key: Hashable = tuple(name for name, _ in shapes) if stage.pads_widths else shapes
        if run.settings:
            key = key, constants(run.network), run.optimizer(stage.optimizer).rule
        alike[run.problem.layout, run.problem.width, run.problem.n_classes, key].append(run)
    for group in alike.values():
        group.sort(key=lambda run: cohort_of(run.problem))
        largest = max(sum(p.numel() for p in run.network.parameters()) for run in group)
        n_stacks = math.ceil(len(group) / max(1, max_parameters // largest))
        size = math.ceil(len(group) / n_stacks)
        yield from (group[start : start + size] for start in range(0, len(group), size))


def _pretrain(
    stage: Stage, runs: Sequence[Run], device: str, trainer: Mapping[str, Any]
) -> Iterator[Run]:
    """Runs that are equal but for their labels share one pretraining run."""
    alike: dict[Hashable, list[Run]] = defaultdict(list)
    for run in runs:
        problem = run.problem
        rows = id(problem.features), problem.training.tobytes(), problem.validation.tobytes()
        start = hash(tuple(t.detach().numpy().tobytes() for t in run.network.parameters()))
        alike[problem.seed, run.stages_done, rows, start, *run.settings.values()].append(run)
    sharers = {
        Run(
            first.problem.without_labels(),
            first.network,
            first.settings,
            first.optimizers,
            [log for run in group for log in run.logs],
            stages_done=first.stages_done,
        ): group
        for group in alike.values()
        for first in group[:1]
    }
    for shared in train(replace(stage, pretrains=False), list(sharers), device, trainer):
        for run in sharers[shared]:
            run.network = deepcopy(shared.network)
            run.stages_done = shared.stages_done
            run.diverged = run.diverged or shared.diverged
            run.epochs += shared.epochs
            run.steps += shared.steps
            run.seconds += shared.seconds / len(sharers[shared])
            yield run


def _shapes(run: Run) -> tuple[tuple[str, torch.Size], ...]:
    return tuple((name, tensor.shape) for name, tensor in named_tensors(run.network).items())
