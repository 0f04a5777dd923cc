"""Lightning's `Trainer`, with its extras off unless the `trainer` settings ask for them."""

import logging
import signal
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import torch
from hydra.errors import InstantiationException
from hydra.utils import instantiate

from sslbench.errors import UserError

# One library under two names. The classes of one do not work with the other's Trainer.
PACKAGES = ("pytorch_lightning", "lightning.pytorch")
BANNERS = ("utilities.rank_zero", "accelerators.cuda")  # the modules that log them


def new_trainer(
    device: str,
    settings: Mapping[str, Any],
    callbacks: Sequence[Any] = (),
    package: str = PACKAGES[0],
    **defaults: Any,
) -> Any:
    """Each Trainer gets new callbacks, since they keep state."""
    lightning = import_module(package)
    environments = import_module(f"{package}.plugins.environments")
    try:
        given = instantiate(dict(settings), _convert_="all") if settings else {}
    except InstantiationException as error:
        raise UserError(f"trainer: {error.__cause__ or error}") from None
    theirs = given.pop("callbacks", [])
    callbacks = [*callbacks, *(theirs if isinstance(theirs, list) else [theirs])]
    if not all(isinstance(each, lightning.Callback) for each in callbacks):
        raise UserError(
            f"trainer.callbacks is a list of {package}'s callbacks, each given by its _target_."
        )

    def has(kind: str) -> bool:
        return any(isinstance(each, getattr(lightning.callbacks, kind)) for each in callbacks)

    quiet = {
        "logger": False,
        "enable_checkpointing": has("Checkpoint"),
        "enable_progress_bar": has("ProgressBar"),
        "enable_model_summary": False,
        "num_sanity_val_steps": 0,
    }
    return lightning.Trainer(
        accelerator=device,
        devices=1,
        callbacks=callbacks,
        plugins=[environments.LightningEnvironment()],  # else Lightning takes over a Slurm job
        **quiet | defaults | given,
    )


def require_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise UserError("device=cuda, but PyTorch finds no GPU here. Use device=cpu.")


@contextmanager
def contained_lightning(package: str = PACKAGES[0]) -> Iterator[None]:
    """None of Lightning's banners, advice or exit statuses: Ctrl-C stays a KeyboardInterrupt."""
    banners = [logging.getLogger(f"{package}.{module}") for module in BANNERS]
    for logger in banners:
        logger.addFilter(_nothing)
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=r"(pytorch_)?lightning(_fabric)?\.")
            yield
    except SystemExit as stop:
        # Lightning answers SIGTERM with status 0. Each of PACKAGES has a class of this name.
        if type(stop).__name__ == "SIGTERMException":
            raise SystemExit(128 + signal.SIGTERM) from None
        if not isinstance(stop.__context__, KeyboardInterrupt):
            raise
        signal.signal(signal.SIGINT, on_interrupt)
        raise KeyboardInterrupt from None
    finally:
        for logger in banners:
            logger.removeFilter(_nothing)


def _nothing(_: logging.LogRecord) -> bool:
    return False
