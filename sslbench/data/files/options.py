"""The options for reading a file, of both `predict` and `data=file`."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from sslbench.errors import UserError, suggestion

DECIMAL_MARKS = ("point", "comma")
DATE_ORDERS = ("day-first", "month-first")
MISSING_LABELS = ("?", "NA", "N/A", "#N/A", "<NA>", "NULL", "NaN", r"\N")
LISTS = ("drop", "categorical", "numeric", "unlabeled")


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
    syntax: str = "--{} {}"  # how the user types an option; empty in Python, which has none
    unlabeled: tuple[str, ...] | None = None  # None stands for MISSING_LABELS
    header: bool = True
    group: str | None = None
    text_model: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in (("decimal", DECIMAL_MARKS), ("dates", DATE_ORDERS)):
            if getattr(self, name) not in (None, *allowed):
                raise UserError(f"Write {self.spelled(name, *allowed)}.")
        if not isinstance(self.header, bool):
            raise UserError(f"Write {self.spelled('header', 'true', 'false')}.")
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            raise UserError(
                f"Unknown encoding '{self.encoding}'. Common ones are utf-8, cp1252 and utf-16."
            ) from None

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], syntax: str) -> Self:
        """Hydra parses a column named 2024 or a mark NULL, so values are turned back into text."""
        known = [field.name for field in fields(cls) if field.name != "syntax"]
        values: dict[str, Any] = {}
        for key, value in settings.items():
            if key not in known:
                raise UserError(f"A file has no setting '{key}'.{suggestion(key, known)}")
            if value is not None and key in LISTS:
                items = value if isinstance(value, list) else [value]
                values[key] = tuple("null" if item is None else str(item) for item in items)
            elif value is not None:
                values[key] = value if key == "header" else str(value)
        return cls(**values, syntax=syntax)

    def spelled(self, name: str, *values: str) -> str:
        """An option as the user would type it, for a message."""
        typed = " or ".join(self.syntax.format(name, value) for value in values)
        return typed.replace("--header false", "--no-header")
