"""The way into the engine: trains a network for each problem, and predicts with one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.training.stack.check import check_forward, check_stage
from sslbench.training.stack.engine import train
from sslbench.training.stack.products import fastest_products
from sslbench.training.stack.run import Run, seeded_torch, torch_settings
from sslbench.training.stage import Stage

Build = Callable[[Problem], nn.Module]
Check = Callable[[Stage, Run], None]


def train_networks(
    runs: Sequence[Run],
    stages: Sequence[Stage],
    device: str,
    trainer: Mapping[str, Any],
    check: Check,
) -> Iterator[Run]:
    """Yields each run when it has finished the last stage.

    `check` sees one run before each stage and one after it, since a term of the loss may apply
    only once the network is confident.
    """

    def train_checked(stage: Stage, runs: Sequence[Run]) -> Iterator[Run]:
        check(stage, runs[0])
        trained = train(stage, runs, device, trainer)
        first = next(trained)
        check(stage, first)
        yield first
        yield from trained

    for stage in stages[:-1]:
        runs = list(train_checked(stage, runs))
    return train_checked(stages[-1], runs)


def check_rules(stage: Stage, run: Run, stacks: bool) -> None:
    """Raises a UserError that names the rule of stacks which the method breaks."""
    check_forward(stage, run)
    check_stage(stage, run, with_neighbours=stacks)


def start_run(build: Build, problem: Problem, **own: Any) -> Run:
    with seeded_like(problem):
        return Run(problem, build(problem), **own)


@contextmanager
def seeded_like(problem: Problem, device: str = "cpu") -> Iterator[None]:
    with torch_settings(problem.features), seeded_torch(problem.seed, torch.device(device)):
        yield


def outputs_of(
    network: nn.Module,
    features: np.ndarray,
    chunk_rows: int,
    device: str = "cpu",
    forward: Callable[[Tensor], Tensor] | None = None,
) -> Tensor:
    forward = network if forward is None else forward
    n_weights = sum(p.numel() for p in network.parameters())
    with torch.no_grad(), torch_settings(features), fastest_products(n_weights, len(features)):
        dtype = next((p.dtype for p in network.parameters()), None)
        chunks = torch.tensor(features, dtype=dtype).split(chunk_rows)
        if device == "cpu":
            return torch.cat([forward(chunk) for chunk in chunks])
        network.to(device)
        try:
            return torch.cat([forward(chunk.to(device)) for chunk in chunks]).cpu()
        finally:
            network.cpu()  # fitted models would fill a GPU
