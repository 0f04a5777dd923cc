"""A run: one network in training, with its problem, counters and random generators."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.training.logs import Log
from sslbench.training.optimizers import Optimizer

_TORCH_LOCK = threading.RLock()


@dataclass(eq=False)
class Run:
    """An ordinary, unstacked network with its problem. A stage updates it in place."""

    problem: Problem
    network: nn.Module
    # Only where the runs of a stack differ: its own settings, and its optimiser for each stage.
    settings: Mapping[str, float] = field(default_factory=dict)
    optimizers: Sequence[Optimizer] = ()
    logs: Sequence[Log] = ()
    epochs: int = 0
    steps: int = 0
    seconds: float = 0.0
    stages_done: int = 0
    diverged: str = ""  # when its loss was first not finite
    # Renewed for each stage, so that a stage can be shared between runs of one seed.
    rng: np.random.Generator = field(init=False)
    torch_seeds: np.random.Generator = field(init=False)

    def begin_stage(self) -> None:
        root = np.random.default_rng([self.problem.seed, 2, self.stages_done])
        self.rng, self.torch_seeds = root.spawn(2)

    def optimizer(self, usual: Optimizer) -> Optimizer:
        return self.optimizers[self.stages_done] if self.optimizers else usual


def to_device(values: np.ndarray, device: torch.device) -> Tensor:
    """Without waiting for the device to finish its work."""
    return torch.from_numpy(values).to(device, non_blocking=True)


@contextmanager
def seeded_torch(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Seed torch's global generator, and restore its state afterwards."""
    gpus = [device] if device is not None and device.type == "cuda" else []
    with torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        yield


@contextmanager
def torch_settings(features: np.ndarray) -> Iterator[None]:
    """One thread and the features' precision, whatever the caller has set.

    More threads slow these small products down, and would change the rounding. These settings
    and the random generator are global, so fits in several threads take turns.
    """
    with _TORCH_LOCK:
        threads, dtype = torch.get_num_threads(), torch.get_default_dtype()
        torch.set_num_threads(1)
        torch.set_default_dtype(torch.tensor(features[:0]).dtype)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            torch.set_default_dtype(dtype)
