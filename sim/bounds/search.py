"""Optimise a bound's free parameter."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.errors import UsageError


def maximise(
    f: Callable[[np.ndarray], Any],
    low: float,
    high: float,
    log: bool = False,
    points: int = 49,
    rounds: int = 4,
) -> tuple[float, float]:
    """Return (argument, value) at the best point found in [low, high], ends included.

    `f` maps an array to an array. It is called `rounds` times, on a grid (geometric if `log`) that closes in
    on the best point so far. NaN counts as -inf. The value is one that `f` really took, so a peak missed
    between grid points can weaken a lower bound but never falsify it.
    """
    if not (math.isfinite(low) and math.isfinite(high) and low <= high) or (log and low <= 0):
        ends = "positive and finite" if log else "finite"
        raise UsageError(f"the ends of the range must be {ends}, the lower first; got {low} and {high}")
    fractions = np.linspace(0, 1, points)
    argument, value = low, -math.inf
    for _ in range(rounds):
        if log:
            grid = np.exp(math.log(low) + fractions * (math.log(high) - math.log(low)))
        else:
            grid = low + fractions * (high - low)
        grid = np.clip(grid, low, high)
        grid[0], grid[-1] = low, high
        values = np.fmax(f(grid), -np.inf)
        best = int(values.argmax())
        if values[best] > value:
            argument, value = grid[best], values[best]
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, points - 1)]
    return float(argument), float(value)
