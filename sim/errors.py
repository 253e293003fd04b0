"""The errors that users see as a plain message, with no traceback."""

import difflib
from collections.abc import Iterable


class UsageError(ValueError):
    """Bad input, found before or instead of a run."""


class SpecError(UsageError):
    """A fault in a spec. The message gives the file, the line and the cause."""


class RunError(RuntimeError):
    """A run that could not be finished. The work done so far is kept."""


class ShapeError(ValueError):
    """An estimate, a target or a loss whose shape could broadcast into a wrong number."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is not a known `what`, with the nearest valid name and the full list."""
    names = sorted(valid)
    nearest = difflib.get_close_matches(name, names, n=1, cutoff=0.5)
    guess = f" Did you mean '{nearest[0]}'?" if nearest else ""
    listing = f" Valid names: {', '.join(names)}." if names else " There are none here."
    return f"unknown {what} '{name}'.{guess}{listing}"
