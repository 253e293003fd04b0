"""What the bounds and the games check of their arguments."""

import math

from sim.errors import UsageError

Range = tuple[float, float]


def as_interval(between: Range) -> Range:
    """Return the ends of a finite interval of positive length."""
    low, high = map(float, between)
    if not -math.inf < low < high < math.inf:
        raise UsageError(f"the interval must be finite, with its lower end first; got {low:g} and {high:g}")
    return low, high


def as_count(value: float, name: str) -> int:
    """Return `value` as an int, if it is a positive whole number."""
    if not (1 <= value < math.inf and value == int(value)):
        raise UsageError(f"{name} must be a whole number, at least 1; got {value}")
    return int(value)
