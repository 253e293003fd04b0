"""Estimators of the support from the sample mean."""

import math

import numpy as np

from sim import kernels
from sim.model import Estimator


def argmax(data: np.ndarray, k: int) -> np.ndarray:
    """The indices of the k largest sample means, in no set order: the maximum likelihood estimate."""
    from sim.problems.sparse_recovery import loops

    # Ties go by position, which says nothing about a support drawn uniformly.
    data = kernels.arrays.frozen(data)
    if k == 1:
        return loops.argmax(data.view(np.int64))[:, None]
    # NumPy partitions values up to three times as fast as indices.
    return loops.top(data, np.partition(data, -k, axis=1)[:, -k].copy(), k)


def above_threshold(
    data: np.ndarray, d: int, k: int, n: int, mu: float, sigma: float, threshold: float | None = None
) -> np.ndarray:
    """A boolean mask of the coordinates whose sample means exceed `threshold`, however many they are.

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
