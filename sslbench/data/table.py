"""The one form that every dataset takes."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

UNLABELED = -1
CONTENTS_REVISION = 1  # raise it when users' tables are encoded otherwise, to renew their runs


@dataclass(frozen=True)
class Contents:
    """What the columns of a user's table hold, beyond numbers and categories."""

    dates: tuple[str, ...] = ()  # numeric columns that count days
    text: tuple[str, ...] = ()  # `category` columns of free text or long names
    text_model: str | None = None  # a sentence-embedding model; None: character n-grams
    lists: tuple[str, ...] = ()  # `category` columns such as tea;milk
    pairs: tuple[str, ...] = ()  # `category` columns such as 120/80


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    features: pd.DataFrame  # numeric or `category` columns; missing cells are null
    labels: np.ndarray  # positions in `classes`, or UNLABELED
    classes: tuple[str, ...]  # of two classes, the second is the positive one
    standard_test_start: int | None = None  # first row of the source's own test set
    notes: tuple[str, ...] = ()  # how a user's file was read
    groups: np.ndarray | None = None  # rows of one number are held out together
    contents: Contents | None = None  # None for a dataset, which keeps the paper's preprocessing

    @classmethod
    def from_frame(
        cls, name: str, frame: pd.DataFrame, standard_test_start: int | None = None
    ) -> Self:
        """Take the last column, a `category`, as the label."""
        target = frame.iloc[:, -1].cat
        return cls(
            name,
            frame.iloc[:, :-1].reset_index(drop=True),
            target.codes.to_numpy(np.int64),
            tuple(str(category) for category in target.categories),
            standard_test_start,
        )

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            features=self.features.take(rows).reset_index(drop=True),
            labels=self.labels[rows],
            standard_test_start=None,
            groups=None if self.groups is None else self.groups[rows],
        )

    @cached_property
    def checksum(self) -> str:
        """Of what a method can see: the values and their order, but not column names or dtypes."""
        digest = hashlib.sha256(self.labels.astype("<i8").tobytes())
        digest.update(str(len(self.classes)).encode())
        if self.groups is not None:
            digest.update(b"groups" + self.groups.astype("<i8").tobytes())
        if self.contents is not None:
            digest.update(f"contents {CONTENTS_REVISION}".encode())
            for name in self.features.columns.intersection(self.contents.text):
                texts = [self.contents.text_model, *self.features[name].cat.categories]
                digest.update(ascii(texts).encode())
            compounds = self.contents.lists + self.contents.pairs
            for name in self.features.columns.intersection(compounds):
                digest.update(ascii(list(self.features[name].cat.categories)).encode())
            digest.update(self.features.columns.isin(self.contents.dates).tobytes())
        for _, column in self.features.items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                digest.update(b"nominal" + column.cat.codes.to_numpy("<i8").tobytes())
            else:
                digest.update(b"numeric" + column.to_numpy("<f8", na_value=np.nan).tobytes())
        return digest.hexdigest()[:16]
