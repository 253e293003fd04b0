"""A measured number with its uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Estimate:
    """`low` and `high` are a 95% interval.

    `limits(alpha)` is an interval that misses with probability at most `alpha`, however small, or None
    where no such interval can be trusted. An estimate that is not `trusted` gives the reason in `note`.
    """

    value: float
    se: float
    low: float
    high: float
    replicates: int
    limits: Callable[[float], tuple[float, float] | None]
    failed: int = 0
    trusted: bool = True
    note: str = ""
