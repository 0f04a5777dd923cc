"""The losses of the consistency and contrastive methods, against loops over single rows."""

import math
from itertools import combinations
from statistics import fmean

import pytest
import torch

from tests.methods import formulas as f
from tests.methods.formulas import CLASSES, ROWS, WIDTH, runs_of, tiny_batch, tiny_network

NOISE, WEIGHT, RAMP_SHARE = 0.3, 7.0, 0.5


def consistency_case(configs, name, **settings):
    """The student, its teacher, and each run with the loss that the method gives it."""
    shared = {"noise": NOISE, "unlabeled_weight": WEIGHT, "ramp_share": RAMP_SHARE, "hidden": [8]}
    shared |= {"batch_size": ROWS, "unlabeled_batch_size": ROWS}
    method = configs.method(name).changed(shared | settings).build()
    student, teacher = tiny_network(method), tiny_network(method, seed=1)
    batch = tiny_batch(teacher)
    losses = method.loss(student, batch).tolist()
    return student, teacher, zip(losses, runs_of(batch), strict=True)


def noisy(rows, draws):
    return [f.nudged(row, draw, NOISE) for row, draw in zip(rows, draws, strict=True)]


def with_penalty(student, run, penalties):
    rows = noisy(run.x, run.draws[0])
    labeled = fmean(-math.log(f.predict(student, rows[i])[run.y[i]]) for i in range(ROWS))
    ramp = math.exp(-5 * (1 - min(1, run.progress / RAMP_SHARE)) ** 2)
    return labeled + WEIGHT * ramp * fmean(penalties)


def test_mean_teacher(configs):
    student, teacher, runs = consistency_case(configs, "mean_teacher")
    for loss, run in runs:
        for_teacher, for_student = (noisy(run.unlabeled, draws) for draws in run.draws[1:])
        penalties = [
            f.squared_distance(f.predict(teacher, a), f.predict(student, b)) / CLASSES
            for a, b in zip(for_teacher, for_student, strict=True)
        ]
        assert loss == pytest.approx(with_penalty(student, run, penalties), rel=1e-4)


def test_ict(configs):
    student, teacher, runs = consistency_case(configs, "ict")
    for loss, run in runs:
        _, noise, partners, shares = run.draws
        rows, penalties = noisy(run.unlabeled, noise), []
        for row, j, [share] in zip(rows, partners, shares, strict=True):
            target = f.mix(f.predict(teacher, row), f.predict(teacher, rows[j]), share)
            predicted = f.predict(student, f.mix(row, rows[j], share))
            penalties.append(f.squared_distance(target, predicted) / CLASSES)
        assert loss == pytest.approx(with_penalty(student, run, penalties), rel=1e-4)


def test_fixmatch(configs):
    student, _, runs = consistency_case(configs, "fixmatch", threshold=0.8, corruption_rate=0.5)
    kept = []
    for loss, run in runs:
        _, weak_noise, chances, donors, strong_noise = run.draws
        strong = [f.swapped(run.unlabeled[i], chances[i], donors[i], 0.5) for i in range(ROWS)]
        penalties = []
        for a, b in zip(noisy(run.unlabeled, weak_noise), noisy(strong, strong_noise), strict=True):
            weak = f.predict(student, a)
            kept.append(max(weak) >= 0.8)
            penalties.append(-kept[-1] * math.log(f.predict(student, b)[weak.index(max(weak))]))
        assert loss == pytest.approx(with_penalty(student, run, penalties), rel=1e-4)
    assert set(kept) == {True, False}


def test_vat(configs):
    student, _, runs = consistency_case(configs, "vat", radius=0.4, probe_length=0.05)
    student.double()
    student.register_forward_pre_hook(lambda _, inputs: inputs[0].double())

    def divergence(row, other):
        p, q = (student(torch.tensor(x, dtype=torch.float64)).softmax(0) for x in (row, other))
        return sum(a * math.log(a / b) for a, b in zip(p.tolist(), q.tolist(), strict=True))

    axes = torch.eye(WIDTH).tolist()
    for loss, run in runs:
        penalties = []
        for row, random in zip(run.unlabeled, run.draws[1], strict=True):
            probe = f.nudged(row, f.unit(random), 0.05)
            slopes = [
                divergence(row, f.nudged(probe, axis, 1e-6))
                - divergence(row, f.nudged(probe, axis, -1e-6))
                for axis in axes
            ]
            penalties.append(divergence(row, f.nudged(row, f.unit(slopes), 0.4 * WIDTH**0.5)))
        assert loss == pytest.approx(with_penalty(student, run, penalties), rel=1e-3)


@pytest.mark.parametrize("weight", [WEIGHT, 0.0])
def test_mixmatch(configs, weight):
    student, _, runs = consistency_case(configs, "mixmatch", unlabeled_weight=weight)
    for loss, run in runs:
        rows, targets = noisy(run.x, run.draws[0]), [f.one_hot(label) for label in run.y]
        if weight:
            views = [noisy(run.unlabeled, noise) for noise in run.draws[1]]
            means = [f.average([f.predict(student, v[i]) for v in views]) for i in range(ROWS)]
            rows += views[0] + views[1]
            targets += 2 * [f.sharpened(mean, 0.5) for mean in means]
        shares, partners = run.draws[-2:]
        labeled, unlabeled = [], []
        for i, (j, [share]) in enumerate(zip(partners, shares, strict=True)):
            smaller = min(share, 1 - share)
            target = f.mix(targets[i], targets[j], smaller)
            predicted = f.predict(student, f.mix(rows[i], rows[j], smaller))
            if i < ROWS:
                labeled.append(f.cross_entropy(target, predicted))
            else:
                unlabeled.append(f.squared_distance(target, predicted) / CLASSES)
        ramp = min(1, run.progress / RAMP_SHARE)
        expected = fmean(labeled) + weight * ramp * fmean(unlabeled or [0])
        assert loss == pytest.approx(expected, rel=1e-4)


def test_scarf(configs):
    method = configs.method("scarf").changed({"hidden_size": 16, "temperature": 0.2}).build()
    network, batch = tiny_network(method), tiny_batch()

    def embed(row):
        return f.apply(network.projection, f.apply(network.encoder, row))

    losses = method.pretraining_loss(network, batch).tolist()
    for loss, run in zip(losses, runs_of(batch), strict=True):
        chances, donors = run.draws
        views = [embed(f.swapped(run.x[i], chances[i], donors[i], 0.6)) for i in range(ROWS)]
        expected = [f.picking_loss(embed(run.x[i]), views[i], views, 0.2) for i in range(ROWS)]
        assert loss == pytest.approx(fmean(expected), rel=1e-4)


def test_subtab(configs):
    method = configs.method("subtab").changed({"hidden_size": 8, "n_blocks": 3}).build()
    network, batch = tiny_network(method), tiny_batch()
    for loss, run in zip(method.loss(network, batch).tolist(), runs_of(batch), strict=True):
        chances, donors = run.draws
        errors, projections = [], []
        for block in range(3):  # columns 0 to 2, 1 to 3 and 2 to 4
            projections.append([])
            for i, row in enumerate(run.x):
                corrupted = f.swapped(row, chances[block * ROWS + i], donors[block * ROWS + i], 0.3)
                latent = f.apply(network.encoder, corrupted[block : block + 3])
                errors.append(f.squared_distance(f.apply(network.decoder, latent), row))
                projections[-1].append(f.unit(f.apply(network.projection, latent)))
        pair_losses = []
        for first, second in combinations(projections, 2):
            both, others = first + second, second + first
            contrast = fmean(
                f.picking_loss(both[i], others[i], f.without(both, i), 0.1) for i in range(2 * ROWS)
            )
            pair_losses.append(contrast + fmean(map(f.squared_distance, first, second)))
        assert loss == pytest.approx(fmean(errors) + fmean(pair_losses), rel=1e-4)
