"""Any `LightningModule` as a method: it trains as written, one run at a time in a `Trainer`."""

import inspect
import math
import random
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sslbench.data.problem import Problem
from sslbench.errors import UserError, suggestion
from sslbench.methods.base import Fit, Method
from sslbench.methods.spec import instantiated
from sslbench.training.epochs import Batching, labeled_batches, mixed_batches, paired_batches
from sslbench.training.networks import outputs_of, seeded_like
from sslbench.training.size import count_weights, require_memory
from sslbench.training.trainer import contained_lightning, new_trainer

BATCH_KEYS = ("size", "unlabeled_size", "steps", "mixed")
PREDICTION_ROWS = 4096
ADAM_STATES = 2


@dataclass
class LightningMethod(Method):
    module_class: Any
    package: str  # the name under which it imports Lightning
    arguments: dict[str, Any]  # for Hydra's `instantiate`
    batches: Mapping[str, Any]
    uses_unlabeled: bool

    def __post_init__(self) -> None:
        for key in set(self.batches) - set(BATCH_KEYS):
            raise UserError(f"Unknown key 'method.batches.{key}'.{suggestion(key, BATCH_KEYS)}")
        try:
            named = {key: None for key in self.arguments if not key.startswith("_")}
            inspect.signature(self.module_class).bind(**named)
        except TypeError as error:
            raise UserError(
                f"{self.module_class.__name__}: {error}. The YAML file gives its arguments, "
                "where $width and $n_classes stand for the table's sizes."
            ) from None

    def fit(self, problems: Sequence[Problem]) -> Iterator[Fit]:
        self._refuse_mistakes()
        for problem in problems[:1]:
            require_memory(count_weights(self._module, problem), ADAM_STATES, self.device)
        for problem in problems:
            with _seeded(problem, self.device), tempfile.TemporaryDirectory() as scratch:
                fit = self._fit(problem, scratch)
            yield fit

    def _fit(self, problem: Problem, scratch: str) -> Fit:
        started = time.process_time()
        module, watcher = self._module(problem), _watcher(self.package)
        log = self.logs.get(problem)
        options = {"logger": log.open(self.package), "log_every_n_steps": 1} if log else {}
        training = Batches(problem, self._batching(), np.random.default_rng([problem.seed, 2]))
        rows = problem.validation
        loaders = {
            "train_dataloader": training,
            "val_dataloader": Loader([_labeled(problem, rows)]) if len(rows) else None,
        }
        # Without the problem, a module's own loaders would read some other table.
        has_problem = "$problem" in self.arguments.values()
        given = [
            None if has_problem and self._has(name) else each for name, each in loaders.items()
        ]
        if given[1] is None and not has_problem:
            options["limit_val_batches"] = 0
        with contained_lightning(self.package):
            trainer = new_trainer(
                self.device,
                self.trainer,
                [watcher],
                self.package,
                default_root_dir=scratch,
                **options,
            )
            trainer.fit(module, *given)
        if (best := trainer.checkpoint_callback) and best.monitor and best.best_model_path:
            # Written a moment ago by this module, and it may hold any of its objects.
            kept = torch.load(best.best_model_path, "cpu", weights_only=False)
            module.load_state_dict(kept["state_dict"])
        module.trainer = None
        cost = time.process_time() - started, trainer.current_epoch, trainer.global_step
        return Fit(problem, ModuleModel(module.eval(), self.device), *cost, {}, watcher.diverged)

    def _module(self, problem: Problem) -> Any:
        whole = {key: problem for key, value in self.arguments.items() if value == "$problem"}
        sizes = {"$width": problem.width, "$n_classes": problem.n_classes}
        return instantiated(_filled(self.arguments, sizes) | {"_partial_": True})(**whole)

    def _batching(self) -> Batching:
        size = self.batches.get("size", self.arguments.get("batch_size", 32))
        if self.batches.get("mixed"):
            return mixed_batches(size)
        if self.uses_unlabeled or "unlabeled_size" in self.batches or "steps" in self.batches:
            second = self.batches.get("unlabeled_size", size * self.uses_unlabeled)
            return paired_batches(size, second, self.batches.get("steps"))
        # Batch norm fails on a last batch of one row.
        return labeled_batches(size, min_size=min(size, 2))

    def _has(self, hook: str) -> bool:
        base = import_module(self.package).LightningModule
        return getattr(self.module_class, hook) is not getattr(base, hook)

    def _refuse_mistakes(self) -> None:
        if not self.trainer.keys() & {"max_epochs", "max_steps", "max_time"}:
            raise UserError(
                "Say how long it trains: add `trainer: {max_epochs: 100}` to its YAML file."
            )
        for key, asks_for_rows in {
            "uses_validation": self._has("validation_step"),
            "uses_unlabeled": self.batches.keys() & {"unlabeled_size", "mixed"},
        }.items():
            if asks_for_rows and key in self.undeclared:
                raise UserError(
                    f"The method expects rows that it does not get. Add `{key}: true` "
                    "to its YAML file, or `false` if that is meant."
                )


@dataclass(eq=False)
class Loader:
    """Lightning would take a list for several loaders."""

    batches: list[tuple[Tensor, ...]]

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[tuple[Tensor, ...]]:
        # Copies, since a step may change its batch in place.
        return (tuple(map(torch.clone, batch)) for batch in self.batches)


class Batches:
    """Gives (x, y), or with a second batch of unlabelled rows (x, y, unlabeled)."""

    def __init__(self, problem: Problem, batching: Batching, rng: np.random.Generator) -> None:
        self.problem, self.batching, self.rng = problem, batching, rng
        self.epoch = batching(problem, rng)

    def __len__(self) -> int:
        return self.epoch.steps

    def __iter__(self) -> Iterator[tuple[Tensor, ...]]:
        if not self.epoch.repeats:
            self.epoch = self.batching(self.problem, self.rng)
        epoch, size = self.epoch, self.epoch.batch_size
        for step in range(epoch.steps):
            batch = _labeled(self.problem, epoch.rows[step * size : (step + 1) * size])
            if epoch.unlabeled is not None and epoch.unlabeled.size:
                batch += (torch.from_numpy(self.problem.features[epoch.unlabeled[step]]),)
            yield batch


@dataclass
class ModuleModel:
    module: Any
    device: str

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        predict = getattr(self.module, "predict_proba", self.module)

        def checked(x: Tensor) -> Tensor:
            outputs = predict(x)
            if not isinstance(outputs, Tensor) or outputs.dim() != 2 or outputs.shape[1] < 2:
                raise UserError(
                    "the module's forward must return one tensor with a column for each class, "
                    "or the module needs a predict_proba(x) that does"
                )
            return outputs

        outputs = outputs_of(self.module, features, PREDICTION_ROWS, self.device, checked).double()
        are_probabilities = outputs.min() >= 0 and (outputs.sum(1) - 1).abs().max() < 1e-4
        is_final = are_probabilities or predict is not self.module
        return (outputs if is_final else outputs.softmax(1)).numpy()


def _watcher(package: str) -> Any:
    class Watcher(import_module(package).Callback):  # type: ignore[misc]
        """Logs each epoch's mean loss, and notes when it is first not finite."""

        diverged = ""

        def on_train_epoch_start(self, *_: Any) -> None:
            self.losses: list[Tensor] = []

        def on_train_batch_end(self, _trainer: Any, _module: Any, outputs: Any, *_: Any) -> None:
            if outputs and (loss := outputs.get("loss")) is not None:
                self.losses.append(loss.detach().mean())

        def on_train_epoch_end(self, trainer: Any, _module: Any) -> None:
            if not self.losses:
                return
            mean, epoch = torch.stack(self.losses).mean().item(), trainer.current_epoch
            for logger in trainer.loggers:
                logger.log_metrics({"epoch": epoch, "train_loss_epoch": mean}, trainer.global_step)
            if not self.diverged and not math.isfinite(mean):
                self.diverged = f"in epoch {epoch}"

    return Watcher()


@contextmanager
def _seeded(problem: Problem, device: str) -> Iterator[None]:
    """All three global generators, which are put back afterwards."""
    with seeded_like(problem, device):
        python, numpy = random.getstate(), np.random.get_state()
        random.seed(problem.seed)
        np.random.seed(problem.seed)
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


def _labeled(problem: Problem, rows: np.ndarray) -> tuple[Tensor, ...]:
    return torch.from_numpy(problem.features[rows]), torch.from_numpy(problem.labels[rows])


def _filled(node: Any, sizes: Mapping[str, int]) -> Any:
    if isinstance(node, dict):
        return {key: _filled(value, sizes) for key, value in node.items()}
    if isinstance(node, list):
        return [_filled(value, sizes) for value in node]
    return sizes.get(node, node)
