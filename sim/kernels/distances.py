"""Distances between the rows of two arrays, in one pass."""

import numba
import numpy as np


@numba.njit(fastmath={"reassoc"}, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _fill(out: np.ndarray, left: np.ndarray, right: np.ndarray, width: int, squared: bool) -> None:
    step = 0 if right.size == width else width
    for row in range(out.size):
        total = 0.0
        for column in range(width):
            gap = left[np.uint64(row * width + column)] - right[np.uint64(row * step + column)]
            total += gap * gap if squared else abs(gap)
        out[row] = total


@numba.njit(nogil=True, cache=True)
def row_distances(left: np.ndarray, right: np.ndarray, squared: bool) -> np.ndarray:
    """The squared L2 or else the L1 distances between rows. `right` may have just one."""
    out = np.empty(len(left))
    width = left.shape[1]
    left, right = left.reshape(-1), right.reshape(-1)
    # A constant width lets the compiler drop the inner loop, whose set-up outweighs a short row.
    if width == 1:
        _fill(out, left, right, 1, squared)
    elif width == 2:
        _fill(out, left, right, 2, squared)
    elif squared:
        _fill(out, left, right, width, True)
    else:
        _fill(out, left, right, width, False)
    return out
