"""An ordinary LightningModule as a method."""

import pickle
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from pytorch_lightning import LightningModule
from torch import nn

from sslbench.errors import UserError
from sslbench.training.logs import Log
from tests.tables import learnable, problems_of

CALLBACKS = "pytorch_lightning.callbacks"


class Mixup(LightningModule):
    """Breaks every rule of stacks, and trains on the problem's rows in their own order."""

    def __init__(self, problem, rate=0.1):
        super().__init__()
        self.rate, self.calls = rate, 0
        self.x = torch.tensor(problem.features[problem.labeled])
        self.y = torch.tensor(problem.labels[problem.labeled])
        self.layers = nn.Linear(problem.width, problem.n_classes)

    def forward(self, x):
        return self.layers(x)

    def train_dataloader(self):
        return torch.utils.data.DataLoader(list(zip(self.x, self.y, strict=True)), 16)

    def training_step(self, batch):
        (x, y), self.calls = batch, self.calls + 1
        order, share = torch.randperm(x.size(0)), np.random.beta(2, 2) * random.random()
        logits = self(share * x[order] + (1 - share) * x) * (1 + 1 / self.calls)
        return share * F.cross_entropy(logits, y[order]) + (1 - share) * F.cross_entropy(logits, y)

    def configure_optimizers(self):
        return torch.optim.Adagrad(self.parameters(), self.rate)


class Linear(LightningModule):
    def __init__(self, inputs, classes, rate=0.1, breaks_at=None):
        super().__init__()
        self.rate, self.breaks_at, self.seen = rate, breaks_at, []
        self.layers = nn.Linear(inputs, classes)

    def forward(self, x):
        return self.layers(x)

    def training_step(self, batch):
        self.seen.append(batch)
        factor = np.nan if self.current_epoch == self.breaks_at else 1
        return factor * F.cross_entropy(self(batch[0]), batch[1])

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), self.rate)


class Validating(Linear):
    def validation_step(self, batch):
        self.log("val_loss", F.cross_entropy(self(batch[0]), batch[1]))


@pytest.fixture
def built(configs):
    def build(name, **keys):
        sizes = {} if name == "Mixup" else {"inputs": "$width", "classes": "$n_classes"}
        config = {"_target_": f"{__name__}.{name}", "trainer": {"max_epochs": 3}, **sizes, **keys}
        spec = configs.method("sslae", {k: v for k, v in config.items() if v is not None})
        problems = problems_of(learnable(300), [40], [0, 1], spec.needs)
        return spec.with_trainer({}).build(), problems

    return build


def test_it_trains_as_written_with_its_own_random_numbers(built):
    method, problems = built("Mixup", problem="$problem")
    for fit in method.fit(problems):
        for seed in (torch.manual_seed, np.random.seed, random.seed):
            seed(fit.problem.seed)
        module = Mixup(fit.problem)
        optimizer = module.configure_optimizers()
        for _ in range(3):
            for batch in module.train_dataloader():
                optimizer.zero_grad()
                module.training_step(batch).backward()
                optimizer.step()
        features = fit.problem.features
        expected = module(torch.tensor(features)).softmax(1).detach()
        found = pickle.loads(pickle.dumps(fit.model)).predict_proba(features)
        np.testing.assert_allclose(found, expected, atol=1e-6)
        assert (fit.epochs, fit.steps) == (3, 9)


def test_batches_hold_the_runs_own_rows(built):
    batches = {"size": 8, "unlabeled_size": 5}
    method, [problem, _] = built("Linear", uses_unlabeled=True, batches=batches)
    [fit] = method.fit([problem])
    x, y, unlabeled = (torch.cat(part).numpy() for part in zip(*fit.model.module.seen, strict=True))
    position = {row.tobytes(): number for number, row in enumerate(problem.features)}
    rows, others = ([position[row.tobytes()] for row in part] for part in (x, unlabeled))
    assert sorted(rows) == sorted([*problem.labeled] * 3)
    assert list(y) == list(problem.labels[rows])
    assert len(others) == 75 and set(others) <= set(problem.unlabeled)


def test_callbacks_stop_it_and_the_best_checkpoint_predicts(built, tmp_path):
    callbacks = [
        {"_target_": f"{CALLBACKS}.EarlyStopping", "monitor": "val_loss", "patience": 2},
        {"_target_": f"{CALLBACKS}.ModelCheckpoint", "monitor": "val_loss"},
    ]
    trainer = {"max_epochs": 50, "callbacks": callbacks}
    method, [problem, _] = built("Validating", uses_validation=True, trainer=trainer)
    labels = problem.labels.copy()
    labels[problem.validation] = (labels[problem.validation] + 1) % 3  # so each epoch is worse
    problem = replace(problem, labels=labels)
    method.logs = {problem: Log("csv", tmp_path)}
    [fit] = method.fit([problem])
    logged = pd.read_csv(tmp_path / "metrics.csv").groupby("epoch").mean()
    probabilities = fit.model.predict_proba(problem.features[problem.validation])
    loss = F.nll_loss(torch.tensor(probabilities).log(), torch.tensor(labels[problem.validation]))
    assert fit.epochs == len(logged["train_loss_epoch"].dropna()) == 3
    assert loss.item() == pytest.approx(logged["val_loss"][0], rel=1e-5)


def test_it_notes_the_epoch_in_which_it_diverges(built):
    method, problems = built("Linear", breaks_at=1)
    assert next(method.fit(problems)).diverged == "in epoch 1"


@pytest.mark.parametrize(
    ("name", "keys", "advice"),
    [
        ("Linear", {"trainer": None}, "max_epochs"),
        ("Linear", {"trainer": {"max_epoch": 3}}, "Did you mean 'max_epochs'"),
        ("Linear", {"trainer": {"devices": 2}}, "device="),
        ("Linear", {"inputs": None}, r"\$width"),
        ("Linear", {"batches": {"sise": 3}}, "Did you mean 'size'"),
        ("Linear", {"batches": {"unlabeled_size": 3}}, "uses_unlabeled: true"),
        ("Validating", {}, "uses_validation: true"),
    ],
)
def test_a_mistake_in_the_yaml_file_is_named(built, name, keys, advice):
    with pytest.raises(UserError, match=advice):
        method, problems = built(name, **keys)
        next(method.fit(problems))
