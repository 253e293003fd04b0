"""The errors that users see as a plain message, with no traceback."""

import difflib
import functools
import os
import traceback
from collections.abc import Iterable
from pathlib import Path


class UsageError(ValueError):
    """Bad input, found before or instead of a run."""


class SpecError(UsageError):
    """A fault in a spec. The message gives the file, the line and the cause."""


class RunError(RuntimeError):
    """A run that could not be finished. The work done so far is kept."""


class ResultError(ValueError):
    """A user's function returned something that cannot be used."""


class ShapeError(ResultError):
    """An estimate, a target or a loss whose shape could broadcast into a wrong number."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is not a known `what`, with the nearest valid name and the full list."""
    names = sorted(valid)
    nearest = difflib.get_close_matches(name, names, n=1, cutoff=0.5)
    guess = f" Did you mean '{nearest[0]}'?" if nearest else ""
    listing = f" Valid names: {', '.join(names)}." if names else " There are none here."
    return f"unknown {what} '{name}'.{guess}{listing}"


def users_traceback(error: BaseException) -> str:
    """The traceback without this package's frames, unless the fault lies in them."""
    report = traceback.TracebackException.from_exception(error)
    own = str(Path(__file__).parent) + os.sep, functools.__file__
    examples = own[0] + "experiments"
    theirs = [f for f in report.stack if not f.filename.startswith(own) or f.filename.startswith(examples)]
    if not theirs and isinstance(error, ResultError):
        return str(error)
    report.stack = traceback.StackSummary.from_list(theirs or report.stack)
    return "".join(report.format()).rstrip()
