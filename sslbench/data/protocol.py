"""The rules by which a table's rows are shared out."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from sslbench.errors import UserError

DRAWS = ("stratified", "random", "balanced", "biased", "chosen")
IDEAL = {"labels": "stratified", "unlabeled": "all", "label_noise": 0, "foreign_rows": 0}


@dataclass(frozen=True)
class Protocol:
    """The settings of a file in `conf/protocol/`."""

    test_share: float = 0.33
    validation_share: float = 0.15  # of the rows outside the test set
    # If set, validation rows are this share of the budget, and no labels come from outside it.
    budget_validation_share: float | None = None
    # If set, a table with a standard test set keeps it, and this share of its other rows validates.
    standard_validation_share: float | None = None
    stratified_labels: bool = True  # else, after one row of each class, a plain random draw
    scaling: str = "standard"
    labels: str = "stratified"
    unlabeled: int | str = "all"
    label_noise: float = 0.0
    foreign_rows: float = 0.0

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self) if field.name.endswith("_share")):
            share = getattr(self, name)
            if share is not None and not (isinstance(share, int | float) and 0 <= share < 1):
                raise UserError(f"protocol.{name} must be from 0 to below 1, not {share!r}.")
        if not self.test_share:
            raise UserError("protocol.test_share must be above 0: runs are scored on test rows.")
        if not isinstance(self.stratified_labels, bool):
            raise UserError(
                f"protocol.stratified_labels is true or false, not {self.stratified_labels!r}."
            )
        if self.scaling not in ("standard", "range"):
            raise UserError(f"protocol.scaling is 'standard' or 'range', not {self.scaling!r}.")
        self._check_conditions()

    @property
    def conditions(self) -> dict[str, Any]:
        """Those that are not the ideal ones."""
        return {key: getattr(self, key) for key in IDEAL if getattr(self, key) != IDEAL[key]}

    @property
    def settings(self) -> dict[str, Any]:
        """As a run stores them."""
        return {k: v for k, v in asdict(self).items() if k not in IDEAL} | self.conditions

    def _check_conditions(self) -> None:
        if self.labels not in DRAWS:
            raise UserError(f"protocol.labels is one of {', '.join(DRAWS)}, not {self.labels!r}.")
        if self.unlabeled != "all" and not (type(self.unlabeled) is int and self.unlabeled >= 0):
            raise UserError(
                f"protocol.unlabeled is a whole number of rows or 'all', not {self.unlabeled!r}."
            )
        for name in ("label_noise", "foreign_rows"):
            share = getattr(self, name)
            if type(share) not in (int, float) or not 0 <= share <= 1:
                raise UserError(f"protocol.{name} is a share from 0 to 1, not {share!r}.")
            object.__setattr__(self, name, float(share))  # so that 1 and 1.0 are one variant
