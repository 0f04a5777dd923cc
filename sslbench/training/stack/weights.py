"""The tensors of a stack: weights and buffers, or optimiser moments of the same shapes."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn

from sslbench.training.stack.modules import named_tensors

Span = tuple[int, int]  # consecutive runs of a stack: start and stop


class Weights:
    """Named tensors of shape (runs, ...), with cached views of spans of runs."""

    def __init__(self, tensors: dict[str, Tensor]) -> None:
        self.tensors = tensors
        self._views: dict[Span, dict[str, Tensor]] = {}
        self._leaves: dict[Span, dict[str, Tensor]] = {}

    @classmethod
    def of(
        cls, networks: Sequence[nn.Module], column_vectors: set[str], device: torch.device
    ) -> Self:
        """Stack the networks' tensors, padded with zeros to the largest."""
        tensors = {}
        each = [named_tensors(network) for network in networks]
        for name, first in each[0].items():
            shape = [max(sizes) for sizes in zip(*(own[name].shape for own in each), strict=True)]
            stack = torch.zeros(len(each), *shape, dtype=first.dtype)
            for row, own in zip(stack, each, strict=True):
                _corner(row, own[name]).copy_(own[name].detach())
            tensors[name] = (stack.unsqueeze(-1) if name in column_vectors else stack).to(device)
        return cls(tensors)

    def copy(self) -> "Weights":
        return Weights({name: tensor.clone() for name, tensor in self.tensors.items()})

    def zeros(self, names: Sequence[str]) -> "Weights":
        return Weights({name: torch.zeros_like(self.tensors[name]) for name in names})

    def per_run(self, values: Sequence[float]) -> "Weights":
        """A number for each run, shaped to broadcast over each of these tensors."""
        shaped = {
            name: tensor.new_tensor(values).view(-1, *[1] * (tensor.dim() - 1))
            for name, tensor in self.tensors.items()
        }
        return Weights(shaped)

    def view(self, span: Span) -> dict[str, Tensor]:
        """Slices that share this memory."""
        if span not in self._views:
            self._views[span] = {name: t[slice(*span)] for name, t in self.tensors.items()}
        return self._views[span]

    def leaves(self, span: Span, parameters: Sequence[str]) -> dict[str, Tensor]:
        """The same slices, with those in `parameters` as leaves for autograd."""
        if span not in self._leaves:
            views = self.view(span)
            tracked = {name: views[name].detach().requires_grad_() for name in parameters}
            self._leaves[span] = views | tracked
        return self._leaves[span]

    def pieces(self, wanted: Sequence[tuple[Span, str]]) -> list[Tensor]:
        views = self._views
        return [(views.get(span) or self.view(span))[name] for span, name in wanted]

    def keep(self, runs: Tensor) -> None:
        self._views, self._leaves = {}, {}
        for name, tensor in self.tensors.items():
            self.tensors[name] = tensor[runs]

    def take_from(self, other: "Weights", runs: Tensor) -> None:
        for name, tensor in self.tensors.items():
            tensor[runs] = other.tensors[name][runs]

    def unstack(self, run: int, network: nn.Module) -> None:
        """Write one run's values into its own network."""
        for name, own in named_tensors(network).items():
            row = self.tensors[name][run]
            own.data = _corner(row[..., 0] if row.dim() > own.dim() else row, own).to(
                "cpu", copy=True, memory_format=torch.contiguous_format
            )


def release(network: nn.Module) -> None:
    """Free a network's parameters while a stack holds them, keeping only their shapes."""
    for parameter in network.parameters():
        parameter.data = parameter.new_zeros(()).expand(parameter.shape)


def _corner(padded: Tensor, own: Tensor) -> Tensor:
    return padded[tuple(slice(size) for size in own.shape)]
