"""The TwoNN estimate of intrinsic dimension (Facco et al., 2017), as SSLAE's authors compute it."""

import numpy as np

BLOCK_CELLS = 2**22


def two_nn(points: np.ndarray) -> float:
    """0 if the points do not allow an estimate."""
    if len(points) < 3:
        return 0.0
    first, second = _two_smallest_distances(points)
    defined = np.isfinite(second)
    count = defined.sum()
    x = np.sort(np.log(second[defined] / first[defined]))[:-1]
    if x.max(initial=0) < 1e-6:  # all ratios are 1, but for rounding
        return 0.0
    y = -np.log(1 - np.arange(1, count) / count)
    return float(x @ y / (x @ x))


def latent_size(points: np.ndarray) -> int:
    width = points.shape[1]
    estimate = round(two_nn(points))
    return max(1, estimate if estimate <= width else round(width / 3))


def _two_smallest_distances(points: np.ndarray) -> np.ndarray:
    """(2, points): to the nearest and second nearest point that is not a duplicate."""
    cells = np.ascontiguousarray(points + 0.0)  # makes -0.0 the same bytes as 0.0
    rows = cells.view(f"V{cells[0].nbytes}").ravel()
    identity = np.unique(rows, return_inverse=True)[1]
    points = points - points.mean(0, dtype=np.float64)
    norms = (points**2).sum(1)
    found = []
    for block in np.array_split(np.arange(len(points)), len(points) ** 2 // BLOCK_CELLS + 1):
        # A matrix product finds the neighbours quickly, but is not exact for close points.
        rough = norms - 2 * points[block] @ points.T
        rough[identity[block, None] == identity] = np.inf
        nearest = rough.argpartition(1)[:, :2]
        exact = np.linalg.norm(points[block, None] - points[nearest], axis=2)
        exact[np.isinf(np.take_along_axis(rough, nearest, 1)) | (exact == 0)] = np.inf
        found.append(np.sort(exact))
    return np.concatenate(found).T
