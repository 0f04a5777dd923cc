import numpy as np
import pytest

from sslbench.methods.choosing import _least_variance, choose
from tests.tables import table_of


def test_each_choice_takes_the_most_variance_off():
    rng = np.random.default_rng(0)
    points, weights, noise = rng.normal(size=(40, 3)), rng.random(40), 0.2 + rng.random(40)
    distances = ((points[:, None] - points) ** 2).sum(2)
    kernel = np.exp(-distances / distances.mean())

    def variance_left(rows):
        inverse = np.linalg.inv(kernel[np.ix_(rows, rows)] + np.diag(noise[rows]))
        return (weights * np.diag(kernel - kernel[:, rows] @ inverse @ kernel[rows])).sum()

    taken = []
    for _ in range(12):
        taken.append(min(set(range(40)) - set(taken), key=lambda row: variance_left([*taken, row])))
    assert _least_variance(kernel, weights, noise, 12) == taken


def clusters(sizes, labels=()):
    rng, cluster = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    points = 10 * np.eye(len(sizes))[cluster] + rng.normal(size=(len(cluster), len(sizes)))
    known = np.full(len(cluster), -1)
    known[list(labels)] = cluster[list(labels)]
    return table_of(points, known, len(sizes)), cluster


def test_without_labels_every_cluster_is_reached():
    table, cluster = clusters([900, 500, 200, 100, 50])
    assert set(cluster[choose(table, None, 25, 0)]) == set(range(5))


def test_a_class_that_the_model_has_not_seen_is_found_though_the_model_is_sure():
    table, cluster = clusters([1000, 1000, 60], [*range(20), *range(1000, 1020)])
    rows = choose(table, lambda frame: np.eye(3)[(frame[1] > 5).astype(int)], 10, 0)
    assert 2 in cluster[rows]


def test_rows_in_doubt_are_preferred():
    x = np.linspace(-1, 1, 5000)
    labels = np.where(np.arange(5000) % 100 == 0, x > 0, -1)

    def predict_proba(frame):
        right = 1 / (1 + np.exp(-30 * frame["x"].to_numpy()))
        return np.c_[1 - right, right]

    rows = choose(table_of({"x": x}, labels), predict_proba, 25, 0)
    assert np.mean(np.abs(x[rows]) < 0.1) > 0.7
    assert len(set(rows)) == 25
    assert (labels[rows] == -1).all()


@pytest.mark.parametrize("n", [10, 100])
def test_repeats_come_last_and_no_row_comes_twice(n):
    x = np.arange(30) % 10
    rows = choose(table_of({"x": x}, np.full(30, -1), 2), None, n, 0)
    assert len(set(x[rows[:10]])) == 10
    assert len(set(rows)) == len(rows) == min(n, 30)
