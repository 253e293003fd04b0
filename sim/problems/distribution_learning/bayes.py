"""Lower bounds from the Bayes risk of a symmetric Dirichlet(b) prior.

A symbol's count N is BetaBinomial(n, b, (K - 1) b), and its probability then has the posterior Beta(A, B),
with A = b + N and B = (K - 1) b + n - N. Each loss is a sum over the symbols.
"""

import functools
import math

import numpy as np
import scipy

from sim import bounds
from sim.model import Curve, Use, Value
from sim.problems.distribution_learning.risks import minimax_squared_error
from sim.problems.distribution_learning.stirling import log_rise

_END_TERMS, _NODES = 24, 48
_QUADRATURE_MARGIN = 5e-5  # over twice the quadrature's error, so that the bound errs downward


def _half_deviation(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """E|p - median| / 2. Where the posterior is nearly normal, a value just below it."""
    lesser, total = np.minimum(A, B), A + B
    half = np.sqrt(A * B / (total + 1) / (2 * math.pi)) / total * (1 - 0.15 / lesser)
    skewed = lesser < 2000
    A, B = lesser[skewed], np.maximum(A, B)[skewed]
    median = scipy.special.betaincinv(A, B, 0.5)
    # A median that is too small for a float has no share of the mean below it.
    below = np.where(median > 1e-300, scipy.special.betainc(A + 1, B, median), 0.0)
    half[skewed] = A / (A + B) * (0.5 - below)
    return half


def _entropy_gap(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """E p log(p / E p)."""

    def excess(x: np.ndarray) -> np.ndarray:
        return np.where(x < 1000, scipy.special.digamma(x + 1) - np.log(x), (1 - 1 / (6 * x)) / (2 * x))

    return A / (A + B) * (excess(A) - excess(A + B))


def _half_root_variance(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Var(√p) / 2."""

    def log_shortfall(x: np.ndarray) -> np.ndarray:
        return np.where(x < 1000, np.log(scipy.special.poch(x, 0.5) ** 2 / x), -1 / (4 * x) + 1 / (96 * x**3))

    return -A / (A + B) * np.expm1(log_shortfall(A) - log_shortfall(A + B)) / 2


_POSTERIOR_RISK = {"tv": _half_deviation, "kl": _entropy_gap, "hellinger": _half_root_variance}


def bayes_risk(K: int, n: int, b: float, loss: str) -> float:
    """The least risk under Dirichlet(b) of estimates that need not sum to 1, for b >= min(1, n/(10K))."""
    others = (K - 1) * b
    mean, variance = n / K, n / K * (1 - 1 / K) * (K * b + n) / (K * b + 1)
    reach = 8 * math.sqrt(variance)
    low, high = max(math.floor(mean - reach), 0), min(math.ceil(mean + reach + 20 * variance / mean), n)
    counts, weights, margin = _summation_rule(low, high)
    A, B = b + counts, others + (n - counts)
    logs = log_rise(counts, b) + log_rise(n - counts, others)
    weights = weights * np.exp(logs - logs.max())
    return K * float(weights @ _POSTERIOR_RISK[loss](A, B) / weights.sum()) * (1 - margin)


def _summation_rule(low: int, high: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Points and weights that sum a smooth function over low..high, and the share to take off for error."""
    if high - low <= 2 * _END_TERMS + _NODES:
        return np.arange(low, high + 1.0), np.ones(high - low + 1), 1e-8
    nodes, weights = _gauss_legendre()
    radius, ends = (high - low + 1) / 2 - _END_TERMS, np.arange(_END_TERMS)
    points = np.concatenate([low + ends, high - ends, (low + high) / 2 + radius * nodes])
    return points, np.append(np.ones(2 * _END_TERMS), radius * weights), _QUADRATURE_MARGIN


@functools.cache
def _gauss_legendre() -> tuple[np.ndarray, np.ndarray]:
    return np.polynomial.legendre.leggauss(_NODES)


def bayes(K: int, n: int, loss: str) -> Value:
    """The Bayes risk of the symmetric Dirichlet(b) prior, at the best b, estimating each symbol on its own.

    For TV it is (K/2) E|p_1 - its posterior median|. Long sums over counts are integrated, erring downward.
    """
    risks = np.vectorize(functools.cache(lambda b: bayes_risk(K, n, b, loss)), otypes=[float])
    b, value = bounds.maximise(
        risks, min(1, n / (10 * K)), 2 + 2 * math.sqrt(n / K), log=True, points=5, rounds=8
    )
    return _proved_on_dirichlet(value, b, loss)


def bayes_squared_error(K: int, n: int) -> Value:
    """(1 - 1/K)/(√n + 1)²: the Bayes risk of Dirichlet(√n/K), which is least favourable (Trybuła)."""
    return _proved_on_dirichlet(minimax_squared_error(K, n), math.sqrt(n) / K, "squared_error")


def _proved_on_dirichlet(value: float, b: float, loss: str) -> Value:
    options = {"concentration": b}
    return Value(value, options, (Use("dirichlet", options, f"bayes_{loss}"),))


CURVES = (
    Curve("bayes", "lower", bayes, tuple(_POSTERIOR_RISK), "Bayes, Dirichlet"),
    Curve("bayes", "lower", bayes_squared_error, ("squared_error",), "Bayes, Dirichlet"),
)
