"""The TwoNN estimate of intrinsic dimension (Facco et al., 2017), as SSLAE's authors compute it."""

import numpy as np
import torch

BLOCK_CELLS = 2**22


def two_nn(points: np.ndarray) -> float:
    """0 if the points do not allow an estimate."""
    if len(points) < 3:
        return 0.0
    first, second = _two_smallest_distances(points)
    defined = np.isfinite(second)
    count = defined.sum()
    x = np.sort(np.log(second[defined] / first[defined]))[:-1]
    if not x.any():
        return 0.0
    y = -np.log(1 - np.arange(1, count) / count)
    return float(x @ y / (x @ x))


def latent_size(points: np.ndarray) -> int:
    width = points.shape[1]
    estimate = round(two_nn(points))
    return max(1, estimate if estimate <= width else round(width / 3))


def _two_smallest_distances(points: np.ndarray) -> np.ndarray:
    """(2, points): to the nearest and second nearest point that is not a duplicate."""
    every = torch.tensor(points, dtype=torch.float64)
    nearest = []
    for block in every.split(max(1, BLOCK_CELLS // len(every))):
        # Distances by matrix product are not exactly 0 between duplicates.
        distances = torch.cdist(block, every, compute_mode="donot_use_mm_for_euclid_dist")
        distances[distances == 0] = torch.inf
        nearest.append(distances.topk(2, largest=False).values)
    return torch.cat(nearest).numpy().T
