"""The blend as a scikit-learn classifier."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from threadpoolctl import ThreadpoolController

from sslbench.data.encoding import Layout
from sslbench.errors import UserError
from sslbench.methods.blend.members import MEMBERS, classifier
from sslbench.methods.blend.rows import Rows
from sslbench.methods.blend.weighing import Pool
from sslbench.methods.parts.settings import CheckedSettings, Count

CELLS_AT_ONCE = 2**18  # rows × (columns + classes), so that memory does not grow with the rows
_LIBRARIES = ThreadpoolController()


def _is_member(member: Any) -> bool:
    return member in MEMBERS if isinstance(member, str) else hasattr(member, "predict_proba")


Members = Annotated[
    list[Any],
    f"a list of some of {', '.join(MEMBERS)}, or of classifiers with predict_proba",
    lambda members: isinstance(members, list) and all(map(_is_member, members)),
]


@dataclass
class Blend(CheckedSettings, BaseEstimator):
    members: Members
    unlabeled_rows: Count
    more_members: Members = field(default_factory=list)
    random_state: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.members + self.more_members:
            raise UserError("method.members must name at least one member.")

    def fit(
        self,
        features: np.ndarray,
        labels: np.ndarray,
        layout: Layout | None = None,
        groups: np.ndarray | None = None,
    ) -> Self:
        # More threads slow these small matrices down.
        with _LIBRARIES.limit(limits=1):
            seed = self.random_state or 0
            rows = Rows(features, labels, self.unlabeled_rows, seed, layout, groups)
            fits = (
                MEMBERS[member](rows) if isinstance(member, str) else classifier(member, rows)
                for member in self.members + self.more_members
            )
            self.models_, scores = zip(*fits, strict=True)
            self.pool_ = Pool(np.stack(scores), rows.targets[rows.held], rows.targets.mean(0))
        return self

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        probabilities = np.empty((len(features), len(self.pool_.shares)))
        step = max(1, CELLS_AT_ONCE // (features.shape[1] + probabilities.shape[1]))
        with _LIBRARIES.limit(limits=1):
            for start in range(0, len(features), step):
                probabilities[start : start + step] = self._pooled(features[start : start + step])
        return probabilities

    def _pooled(self, features: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(self.models_), len(features), len(self.pool_.shares)))
        for position in np.flatnonzero(self.pool_.weights + self.pool_.powers):
            scores[position] = self.models_[position](features)
        return self.pool_(scores)
