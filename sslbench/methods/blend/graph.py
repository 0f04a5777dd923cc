"""A graph that links each row to its nearest ones."""

from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from sslbench.methods.blend.gaussians import in_shares

N_NEIGHBOURS = 6
HOPS = 40
FROM_NEIGHBOURS = 0.98  # the rest of a row's value is the one that it started with


class Graph:
    def __init__(self, points: np.ndarray) -> None:
        count = min(N_NEIGHBOURS, len(points))
        self.index = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(points)
        links = self.index.kneighbors_graph(points)
        self.nearest = links.indices.reshape(len(points), count)
        links = links + links.T
        self.walk = links.multiply(FROM_NEIGHBOURS / links.sum(1)).tocsr()

    def spread(self, start: np.ndarray, known: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Class probabilities of all rows, where the `known` ones keep their `targets`."""
        values, kept = start, (1 - FROM_NEIGHBOURS) * start
        for _ in range(HOPS):
            values = self.walk @ values + kept
            values[known] = targets
        return in_shares(values, targets.mean(0))


@dataclass(frozen=True)
class NeighbourMean:
    index: NearestNeighbors
    values: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.values[self.index.kneighbors(rows, return_distance=False)].mean(1)
