"""Random numbers that a GPU computes for all runs at once, where the host would go run by run.

Each run has a SplitMix64 stream (Steele et al., 2014), whose numbers are hashes of a counter.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from sslbench.training.batch import Draws
from sslbench.training.stack.run import to_device

STRIDE, *MIXERS = (
    np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)
    .view(np.int64)
    .tolist()
)
JUMP = (STRIDE * 2**32 + 2**63) % 2**64 - 2**63  # a draw may take up to 2**32 numbers
BITS = 23  # the middles of this many equal bins are exact in single precision


@dataclass(slots=True)
class DeviceDraws(Draws):
    counters: Tensor  # (runs,), advanced in place

    def uniform(self, *shape: int) -> Tensor:
        return self._numbers(shape, JUMP)

    def normal(self, *shape: int) -> Tensor:
        return torch.special.ndtri(self.uniform(*shape))

    def permutation(self, size: int) -> Tensor:
        return self.uniform(size).argsort(stable=True)

    def integers(self, limits: Sequence[int], *shape: int) -> Tensor:
        sizes = to_device(np.reshape(limits, (-1, *[1] * len(shape))), self.device)
        return (self.uniform(*shape).double() * sizes).long()

    def padded(self, widths: Sequence[int], *shape: int) -> Tensor:
        return self._numbers(shape, to_device(np.sign(widths) * JUMP, self.device))

    def _numbers(self, shape: Sequence[int], jump: Tensor | int) -> Tensor:
        places = torch.arange(math.prod(shape), device=self.device)
        bits = self.counters[:, None] + STRIDE * places
        self.counters += jump
        for shift, mixer in zip((30, 27), MIXERS, strict=True):
            bits = (bits ^ _shifted(bits, shift)) * mixer
        return ((_shifted(bits, 64 - BITS) + 0.5) / 2**BITS).view(len(bits), *shape)


def _shifted(bits: Tensor, shift: int) -> Tensor:
    """To the right, as if the numbers had no sign."""
    return (bits >> shift) & (2 ** (64 - shift) - 1)
