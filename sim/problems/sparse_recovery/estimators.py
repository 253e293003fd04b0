"""Estimators of the support from the sample mean."""

import math

import numpy as np

from sim import kernels
from sim.model import Estimator


def argmax(data: np.ndarray, k: int) -> np.ndarray:
    """The k coordinates with the largest sample means: the maximum likelihood estimate."""
    from sim.problems.sparse_recovery import loops

    data = kernels.arrays.frozen(data)
    return loops.argmax(data.view(np.int64))[:, None] if k == 1 else loops.top_k(data, k)


def above_threshold(
    data: np.ndarray, d: int, k: int, n: int, mu: float, sigma: float, threshold: float | None = None
) -> np.ndarray:
    """The coordinates whose sample means exceed `threshold`, however many they are.

    The default, μ/2 + σ² log(d/k - 1)/(nμ), is the threshold with the least Hamming risk.
    """
    return data > best_threshold(d, k, n, mu, sigma, threshold)


def best_threshold(d: int, k: int, n: int, mu: float, sigma: float, threshold: float | None) -> float:
    if threshold is not None:
        return threshold
    if mu == 0 or k == d:
        return math.copysign(math.inf, d - 2 * k)
    return mu / 2 + sigma**2 * math.log((d - k) / k) / (n * mu)


ESTIMATORS = {
    "argmax": Estimator(argmax, "Argmax"),
    "threshold": Estimator(above_threshold, "Threshold"),
}
