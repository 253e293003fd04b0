"""Logs of binomial coefficients."""

import numpy as np
import scipy


def log_choose(n: int, k: int) -> float:
    """log C(n, k), in min(k, n - k) terms. Log-gamma would lose digits at large n."""
    fewer = min(k, n - k)
    return float(np.log1p((n - fewer) / np.arange(1, fewer + 1)).sum())


def log_choose_all(n: int) -> np.ndarray:
    """log C(n, k) for each k from 0 to n."""
    log_factorials = scipy.special.gammaln(np.arange(n + 1) + 1)
    return log_factorials[-1] - log_factorials - log_factorials[::-1]
