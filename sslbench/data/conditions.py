"""Conditions that are less than ideal, after Oliver et al. (2018).

Each has its own random numbers, so that changing one leaves the others as they are.
"""

from enum import IntEnum

import numpy as np

from sslbench.data.protocol import Protocol
from sslbench.data.table import UNLABELED, Table
from sslbench.data.user_encoding import encoder_of
from sslbench.errors import Skip

REGION = 1 / 3  # of the pool, from which biased labels come
FOREIGN_CLASSES = 0.4  # of all classes, as Oliver et al. have it
STRETCH = 10  # rows of the stratified order that are shuffled among themselves


class Stream(IntEnum):
    DRAW, NOISE, FOREIGN, UNLABELED = range(2, 6)


def drawn(table: Table, pool: np.ndarray, protocol: Protocol, seed: int) -> np.ndarray:
    """The stratified `pool` in the order in which it is labelled."""
    rng = np.random.default_rng([seed, Stream.DRAW])
    if protocol.labels == "stratified" and not protocol.label_noise:
        return pool
    if protocol.labels == "stratified":
        # Classes take turns, so every tenth label could always be of the same one.
        turn = np.arange(len(pool))
        n_classes = len(np.unique(table.labels[pool]))
        turn = np.where(turn < n_classes, turn - n_classes, turn // STRETCH)
    else:
        pool, turn = np.sort(pool), np.zeros(len(pool), int)
    if protocol.labels == "balanced":
        for label in np.unique(table.labels[pool]):
            own = table.labels[pool] == label
            turn[own] = rng.permutation(np.count_nonzero(own))
    if protocol.labels == "biased":
        frame = table.features.take(pool)
        features = encoder_of(frame, table.contents, "one_hot").transform(frame)
        distances = np.square(features - features[rng.integers(len(pool))], dtype=float).sum(1)
        turn[np.lexsort([rng.random(len(pool)), distances])] = np.arange(len(pool))
        turn = np.maximum(turn, round(REGION * len(pool)))
    return pool[np.lexsort([rng.random(len(pool)), turn])]


def with_noise(labels: np.ndarray, classes: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Of the first n labels, for any n, `share` name another class, each of which is as likely."""
    n_wrong = np.floor(share * np.arange(len(labels) + 1) + 0.5 + 1e-9)
    draws = np.random.default_rng([seed, Stream.NOISE]).random(len(labels))
    shifts = (np.diff(n_wrong) * (1 + draws * (len(classes) - 1))).astype(int)
    return classes[(np.searchsorted(classes, labels) + shifts) % len(classes)]


def foreign_classes(labels: np.ndarray, seed: int) -> list[int]:
    """A random choice that leaves two classes, and at least half of the rows."""
    classes, sizes = np.unique(labels, return_counts=True)
    if len(classes) < 3:
        raise Skip("foreign_rows needs three classes: two to learn, and one for the foreign rows")
    chosen: list[int] = []
    for index in np.random.default_rng([seed, Stream.FOREIGN]).permutation(len(classes)):
        if 2 * sizes[[*chosen, index]].sum() <= len(labels):
            chosen.append(index)
    return list(classes[chosen[: round(FOREIGN_CLASSES * len(classes))]])


def unlabeled_rows(
    table: Table, rows: np.ndarray, foreign: np.ndarray, protocol: Protocol, seed: int
) -> np.ndarray:
    """As many of `rows` as the limit and the foreign share allow. Fewer are a subset of more."""
    turn = np.random.default_rng([seed, Stream.UNLABELED]).random(len(table.labels))
    rows, share = rows[np.argsort(turn[rows])], protocol.foreign_rows
    size = len(rows) if protocol.unlabeled == "all" else int(protocol.unlabeled)
    if not share:
        return np.sort(rows[:size])
    # A row without a label in the table could be of either kind.
    native = rows[~np.isin(table.labels[rows], [UNLABELED, *np.unique(table.labels[foreign])])]
    foreign = rows[np.isin(rows, foreign)]
    size = int(min(size, len(foreign) / share, len(native) / (1 - share) if share < 1 else size))
    n_foreign = round(share * size)
    return np.sort(np.r_[foreign[:n_foreign], native[: size - n_foreign]])
