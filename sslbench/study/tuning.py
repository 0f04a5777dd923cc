"""Hyperparameter search by cross-validation on a run's own labelled rows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
import optuna

from sslbench.data.problem import Problem
from sslbench.data.splits import stratified_folds
from sslbench.data.table import UNLABELED
from sslbench.errors import Skip, UserError
from sslbench.methods.base import Fit, Method, checked_probabilities
from sslbench.methods.metrics import scores
from sslbench.methods.spec import MethodSpec
from sslbench.methods.variants import fit_each

Settings = dict[str, Any]
Space = dict[str, optuna.distributions.BaseDistribution]

RANDOM_TRIALS = 10  # Optuna's default


@dataclass
class Tuned(Method):
    """Each problem has its own search. The folds of all searches share stacks where they can."""

    spec: MethodSpec
    trials: int
    folds: int
    minutes: float | None
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.trials < 1 or self.folds < 2:
            raise UserError(
                "Tuning needs tuning.trials of 1 or more and tuning.folds of 2 or more."
            )
        optuna.logging.set_verbosity(optuna.logging.ERROR)

    def fit(self, problems: Sequence[Problem]) -> Iterator[Fit]:
        space = distributions(self.spec.config["search_space"])
        # Unless all trials can share a stack, seeds go in turn, so that each is stored early.
        # A seed's searches start with the same random trials, so they share those stacks.
        key = (lambda _: 0) if {*space} <= {*self.spec.per_run} else _seed
        for _, group in groupby(sorted(problems, key=_seed), key):
            searches = [Search(problem, self.folds) for problem in group]
            # The first trials are random, so they need not wait for each other's scores.
            at_once = min(self.trials, RANDOM_TRIALS) if self.minutes is None else 1
            for count in [at_once, *[1] * (self.trials - at_once)]:
                self._try_next([s for s in searches if self._has_time(s)], space, count)
            best = {search.problem: search.best() for search in searches}
            spent = {search.problem: search.seconds for search in searches}
            specs = {problem: self.spec.changed(settings) for problem, settings in best.items()}
            for fit in fit_each(specs, self.device, self.logs):
                seconds = fit.seconds + spent[fit.problem]
                yield replace(fit, seconds=seconds, tuned_params=best[fit.problem])

    def _has_time(self, search: "Search") -> bool:
        return self.minutes is None or search.seconds <= 60 * self.minutes

    def _try_next(self, searches: Sequence["Search"], space: Space, count: int) -> None:
        found: dict[tuple[Search, optuna.Trial], list[float]] = {
            (search, search.study.ask(space)): [] for search in searches for _ in range(count)
        }
        specs, origins = {}, {}
        for search, trial in found:
            spec = self.spec.changed(trial.params)
            for fold, held_out in search.held_out.items():
                own = replace(fold)  # a problem is known by its identity
                specs[own], origins[own] = spec, (search, trial, held_out)
        for fit in fit_each(specs, self.device, {}):
            search, trial, held_out = origins.pop(fit.problem)
            found[search, trial].append(search.score(fit, held_out))
        if origins:
            raise RuntimeError("the method yielded no fit for a fold")
        for (search, trial), values in found.items():
            if math.isnan(mean := math.fsum(values) / len(values)):
                search.study.tell(trial, state=optuna.trial.TrialState.FAIL)
            else:
                search.study.tell(trial, mean)


class Search:
    def __init__(self, problem: Problem, n_folds: int) -> None:
        self.problem = problem
        self.seconds = 0.0
        sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=problem.seed)
        self.study = optuna.create_study(direction="maximize", sampler=sampler)

        rows = np.random.default_rng([problem.seed, 3]).permutation(problem.labeled)
        self.held_out: dict[Problem, np.ndarray] = {}
        for held_out in stratified_folds(rows, problem.labels, n_folds, problem.groups):
            labels = problem.labels.copy()
            labels[held_out] = UNLABELED
            labeled = np.setdiff1d(problem.labeled, held_out)
            self.held_out[replace(problem, labels=labels, labeled=labeled)] = held_out
        if not self.held_out:
            raise Skip("the labelled rows are in too few groups to tune on")

    def score(self, fit: Fit, held_out: np.ndarray) -> float:
        """NaN if these settings diverge."""
        self.seconds += fit.seconds
        try:
            probabilities = checked_probabilities(fit, self.problem.features[held_out])
        except UserError:
            return math.nan
        return scores(self.problem.labels[held_out], probabilities)["auprc_macro"]

    def best(self) -> Settings:
        if all(trial.value is None for trial in self.study.trials):
            raise UserError("no trial of the search gave usable predictions")
        return self.study.best_params


def distributions(space: Mapping[str, Any]) -> Space:
    """A list is a choice, `{low, high, log, step}` a range, and null leaves a setting out."""
    found: Space = {}
    for name, values in space.items():
        if isinstance(values, list):
            found[name] = optuna.distributions.CategoricalDistribution(values)
        elif values is not None and type(values["low"]) is type(values["high"]) is int:
            found[name] = optuna.distributions.IntDistribution(**values)
        elif values is not None:
            found[name] = optuna.distributions.FloatDistribution(**values)
    return found


def _seed(problem: Problem) -> int:
    return problem.seed
