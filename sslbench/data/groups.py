"""Which rows belong together: repeats of one row, or the rows of one customer.

A model that has seen one row of a group knows the others, so no held-out row may have one.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

# More rows than both of these are a kind of row, such as a product's, and not one case.
LARGEST_ROWS, LARGEST_SHARE = 20, 0.05


class Groups(NamedTuple):
    numbers: np.ndarray | None  # None if every row stands alone
    by_repeats: bool
    by_columns: list[str]


def find_groups(
    features: pd.DataFrame, identifiers: Mapping[str, pd.Series], given: pd.Series | None = None
) -> Groups:
    """Joins rows that share `given`, that are equal, or that share a value of an identifier."""
    n_rows = len(features)
    largest = max(LARGEST_ROWS, LARGEST_SHARE * n_rows)
    numbers, used = np.arange(n_rows), []
    if given is not None:
        numbers, used = _joined(numbers, pd.factorize(given)[0]), [str(given.name)]
        largest = max(largest, 2 * np.bincount(numbers).max())
    links = {None: _repeats(features)} | {n: pd.factorize(v)[0] for n, v in identifiers.items()}
    by_repeats = False
    for name, codes in links.items():
        sizes = np.bincount(codes + 1)[codes + 1]
        codes = np.where((sizes > 1) & (sizes <= largest), codes, -1)
        joined = _joined(numbers, codes) if codes.max() >= 0 else numbers
        # Customers who share products who share customers would make the table one group.
        if joined.max() < numbers.max() and np.bincount(joined).max() <= largest:
            numbers = joined
            by_repeats, used = (True, used) if name is None else (by_repeats, [*used, name])
    return Groups(numbers if numbers.max() < n_rows - 1 else None, by_repeats, used)


def _repeats(features: pd.DataFrame) -> np.ndarray:
    """A code that equal rows share, or -1. With few values a column, rows are equal by chance."""
    codes = pd.factorize(pd.util.hash_pandas_object(features, index=False))[0]
    repeated = np.flatnonzero(np.bincount(codes)[codes] > 1)
    expected = np.full(len(repeated), float(len(codes)))  # if the columns were independent
    for _, column in features.items():
        if not (expected >= 1).any():
            break
        values = pd.factorize(column, use_na_sentinel=False)[0]
        expected *= np.bincount(values)[values[repeated]] / len(codes)
    codes[repeated[expected >= 1]] = -1
    return codes


def _joined(numbers: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Merges the groups whose rows share a code other than -1."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and most tables have no groups

    rows, n_groups = np.flatnonzero(codes >= 0), numbers.max() + 1
    n_nodes = n_groups + codes.max() + 1
    edges = np.ones(len(rows), bool), (numbers[rows], n_groups + codes[rows])
    _, component = csgraph.connected_components(coo_array(edges, (n_nodes,) * 2), directed=False)
    return pd.factorize(component[numbers])[0]
