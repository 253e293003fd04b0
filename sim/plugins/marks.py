"""Optional decorators. They only label a function, which can still be called as it was written."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

from sim.errors import UsageError

Function = TypeVar("Function", bound=Callable[..., Any])


class Marks(NamedTuple):
    batched: bool = False
    data: Literal["summary", "raw"] = "raw"
    width: float | Callable[..., float] | None = None


def marks_of(function: Callable[..., Any]) -> Marks:
    unwrapped = getattr(function, "func", function)  # of a functools.partial
    return Marks(**getattr(unwrapped, "sim_marks", {}))


def _marking(function: Function | None, **marks: Any) -> Any:
    def mark(marked: Any) -> Any:
        marked.sim_marks = marks
        return marked

    return mark(function) if function else mark


def estimator(function: Function | None = None, *, batched: bool = False, data: str = "raw") -> Any:
    """`batched`: it gets and returns many replicates, on axis 0.

    `data="summary"`: it reads the problem's sufficient statistic, and not the raw observations.
    """
    if data not in ("raw", "summary"):
        raise UsageError(f"data is 'raw' or 'summary', not {data!r}")
    return _marking(function, batched=batched, data=data)


def loss(function: Function | None = None, *, batched: bool = False) -> Any:
    """`batched`: it gets many estimates and targets, on axis 0, and returns one loss for each."""
    return _marking(function, batched=batched)


def problem(
    function: Function | None = None,
    *,
    batched: bool = False,
    width: float | Callable[..., float] | None = None,
) -> Any:
    """`batched`: it names `size`, and returns that many observations and targets, on axis 0.

    `width` is how many numbers one replicate holds, or a function of sweep entries that says so. It sets the
    size of a batch, and is by default the product of those of n, d and K that the function names.
    """
    return _marking(function, batched=batched, width=width)
