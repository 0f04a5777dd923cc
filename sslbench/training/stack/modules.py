"""Turns a network written for one run into one whose tensors have a leading run axis.

The stacked network owns no weights. It reads them from its `Binding`, which the stack points at
whichever runs take the step.
"""

import sys
from collections.abc import Hashable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.func import functional_call, vmap
from torch.utils._pytree import tree_map

from sslbench.errors import UserError
from sslbench.training.batch import Draws
from sslbench.training.layers import PerRun
from sslbench.training.stack.run import Run, seeded_torch, to_device

MAPPED_WHOLE = (PerRun, nn.TransformerEncoderLayer, nn.TransformerEncoder)
ALONG_AN_AXIS = (nn.Softmax, nn.LogSoftmax, nn.Softmin, nn.GLU)
RANDOM = (nn.Dropout, nn.MultiheadAttention)
HOOKS = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")
_TORCHS_OWN = frozenset(vars(nn.Module()))


def named_tensors(network: nn.Module) -> dict[str, Tensor]:
    return dict(network.named_parameters()) | dict(network.named_buffers())


@dataclass
class Binding:
    tensors: dict[str, Tensor] = field(default_factory=dict)  # each (runs, ...)
    runs: Sequence[Run] = ()
    draw: Draws = field(init=False)
    # Biases of dense layers, which are bound as (runs, outputs, 1) to save a reshape per step.
    column_vectors: set[str] = field(default_factory=set)


def constants(network: nn.Module) -> Hashable:
    """What a stack takes from its first network for all: each layer's kind and plain attributes."""
    # A padded stack has several sizes, and `Dense` takes each run's own dropout rate.
    free = {"in_features", "out_features", "training"}
    if not any(map(_is_mapped, network.modules())):
        free |= {"Dropout.p"}
    return tuple(
        (kind, key, repr(value))
        for module in network.modules()
        for kind in [type(module).__name__]
        for key, value in vars(module).items()
        if key not in _TORCHS_OWN and not {key, f"{kind}.{key}"} & free
    ) + tuple(map(type, network.modules()))


def stacked(runs: Sequence[Run], binding: Binding) -> nn.Module:
    network = runs[0].network
    without_data = {id(p): nn.Parameter(p.to("meta")) for p in network.parameters()}
    template = deepcopy(network, without_data)
    names = {id(tensor): name for name, tensor in named_tensors(template).items()}
    names |= {id(module): name for name, module in template.named_modules()}
    parameters = {
        module: {name: names[id(p)] for name, p in module.named_parameters()}
        for module in template.modules()
    }

    @cache  # a shared module is converted once
    def convert(module: nn.Module) -> nn.Module:
        form: Any = _stacked_form(module, names, binding, runs)
        for name, child in module._modules.items() if form is module else ():
            module._modules[name] = None if child is None else convert(child)
        # For a penalty on the weights. `parameters()` calls this too.
        form.named_parameters = lambda *_, **__: (
            (name, binding.tensors[full_name]) for name, full_name in parameters[module].items()
        )
        return form

    return convert(template)


def _stacked_form(
    module: nn.Module, names: dict[int, str], binding: Binding, runs: Sequence[Run]
) -> nn.Module:
    """Or the module itself, if only its children need converting."""
    layers = list(module) if type(module) is nn.Sequential else [module]
    if all(type(layer) in (nn.Linear, nn.ReLU, nn.Dropout) for layer in layers):
        _refuse_hooks(module)
        return Dense(layers, names, binding, runs)
    if (
        type(module) is nn.BatchNorm1d
        and module.affine
        and module.track_running_stats
        and module.momentum
    ):
        _refuse_hooks(module)
        return BatchNorm(module, names, binding)
    return Mapped(module, names, binding) if _is_mapped(module) else module


def _is_mapped(module: nn.Module) -> bool:
    counts_from_the_front = isinstance(module, ALONG_AN_AXIS) and module.dim == 1
    has_tensors = type(module) is not nn.Linear and bool(
        [*module.parameters(False), *module.buffers(recurse=False)]
    )
    return isinstance(module, MAPPED_WHOLE) or counts_from_the_front or has_tensors


def _refuse_hooks(module: nn.Module) -> None:
    if any(getattr(part, kind) for part in module.modules() for kind in HOOKS):
        raise UserError(
            f"A stack cannot call the hook on {type(module).__name__}. "
            "Move its code into the forward method of a module of your own."
        )


class Dense(nn.Module):
    """A chain of Linear, ReLU and Dropout layers as batched matrix products.

    Inside, activations are (runs, features, rows). These layers have fewer features than a batch
    has rows, so that order makes better use of SIMD instructions.
    """

    def __init__(
        self, layers: list[nn.Module], names: dict[int, str], binding: Binding, runs: Sequence[Run]
    ) -> None:
        super().__init__()
        self.binding = binding
        self.chain: list[tuple[type, str, Any]] = []  # kind, latest weight, bias or dropouts
        weight = ""
        for layer in layers:
            detail: Any = None
            if isinstance(layer, nn.Linear):
                weight = names[id(layer.weight)]
                if layer.bias is not None:
                    detail = names[id(layer.bias)]
                    binding.column_vectors.add(detail)
            elif isinstance(layer, nn.Dropout):
                detail = {run: _dropout(run.network, names[id(layer)], weight) for run in runs}
                if not any(rate for rate, _ in detail.values()):
                    continue
            self.chain.append((type(layer), weight, detail))

    def forward(self, x: Tensor) -> Tensor:
        """(runs, ..., inputs) to (runs, ..., outputs)."""
        if x.dim() != 3:
            return self.forward(x.flatten(1, -2)).unflatten(1, x.shape[1:-1])
        tensors = self.binding.tensors
        x = x.mT
        for kind, weight, detail in self.chain:
            if kind is nn.ReLU:
                x = x.relu_() if weight else x.relu()  # the caller's tensor is never overwritten
            elif kind is nn.Dropout:
                x = self._drop(x, detail) if self.training else x
            elif detail is None:
                x = torch.bmm(tensors[weight], x)
            else:
                x = torch.baddbmm(tensors[detail], tensors[weight], x)
        return x.mT

    def _drop(self, x: Tensor, dropouts: dict[Run, tuple[float, int]]) -> Tensor:
        rates, widths = zip(*[dropouts[run] for run in self.binding.runs], strict=True)
        chances = self.binding.draw.padded(widths, *x.shape[1:])
        rate = rates[0]
        if rates.count(rate) < len(rates):
            rate = to_device(np.array(rates, np.float32)[:, None, None], x.device)
        return x * (chances >= rate) / (1 - rate)


def _dropout(network: nn.Module, layer: str, weight: str) -> tuple[float, int]:
    """A run's own rate, and the units that it draws for: none at rate 0, and no padded ones."""
    rate: Any = network.get_submodule(layer).p
    width = len(network.get_parameter(weight)) if weight else sys.maxsize
    return rate, width if rate else 0


class BatchNorm(nn.Module):
    """Each feature of each run is a channel of one batch norm."""

    def __init__(self, layer: nn.BatchNorm1d, names: dict[int, str], binding: Binding) -> None:
        super().__init__()
        self.binding = binding
        self.momentum, self.eps = layer.momentum or 0.0, layer.eps
        parts = layer.running_mean, layer.running_var, layer.weight, layer.bias
        self.names = [names[id(tensor)] for tensor in parts]

    def forward(self, x: Tensor) -> Tensor:
        """(runs, rows, features)."""
        runs, rows, features = x.shape
        mean, variance, weight, bias = (self.binding.tensors[name].view(-1) for name in self.names)
        x = x.mT.reshape(1, -1, rows)
        x = F.batch_norm(x, mean, variance, weight, bias, self.training, self.momentum, self.eps)
        return x.view(runs, features, rows).mT


class Mapped(nn.Module):
    """A module that is written for one run, applied to each run of the stack."""

    def __init__(self, module: nn.Module, names: dict[int, str], binding: Binding) -> None:
        super().__init__()
        self.module = module
        self.binding = binding
        self.all_names = names
        # Under vmap, a run's random numbers would depend on the other runs.
        self.is_random = any(isinstance(part, RANDOM) for part in module.modules())
        # Once for each place that holds a tensor: torch's own tying fails on shared submodules.
        self.names = {
            own: names[id(tensor)]
            for path, part in module.named_modules()
            for own, tensor in (
                *part.named_parameters(path, False),
                *part.named_buffers(path, False),
            )
        }

    def __getattr__(self, name: str) -> Any:
        """A loss can use the module's submodules, and its tensors as (runs, ...)."""
        if name == "module":
            return super().__getattr__(name)
        if name in self.names:
            return self.binding.tensors[self.names[name]]
        found = getattr(self.module, name)
        return (
            Mapped(found, self.all_names, self.binding) if isinstance(found, nn.Module) else found
        )

    def forward(self, *inputs: Tensor) -> Any:
        tensors = {own: self.binding.tensors[name] for own, name in self.names.items()}
        if len(self.binding.runs) > 1 and not self.is_random:
            return vmap(self._call)(tensors, inputs)
        outputs = []
        for position, run in enumerate(self.binding.runs):
            # The backward pass of indexing copies the weights, and that of squeezing does not.
            select = (
                itemgetter(position) if len(self.binding.runs) > 1 else methodcaller("squeeze", 0)
            )
            with seeded_torch(int(run.torch_seeds.integers(2**63)), inputs[0].device):
                outputs.append(self._call(*tree_map(select, (tensors, inputs))))
        return tree_map(lambda *each: torch.stack(each), *outputs)

    def _call(self, tensors: dict[str, Tensor], inputs: tuple[Tensor, ...]) -> Any:
        return functional_call(self.module, tensors, inputs, tie_weights=False)
