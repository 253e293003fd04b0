"""Probabilities in Stirling's form. Plain log factorials would lose six digits at n = 1e9."""

import math

import numpy as np
import scipy


def binomial_chance(k: np.ndarray, n: int, p: np.ndarray) -> np.ndarray:
    """Binom(k; n, p), for 0 <= k <= n and p < 1."""
    logs = n * np.log1p(-p)
    some = k > 0
    k, p = k[some], p[some]
    gap = k - n * p
    logs[some] = (
        remainder(np.array([float(n)]))
        - remainder(k)
        - remainder(n - k)
        - k * np.log1p(gap / (n * p))
        - scipy.special.xlog1py(n - k, -gap / (n * (1 - p)))
    )
    return np.exp(logs)


def log_rise(k: np.ndarray, c: float) -> np.ndarray:
    """log Γ(k + c)/k!, up to a constant that is the same for every k in the array."""
    top = k + c
    return (
        remainder(top)
        - remainder(k)
        + k * np.log1p(c / np.maximum(k, 1e-100))
        + (c - 1) * np.log(top / top.max())
    )


def remainder(k: np.ndarray) -> np.ndarray:
    """log k! - k log k + k."""
    inverse = 1 / np.maximum(k, 30)
    rest = inverse * (1 / 12 - inverse * inverse / 360) - np.log(inverse / (2 * math.pi)) / 2
    small = k < 30
    k = k[small]
    rest[small] = scipy.special.gammaln(k + 1) - scipy.special.xlogy(k, k) + k
    return rest
