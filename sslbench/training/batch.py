"""What a loss function is given. Every tensor's first axis is the run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from sslbench.data.encoding import Layout
from sslbench.training.stack.run import Run, to_device


@dataclass(slots=True)
class Draws:
    """Random tensors of shape (runs, *shape), each run's part from its own generator."""

    runs: Sequence[Run]
    device: torch.device

    def each(self, draw: Callable[[np.random.Generator], np.ndarray]) -> Tensor:
        values = to_device(np.stack([draw(run.rng) for run in self.runs]), self.device)
        return values.float() if values.is_floating_point() else values

    def uniform(self, *shape: int) -> Tensor:
        return self.each(lambda rng: rng.random(shape, np.float32))

    def normal(self, *shape: int) -> Tensor:
        return self.each(lambda rng: rng.standard_normal(shape, np.float32))

    def permutation(self, size: int) -> Tensor:
        return self.each(lambda rng: rng.permutation(size))

    def integers(self, limits: Sequence[int], *shape: int) -> Tensor:
        """From 0 to below each run's own limit."""
        own = iter(limits)
        return self.each(lambda rng: rng.integers(next(own), size=shape))

    def padded(self, widths: Sequence[int], *shape: int) -> Tensor:
        """Uniform in each run's first `width` entries, which do not depend on the padding."""
        values = np.zeros((len(widths), *shape), np.float32)
        for run, width, own in zip(self.runs, widths, values, strict=True):
            run.rng.random(dtype=np.float32, out=own[:width])
        return to_device(values, self.device)


class SomeAreZero(Exception):
    """A loss branches on a setting that is 0 in only some of its runs, so they must part."""

    def __init__(self, name: str) -> None:
        self.name = name


class PerRunSetting(nn.Parameter):
    """Of shape (runs,). Like a number, it can be tested with `if`."""

    setting: str
    has_zeros: bool

    @classmethod
    def of(cls, name: str, values: Sequence[float], device: torch.device) -> float | Tensor:
        """A plain number where the runs agree."""
        if len(set(values)) == 1:
            return values[0]
        each = cls(to_device(np.array(values, np.float32), device), requires_grad=False)
        each.setting, each.has_zeros = name, not all(values)
        return each

    def __bool__(self) -> bool:
        if self.has_zeros:
            raise SomeAreZero(self.setting)
        return True


@dataclass(slots=True)
class Batch:
    x: Tensor  # (runs, rows, width)
    y: Tensor  # (runs, rows); UNLABELED where a row has no label
    has_labels: bool  # in every run; with `Stage.rests_without_labels`, in at least one
    unlabeled: Tensor  # (runs, rows, width) from `paired_batches`; else it has no rows
    draw: Draws
    teacher: nn.Module  # the moving average of the network, if the stage keeps one
    layout: Layout
    epoch: int
    _settings: Mapping[str, float | Tensor]
    _epochs: int
    _steps_done: Callable[[], Tensor]
    _donors: Callable[[int, np.ndarray], Tensor]

    @property
    def progress(self) -> Tensor:
        """(runs,): the share of the stage's epochs that is done, for ramping up a weight."""
        return (self.epoch + self._steps_done()) / self._epochs

    def shuffled_cells(self, n_rows: int, sources: np.ndarray | None = None) -> Tensor:
        """(runs, n_rows, width): each feature's value is that of a random training row.

        Columns with the same number in `sources` come from the same row. By default those are
        the columns of one one-hot feature.
        """
        return self._donors(n_rows, self.layout.sources if sources is None else sources)
