"""The rows to label next: mostly chosen ones, to learn from, and some random ones, to judge by."""

from typing import NamedTuple

import numpy as np

from sslbench.data.table import UNLABELED, Table
from sslbench.errors import UserError
from sslbench.methods.choosing import PredictProba, choose

MOST_NEXT = 1000
RANDOM_EVERY = 5  # so the share holds for a user who stops part of the way, or asks for one row


class NextRows(NamedTuple):
    rows: np.ndarray
    is_random: np.ndarray


def check_next(table: Table, n: object) -> None:
    if not isinstance(n, int | np.integer) or not 1 <= n <= MOST_NEXT:
        raise UserError(f"Ask for 1 to {MOST_NEXT:,} rows to label next, not {n!r}.")
    if UNLABELED not in table.labels:
        raise UserError(f"Every row of {table.name} is labelled, so none is left to label next.")


def next_rows(table: Table, predict_proba: PredictProba | None, n: int, seed: int) -> NextRows:
    """`predict_proba` is None until two classes are known."""
    unlabeled = np.flatnonzero(table.labels == UNLABELED)
    n_labeled = len(table.labels) - len(unlabeled)
    is_random = (n_labeled + np.arange(min(n, len(unlabeled)))) % RANDOM_EVERY == 0
    # Drawn before the others are chosen, or they would come from the easy rows that are left.
    drawn = np.random.default_rng([seed, n_labeled, 1]).choice(unlabeled, is_random.sum(), False)
    chosen = choose(table, predict_proba, len(is_random), seed)
    rows = np.empty(len(is_random), int)
    rows[is_random] = drawn
    rows[~is_random] = chosen[~np.isin(chosen, drawn)][: np.count_nonzero(~is_random)]
    return NextRows(rows, is_random)
