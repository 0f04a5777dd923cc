"""A method's input. It holds no test rows and no hidden labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sslbench.data.encoding import ENCODINGS, Encoder, Layout
from sslbench.data.splits import Split
from sslbench.data.table import UNLABELED, Table
from sslbench.data.user_encoding import encoder_of
from sslbench.errors import UserError

# The encoder, the encoded rows, each table row's position among them, and their groups.
Encoded = tuple[Encoder, np.ndarray, np.ndarray, np.ndarray | None]


@dataclass(frozen=True, eq=False)
class Problem:
    features: np.ndarray  # (rows, width) float32, read-only, shared by the problems of a seed
    labels: np.ndarray  # (rows,) UNLABELED except at the labelled and validation rows
    labeled: np.ndarray  # these three are positions in `features`
    unlabeled: np.ndarray
    validation: np.ndarray
    n_classes: int
    layout: Layout
    seed: int
    groups: np.ndarray | None = None  # (rows,) a method's own folds must not divide these

    @property
    def width(self) -> int:
        return self.features.shape[1]

    @property
    def training(self) -> np.ndarray:
        """The labelled and unlabelled rows, in an order that does not depend on the budget."""
        return np.sort(np.concatenate([self.labeled, self.unlabeled]))

    def without_labels(self) -> Self:
        blank = np.full_like(self.labels, UNLABELED)
        return replace(self, labels=blank, labeled=self.labeled[:0], unlabeled=self.training)


@dataclass(frozen=True)
class Needs:
    """What a method's YAML file asks for."""

    encoding: str = "one_hot"
    uses_unlabeled: bool = False
    uses_validation: bool = False

    def __post_init__(self) -> None:
        if self.encoding not in ENCODINGS:
            raise UserError(f"method.encoding is one of {ENCODINGS}, not {self.encoding!r}.")


def pose(
    table: Table, splits: Sequence[Split], needs: Needs, scaling: str = "standard"
) -> list[tuple[Problem, Encoder]]:
    """A problem for each split, with the encoder for its test rows. Budgets share an encoding."""
    encoded: dict[tuple[int, bytes, bytes], Encoded] = {}
    posed = []
    for split in splits:
        training = np.sort(np.concatenate([split.labeled, split.unlabeled]))
        outside = split.validation[:0] if split.validation_in_budget else split.validation
        key = split.seed, training.tobytes(), outside.tobytes()
        if key not in encoded:
            encoded[key] = _encode(table, training, outside, split.seed, needs.encoding, scaling)
        encoder, features, position, groups = encoded[key]

        validation = split.validation if needs.uses_validation else split.validation[:0]
        labeled = np.setdiff1d(split.labeled, validation, assume_unique=True)
        unlabeled = split.unlabeled if needs.uses_unlabeled else split.unlabeled[:0]
        labels = np.full(len(features), UNLABELED)
        given = table.labels if split.labels is None else split.labels
        for rows in (labeled, validation):
            labels[position[rows]] = given[rows]
        problem = Problem(
            features,
            labels,
            labeled=np.sort(position[labeled]),
            unlabeled=np.sort(position[unlabeled]),
            validation=np.sort(position[validation]),
            n_classes=len(table.classes),
            layout=encoder.layout,
            seed=split.seed,
            groups=groups,
        )
        posed.append((problem, encoder))
    return posed


def _encode(
    table: Table, training: np.ndarray, outside: np.ndarray, seed: int, encoding: str, scaling: str
) -> Encoded:
    encoder = encoder_of(table.features.take(training), table.contents, encoding, scaling)
    if not len(encoder.layout.sources):
        raise UserError(f"{table.name} has no feature columns besides identifiers and empty ones.")
    # Many tables are sorted by class, so their row order would give hidden labels away.
    rows = np.random.default_rng([seed, 1]).permutation(np.concatenate([training, outside]))
    features = encoder.transform(table.features.take(rows))
    features.flags.writeable = False
    position = np.full(len(table.labels), -1)
    position[rows] = np.arange(len(rows))
    # Numbered anew, since the table's numbers show its row order.
    groups = None if table.groups is None else pd.factorize(table.groups[rows])[0]
    return encoder, features, position, groups
