"""Which `trainer` keys a method accepts, and which of them can change its scores."""

import inspect
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from sslbench.errors import UserError, suggestion

WATCH_ANY = (
    "profiler",
    "detect_anomaly",
    "logger",
    "log_every_n_steps",
    "enable_progress_bar",
    "default_root_dir",
)
WATCH_A_STACK = (*WATCH_ANY, "callbacks")
WATCH_A_MODULE = (*WATCH_ANY, "enable_model_summary")
PLACEMENT = ("accelerator", "devices", "num_nodes", "strategy", "plugins")
PRECISIONS = {"32": "32-true", "bf16": "bf16-mixed", "16": "16-mixed", "64": "64-true"}


def sorted_out(
    settings: Mapping[str, Any], lightning: str | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that can change scores, and those that only watch.

    `lightning` is the package of a plain module's `Trainer`, and None for a stack.
    """
    given = {key: value for key, value in settings.items() if value is not None}
    precision = str(given.pop("precision", 32))
    if (precision := PRECISIONS.get(precision, precision)) != "32-true":
        given["precision"] = precision
    watching = WATCH_A_MODULE if lightning else WATCH_A_STACK
    scoring = {key: value for key, value in given.items() if key not in watching}
    for key in scoring:
        _refuse_unknown(key, lightning or "pytorch_lightning")
        if not lightning and (key, precision) != ("precision", "bf16-mixed"):
            advice = "It takes 32-true or bf16-mixed"
            if key != "precision":
                advice = "Use the method's own settings, such as method.epochs"
            raise UserError(f"trainer.{key}={given[key]} cannot act on a stack of runs. {advice}.")
    return scoring, {key: value for key, value in given.items() if key in watching}


def _refuse_unknown(key: str, lightning: str) -> None:
    if key in PLACEMENT:
        raise UserError(f"trainer.{key} cannot be set: a run has one device, chosen with device=.")
    if key != "precision":  # which needs no slow import
        known = inspect.signature(import_module(lightning).Trainer).parameters
        if key not in known:
            raise UserError(f"Unknown key 'trainer.{key}'.{suggestion(key, known)}")
