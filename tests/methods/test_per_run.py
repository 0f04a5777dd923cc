"""Variants of a method in one stack are the runs that they would be alone."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from sslbench.errors import UserError
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.variants import fit_each
from sslbench.training.epochs import labeled_batches
from sslbench.training.layers import mlp
from sslbench.training.losses import label_loss, run_mean
from sslbench.training.optimizers import Adam, NesterovSGD, RMSprop
from sslbench.training.stack import engine
from sslbench.training.stage import Stage
from tests.methods.schedules import METHODS, SHORT, limited
from tests.tables import learnable, problems_of

OPTIMIZERS = {"adamw": lambda *a: Adam(*a, decoupled=True), "rms": RMSprop, "sgd": NesterovSGD}


@pytest.fixture
def stack_sizes(monkeypatch):
    sizes, drive = [], engine.drive
    monkeypatch.setattr(engine, "drive", lambda s, *a: sizes.append(len(s.runs)) or drive(s, *a))
    return sizes


def fit_and_compare(spec, variants, stack_sizes):
    """Returns the sizes of the stacks that the variants formed."""
    # In double precision, since training magnifies rounding.
    [problem] = problems_of(learnable(200), [40], needs=spec.needs)
    problem = replace(problem, features=problem.features.astype(np.float64))
    specs = {replace(problem): spec.changed(settings) for settings in variants}
    fits = list(fit_each(specs, "cpu", {}))
    sizes, found = list(stack_sizes), []
    for fit in fits:
        [alone] = specs[fit.problem].build().fit([problem])
        found.append(fit.model.predict_proba(problem.features))
        np.testing.assert_allclose(
            found[-1], alone.model.predict_proba(problem.features), atol=1e-5
        )
    assert len(fits) == len(variants)
    assert np.abs(found[0] - found[1]).max() > 1e-4
    return sizes


@pytest.mark.parametrize("name", METHODS)
def test_built_in_methods(configs, stack_sizes, name):
    if not configs.defaults("method", name).get("per_run"):
        pytest.skip("has no per_run")
    spec = limited(configs.method(name), SHORT)
    other = {key: spec.config[key] / 2 or 0.2 for key in spec.per_run}
    assert set(fit_and_compare(spec, [{}, other], stack_sizes)) == {2}


def test_sslaes_weight_from_0_to_1(configs, stack_sizes):
    spec = limited(configs.method("sslae"), SHORT)
    variants = [{"reconstruction_weight": weight} for weight in (0.0, 1.0, 0.3)]
    assert fit_and_compare(spec, variants, stack_sizes) == [3]


@dataclass
class Mine(NeuralMethod):
    optimizer: str = "sgd"
    rate: float = 0.01
    decay: float = 0.0
    weight: float = 1.0
    floor: float = 0.5

    def network(self, problem):
        return mlp(problem.width, 8, problem.n_classes)

    def loss(self, network, batch):
        loss = label_loss(network, batch)
        if self.weight:  # only then are random numbers drawn
            noise = batch.draw.normal(*batch.x.shape[1:])
            loss = loss + self.weight * run_mean(network(batch.x + noise).square())
        return loss

    def stages(self):
        optimizer = OPTIMIZERS[self.optimizer](self.rate, self.decay)
        factor = lambda epoch: self.floor + 1 / (1 + epoch)  # noqa: E731
        return [Stage(self.loss, labeled_batches(16), optimizer, 3, learning_rate_factor=factor)]


@pytest.fixture
def mine(configs):
    config = {"_target_": f"{__name__}.Mine", "per_run": ["rate", "decay", "weight", "floor"]}
    return configs.method("mlp", config)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_each_optimiser(mine, stack_sizes, optimizer):
    spec = mine.changed({"optimizer": optimizer})
    assert fit_and_compare(spec, [{}, {"rate": 0.03, "decay": 0.5}], stack_sizes) == [2]


def test_runs_part_where_the_loss_branches_on_a_zero(mine, stack_sizes):
    variants = [{"weight": weight} for weight in (1.0, 0.0, 2.0)]
    assert fit_and_compare(mine, variants, stack_sizes)[-2:] == [1, 2]


def test_a_setting_that_serves_the_whole_stack_is_refused(mine, stack_sizes):
    with pytest.raises(UserError, match=r"floor .* Remove it from per_run"):
        fit_and_compare(mine, [{}, {"floor": 0.1}], stack_sizes)


def test_a_weight_that_broadcasts_over_another_axis_is_refused(mine, stack_sizes, monkeypatch):
    def loss(self, network, batch):  # three runs, and three classes
        return label_loss(network, batch) + run_mean(self.weight * network(batch.x).square())

    monkeypatch.setattr(Mine, "loss", loss)
    with pytest.raises(UserError, match="per_run"):
        fit_and_compare(mine, [{"weight": weight} for weight in (1.0, 3.0, 2.0)], stack_sizes)
