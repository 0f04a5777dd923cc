"""The losses of the thesis's method and of its baselines, against loops over single rows."""

from statistics import fmean

import numpy as np
import pytest
import torch

from sslbench.methods.contrastive_mixup import classmates
from tests.methods import formulas as f
from tests.methods.formulas import CLASSES, ROWS, WIDTH, runs_of, tiny_batch, tiny_network

K = 3
SMALL = {"n_transformations": K, "hidden_size": 16, "latent_size": 4, "ramp_share": 0.5}


def built(configs, name, **settings):
    return configs.method(name).changed(settings).build()


def transformation(network, form, k, row):
    first, second, third = (layer[k].detach().numpy() for layer in network.transform.weights)
    output = np.maximum(np.maximum(row @ first, 0) @ second, 0) @ third
    forms = {"plain": output, "residual": row + output, "mask": row / (1 + np.exp(-output))}
    return forms[form].tolist()


def thesis_losses(method, network, run):
    """Equations 3.2, 3.3 and 3.4 of the thesis."""
    seats, rows, chosen, shares = run.draws
    hand = len(seats) // K

    def view(k, row):
        return transformation(network, method.transformation_form, k, row)

    def guess(row):
        mean = f.average([f.predict(network, view(k, row)) for k in range(K)])
        return f.sharpened(mean, method.sharpening_temperature)

    def drawn(position):
        row = run.unlabeled[rows[position]]
        return view(chosen[position], row), guess(row)

    labeled, unlabeled, contrast = [], [], []
    for i in range(ROWS):
        share, (partner, partner_guess) = shares[i][0] / 2, drawn(ROWS + i)
        mixed = f.mix(view(seats.index(i) // hand, run.x[i]), partner, share)
        target = f.mix(f.one_hot(run.y[i]), partner_guess, share)
        labeled.append(
            f.cross_entropy(f.one_hot(run.y[i]), f.predict(network, run.x[i]))
            + f.cross_entropy(target, f.predict(network, mixed))
        )

        share = shares[ROWS + i][0] / 2
        (first, first_guess), (second, second_guess) = drawn(i), drawn(2 * ROWS + i)
        predicted = f.predict(network, f.mix(first, second, share))
        unlabeled.append(f.squared_distance(f.mix(first_guess, second_guess, share), predicted))

        original = f.apply(network.encoder, run.unlabeled[i])
        views = [f.apply(network.encoder, view(k, run.unlabeled[i])) for k in range(K)]
        tau = method.contrastive_temperature
        contrast.append(
            sum(
                f.picking_loss(views[k], original, [original, *f.without(views, k)], tau)
                for k in range(K)
            )
        )
    return fmean(labeled), fmean(unlabeled), fmean(contrast)


@pytest.mark.parametrize("form", ["plain", "residual", "mask"])
@pytest.mark.parametrize(("lambda_u", "lambda_dcl"), [(150.0, 0.5), (0.0, 1.5), (125.0, 0.0)])
def test_learned_augment(configs, form, lambda_u, lambda_dcl):
    weights = {"unlabeled_weight": lambda_u, "contrastive_weight": lambda_dcl}
    method = built(configs, "learned_augment", transformation_form=form, **weights, **SMALL)
    network, batch = tiny_network(method), tiny_batch()
    for loss, run in zip(method.loss(network, batch).tolist(), runs_of(batch), strict=True):
        labeled, unlabeled, contrast = thesis_losses(method, network, run)
        ramp = min(1, run.progress / 0.5)
        expected = labeled + lambda_u * ramp * unlabeled / CLASSES + lambda_dcl * contrast
        assert loss == pytest.approx(expected, rel=1e-4)


def test_the_classification_losses_train_the_transformations_but_not_the_encoder(configs):
    method = built(configs, "learned_augment", contrastive_weight=0.0, **SMALL)
    network = tiny_network(method)
    method.loss(network, tiny_batch()).sum().backward()
    assert all(layer.grad.flatten(1).any(1).all() for layer in network.transform.weights)
    assert all(parameter.grad is None for parameter in network.encoder.parameters())


def test_no_gradient_flows_through_the_guessed_labels(configs):
    method = built(configs, "learned_augment", **SMALL)
    network, tracked = tiny_network(method), []
    network.classifier.register_forward_hook(lambda *call: tracked.append(call[-1].requires_grad))
    method.loss(network, tiny_batch())
    assert tracked == [False, True]


@pytest.mark.parametrize("name", ["mlp", "logistic_regression"])
def test_plain_classifiers(configs, name):
    method = built(configs, name)
    network, batch = tiny_network(method), tiny_batch()
    for loss, run in zip(method.loss(network, batch).tolist(), runs_of(batch), strict=True):
        expected = [-np.log(f.predict(network, run.x[i])[run.y[i]]) for i in range(ROWS)]
        assert loss == pytest.approx(fmean(expected), rel=1e-4)


def mixup_loss(run, before, after):
    partners, shares = run.draws[:2]
    losses = []
    for i, (j, [share]) in enumerate(zip(partners, shares, strict=True)):
        mixed = f.mix(f.apply(before, run.x[i]), f.apply(before, run.x[j]), share)
        target = f.mix(f.one_hot(run.y[i]), f.one_hot(run.y[j]), share)
        losses.append(f.cross_entropy(target, f.predict(after, mixed)))
    return fmean(losses)


def test_manifold_mixup(configs):
    method = built(configs, "manifold_mixup", hidden=[6, 7])
    network, batch, layers_seen = tiny_network(method), tiny_batch(), set()
    for _ in range(8):
        batch.draw.record.clear()
        for loss, run in zip(method.loss(network, batch).tolist(), runs_of(batch), strict=True):
            [[layer]] = run.draws[2]
            layers_seen.add(layer)
            expected = mixup_loss(run, network[:layer], network[layer:])
            assert loss == pytest.approx(expected, rel=1e-4)
    assert layers_seen == {0, 1, 2}


def reconstruction_error(network, run):
    rebuilt = [f.apply(network.decoder, f.apply(network.encoder, row)) for row in run.x]
    return fmean(map(f.squared_distance, rebuilt, run.x)) / WIDTH


def test_autoencoder(configs):
    method = built(configs, "autoencoder")
    network, batch = tiny_network(method), tiny_batch()
    expected = [reconstruction_error(network, run) for run in runs_of(batch)]
    assert method.pretraining_loss(network, batch).tolist() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("epoch", "labels"),
    [(9, [[0, 1, 0, -1, -1], [2, 2, 1, -1, -1]]), (10, [[0, 1, 0, 0, -1], [2, 2, 1, -1, -1]])],
    ids=["before propagation", "after it"],
)
def test_contrastive_mixup_pretraining(configs, epoch, labels):
    method = built(configs, "contrastive_mixup", batch_size=3)
    network, batch = tiny_network(method), tiny_batch(epoch=epoch, labels=labels)
    losses = method.pretraining_loss(network, batch).tolist()
    for loss, run in zip(losses, runs_of(batch), strict=True):
        shares, keys = run.draws
        rows, classes = [], []
        for label in set(run.y) - {-1}:
            members = [i for i in range(ROWS) if run.y[i] == label]
            for i, j in zip(members, sorted(members, key=keys.__getitem__), strict=True):
                own, other = (f.apply(network.encoder, run.x[row]) for row in (i, j))
                rows += [own, f.mix(own, other, 0.2 * shares[i][0])]
                classes += [label, label]
        z = [f.apply(network.projection, row) for row in rows]
        contrast = fmean(
            fmean(
                f.picking_loss(z[i], z[j], f.without(z, i), 0.1)
                for j in range(len(z))
                if j != i and classes[j] == classes[i]
            )
            for i in range(len(z))
        )
        expected = 0.25 * reconstruction_error(network, run) + 0.75 * contrast
        assert loss == pytest.approx(expected, rel=1e-4)


def test_contrastive_mixup_classifier(configs):
    method = built(configs, "contrastive_mixup")
    classifier, batch = tiny_network(method).classifier, tiny_batch()
    losses = method.loss(classifier, batch).tolist()
    expected = [mixup_loss(run, torch.nn.Identity(), classifier) for run in runs_of(batch)]
    assert losses == pytest.approx(expected, rel=1e-4)


def test_every_classmate_and_no_other_row_can_be_a_partner():
    batch = tiny_batch()
    pairs = {
        (run, row, partner)
        for _ in range(50)
        for run, partners in enumerate(classmates(batch.y, batch.draw).tolist())
        for row, partner in enumerate(partners)
    }
    same_class = (batch.y[:, :, None] == batch.y[:, None]).nonzero().tolist()
    assert pairs == set(map(tuple, same_class))
