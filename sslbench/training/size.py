"""Whether a network fits into the memory, found before it is built."""

import warnings
from collections.abc import Callable

import torch
from torch import nn

from sslbench.data.problem import Problem
from sslbench.errors import Skip
from sslbench.memory import free_memory
from sslbench.training.stack.run import seeded_torch, torch_settings

# Of the weights: themselves, their gradients, and two temporary ones of the largest layers.
COPIES_IN_TRAINING = 4
SMALL_BYTES = 2**26  # less than this is not worth a look at the free memory


def count_weights(build: Callable[[Problem], nn.Module], problem: Problem) -> int:
    """Without allocating them. 0 if the network cannot be built without their values."""
    quiet = warnings.catch_warnings(action="ignore")
    try:
        with torch_settings(problem.features), seeded_torch(0), quiet, torch.device("meta"):
            return sum(weights.numel() for weights in build(problem).parameters())
    except Exception:  # a real fault shows again in the real build
        return 0


def require_memory(n_weights: int, n_states: int, device: str, step_bytes: int = 0) -> None:
    """`n_states` counts the optimiser's moments, and any teacher or copy of the best epoch."""
    needed = 4 * n_weights * (COPIES_IN_TRAINING + n_states) + step_bytes
    if needed > SMALL_BYTES and needed > _free(device):
        raise Skip(
            f"the network has {n_weights / 1e6:,.1f} million weights, and training it takes "
            f"about {needed / 1e9:,.1f} GB, which is more memory than is free"
        )


def _free(device: str) -> int:
    if device == "cpu":
        return free_memory()
    return torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved()
