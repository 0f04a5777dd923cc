"""The two ways in which labels travel between neighbours."""

import numpy as np
import pytest
import torch
from sklearn import semi_supervised
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from sslbench.methods.label_spreading import LabelSpreading
from sslbench.methods.parts import neighbors
from sslbench.methods.parts.propagation import propagate_labels
from sslbench.training.networks import start_run
from tests.tables import learnable, problems_of


@pytest.mark.parametrize("cell_rows", [2, 40, 1000])  # cells smaller than `count`, and a single one
@pytest.mark.parametrize("width", [3, 30])
def test_a_search_by_cells_finds_the_neighbours_of_a_search_of_all_pairs(
    monkeypatch, cell_rows, width
):
    monkeypatch.setattr(neighbors, "LONG_TABLE", 0)
    monkeypatch.setattr(neighbors, "CELL_ROWS", cell_rows)
    points = np.random.default_rng(0).normal(size=(600, width)).astype(np.float32)
    points[80:120], points[[200, 201]] = points[:40], 0  # equal centres, and dead embeddings
    distances, _ = NearestNeighbors(n_neighbors=4, metric="cosine").fit(points).kneighbors()

    cosines, found = neighbors.nearest_neighbors(torch.from_numpy(points), 4)
    assert cosines.numpy() == pytest.approx(1 - distances, abs=1e-5)
    named = np.take_along_axis(cosine_similarity(points), found.numpy(), 1)
    assert named == pytest.approx(1 - distances, abs=1e-5)
    assert all(len({row, *others}) == 5 for row, others in enumerate(found.tolist()))


def test_propagation_solves_its_linear_system():
    n_rows = 18  # conjugate gradients are exact once they have had a step for each row
    labels = np.array([0, 0, 0, 2, 3] + [-1] * 13)
    for seed in range(5):
        points = np.random.default_rng(seed).random((n_rows, 4), np.float32)
        unit = points / np.linalg.norm(points, axis=1, keepdims=True)
        graph = np.zeros((n_rows, n_rows))
        for i in range(n_rows):
            others = sorted((j for j in range(n_rows) if j != i), key=lambda j: -unit[i] @ unit[j])
            for j in others[:3]:
                graph[[i, j], [j, i]] += (unit[i] @ unit[j]) ** 3
        graph /= np.sqrt(np.outer(graph.sum(0), graph.sum(0)))
        sources = np.stack([(labels == 0) / 3, labels == 2, labels == 3], 1)
        scores = np.linalg.solve(np.eye(n_rows) - 0.9 * graph, sources)

        found = propagate_labels(torch.from_numpy(points), labels, 3, 0.9)
        assert found.tolist() == [*labels[:5], *np.array([0, 2, 3])[scores.argmax(1)[5:]]]


def test_propagation_leaves_an_island_and_a_dead_embedding_unlabelled():
    points = torch.tensor([[1, 0.1], [1, 0.2], [0.1, 1], [0.2, 1], [0, 0]])
    found = propagate_labels(points, np.array([1, -1, -1, -1, -1]), 1, 0.99)
    assert found.tolist() == [1, 1, -1, -1, -1]


def test_contrastive_mixup_guesses_labels_for_the_unlabelled_rows_alone(configs):
    table = learnable(400)
    [problem], [revealed] = (problems_of(table, [budget]) for budget in (30, 227))
    method = configs.method("contrastive_mixup").build()
    with torch.no_grad():
        guessed = method.with_propagated_labels(
            problem, start_run(method.network, problem).network, None
        )
    given, hidden = problem.labels >= 0, problem.unlabeled
    assert (guessed.labels[given] == problem.labels[given]).all()
    assert (guessed.labels[hidden] == revealed.labels[hidden]).mean() > 0.6  # prior: 1/3
    assert (problem.labels[hidden] == -1).all()


def test_label_spreading_is_scikit_learns_where_that_has_an_answer():
    rng = np.random.default_rng(0)
    points, queries = rng.normal(size=(80, 3)), rng.normal(size=(20, 3))
    labels = np.where(np.arange(80) < 30, points[:, 0] > 0, -1)
    ours = LabelSpreading(7, 0.2, 30).fit(points, labels)
    theirs = semi_supervised.LabelSpreading("knn", tol=1e-9).fit(points, labels)
    np.testing.assert_allclose(
        ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-6
    )


def test_label_spreading_reaches_far_rows_and_gives_an_island_the_labels_shares():
    chain = np.arange(25.0)
    points = np.concatenate([chain, -100 - chain, 1000 + chain])[:, None]
    labels = np.full(75, -1)
    labels[[0, 1, 2, 25]] = 0, 0, 0, 1
    found = LabelSpreading(3, 0.2, 30).fit(points, labels).predict_proba([[24], [-124], [1010]])
    np.testing.assert_allclose(found, [[1, 0], [0, 1], [0.75, 0.25]])


def test_equally_near_neighbours_do_not_depend_on_the_number_of_threads():
    rng = np.random.default_rng(0)
    features = rng.integers(2, size=(900, 20)).astype(float)
    labels = np.where(np.arange(900) < 100, rng.integers(2, size=900), -1)
    found = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            found.append(LabelSpreading(7, 0.2, 10).fit(features, labels).predict_proba(features))
    np.testing.assert_array_equal(*found)
