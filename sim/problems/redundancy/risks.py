"""Exact redundancies and predictive risks, as sums over the symbols of means over a binomial count.

They are written in Stirling's form, in which the terms of order n log n have already cancelled.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy

from sim.info.divergences import Pair
from sim.problems.distribution_learning.stirling import binomial_chance, remainder
from sim.problems.redundancy.codes import log_types

_LOGIT_STEP = 0.4  # of the trapezoid rule, which converges geometrically here


def mixture_redundancy(p: np.ndarray, repeats: np.ndarray, n: int, beta: float) -> float:
    """KL(p^n || the Dirichlet(beta) mixture), for a law that has each probability in p so many times."""
    return max(float(_rise(np.array([n]), repeats.sum() * beta)[0] - repeats @ _savings(p, n, beta)), 0.0)


def vertex_redundancy(K: int, n: int, beta: float) -> float:
    """The same at a point mass: log [Γ(n + K beta) Γ(beta) / (Γ(n + beta) Γ(K beta))]."""
    return float((_rise(np.array([n]), K * beta) - _rise(np.array([n]), beta))[0])


def plug_in_redundancy(p: np.ndarray, repeats: np.ndarray, n: int) -> float:
    """The cost of naming the counts, less n E KL(the empirical law || p)."""
    saved = float(repeats @ _means(lambda N, p: _kl(N, n * p), p, n))
    return max(log_types(int(repeats.sum()), n) - saved, 0.0)


def predictive_risk(p: np.ndarray, repeats: np.ndarray, n: int, beta: float) -> float:
    """E KL(p || (N + beta)/(n + K beta))."""
    total = n + repeats.sum() * beta
    return float(repeats @ _means(lambda N, p: _kl(p, (N + beta) / total), p, n))


def jeffreys_information(K: int, n: int) -> float:
    """The mean redundancy of Jeffreys' mixture under its prior, whose margins are Beta(1/2, (K - 1)/2)."""
    logits = np.arange(
        -math.log(n * K) - 16, min(36, math.log(math.expm1(min(80 / (K - 1), 40)))), _LOGIT_STEP
    )
    log_density = (scipy.special.log_expit(logits) + (K - 1) * scipy.special.log_expit(-logits)) / 2
    weights = _LOGIT_STEP * np.exp(log_density - scipy.special.betaln(0.5, (K - 1) / 2))
    return float(_rise(np.array([n]), K / 2)[0] - K * weights @ _savings(scipy.special.expit(logits), n, 0.5))


def _savings(p: np.ndarray, n: int, beta: float) -> np.ndarray:
    return _means(lambda N, p: _rise(N, beta) + _kl(N, n * p), p, n)


def _rise(k: np.ndarray, c: float) -> np.ndarray:
    """log Γ(k + c)/Γ(c) - k log k + k."""
    return (
        remainder(k + float(c))
        - remainder(np.array([float(c)]))
        + k * np.log1p(c / np.maximum(k, 1))
        + (c - 1) * np.log1p(k / c)
    )


def _kl(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return Pair.of_masses(a, b).kl_terms()


def _means(f: Callable[[np.ndarray, np.ndarray], np.ndarray], p: np.ndarray, n: int) -> np.ndarray:
    """E f(N, p) with N ~ Binomial(n, p), for each p.

    Where the law is wide and far from its ends, counts half a standard deviation apart give the whole sum.
    """
    rarer = np.minimum(p, 1 - p)
    mean, spread = n * rarer, np.sqrt(n * rarer * (1 - rarer))
    stride = np.where(spread > 6, np.floor(spread / 2), 1)
    low = np.maximum(np.floor(mean - 8 * spread), 0)
    high = np.minimum(mean + 8 * spread + 12, n) * (rarer > 0)
    terms = ((high - low) // stride).astype(int) + 1
    owner = np.repeat(np.arange(p.size), terms)
    counts = low[owner] + stride[owner] * (np.arange(owner.size) - (np.cumsum(terms) - terms)[owner])
    chances = binomial_chance(counts, n, rarer[owner])
    values = f(np.where(p[owner] > 0.5, n - counts, counts), p[owner])
    return np.bincount(owner, chances * values) / np.bincount(owner, chances)
