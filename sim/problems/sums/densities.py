"""D and J from exact densities, for sums of so few terms that the density has corners.

`terms` are pairs of a variance and a count, with a total variance of 1. Each function yields (D, J) and a
bound on what it left out, for ever finer double-exponential rules, which allow for singular end points.
Up to two uniforms or exponentials have an infinite J, which is left to the caller.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import scipy

NORMAL_ENTROPY = math.log(2 * math.pi * math.e) / 2
_STEPS = 2.0 ** -np.arange(2, 7)
_MOST_SHAPES = 30_000
_UNUSED = 2.0  # stands for an infinite Fisher information, and settles at once

Terms = Sequence[tuple[float, float]]
Levels = Iterator[tuple[np.ndarray, np.ndarray]]


def uniforms(terms: Terms) -> Levels:
    """The density is even and piecewise polynomial."""
    lengths, coefficients = _left_pieces([math.sqrt(12 * v) for v, count in terms for _ in range(int(count))])
    polynomial = np.polynomial.polynomial
    for step in _STEPS:
        s = np.arange(-3.5, 3.5, step)
        u = scipy.special.expit(math.pi * np.sinh(s))
        weights = 2 * step * math.pi * np.cosh(s) * u * (1 - u) * lengths[:, None]
        density = polynomial.polyval(u, coefficients)
        slope = polynomial.polyval(u, polynomial.polyder(coefficients)) / lengths[:, None]
        entropy = np.sum(weights * scipy.special.entr(density))
        fisher = np.sum(weights * slope**2 / density) if len(coefficients) > 2 else _UNUSED
        yield np.array([NORMAL_ENTROPY - entropy, fisher - 1]), np.zeros(2)


def _left_pieces(widths: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """The pieces' lengths, and in columns their polynomials on [0, 1], by inclusion and exclusion.

    The terms cancel heavily when the widths differ, so they are added as whole numbers.
    """
    unit = 2**120
    whole, degree = [int(width * unit) for width in widths], len(widths) - 1
    signs = Counter({0: 1})
    for width in whole:
        signs.subtract({knot + width: sign for knot, sign in signs.items()})
    middle = sum(whole) // 2
    pieces = list(pairwise([*sorted(knot for knot in signs if knot < middle), middle]))
    divisor = math.factorial(degree) * math.prod(whole)

    def coefficient(power: int, start: int, stop: int) -> float:
        total = sum(
            sign * (start - knot) ** (degree - power) for knot, sign in signs.items() if knot <= start
        )
        return math.comb(degree, power) * (stop - start) ** power * total * unit / divisor

    coefficients = [[coefficient(power, *piece) for piece in pieces] for power in range(degree + 1)]
    return np.array([(stop - start) / unit for start, stop in pieces]), np.array(coefficients)


def gammas(terms: Terms) -> Levels:
    """Moschopoulos's series: a gamma law is one of smaller scale, with a negative binomial extra shape."""
    least = min(variance for variance, _ in terms)
    shape = math.fsum(count for _, count in terms)
    reach = 60 * math.sqrt(max(variance for variance, _ in terms) / least)  # leaves out a mass under 1e-17
    if reach > _MOST_SHAPES:
        return
    extra = np.arange(math.ceil(reach))
    masses = np.ones(1)
    for variance, count in terms:
        chance = math.sqrt(least / variance)
        if chance < 1:
            ratios = (1 - chance) * (count + extra[:-1]) / extra[1:]
            masses = np.convolve(masses, chance**count * np.cumprod([1, *ratios]))[: extra.size]
    extra = np.flatnonzero(masses)
    log_masses = np.log(masses[extra]) - scipy.special.gammaln(shape + extra)
    for step in _STEPS[:4]:
        s = np.arange(-30, math.log(reach) + 0.3, step)
        log_x = s - np.exp(-s)
        x, log_weights = np.exp(log_x), np.log(step * (1 + np.exp(-s)))
        parts = log_masses + extra * log_x[:, None]
        top = parts.max(axis=1)
        parts = np.exp(parts - top[:, None])
        totals = parts.sum(axis=1)
        log_smooth = top + np.log(totals) - x  # the density over x^(shape - 1)
        weights = np.exp(log_weights + log_smooth + shape * log_x)
        entropy = math.log(least) / 2 - weights @ (log_smooth + (shape - 1) * log_x)
        fisher = _UNUSED
        if shape > 2:
            scores = shape - 1 + parts @ extra / totals - x  # times x
            fisher = np.exp(log_weights + log_smooth + (shape - 2) * log_x) @ scores**2 / least
        values = np.array([NORMAL_ENTROPY - entropy, fisher - 1])
        # The rule starts at log x = -1e13, and misses this share of the integral of x^(shape - 3).
        missed = math.exp((shape - 2) * log_x[0]) if shape > 2 else 0.0
        yield values, abs(weights.sum() - 1) + np.array([0, missed * fisher])
