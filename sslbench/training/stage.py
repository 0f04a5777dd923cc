"""One phase of a method's training, such as pretraining or fine-tuning."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from sslbench.data.problem import Problem
from sslbench.training.batch import Batch
from sslbench.training.epochs import Batching
from sslbench.training.optimizers import Optimizer

# Takes the stacked network, which has the same submodules as the method's own, and a batch.
# Returns one value per run.
Loss = Callable[[Any, Batch], Tensor]


@dataclass(frozen=True)
class Stage:
    """As in PyTorch, the optimiser skips a parameter that gets no gradient from the loss."""

    loss: Loss
    batches: Batching
    optimizer: Optimizer
    epochs: int

    # Early stopping. Without validation rows, a run takes all epochs and keeps its last weights.
    patience: int | None = None
    keep_best: bool = False
    validation_loss: Loss | None = None  # on all validation rows at once; by default `loss`

    learning_rate_factor: Callable[[int], float] = lambda epoch: 1.0
    max_gradient_norm: float | None = None

    # The teacher is a moving average of the weights; this gives its decay after so many steps.
    # With `keep_teacher` it is validated and returned in place of the network.
    teacher_decay: Callable[[int], float] | None = None
    keep_teacher: bool = False

    # The stage gets no labels, so runs that differ only in their budget share one pretraining run.
    pretrains: bool = False
    # Stack networks of different widths by padding with zeros. This is exact where padded units
    # stay zero and do not enter the loss, as in hidden layers under ReLU.
    pads_widths: bool = False
    # Name prefixes of the parameters that the optimiser skips in a run whose batch has no label.
    # Listing them lets such runs take a step together with the others, which is faster.
    rests_without_labels: tuple[str, ...] = ()

    # Training magnifies rounding errors, so every stack must use the same matrix library.
    amplifies_rounding: bool = False

    # Derives the problem that the stage trains on from a run's problem and unstacked network, at
    # the start of the epochs in `prepare_at`: fixed noise, embeddings or guessed labels.
    prepare: Callable[[Problem, Any, np.random.Generator], Problem] | None = None
    prepare_at: Container[int] = (0,)

    @property
    def stops_early(self) -> bool:
        return self.patience is not None or self.keep_best

    @property
    def n_states(self) -> int:
        """How many more tensors of the weights' size it keeps."""
        return self.optimizer.n_moments + self.keep_best + (self.teacher_decay is not None)
