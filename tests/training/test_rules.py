"""A method as a new author writes it either works or is refused with the rule that it broke."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from sslbench.errors import UserError
from sslbench.methods.neural import NeuralMethod
from sslbench.training.epochs import labeled_batches, paired_batches
from sslbench.training.layers import mlp
from sslbench.training.losses import cross_entropy, label_loss, run_mean
from sslbench.training.networks import start_run
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage
from tests.methods.schedules import METHODS, SHORT, limited
from tests.tables import learnable, problems_of

PROBLEMS = problems_of(learnable(300), [30, 60], [0, 1])


def perceptron(problem):
    return mlp(problem.width, 8, problem.n_classes)


@dataclass
class Mine(NeuralMethod):
    losses: tuple = (label_loss,)
    build: object = perceptron

    def network(self, problem):
        return self.build(problem)

    def stages(self):
        return [Stage(loss, labeled_batches(64), Adam(0.03), epochs=20) for loss in self.losses]


def plus(term):
    return lambda network, batch: label_loss(network, batch) + term(network, batch)


def mixup(order):
    def loss(network, batch):
        partners = order(batch.x.size(0))
        logits = network(0.6 * batch.x + 0.4 * batch.x[partners])
        return 0.6 * cross_entropy(logits, batch.y) + 0.4 * cross_entropy(logits, batch.y[partners])

    return loss


def over_all_runs(network, batch):
    return network(batch.x).square().mean()


def once_confident(network, batch):
    is_confident = network(batch.x).softmax(-1).amax(-1).mean() > 0.7
    return over_all_runs(network, batch) * 1e-3 * is_confident


TRAPS = {
    "random mixup": ([mixup(torch.randperm)], "batch.draw"),
    "rolled mixup": ([mixup(lambda n: torch.arange(n).roll(1))], "axis 0 is the run"),
    "a mean of all": ([plus(over_all_runs)], "axis 0 is the run"),
    "after a warm-up": ([plus(lambda n, b: over_all_runs(n, b) * (b.epoch > 15))], "axis 0"),
    "once it is confident": ([plus(once_confident)], "axis 0"),
    "in a later stage": ([label_loss, plus(over_all_runs)], "axis 0"),
    "runs taken for rows": ([lambda n, b: label_loss(n, b) / b.x.size(0)], "axis 0"),
    "L1 of all runs": ([plus(lambda n, b: sum(p.abs().sum() for p in n.parameters()))], "axis 0"),
    "torch.rand": ([plus(lambda n, b: run_mean(n(torch.rand_like(b.x))))], "batch.draw"),
    "np.random": ([lambda n, b: label_loss(n, b) * np.random.beta(2, 2)], "batch.draw"),
}


@pytest.mark.parametrize("trap", TRAPS)
@pytest.mark.parametrize("n_runs", [1, 4])
def test_a_loss_that_breaks_a_rule_gives_no_fit(trap, n_runs):
    losses, advice = TRAPS[trap]
    with pytest.raises(UserError, match=advice):
        next(Mine(losses).fit(PROBLEMS[:n_runs]))


def test_a_counter_on_the_method_is_refused():
    class Counting(Mine):
        calls = 0

        def loss(self, network, batch):
            self.calls += 1
            return label_loss(network, batch) * (1 + (self.calls > 1000))

    method = Counting()
    method.losses = [method.loss]
    with pytest.raises(UserError, match=r"batch\.epoch"):
        next(method.fit(PROBLEMS))


class SoftmaxOverAxisOne(nn.Module):
    def __init__(self, problem):
        super().__init__()
        self.body = perceptron(problem)

    def forward(self, x):
        return self.body(x * F.softmax(x, dim=1))


def hooked(problem):
    network = perceptron(problem)
    network[0].register_forward_hook(lambda module, inputs, output: 2 * output)
    return network


def hooked_backward(problem):
    network = perceptron(problem)
    network[2].register_full_backward_hook(lambda module, inputs, outputs: (-inputs[0],))
    return network


@pytest.mark.parametrize(
    ("build", "advice"),
    [(SoftmaxOverAxisOne, "from the end"), (hooked, "hook"), (hooked_backward, "hook")],
)
def test_a_network_that_a_stack_would_change_is_refused(build, advice):
    with pytest.raises(UserError, match=advice):
        next(Mine(build=build).fit(PROBLEMS))


@pytest.mark.parametrize(
    ("key", "stage"),
    [
        ("uses_unlabeled", Stage(label_loss, paired_batches(8, 8), Adam(0.01), 1)),
        ("uses_validation", Stage(label_loss, labeled_batches(8), Adam(0.01), 1, patience=3)),
    ],
)
def test_rows_that_the_yaml_file_does_not_ask_for_are_named(configs, key, stage):
    def fit(**keys):
        spec = configs.method("sslae", {"_target_": "tests.training.test_rules.Mine", **keys})
        method = spec.build()
        method.stages = lambda: [stage]
        return list(method.fit(problems_of(learnable(200), [30], needs=spec.needs)))

    with pytest.raises(UserError, match=f"{key}: true"):
        fit()
    assert len(fit(**{key: True})) == len(fit(**{key: False})) == 1


class Tempered(nn.Module):
    """A parameter beside submodules, one of which takes its softmax over axis 1."""

    def __init__(self, problem):
        super().__init__()
        self.temperature = nn.Parameter(torch.tensor(2.0))
        self.encoder = nn.Sequential(nn.Linear(problem.width, 8), nn.Softmax(dim=1))
        self.head = nn.Linear(8, problem.n_classes)

    def forward(self, x):
        return self.head(self.encoder(x)) / self.temperature


def with_softmax(problem):
    return nn.Sequential(nn.Linear(problem.width, 8), nn.Softmax(dim=1), nn.Linear(8, 3))


def l1(network):
    return sum(run_mean(p.abs().reshape(len(p), -1)) for p in network.parameters())


@pytest.mark.parametrize(
    ("build", "stacked", "plain"),
    [
        (with_softmax, lambda n, b: 0, lambda n, x: 0),
        (perceptron, lambda n, b: l1(n), lambda n, x: sum(p.abs().mean() for p in n.parameters())),
        (
            Tempered,
            lambda n, b: run_mean(n.encoder(b.x).square()) + 0.1 * n.temperature,
            lambda n, x: n.encoder(x).square().mean() + 0.1 * n.temperature,
        ),
    ],
    ids=["Softmax(dim=1)", "an L1 penalty", "a parameter on the root"],
)
def test_it_trains_as_in_a_plain_loop(build, stacked, plain):
    for fit in Mine([plus(stacked)], build).fit(PROBLEMS):
        rows, network = fit.problem.labeled, start_run(build, fit.problem).network
        x, y = torch.tensor(fit.problem.features[rows]), torch.tensor(fit.problem.labels[rows])
        optimizer = torch.optim.Adam(network.parameters(), 0.03)
        for _ in range(20):  # the labelled rows are one batch
            optimizer.zero_grad()
            (F.cross_entropy(network(x), y) + plain(network, x)).backward()
            optimizer.step()
        torch.testing.assert_close(fit.model.network(x), network(x), atol=1e-3, rtol=0)


class Attending(nn.Module):
    def __init__(self, problem):
        super().__init__()
        self.embed, self.head = nn.Linear(1, 8), nn.Linear(8 * problem.width, problem.n_classes)
        self.block = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)

    def forward(self, x):
        return self.head(self.block(self.embed(x[..., None])).flatten(-2))


def test_a_transformer_layer_with_dropout_learns_the_same_alone_and_in_a_stack():
    problem = PROBLEMS[1]
    together = {fit.problem: fit.model for fit in Mine(build=Attending).fit(PROBLEMS)}
    [alone] = Mine(build=Attending).fit([problem])
    found = alone.model.predict_proba(problem.features[problem.validation])
    expected = together[problem].predict_proba(problem.features[problem.validation])
    np.testing.assert_allclose(found, expected, atol=1e-3)
    assert (found.argmax(1) == problem.labels[problem.validation]).mean() > 0.8


@pytest.mark.parametrize("name", METHODS)
def test_the_built_in_methods_pass_the_check(configs, name):
    spec = limited(configs.method(name), SHORT)
    if not spec.is_neural:
        pytest.skip("trains no stack")
    method, [problem] = spec.build(), problems_of(learnable(300), [50], needs=spec.needs)
    run = start_run(method.network, problem)
    before = deepcopy(run.network.state_dict())
    for stage in method.stages():
        method._refuse_mistakes(stage, run)
    torch.testing.assert_close(run.network.state_dict(), before, atol=0, rtol=0)
