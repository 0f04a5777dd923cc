"""Label propagation between the nearest neighbours of embeddings (Iscen et al., 2019)."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from torch import Tensor

from sslbench.data.table import UNLABELED
from sslbench.methods.parts.neighbors import nearest_neighbors

ITERATIONS = 20


def propagate_labels(
    embeddings: Tensor, labels: np.ndarray, n_neighbors: int, alpha: float
) -> np.ndarray:
    """The labels with their gaps filled in, except at rows that no label reaches."""
    graph = _neighbor_graph(embeddings, min(n_neighbors, len(labels) - 1))
    degrees = graph.sum(1)
    scale = sparse.diags_array(np.where(degrees > 0, degrees, 1) ** -0.5)
    system = (sparse.eye_array(len(labels)) - alpha * scale @ graph @ scale).tocsr()

    classes = np.unique(labels[labels != UNLABELED])
    sources = [(labels == c) / np.sum(labels == c) for c in classes]  # each class weighs the same
    scores = np.stack([cg(system, source, rtol=1e-6, maxiter=ITERATIONS)[0] for source in sources])
    guessed = (labels == UNLABELED) & (scores.max(0) > 0)
    return np.where(guessed, classes[scores.argmax(0)], labels)


def _neighbor_graph(embeddings: Tensor, n_neighbors: int) -> sparse.csr_array:
    """Symmetric, with the cube of the cosine as an edge's weight."""
    n_rows = len(embeddings)
    cosines, neighbors = nearest_neighbors(embeddings, n_neighbors)
    weights = cosines.clamp(min=0).double().numpy().ravel() ** 3
    edges = np.arange(n_rows).repeat(n_neighbors), neighbors.numpy().ravel()
    graph = sparse.csr_array((weights, edges), shape=(n_rows, n_rows))
    return graph + graph.T
