"""The engine against plain one-model PyTorch loops."""

import math
import signal
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from sslbench.data.protocol import Protocol
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.sslae import Network as SSLAENetwork
from sslbench.training.epochs import labeled_batches, paired_batches, training_batches
from sslbench.training.layers import PerRun, mlp
from sslbench.training.losses import label_loss, run_mean
from sslbench.training.networks import start_run
from sslbench.training.optimizers import Adam, NesterovSGD, RMSprop
from sslbench.training.stack import driver, engine
from sslbench.training.stack.engine import train
from sslbench.training.stack.run import Run, seeded_torch
from sslbench.training.stage import Stage
from tests.tables import learnable, problems_of


def start(problem, build):
    with seeded_torch(problem.seed):
        return Run(problem, build(problem))


def own_rng(problem, stages_done=0):
    run = Run(problem, nn.Identity(), stages_done=stages_done)
    run.begin_stage()
    return run.rng


def batches_of(problem, epoch):
    for begin in range(0, len(epoch.rows), epoch.batch_size):
        yield rows_of(problem, epoch.rows[begin : begin + epoch.batch_size])


def rows_of(problem, rows):
    return torch.tensor(problem.features[rows]), torch.tensor(problem.labels[rows])


def assert_same_weights(ours, theirs, tolerance=1e-5):
    ours, theirs = (
        {name: value for name, value in network.state_dict().items() if value.is_floating_point()}
        for network in (ours, theirs)
    )
    torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=0)


def plain_sslae(method, problem, network):
    """Returns its steps, and how many of them had no label."""

    def loss_of(x, y):
        latent, weight = network.encoder(x), method.reconstruction_weight
        loss = weight * F.smooth_l1_loss(network.decoder(latent), x)
        if (y >= 0).any():
            loss = loss + (1 - weight) * F.cross_entropy(network.head(latent[y >= 0]), y[y >= 0])
        return loss

    optimizer = torch.optim.Adam(network.parameters(), method.learning_rate)
    epoch = method.stages()[0].batches(problem, own_rng(problem))
    steps = label_free = waited = 0
    best = math.inf
    for _ in range(method.epochs):
        for x, y in batches_of(problem, epoch):
            optimizer.zero_grad()
            loss_of(x, y).backward()
            optimizer.step()
            steps, label_free = steps + 1, label_free + int((y < 0).all())
        loss = loss_of(*rows_of(problem, problem.validation)).item()
        best, waited = min(best, loss), 0 if loss < best else waited + 1
        if waited == method.patience:
            break
    return steps, label_free


@pytest.mark.parametrize("name", ["sslae", "slae", "slae_matched"])
@pytest.mark.parametrize("protocol", [Protocol(), Protocol(budget_validation_share=0.2)])
def test_a_stacked_run_is_the_run_it_would_be_alone(configs, name, protocol):
    settings = {"epochs": 25 if name == "slae" else 6, "patience": 1, "learning_rate": 0.003}
    spec = configs.method(name).changed(settings)
    method = spec.build()
    problems = problems_of(learnable(700), [10, 50, 150], [0, 1], spec.needs, protocol)
    # Wrong validation labels make this run stop early and leave the stack.
    leaver = problems[2]
    leaver.labels[leaver.validation] = (leaver.labels[leaver.validation] + 1) % 3
    runs = [
        start(problem, lambda p, latent=latent: SSLAENetwork(p.width, latent, p.n_classes))
        for problem, latent in zip(problems, [1, 5, 3, 8, 2, 4], strict=True)
    ]
    alone = [deepcopy(run.network) for run in runs]

    finished = list(train(method.stages()[0], runs))

    counts = [plain_sslae(method, p, network) for p, network in zip(problems, alone, strict=True)]
    assert sorted(map(id, finished)) == sorted(map(id, runs))
    assert [run.steps for run in runs] == [steps for steps, _ in counts]
    assert max(run.steps for run in runs) >= 50
    assert runs[2].epochs < max(run.epochs for run in runs)
    assert any(label_free for _, label_free in counts) == method.mixed_batches
    for run, network in zip(runs, alone, strict=True):
        assert_same_weights(run.network, network)


class Foreign(PerRun):
    """Counts its axes from the front, and shares both a layer and a parameter."""

    def __init__(self):
        super().__init__()
        self.first = self.again = nn.Linear(8, 8)
        self.tied, self.norm = nn.Linear(8, 8), nn.LayerNorm(8)
        self.tied.weight = self.first.weight

    def forward(self, x):
        return x + self.norm(self.tied(self.again(self.first(x).softmax(1))))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Adam(0.01, 0.1), partial(torch.optim.Adam, lr=0.01, weight_decay=0.1)),
        (Adam(0.01, 0.1, decoupled=True), partial(torch.optim.AdamW, lr=0.01, weight_decay=0.1)),
        (RMSprop(0.01, decay=0.9), partial(torch.optim.RMSprop, lr=0.01, alpha=0.9)),
        (NesterovSGD(0.1), partial(torch.optim.SGD, lr=0.1, momentum=0.9, nesterov=True)),
    ],
)
def test_optimisers_clipping_schedule_batch_norm_and_best_weights(ours, theirs):
    def build(problem):
        layers = nn.Linear(problem.width, 8, bias=False), nn.BatchNorm1d(8), nn.Tanh()
        return nn.Sequential(*layers, Foreign(), nn.Linear(8, problem.n_classes))

    batches = labeled_batches(16, min_size=2)
    stage = Stage(label_loss, batches, ours, epochs=6, keep_best=True, max_gradient_norm=0.5)
    stage = replace(stage, learning_rate_factor=lambda epoch: 0.5**epoch)
    problems = problems_of(learnable(), [17, 40, 70], [0, 1])
    problems[0].labels[problems[0].validation] = 0  # its best epoch is not its last
    runs = [start(problem, build) for problem in problems]
    list(train(stage, runs))

    for run, problem in zip(runs, problems, strict=True):
        network, rng, history = start(problem, build).network, own_rng(problem), []
        optimizer = theirs(network.parameters())
        schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
        for _ in range(6):
            for x, y in batches_of(problem, batches(problem, rng)):
                optimizer.zero_grad()
                F.cross_entropy(network.train()(x), y).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 0.5)
                optimizer.step()
            schedule.step()
            x, y = rows_of(problem, problem.validation)
            history.append((F.cross_entropy(network.eval()(x), y).item(), deepcopy(network)))
        assert_same_weights(run.network, min(history, key=lambda entry: entry[0])[1], 1e-4)


class ToyNetwork(nn.Module):
    def __init__(self, problem):
        super().__init__()
        self.encoder = mlp(problem.width, 16, 6)
        self.decoder = nn.Linear(6, problem.width)
        self.head = nn.Linear(6, problem.n_classes)

    def forward(self, x):
        return self.head(self.encoder(x))


@dataclass
class Toy(NeuralMethod):
    """Denoising, then a classifier that agrees with its moving average under noise."""

    def network(self, problem):
        return ToyNetwork(problem)

    def denoise(self, network, batch):
        noisy = batch.x + 0.3 * batch.draw.normal(*batch.x.shape[1:])
        return run_mean((network.decoder(network.encoder(noisy)) - batch.x) ** 2)

    def agree(self, network, batch):
        noisy = batch.unlabeled + 0.3 * batch.draw.normal(*batch.unlabeled.shape[1:])
        gap = network(noisy).softmax(-1) - batch.teacher(batch.unlabeled).softmax(-1)
        return label_loss(network, batch) + 5 * batch.progress * run_mean(gap**2)

    def stages(self):
        return [
            Stage(self.denoise, training_batches(32), Adam(0.01), epochs=2, pretrains=True),
            Stage(
                self.agree,
                paired_batches(16, 24),
                Adam(0.01),
                epochs=4,
                teacher_decay=lambda steps: min(0.9, 1 - 1 / steps),
                keep_teacher=True,
            ),
        ]


def plain_toy(problem):
    def noise(like):
        return 0.3 * torch.from_numpy(rng.standard_normal(like.shape, np.float32))

    def descend(loss):
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    network, rng = start(problem, ToyNetwork).network, own_rng(problem)
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(2):
        for x, _ in batches_of(problem, training_batches(32)(problem, rng)):
            descend(F.mse_loss(network.decoder(network.encoder(x + noise(x))), x))

    teacher, rng, steps = deepcopy(network).requires_grad_(False), own_rng(problem, 1), 0
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(4):
        epoch = paired_batches(16, 24)(problem, rng)
        for (x, y), rows in zip(batches_of(problem, epoch), epoch.unlabeled, strict=True):
            u, _ = rows_of(problem, rows)
            gap = F.mse_loss(network(u + noise(u)).softmax(1), teacher(u).softmax(1))
            descend(F.cross_entropy(network(x), y) + 5 * steps / (4 * epoch.steps) * gap)
            steps += 1
            decay = min(0.9, 1 - 1 / steps)
            for average, own in zip(teacher.parameters(), network.parameters(), strict=True):
                average.copy_(decay * average + (1 - decay) * own.detach())
    return teacher


def test_two_stages_with_noise_and_a_teacher(monkeypatch):
    sizes, stack = [], engine.Stack
    monkeypatch.setattr(engine, "Stack", lambda *a: sizes.append(len(a[1])) or stack(*a))
    fits = list(Toy().fit(problems_of(learnable(), [10, 40, 70], [0, 1])))

    assert sizes == [2, 6]  # pretraining once for each seed
    for fit in fits:
        assert_same_weights(fit.model.network, plain_toy(fit.problem))


def test_dropout_does_not_depend_on_padding_or_stack_mates():
    def runs(dropout=0.5):
        return [
            start(problem, lambda p, hidden=hidden: mlp(p.width, hidden, 3, dropout=dropout))
            for problem, hidden in zip(problems, [5, 11], strict=True)
        ]

    problems = problems_of(learnable(), [40, 70])
    stage = Stage(label_loss, labeled_batches(16), Adam(0.01), epochs=3, pads_widths=True)
    together, alone, without = runs(), runs(), runs(dropout=1e-9)
    for stack in (together, alone[:1], alone[1:], without):
        list(train(stage, stack))

    for ours, single, other in zip(together, alone, without, strict=True):
        assert_same_weights(ours.network, single.network)
        assert not torch.allclose(ours.network[0].weight, other.network[0].weight, atol=1e-3)


def test_shuffled_cells_come_from_the_runs_own_training_rows():
    def spy(network, batch):
        drawn.append(batch.shuffled_cells(200).numpy())
        return label_loss(network, batch)

    drawn, problems = [], problems_of(learnable(numeric=1, nominal=1), [16], [0, 1])
    runs = [start(problem, lambda p: mlp(p.width, 3)) for problem in problems]
    list(train(Stage(spy, labeled_batches(16), Adam(0.01), epochs=1), runs))

    for cells, problem in zip(drawn[0], problems, strict=True):
        pool = problem.features[problem.training]
        assert np.isin(cells[:, 0], pool[:, 0]).all()
        assert (cells[:, 1:].sum(1) == 1).all()  # a one-hot feature stays whole
        assert not {*map(tuple, cells)} <= {*map(tuple, pool)}


def test_a_diverging_run_leaves_its_stack_mates_alone(configs):
    method = configs.method("sslae").changed({"epochs": 4}).build()
    problems = problems_of(learnable(), [40], [0, 1, 2])
    clean, spoilt = ([start_run(method.network, problem) for problem in problems] for _ in range(2))
    spoilt[1].network.encoder[0].weight.data[0, 0] = math.nan
    for runs in (clean, spoilt):
        list(train(method.stages()[0], runs))

    assert spoilt[1].network.head[0].weight.isnan().any()
    for position in (0, 2):
        assert_same_weights(spoilt[position].network, clean[position].network)


def test_finished_runs_are_handed_over_while_others_train(monkeypatch, configs):
    monkeypatch.setattr(driver, "HANDOVER_SECONDS", 0)
    method = configs.method("slae").changed({"epochs": 30, "patience": 1}).build()
    problems = problems_of(learnable(), [100], [0, 1])
    problems[0].labels[problems[0].validation] += 1
    problems[0].labels[problems[0].labels == 3] = 0
    runs = [start_run(method.network, problem) for problem in problems]
    finishing = train(method.stages()[0], runs)

    assert next(finishing) is runs[0]
    assert runs[1].epochs == runs[0].epochs < 30
    assert next(finishing).epochs == 30


def test_ctrl_c_stays_an_interrupt_and_global_state_is_untouched():
    def interrupted(network, batch):
        raise KeyboardInterrupt

    run = start(problems_of(learnable(), [20])[0], lambda p: mlp(p.width, 3))
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    with pytest.raises(KeyboardInterrupt):
        list(train(Stage(interrupted, labeled_batches(8), Adam(0.1), epochs=1), [run]))
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_a_kill_during_training_does_not_exit_as_a_success():
    def killed(network, batch):
        signal.raise_signal(signal.SIGTERM)
        return label_loss(network, batch)

    run = start(problems_of(learnable(), [20])[0], lambda p: mlp(p.width, 3))
    with pytest.raises(SystemExit) as stop:
        list(train(Stage(killed, labeled_batches(8), Adam(0.1), epochs=2), [run]))
    assert stop.value.code == 143
