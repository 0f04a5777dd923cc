"""Which rows a run trains on, stops on and is scored on."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from sslbench.data import conditions
from sslbench.data.protocol import Protocol
from sslbench.data.table import UNLABELED, Table
from sslbench.errors import Skip

# From the pool, a function that labels the rows chosen so far, and the budget, to the chosen rows.
Chooser = Callable[[np.ndarray, Callable[[np.ndarray], np.ndarray], int], np.ndarray]


@dataclass(frozen=True, eq=False)
class Split:
    """Row positions in a table, each array in rising order."""

    labeled: np.ndarray
    unlabeled: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    seed: int
    # True if the validation rows are labelled rows, which a method that needs none trains on.
    validation_in_budget: bool
    labels: np.ndarray | None = None  # unless conditions are ideal: each row's label as it is given

    @property
    def checksum(self) -> str:
        digest = hashlib.sha256()
        varied = () if self.labels is None else (self.unlabeled, self.labels[self.labeled])
        for rows in (self.labeled, self.validation, self.test, *varied):
            digest.update(rows.astype("<i4").tobytes() + b"|")
        return digest.hexdigest()[:16]


def split(
    table: Table, protocol: Protocol, budget: float, seed: int, chooser: Chooser | None = None
) -> Split:
    """Raises Skip if the table cannot give this budget. `labels=chosen` needs a `chooser`."""
    pool, validation, test, foreign = _partition(table, protocol, seed)
    n_labeled = round(budget * len(pool)) if budget < 1 else int(budget)
    classes = np.unique(table.labels[pool])
    fitting = f"budgets from {len(classes)} to {len(pool)} fit this table"
    if n_labeled > len(pool):
        raise Skip(f"the budget exceeds the pool; {fitting}")
    if n_labeled < max(len(classes), 1):
        raise Skip(f"the budget cannot label each of the {len(classes)} classes; {fitting}")

    def label(rows: np.ndarray) -> np.ndarray:
        return conditions.with_noise(table.labels[rows], classes, protocol.label_noise, seed)

    if protocol.labels == "chosen":
        assert chooser is not None
        labeled = chooser(np.sort(pool), label, n_labeled)
    else:
        labeled = pool[:n_labeled]
    given = table
    if protocol.conditions:
        given = replace(table, labels=table.labels.copy())
        given.labels[labeled] = label(labeled)

    share = protocol.budget_validation_share
    if share is None:
        unlabeled = _other_rows(table, labeled, validation, test)
        rows = Split(np.sort(labeled), unlabeled, validation, test, seed, False)
    elif protocol.labels == "stratified":
        rows = _within_budget(given, labeled, test, share, seed)
    else:  # the last rows of another draw are not like the first
        rows = training_split(given, labeled, test, seed, share)
    if table.groups is not None:
        is_tested = np.isin(table.groups[rows.unlabeled], table.groups[test])
        rows = replace(rows, unlabeled=rows.unlabeled[~is_tested])
    if not protocol.conditions:
        return rows
    unlabeled = conditions.unlabeled_rows(table, rows.unlabeled, foreign, protocol, seed)
    return replace(rows, unlabeled=unlabeled, labels=given.labels)


def training_split(
    table: Table, labeled: np.ndarray, test: np.ndarray, seed: int, validation_share: float = 0.2
) -> Split:
    """A split that trains on the given labels and no others, as `strict` does."""
    order = labeled[stratified_order(table.labels[labeled], np.random.default_rng(seed))]
    return _within_budget(table, order, np.sort(test), validation_share, seed)


def stratified_order(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random order that opens with one row of each class and then keeps the class shares.

    Any stretch of it is a stratified sample, and its prefixes are nested.
    """
    shuffled = rng.permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    counts = np.bincount(labels)
    classes = labels[by_class]
    rank = np.arange(len(labels)) - (np.cumsum(counts) - counts)[classes]
    place = np.empty(len(labels))
    place[by_class] = np.where(rank == 0, 0, (rank + 0.5) / counts[classes])
    return shuffled[np.argsort(place[shuffled], kind="stable")]


def folds_of(
    labels: np.ndarray, n_folds: int, seed: int, groups: np.ndarray | None = None
) -> list[np.ndarray]:
    """Folds of the labelled rows. A class's only row is in none, so that all models learn it."""
    rows = np.flatnonzero(labels != UNLABELED)
    if groups is None:
        rows = rows[np.bincount(labels[rows])[labels[rows]] > 1]
    rows = rows[stratified_order(labels[rows], np.random.default_rng(seed))]
    return stratified_folds(rows, labels, n_folds, groups)


def stratified_folds(
    rows: np.ndarray, labels: np.ndarray, n_folds: int, groups: np.ndarray | None = None
) -> list[np.ndarray]:
    """Shares out each class evenly. `rows` are positions in `labels`, already shuffled."""
    if groups is None:
        by_class = rows[np.argsort(labels[rows], kind="stable")]
        return [by_class[start::n_folds] for start in range(min(n_folds, len(rows)))]
    # A group goes where a row of its rarest class goes.
    sizes = np.bincount(labels[rows])
    rarest_first = rows[np.argsort(sizes[labels[rows]], kind="stable")]
    leaders = rarest_first[np.sort(np.unique(groups[rarest_first], return_index=True)[1])]
    folds = []
    for dealt in stratified_folds(leaders, labels, n_folds):
        fold = rows[np.isin(groups[rows], groups[dealt])]
        classes, first, held = np.unique(labels[fold], return_index=True, return_counts=True)
        needed = groups[fold[first[held == sizes[classes]]]]  # else its model would lack a class
        folds.append(fold[~np.isin(groups[fold], needed)])
    return [fold for fold in folds if len(fold)]


@lru_cache(maxsize=16)
def _partition(table: Table, protocol: Protocol, seed: int) -> tuple[np.ndarray, ...]:
    """The pool in the order in which it is labelled; the validation, test and foreign rows."""
    rng = np.random.default_rng(seed)
    known = np.flatnonzero(table.labels != UNLABELED)
    if protocol.standard_validation_share is None or table.standard_test_start is None:
        test_share, validation_share = protocol.test_share, protocol.validation_share
        standard_test = known[:0]
    else:
        test_share, validation_share = 0.0, protocol.standard_validation_share
        known, standard_test = np.split(known, [np.searchsorted(known, table.standard_test_start)])

    order = known[stratified_order(table.labels[known], rng)]
    n_classes = _n_classes(table.labels[known])
    rest, drawn_test = _cut_tail(table, order, math.ceil(test_share * len(order)))
    test = np.concatenate([drawn_test, standard_test])
    if not len(test):
        raise Skip(
            "no rows are left for testing, since each class has only one labelled row or group"
        )
    pool, validation = _cut_tail(table, rest, math.ceil(validation_share * len(rest)))
    if not protocol.stratified_labels:
        rng.shuffle(pool[n_classes:])
    foreign = known[:0]
    if protocol.foreign_rows:
        classes = conditions.foreign_classes(table.labels[known], seed)
        foreign = rest[np.isin(table.labels[rest], classes)]
        parts = pool, validation, test
        pool, validation, test = (rows[~np.isin(table.labels[rows], classes)] for rows in parts)
        if not len(test):
            raise Skip("no rows are left for testing once the foreign classes are set aside")
    return conditions.drawn(table, pool, protocol, seed), validation, test, foreign


def _within_budget(
    table: Table, order: np.ndarray, test: np.ndarray, share: float, seed: int
) -> Split:
    _, validation = _cut_tail(table, order, round(share * len(order)))
    unlabeled = _other_rows(table, order, test)
    return Split(np.sort(order), unlabeled, validation, test, seed, validation_in_budget=True)


def _cut_tail(table: Table, order: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Take `size` rows off the end, in whole groups, but never a class's first row."""
    firsts = np.unique(table.labels[order], return_index=True)[1]
    places = np.arange(len(order))  # of each row's group, which is that of its topmost row
    if table.groups is not None:
        from_top = np.argsort(order)
        _, top, group = np.unique(
            table.groups[order[from_top]], return_index=True, return_inverse=True
        )
        places[from_top] = from_top[top][group]
    sizes = np.bincount(places, minlength=len(order))
    sizes[places[firsts]] = 0
    behind = np.cumsum(sizes[::-1])[::-1] - sizes
    taken = ((sizes > 0) & (behind < size))[places]
    return order[~taken], np.sort(order[taken])


def _other_rows(table: Table, *taken: np.ndarray) -> np.ndarray:
    free = np.ones(len(table.labels), bool)
    for rows in taken:
        free[rows] = False
    return np.flatnonzero(free)


def _n_classes(labels: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(labels)))
