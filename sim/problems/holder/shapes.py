"""Functions that lie in the Hölder class."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import legendre

from sim.problems.holder import pieces, resolution

MOST_BUMPS = 100_000


@cache
def _spline(degree: int) -> tuple[np.ndarray, float]:
    """The cardinal B-spline on its degree + 1 pieces, scaled to height 1, and the height that it had."""

    def spline(x: Any) -> Any:
        powers = (
            (-1) ** j * math.comb(degree + 1, j) * np.maximum(x - j, 0) ** degree for j in range(degree + 1)
        )
        return sum(powers) / math.factorial(degree)

    terms = degree + 1
    peak = float(spline(terms / 2))
    return spline(terms * pieces.nodes_of(terms, terms)) @ pieces.gauss(terms)[1].T / peak, peak


def bump_height(lobes: Any, smoothness: float, L: float) -> Any:
    """A height up to which `lobes` B-splines of degree k = ceil(s), side by side, are in the class.

    This holds for any signs. With knots δ apart, the derivative of order k - 1 of B(x/δ) is piecewise linear
    and 0 at both ends. It stays within ±C(k - 1)/δ^(k - 1), with slopes within ±C(k)/δ^k, where C(k) is the
    central binomial coefficient. So its Hölder constant of order a is at most slope^a range^(1 - a).
    """
    k = math.ceil(smoothness)
    order = smoothness - (k - 1)
    constant = math.comb(k, k // 2) ** order * (2 * math.comb(k - 1, (k - 1) // 2)) ** (1 - order)
    return L * _spline(k)[1] / constant * (lobes * (k + 1.0)) ** -smoothness


def mean_square(smoothness: float) -> float:
    """The squared L2 norm of any row of bumps of height 1."""
    return float(pieces.energy(_spline(math.ceil(smoothness))[0][None])[0])


def bumps(heights: np.ndarray, smoothness: float) -> np.ndarray:
    """Rows of bumps with these signed heights, (size, lobes), as a batch of functions."""
    spline = _spline(math.ceil(smoothness))[0]
    return (heights[..., None] * spline.ravel()).reshape(len(heights), -1, spline.shape[1])


def power(degree: int, L: float) -> np.ndarray:
    """L (x - 1/2)^degree / degree!, less its mean. It is in the class if degree <= ceil(s)."""
    terms = legendre.poly2leg([0] * degree + [L / 2**degree / math.factorial(degree)])
    terms[0] = 0
    return terms[None]


def only_a_ramp(smoothness: float) -> str | None:
    return "up to smoothness 1, the polynomial is the ramp" if smoothness <= 1 else None


def too_many_bumps(n: int, smoothness: float, L: float, sigma: float, count: int | None) -> str | None:
    most = most_bumps(n, smoothness, L, sigma)
    if count is not None and count > most:
        return f"count is at most {most} here: n, {MOST_BUMPS}, or 100 times what the data can resolve"
    return None


def most_bumps(n: int, smoothness: float, L: float, sigma: float) -> int:
    return min(n, MOST_BUMPS, math.ceil(100 / min(resolution(n, smoothness, L, sigma), 1)))


def too_rough(functions: np.ndarray, smoothness: float, L: float) -> str | None:
    """Object where a difference of order ceil(s) and step h exceeds L h^s, as none does in the class."""
    if not np.isfinite(functions).all():
        return "the function must be finite"
    order, steps = math.ceil(smoothness), 8 * functions.shape[1]
    heights = pieces.values(functions, np.linspace(0, 1, steps + 1))
    rounding = 1e-12 * np.abs(heights).max()
    for lag in 2 ** np.arange(int(math.log2(steps / order)) + 1):
        change = heights
        for _ in range(order):
            change = change[:, lag:] - change[:, :-lag]
        if np.abs(change).max() > L * (lag / steps) ** smoothness * (1 + 1e-9) + rounding:
            return f"the function is outside the Hölder class with smoothness = {smoothness:g} and L = {L:g}"
    return None
