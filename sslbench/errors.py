"""Errors that the user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """Names a cause and its fix. The command line prints it without a traceback."""


class Skip(UserError):
    """A run that cannot exist, such as a budget above the pool. It is stored as `skipped`."""


def suggestion(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that offers the nearest known name, or nothing if none is near."""
    spellings = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), spellings, 1, cutoff)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
