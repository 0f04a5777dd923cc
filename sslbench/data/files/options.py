"""What a user can say about a file, on either command line."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from sslbench.errors import UserError, suggestion

DECIMAL_MARKS = ("point", "comma")
DATE_ORDERS = ("day-first", "month-first")
COLUMN_LISTS = ("drop", "categorical", "numeric")


@dataclass(frozen=True)
class Options:
    target: str = ""
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    encoding: str = "utf-8"
    sheet: str | None = None
    decimal: str | None = None  # needed only where the file itself does not show it
    dates: str | None = None
    syntax: str = "--{} {}"  # how the user types an option; empty where there are none

    def __post_init__(self) -> None:
        for name, allowed in (("decimal", DECIMAL_MARKS), ("dates", DATE_ORDERS)):
            if getattr(self, name) not in (None, *allowed):
                raise UserError(f"Write {self.spelled(name, *allowed)}.")
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            raise UserError(
                f"Unknown encoding '{self.encoding}'. Common ones are utf-8, cp1252 and utf-16."
            ) from None

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], syntax: str) -> Self:
        """Hydra makes a number of a column named 2024, so everything is turned back into text."""
        known = [field.name for field in fields(cls) if field.name != "syntax"]
        values: dict[str, Any] = {}
        for key, value in settings.items():
            if key not in known:
                raise UserError(f"A file has no setting '{key}'.{suggestion(key, known)}")
            if value is not None and key in COLUMN_LISTS:
                values[key] = tuple(map(str, value if isinstance(value, list) else [value]))
            elif value is not None:
                values[key] = str(value)
        return cls(**values, syntax=syntax)

    def spelled(self, name: str, *values: str) -> str:
        """An option as the user would type it, for a message."""
        return " or ".join(self.syntax.format(name, value) for value in values)
