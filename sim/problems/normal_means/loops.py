"""The estimators' compiled loops."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
def shrink(means: np.ndarray, pull: float, dead_zone: float) -> np.ndarray:
    """Scale each row x by 1 - pull/|x|², or by 0 where |x|² < dead_zone."""
    size, d = means.shape
    shrunk = np.empty((size, d))
    for row in range(size):
        square = 0.0
        for j in range(d):
            square += means[row, j] * means[row, j]
        factor = 0.0 if square < dead_zone else 1 - pull / square
        for j in range(d):
            shrunk[row, j] = factor * means[row, j]
    return shrunk


@numba.njit(nogil=True, cache=True)
def soft_threshold(values: np.ndarray, threshold: float) -> np.ndarray:
    shrunk = np.empty(values.size)
    for j in range(values.size):
        shrunk[j] = values[j] - min(max(values[j], -threshold), threshold)
    return shrunk
