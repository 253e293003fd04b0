"""True values, from SciPy's laws, quadrature and enumeration. Nothing here uses the product's curves."""

import itertools
import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from scipy import integrate, optimize, special, stats


def argmax_error(d: int, signal: float) -> float:
    """The chance that one of d - 1 standard normals beats one whose mean is `signal`."""

    def integrand(x: float) -> float:
        return -math.expm1((d - 1) * special.log_ndtr(x)) * math.exp(-((x - signal) ** 2) / 2)

    area, _ = integrate.quad(integrand, -12, signal + 12, points=[signal / 2, signal], epsabs=0)
    return area / math.sqrt(2 * math.pi)


def argmax_signal(d: int, error: float) -> float:
    return optimize.brentq(lambda signal: argmax_error(d, signal) - error, 0, 12)


def hodges_risk(theta: float, n: int) -> float:
    """The mean squared error of the sample mean set to 0 below n^(-1/4), in one dimension."""
    a, b = ((cut - theta) * math.sqrt(n) for cut in (-(n**-0.25), n**-0.25))
    inside = stats.norm.cdf(b) - stats.norm.cdf(a)
    return theta**2 * inside + (1 - inside + b * stats.norm.pdf(b) - a * stats.norm.pdf(a)) / n


def coin_tail(n: int, eps: Fraction) -> float:
    """P(|share of heads - 1/2| >= eps) for n fair coins."""
    return 2 * stats.binom.sf(math.ceil(n * (Fraction(1, 2) + eps)) - 1, n, 0.5)


def three_symbol_tail(n: int, eps: Fraction) -> float:
    """P(TV >= eps) for the empirical law of n uniform draws from three symbols, with ties kept exact."""
    counts = np.array([(a, b, n - a - b) for a in range(n + 1) for b in range(n + 1 - a)])
    far = np.abs(3 * counts - n).sum(axis=1) >= math.ceil(6 * n * eps)
    return float(stats.multinomial.pmf(counts, n, [1 / 3] * 3) @ far)


def least_size(risk: Callable[[int], float], target: float) -> int:
    return next(n for n in itertools.count(1) if risk(n) <= target)
