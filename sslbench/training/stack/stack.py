"""Many runs of one stage, trained as one network with a leading run axis."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from functools import partial
from typing import Any, NoReturn

import numpy as np
import torch
from torch import Tensor

from sslbench.data.problem import Problem
from sslbench.errors import UserError
from sslbench.training.batch import Batch, Draws, PerRunSetting
from sslbench.training.epochs import Epoch
from sslbench.training.losses import label_loss
from sslbench.training.stack.feed import Feed, Step, equal_neighbours
from sslbench.training.stack.modules import Binding, stacked
from sslbench.training.stack.noise import DeviceDraws
from sslbench.training.stack.products import fastest_products
from sslbench.training.stack.run import Run, to_device
from sslbench.training.stack.updates import Updater
from sslbench.training.stack.weights import Span, Weights, release
from sslbench.training.stage import Loss, Stage

HOST_DRAWS = ("cpu",)  # the devices on which each run's own generator is fastest


def cohort_of(problem: Problem) -> tuple[int, int, int]:
    """A cohort is the runs with equal row counts. Their batches have equal shapes at every step."""
    return len(problem.labeled), len(problem.unlabeled), len(problem.validation)


class Stack:
    def __init__(self, stage: Stage, runs: Sequence[Run], device: torch.device) -> None:
        self.stage = stage
        self.device = device
        self.runs = sorted(runs, key=lambda run: cohort_of(run.problem), reverse=True)
        self.epoch = 0
        self.autocasts = False  # to bfloat16
        self.is_watched = any(run.logs for run in runs)
        self.losses: list[dict[str, float]] = []  # of each run in the last epoch, if it is watched
        self.profile: Callable[[str], AbstractContextManager] = nullcontext

        first = self.runs[0].network
        self.parameters = [name for name, p in first.named_parameters() if p.requires_grad]
        self.n_weights = sum(p.numel() for p in first.parameters())
        self.binding, self.teacher_binding = Binding(), Binding()
        self.network = stacked(self.runs, self.binding).train()
        has_teacher = stage.teacher_decay is not None
        self.teacher: Any = (
            stacked(self.runs, self.teacher_binding).eval() if has_teacher else _no_teacher
        )
        networks = [run.network for run in self.runs]
        self.weights = Weights.of(networks, self.binding.column_vectors, device)
        for run in self.runs:
            run.begin_stage()
            release(run.network)
        self.counters: Tensor | None = None
        if device.type not in HOST_DRAWS:
            starts = [run.torch_seeds.integers(2**63) for run in self.runs]
            self.counters = to_device(np.array(starts), device)
        self._settings: dict[Span, dict[str, float | Tensor]] = {}

        optimizers = [run.optimizer(stage.optimizer) for run in self.runs]
        cohorts = list(self._cohorts().values())
        self.updater = Updater(stage, optimizers, self.weights, self.parameters, cohorts)
        self.outcome = (self.updater.teacher if stage.keep_teacher else None) or self.weights
        self.best = self.outcome.copy() if stage.keep_best else None
        self.best_loss = np.full(len(self.runs), np.inf)
        self.waited = np.zeros(len(self.runs), int)

        self.feed = Feed([run.problem for run in self.runs], device)
        self.epochs: list[Epoch] = []
        self.steps: list[Step] | None = None

    def train_epoch(self) -> list[Run]:
        """Train every run for an epoch, and remove and return those that have finished."""
        started = time.process_time()
        steps = self.plan_epoch()
        if not self.network.training:
            self.network.train()
        rate_factor, losses = self.stage.learning_rate_factor(self.epoch), []
        for step in steps:
            with self.profile("[Stack]loss_and_gradients"):
                loss, gradients = self.loss_and_gradients(step)
            losses.append(loss.detach())
            if gradients:
                with self.profile("[Stack]optimizer_step"):
                    self.updater.update(step, gradients, rate_factor)
        with self.profile("[Stack]validation"):
            validated = self.validate() if self.stage.stops_early else self._validate_to_watch()
        self._record(steps, losses, validated)
        self.epoch += 1

        runs, lengths = self.runs, [epoch.steps for epoch in self.epochs]
        finished = self._remove_finished()
        seconds_per_step = (time.process_time() - started) / max(sum(lengths), 1)
        for run, length in zip(runs, lengths, strict=True):
            run.epochs += 1
            run.steps += length
            run.seconds += length * seconds_per_step
        return finished

    def plan_epoch(self) -> list[Step]:
        if self.stage.prepare is not None and self.epoch in self.stage.prepare_at:
            self._prepare()
        if not (self.epochs and self.epochs[0].repeats):
            self.epochs = [
                self.stage.batches(problem, run.rng)
                for problem, run in zip(self.feed.problems, self.runs, strict=True)
            ]
            self.steps = None
        if self.steps is None:
            apart = not self.stage.rests_without_labels
            self.steps = self.feed.training_steps(self.epochs, self.updater.cohorts, apart)
        return self.steps

    def loss_and_gradients(self, step: Step) -> tuple[Tensor, dict[str, Tensor]]:
        tensors = self.weights.leaves(step.span, self.parameters)
        with self._products_for(step):
            with torch.enable_grad(), self._precision():
                losses = self.stage.loss(self.network, self._bind(step, tensors))
            if losses.shape != (len(step.rows),):
                raise ValueError(
                    f"A loss gives one value per run, not shape {tuple(losses.shape)}."
                )
            if not losses.requires_grad:
                return losses, {}
            leaves = [tensors[name] for name in self.parameters]
            found = torch.autograd.grad(losses, leaves, torch.ones_like(losses), allow_unused=True)
        return losses, {n: g for n, g in zip(self.parameters, found, strict=True) if g is not None}

    def validate(self) -> dict[int, float]:
        """Keeps track of each run's best epoch, and returns the losses by position."""
        validated = self._measure(self.stage.validation_loss or self.stage.loss)
        runs, losses = list(validated), np.array(list(validated.values()))
        improved = np.ones(len(self.runs), bool)
        improved[runs] = losses < self.best_loss[runs]
        self.best_loss[runs] = np.fmin(self.best_loss[runs], losses)
        self.waited = np.where(improved, 0, self.waited + 1)
        if self.best is not None:
            # A run that has never had a finite loss keeps its broken weights, and so fails.
            self.best.take_from(self.outcome, self._index(improved | np.isinf(self.best_loss)))
        return validated

    def _validate_to_watch(self) -> dict[int, float]:
        """Puts the generators back afterwards, so that watching does not change a run."""
        measure = self.stage.validation_loss or (None if self.stage.prepare else label_loss)
        if not (self.is_watched and measure and len(self.feed.problems[0].labeled)):
            return {}
        counters, each = deepcopy((self.counters, [(r.rng, r.torch_seeds) for r in self.runs]))
        validated = self._measure(measure)
        self.counters = counters
        for run, generators in zip(self.runs, each, strict=True):
            run.rng, run.torch_seeds = generators
        return validated

    def _measure(self, measure: Loss) -> dict[int, float]:
        self.network.eval()
        steps, losses = self.feed.validation_steps(), []
        for step in steps:
            with self._products_for(step), self._precision():
                losses.append(measure(self.network, self._bind(step, self.outcome.view(step.span))))
        # In one transfer, since each waits for the device.
        values = torch.cat(losses).tolist() if losses else []
        return dict(zip(_positions(steps), values, strict=True))

    def _record(self, steps: list[Step], losses: list[Tensor], validated: dict[int, float]) -> None:
        """Logs the epoch, and notes which runs diverge in it."""
        each = torch.cat(losses) if losses else torch.zeros(0)
        if not self.is_watched and math.isfinite(each.sum().item() + sum(validated.values())):
            return
        totals = np.bincount(np.array(_positions(steps), int), each.tolist(), len(self.runs))
        self.losses = []
        for position, run in enumerate(self.runs):
            own = {"train_loss": float(totals[position]) / max(self.epochs[position].steps, 1)}
            own |= {"val_loss": validated[position]} if position in validated else {}
            self.losses.append(own)
            for log in run.logs:
                log.add({"stage": run.stages_done, "epoch": self.epoch} | own)
            if not run.diverged and not math.isfinite(sum(own.values())):
                of_stage = f" of stage {run.stages_done}" if run.stages_done else ""
                run.diverged = f"in epoch {self.epoch}{of_stage}"

    def _precision(self) -> AbstractContextManager:
        if not self.autocasts:
            return nullcontext()
        # Inside Lightning's own autocast, a cache of cast weights would outlive their update.
        return torch.autocast(self.device.type, torch.bfloat16, cache_enabled=False)

    def _products_for(self, step: Step) -> AbstractContextManager[None]:
        n_rows = step.rows.numel() + (0 if step.unlabeled is None else step.unlabeled.numel())
        return fastest_products(self.n_weights, 0 if self.stage.amplifies_rounding else n_rows)

    def _bind(self, step: Step, tensors: dict[str, Tensor]) -> Batch:
        """Point the networks at the step's runs, and gather their batch."""
        runs = self.runs[slice(*step.span)]
        draw = Draws(runs, self.device)
        if self.counters is not None:
            draw = DeviceDraws(runs, self.device, self.counters[slice(*step.span)])
        self.binding.tensors, self.binding.runs, self.binding.draw = tensors, runs, draw
        if self.updater.teacher is not None:
            self.teacher_binding.tensors = self.updater.teacher.view(step.span)
            self.teacher_binding.runs, self.teacher_binding.draw = runs, draw
        if step.span not in self._settings:
            self._settings[step.span] = _settings_of(runs, self.device)
        return Batch(
            self.feed.gather(step.rows),
            step.labels,
            any(step.has_labels),
            self.feed.nothing if step.unlabeled is None else self.feed.gather(step.unlabeled),
            draw,
            self.teacher,
            self.feed.problems[0].layout,
            self.epoch,
            self._settings[step.span],
            self.stage.epochs,
            partial(self._share_of_epoch, step),
            partial(self.feed.donors, step.span, draw),
        )

    def _share_of_epoch(self, step: Step) -> Tensor:
        shares = [step.number / max(epoch.steps, 1) for epoch in self.epochs[slice(*step.span)]]
        return torch.tensor(shares).to(self.device, non_blocking=True)

    def _prepare(self) -> None:
        assert self.stage.prepare is not None
        problems = []
        for position, run in enumerate(self.runs):
            self.weights.unstack(position, run.network)
            problems.append(self.stage.prepare(run.problem, run.network.eval(), run.rng))
        self.feed = Feed(problems, self.device)
        self.epochs = []

    def _remove_finished(self) -> list[Run]:
        done = np.full(len(self.runs), self.epoch >= self.stage.epochs)
        if self.stage.patience is not None:
            done |= self.waited >= max(self.stage.patience, 1)
        if not done.any():
            return []
        finished = []
        for position in np.flatnonzero(done).tolist():
            run = self.runs[position]
            (self.best or self.outcome).unstack(position, run.network)
            run.stages_done += 1
            finished.append(run)

        staying = np.flatnonzero(~done).tolist()
        numbers = {cohort: number for number, cohort in enumerate(self._cohorts())}
        self.runs = [self.runs[position] for position in staying]
        self.epochs = [self.epochs[position] for position in staying]
        self.best_loss, self.waited = self.best_loss[staying], self.waited[staying]
        self.steps, self._settings = None, {}
        self.feed.keep(staying)
        index = self._index(~done)
        self.updater.keep(index, {numbers[c]: span for c, span in self._cohorts().items()})
        self.weights.keep(index)
        if self.counters is not None:
            self.counters = self.counters[index]
        if self.best is not None:
            self.best.keep(index)
        return finished

    def _cohorts(self) -> dict[tuple[int, int, int], Span]:
        return dict(equal_neighbours([cohort_of(run.problem) for run in self.runs]))

    def _index(self, mask: np.ndarray) -> Tensor:
        return to_device(np.flatnonzero(mask), self.device)


def _settings_of(runs: Sequence[Run], device: torch.device) -> dict[str, float | Tensor]:
    return {
        name: PerRunSetting.of(name, [run.settings[name] for run in runs], device)
        for name in runs[0].settings
    }


def _no_teacher(*_: Tensor) -> NoReturn:
    raise UserError("The loss calls batch.teacher, so its Stage needs a teacher_decay.")


def _positions(steps: Sequence[Step]) -> list[int]:
    return [position for step in steps for position in range(*step.span)]
