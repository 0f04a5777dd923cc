"""Torch's update rules as functions of tensors, so that the stack can own their state."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar, NamedTuple, Self

import torch
from torch import Tensor
from torch.optim.rmsprop import rmsprop
from torch.optim.sgd import sgd


class Tensors(NamedTuple):
    """What one step updates. Each list has an entry for each weight tensor."""

    weights: list[Tensor]
    gradients: list[Tensor]
    moments: list[list[Tensor]]  # a list for each of the optimiser's moments
    counts: list[int]  # which update this is, from 1


@dataclass(frozen=True)
class Optimizer(ABC):
    learning_rate: float
    weight_decay: float = 0.0
    n_moments: ClassVar[int] = 1

    @abstractmethod
    def update(self, tensors: Tensors, learning_rate: float) -> None:
        """Take a step, in place."""

    @property
    def rule(self) -> Self:
        """All but the learning rate and weight decay, in which the runs of a stack may differ."""
        return replace(self, learning_rate=1.0, weight_decay=0.0)

    def update_each(self, tensors: Tensors, rates: list[Tensor], decays: list[Tensor]) -> None:
        """With a learning rate and weight decay for each run. A step is linear in the rate."""
        gradients = torch._foreach_addcmul(tensors.gradients, tensors.weights, decays)
        self._step_each(tensors._replace(gradients=list(gradients)), rates)

    def _step_each(self, tensors: Tensors, rates: list[Tensor]) -> None:
        steps = list(map(torch.zeros_like, tensors.weights))
        self.rule.update(tensors._replace(weights=steps), 1.0)
        torch._foreach_addcmul_(tensors.weights, steps, rates)


@dataclass(frozen=True)
class Adam(Optimizer):
    decoupled: bool = False  # AdamW
    n_moments: ClassVar[int] = 2

    def update(self, tensors: Tensors, learning_rate: float) -> None:
        weights, gradients, (means, squares), counts = tensors
        steps = [_scalar(count, weights[0].device) for count in counts]
        # Private, but the public wrapper slows small networks down: see scripts/benchmarks.
        kernel = torch._fused_adamw_ if self.decoupled else torch._fused_adam_
        kernel(
            weights,
            gradients,
            means,
            squares,
            [],
            steps,
            lr=learning_rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=self.weight_decay,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )

    def update_each(self, tensors: Tensors, rates: list[Tensor], decays: list[Tensor]) -> None:
        if not self.decoupled:
            return super().update_each(tensors, rates, decays)
        for weight, rate, decay in zip(tensors.weights, rates, decays, strict=True):
            weight.mul_(1 - rate * decay)
        return self._step_each(tensors, rates)


@dataclass(frozen=True)
class RMSprop(Optimizer):
    decay: float = 0.99
    epsilon: float = 1e-8

    def update(self, tensors: Tensors, learning_rate: float) -> None:
        weights, gradients, [squares], _ = tensors
        steps = [torch.zeros(())] * len(weights)  # counted by torch, but not part of the rule
        rmsprop(
            weights,
            gradients,
            squares,
            [],
            [],
            steps,
            lr=learning_rate,
            alpha=self.decay,
            eps=self.epsilon,
            weight_decay=self.weight_decay,
            momentum=0,
            centered=False,
        )


@dataclass(frozen=True)
class NesterovSGD(Optimizer):
    momentum: float = 0.9

    def update(self, tensors: Tensors, learning_rate: float) -> None:
        weights, gradients, [velocities], _ = tensors
        sgd(
            weights,
            gradients,
            list(velocities),
            lr=learning_rate,
            momentum=self.momentum,
            weight_decay=self.weight_decay,
            dampening=0,
            nesterov=True,
            maximize=False,
            fused=True,
        )


@lru_cache(maxsize=64)
def _scalar(count: int, device: torch.device) -> Tensor:
    return torch.full((), count, dtype=torch.float32, device=device)
