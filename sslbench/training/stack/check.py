"""Refuses a method whose runs would not get, in a stack, the updates that they would get alone."""

import inspect
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from numbers import Number

import numpy as np
import torch
from torch import Tensor

from sslbench.data.problem import Problem
from sslbench.data.table import UNLABELED
from sslbench.errors import UserError
from sslbench.training.stack.run import Run, torch_settings
from sslbench.training.stack.stack import Stack
from sslbench.training.stage import Stage

SAMPLE_ROWS = 512, 2048, 128  # labelled, unlabelled and validation rows
PROBED_EPOCHS = 6  # spread over the stage, for terms that start after a warm-up
CPU = torch.device("cpu")

NOT_REPEATABLE = (
    "The same seed gives this method two different losses. Take random numbers from batch.draw, "
    "such as batch.draw.permutation(n_rows), and not from torch.rand, torch.randperm or np.random."
)
KEEPS_STATE = (
    "The loss changes a number on the method, which all runs share. "
    "For a schedule, use batch.epoch or batch.progress."
)
MIXES_RUNS = (
    "A run's loss depends on the other runs of its stack. In a loss, axis 0 is the run and axis 1 "
    "the row: index and reduce with axis 1 or later, and reduce to (runs,) with run_mean. "
    "A setting in per_run has that shape too."
)
WRONG_AXIS = (
    "The network computes something else in a stack, where its input is (runs, rows, width). "
    "Count axes from the end, as in softmax(-1), or subclass PerRun."
)


def check_stage(stage: Stage, run: Run, with_neighbours: bool) -> None:
    """Computes a few losses and gradients of a copy of the run, alone and beside other runs."""
    problem = _sample(run.problem)
    problem = problem.without_labels() if stage.pretrains else problem

    def beside(*seeds: int) -> list[Tensor]:
        copy = Run(problem, deepcopy(run.network), run.settings)
        return _probe(stage, [copy, *(_neighbour(copy, seed) for seed in seeds)])

    with torch_settings(problem.features), torch.no_grad():
        # A shuffle of axis 0 does nothing to a stack of one, so it could not be seen there.
        seeds = (1, 2) if with_neighbours else ()
        first, state = beside(*seeds), _numbers_on_the_method(stage)
        if not _equal(first, beside(*seeds)):
            raise UserError(NOT_REPEATABLE)
        if state != _numbers_on_the_method(stage):
            raise UserError(KEEPS_STATE)
        if with_neighbours:
            # Another stack size rounds differently, so only a large change of the loss counts.
            same_alone = torch.allclose(first[0], beside()[0], 0.05, 1e-4, equal_nan=True)
            if not (same_alone and _equal(first, beside(3, 4))):
                raise UserError(MIXES_RUNS)


def check_forward(stage: Stage, run: Run) -> None:
    """Compares the stacked network with the plain one, which will make the predictions."""
    x = torch.tensor(run.problem.features[:32])
    with torch_settings(run.problem.features), torch.no_grad():
        plain = deepcopy(run.network).eval()(x)
        stack = Stack(stage, [Run(_sample(run.problem), deepcopy(run.network))], CPU)
        stack.binding.tensors, stack.binding.runs = stack.weights.tensors, stack.runs
        try:
            [stacked] = stack.network.eval()(x[None])
        except (RuntimeError, ValueError):
            return  # harmless if the loss calls only submodules; if not, training raises it
    tolerance = 1e-3 * float(plain.nan_to_num().abs().max())
    if stacked.shape != plain.shape or not torch.allclose(stacked, plain, 0, tolerance, True):
        raise UserError(WRONG_AXIS)


def _probe(stage: Stage, runs: Sequence[Run]) -> list[Tensor]:
    """The first run's losses, and then its gradients."""
    stack, losses, gradients = Stack(stage, runs, CPU), [], []
    steps = stack.plan_epoch()
    for stack.epoch in np.unique(
        np.linspace(0, stage.epochs - 1, PROBED_EPOCHS, dtype=int)
    ).tolist():
        for step in steps[:1] + steps[1:][-1:]:
            loss, by_name = stack.loss_and_gradients(step)
            losses.append(loss[0].item())
            gradients += [gradient[0] for gradient in by_name.values()]
    if stage.stops_early:
        stack.validate()
        losses.append(stack.best_loss[0])
    return [torch.tensor(losses), *gradients]


def _neighbour(run: Run, seed: int) -> Run:
    """With the same numbers of rows, so that it shares each step, but other data and weights."""
    problem, rng = run.problem, np.random.default_rng(seed)
    known = problem.labels != UNLABELED
    labels = np.where(known, rng.integers(problem.n_classes, size=len(known)), UNLABELED)
    features = rng.permutation(problem.features)
    network = deepcopy(run.network)
    for parameter in network.parameters():
        parameter.mul_(1 - seed / 10)
    settings = {name: value * (1 - seed / 10) for name, value in run.settings.items()}
    return Run(replace(problem, features=features, labels=labels, seed=seed), network, settings)


def _sample(problem: Problem) -> Problem:
    groups = problem.labeled, problem.unlabeled, problem.validation
    kept = [rows[:most] for rows, most in zip(groups, SAMPLE_ROWS, strict=True)]
    rows = np.concatenate(kept)
    ends = np.cumsum([len(part) for part in kept[:2]])
    labeled, unlabeled, validation = np.split(np.arange(len(rows)), ends)
    problem = replace(problem, features=problem.features[rows], labels=problem.labels[rows])
    return replace(problem, labeled=labeled, unlabeled=unlabeled, validation=validation)


def _equal(ours: Sequence[Tensor], theirs: Sequence[Tensor]) -> bool:
    return len(ours) == len(theirs) and all(
        a.shape == b.shape and torch.allclose(a, b, 0, 0, equal_nan=True)
        for a, b in zip(ours, theirs, strict=True)
    )


def _numbers_on_the_method(stage: Stage) -> str:
    attributes = getattr(getattr(inspect.unwrap(stage.loss), "__self__", None), "__dict__", {})
    return repr({name: value for name, value in attributes.items() if isinstance(value, Number)})
