"""Drives a stack with one Lightning `Trainer`."""

import itertools
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np
import torch
from pytorch_lightning import Callback, LightningModule
from pytorch_lightning.utilities.model_helpers import is_overridden
from torch import Tensor

from sslbench.errors import UserError
from sslbench.training.stack.run import Run, torch_settings
from sslbench.training.stack.stack import Stack
from sslbench.training.trainer import contained_lightning, new_trainer

HANDOVER_SECONDS = 3.0  # `Trainer.fit` returns this often, to yield the finished runs
NEVER_CALLED = (
    "on_before_backward",
    "on_after_backward",
    "on_before_optimizer_step",
    "on_before_zero_grad",
)
ONLY_WATCHES = (
    "A callback can watch a stack, but cannot {}, since the stack holds many runs. "
    "Change the method's own settings, or write it as a LightningModule."
)


def drive(stack: Stack, settings: Mapping[str, Any]) -> Iterator[Run]:
    """Yields the runs as they finish."""
    features = stack.runs[0].problem.features

    @contextmanager
    def contained() -> Iterator[None]:
        with torch_settings(features), contained_lightning():
            yield

    with contained():
        trainer = new_trainer(stack.device.type, settings, max_epochs=stack.stage.epochs)
    stack.autocasts = trainer.precision == "bf16-mixed"
    if trainer.checkpoint_callbacks:
        raise UserError(ONLY_WATCHES.format("save it"))
    if trainer.callbacks or trainer.loggers or settings.get("profiler"):
        for callback, hook in itertools.product(trainer.callbacks, NEVER_CALLED):
            if is_overridden(hook, callback, Callback):
                raise UserError(ONLY_WATCHES.format(f"use {hook}"))
        module: StackModule = WatchedStackModule(stack)
        with contained():
            trainer.fit(module, [0], [0])
        if stack.runs:
            raise UserError(ONLY_WATCHES.format("stop it"))
        yield from module.finished
        return
    module = StackModule(stack)
    trainer.fit_loop.max_epochs = -1
    while stack.runs:
        module.finished, module.handover = [], time.monotonic() + HANDOVER_SECONDS
        with contained():
            trainer.fit(module, itertools.count())
        yield from module.finished


class StackModule(LightningModule):
    """One Lightning step is one epoch of the stack: Lightning's cost per step exceeds a batch's."""

    def __init__(self, stack: Stack) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.stack = stack
        self.finished: list[Run] = []
        self.handover = np.inf

    def training_step(self, _: int) -> Tensor | None:
        # Lightning's autocast would also cover the backward passes and the optimiser.
        with torch.no_grad(), torch.autocast(self.stack.device.type, enabled=False):
            self.finished += self.stack.train_epoch()
        if not self.stack.runs or (self.finished and time.monotonic() > self.handover):
            self.trainer.should_stop = True
        return None

    def configure_optimizers(self) -> None:
        """None: the stack holds the optimiser's state, so that a run can skip steps or finish."""


class WatchedStackModule(StackModule):
    """For callbacks, each epoch is a Lightning epoch too. They get the runs' mean losses."""

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        stack.is_watched = True

    def on_fit_start(self) -> None:
        self.stack.profile = self.trainer.profiler.profile  # type: ignore[attr-defined]

    def training_step(self, _: int) -> Tensor | None:
        super().training_step(_)
        return self._log_mean("train_loss")

    def validation_step(self, _: int) -> Tensor | None:
        return self._log_mean("val_loss")

    def named_parameters(self, *_: Any, **__: Any) -> NoReturn:
        raise UserError(ONLY_WATCHES.format("reach its weights"))

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Lightning calls this, and it would ask for the weights."""

    def _log_mean(self, name: str) -> Tensor | None:
        if not (losses := [own[name] for own in self.stack.losses if name in own]):
            return None
        mean = torch.tensor(losses).mean()
        self.log(name, mean, prog_bar=True, batch_size=1)
        return mean
