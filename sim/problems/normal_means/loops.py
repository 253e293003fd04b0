"""The estimators' compiled loops."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True)
def shrink(means: np.ndarray, pull: float, dead_zone: float) -> np.ndarray:
    """Scale each row x by 1 - pull/|x|², or by 0 where |x|² < dead_zone."""
    size, d = means.shape
    shrunk = np.empty(size * d)
    # A constant width lets the compiler drop the inner loops, whose set-up outweighs a short row.
    if d == 1:
        _shrink_rows(shrunk, means.reshape(-1), 1, pull, dead_zone)
    elif d == 3:
        _shrink_rows(shrunk, means.reshape(-1), 3, pull, dead_zone)
    elif d == 4:
        _shrink_rows(shrunk, means.reshape(-1), 4, pull, dead_zone)
    else:
        _shrink_rows(shrunk, means.reshape(-1), d, pull, dead_zone)
    return shrunk.reshape(size, d)


@numba.njit(
    error_model="numpy",
    fastmath={"reassoc"},
    forceinline=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)
def _shrink_rows(out: np.ndarray, means: np.ndarray, d: int, pull: float, dead_zone: float) -> None:
    for row in range(means.size // d):
        square = 0.0
        for j in range(d):
            square += means[np.uint64(row * d + j)] ** 2
        factor = 0.0 if square < dead_zone else 1 - pull / square
        for j in range(d):
            out[np.uint64(row * d + j)] = factor * means[np.uint64(row * d + j)]


@numba.njit(nogil=True, cache=True)
def soft_threshold(values: np.ndarray, threshold: float) -> np.ndarray:
    shrunk = np.empty(values.size)
    for j in range(values.size):
        shrunk[j] = values[j] - min(max(values[j], -threshold), threshold)
    return shrunk
