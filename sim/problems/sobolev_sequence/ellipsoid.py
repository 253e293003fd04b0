"""The ellipsoid Σ j^(2s) θ_j² <= Q and its best linear rules. Here v = σ²/n."""

import bisect
import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_SUMMED = 128


def power_sum(power: float, last: ArrayLike) -> Any:
    """The sum of j^power for j from 1 to `last`: the first terms, then Euler-Maclaurin for the rest."""

    def primitive(x: Any) -> Any:
        factor, series = power, x / (power + 1) + 1 / 2
        for order, bernoulli in ((1, 1 / 12), (3, -1 / 720), (5, 1 / 30240)):
            series = series + bernoulli * factor / x**order
            factor *= (power - order) * (power - order - 1)
        return x**power * series

    last = np.asarray(last, float)
    head = (np.arange(_SUMMED + 1.0) ** power).cumsum()[np.minimum(last, _SUMMED).astype(int)]
    return head + np.where(last > _SUMMED, primitive(np.maximum(last, 1)) - primitive(float(_SUMMED)), 0)


@lru_cache(maxsize=4096)
def pinsker_cutoff(v: float, smoothness: float, Q: float) -> float:
    """The c at which the weights (1 - (j/c)^s)_+ solve v Σ j^s (c^s - j^s)_+ = Q."""

    def sums(last: int) -> tuple[float, float]:
        return float(power_sum(smoothness, last)), float(power_sum(2 * smoothness, last))

    def beyond(last: int) -> bool:
        first, second = sums(last)
        return (last + 1) ** smoothness * first - second >= Q / v

    most = 2 + math.ceil(2 * ((2 + 1 / smoothness) * (smoothness + 1) * Q / v) ** (1 / (2 * smoothness + 1)))
    first, second = sums(bisect.bisect_left(range(most), True, lo=1, key=beyond))
    return ((Q / v + second) / first) ** (1 / smoothness)


def pinsker_weights(terms: int, smoothness: float, cutoff: float) -> np.ndarray:
    return 1 - np.minimum(np.arange(1, terms + 1) / cutoff, 1) ** smoothness


def pinsker_worst_case(v: float, smoothness: float, Q: float, cutoff: float) -> float:
    last, kappa = math.floor(cutoff), max(cutoff, 1) ** -smoothness
    squares = last - 2 * kappa * power_sum(smoothness, last) + kappa**2 * power_sum(2 * smoothness, last)
    return float(v * max(squares, 0) + Q * kappa**2)


def projection_worst_case(v: float, smoothness: float, Q: float, kept: int) -> float:
    return v * kept + Q * (kept + 1) ** (-2 * smoothness)


def projection_cutoff(v: float, smoothness: float, Q: float) -> int:
    """The number of terms at which the worst case, which is convex, is least."""
    near = math.floor((2 * smoothness * Q / v) ** (1 / (2 * smoothness + 1)))
    return min(max(near - 1, 0), near, key=lambda kept: projection_worst_case(v, smoothness, Q, kept))


def observed(n: int, smoothness: float, Q: float, sigma: float, terms: int | None) -> int:
    """How many coordinates are simulated."""
    return terms or max(16, math.ceil(4 * pinsker_cutoff(sigma**2 / n, smoothness, Q)))
