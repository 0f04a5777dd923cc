"""How a method describes one stretch of training."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from sslbench.data.problem import Problem
from sslbench.training.batch import Batch
from sslbench.training.epochs import Batching
from sslbench.training.optimizers import Optimizer

# From the stacked network, which has the attributes of the method's own, to one value per run.
Loss = Callable[[Any, Batch], Tensor]


@dataclass(frozen=True)
class Stage:
    """As in PyTorch, a parameter that the loss does not reach rests for that step."""

    loss: Loss
    batches: Batching
    optimizer: Optimizer
    epochs: int

    # Stopping. A run without validation rows trains for all epochs and keeps its last weights.
    patience: int | None = None
    keep_best: bool = False
    validation_loss: Loss | None = None  # on all validation rows at once; by default `loss`

    learning_rate_factor: Callable[[int], float] = lambda epoch: 1.0
    max_gradient_norm: float | None = None

    # From the number of steps done to the teacher's decay. `keep_teacher` validates and returns it.
    teacher_decay: Callable[[int], float] | None = None
    keep_teacher: bool = False

    # Sees no labels, so runs that differ only in their budget train it once.
    pretrains: bool = False
    # Stack networks of different widths by padding with zeros. This is exact where padded units
    # stay zero and do not enter the loss, as in hidden layers under ReLU.
    pads_widths: bool = False
    # Parameters, by the start of their names, that rest in a run whose batch has no label. Naming
    # them lets such runs share a step with the others, which is faster.
    rests_without_labels: tuple[str, ...] = ()

    # The last bit of a product decides the model, so it must not depend on the stack's size.
    amplifies_rounding: bool = False

    # Derives the problem that the stage trains on from a run's problem and unstacked network, at
    # the start of the epochs in `prepare_at`: fixed noise, embeddings or guessed labels.
    prepare: Callable[[Problem, Any, np.random.Generator], Problem] | None = None
    prepare_at: Container[int] = (0,)
