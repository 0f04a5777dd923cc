"""Types for a method's settings that say which values make sense."""

from dataclasses import dataclass, fields
from typing import Annotated

from sslbench.errors import UserError

Count = Annotated[int, "1 or more", lambda value: value >= 1]
Several = Annotated[int, "2 or more", lambda value: value >= 2]
Positive = Annotated[float, "above 0", lambda value: value > 0]
NonNegative = Annotated[float, "0 or more", lambda value: value >= 0]
Share = Annotated[float, "from 0 to 1", lambda value: 0 <= value <= 1]
ProperShare = Annotated[float, "above 0 and below 1", lambda value: 0 < value < 1]
DropRate = Annotated[float, "from 0 to below 1", lambda value: 0 <= value < 1]
Widths = Annotated[
    list[int],
    "a list of layer widths, such as [64,64]",
    lambda value: isinstance(value, list) and all(type(n) is int and n >= 1 for n in value),
]


@dataclass
class CheckedSettings:
    """Refuses a value outside the type of its field, before any training."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if hasattr(field.type, "__metadata__"):
                (rule, holds), value = field.type.__metadata__, getattr(self, field.name)
                if value is None or not holds(value):
                    raise UserError(f"method.{field.name} must be {rule}, not {value!r}.")
