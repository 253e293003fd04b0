"""Compiled loops over supports, which are (size, k) arrays of indices.

Indices are cast to unsigned before use, which spares Numba's test for negative ones.
"""

import numba
import numpy as np

_MAGNITUDE = 2**63 - 1


@numba.njit(nogil=True, cache=True)
def make_distinct(picks: np.ndarray, d: int) -> None:
    """Floyd's algorithm, in place: if column j is uniform on 0..d-k+j, each row becomes a uniform subset."""
    size, k = picks.shape
    taken_by = np.full(d, -1, np.int32)
    for row in range(size):
        for j in range(k):
            if taken_by[picks[row, j]] == row:
                picks[row, j] = d - k + j
            taken_by[picks[row, j]] = row


@numba.njit(nogil=True, cache=True)
def plant(noise: np.ndarray, support: np.ndarray, mu: float) -> None:
    """Add mu on each replicate's support to its observations; `noise` has shape (size, n, d)."""
    size, n, _ = noise.shape
    for j in range(support.shape[1]):
        for i in range(n):
            for row in range(size):
                noise[row, i, np.uint64(support[row, j])] += mu


@numba.njit(nogil=True, cache=True)
def argmax(bits: np.ndarray) -> np.ndarray:
    """The first largest entry of each row of floats, viewed as int64.

    Integer maxima compile to vector code with no branches to mispredict, and float maxima do not.
    """
    size, d = bits.shape
    best = np.empty(size, np.int64)
    # A constant width lets the compiler drop the inner loops, and work on several short rows at once.
    if d == 2:
        _argmax_rows(best, bits.reshape(-1), 2)
    elif d == 3:
        _argmax_rows(best, bits.reshape(-1), 3)
    else:
        _argmax_rows(best, bits.reshape(-1), d)
    return best


@numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _argmax_rows(best: np.ndarray, bits: np.ndarray, d: int) -> None:
    for row in range(best.size):
        top = -_MAGNITUDE - 1
        for j in range(d):
            top = max(top, _ordered(bits[np.uint64(row * d + j)]))
        top = _ordered(top)
        first = d
        for j in range(d):
            first = min(first, j if bits[np.uint64(row * d + j)] == top else d)
        best[row] = first


@numba.njit(inline="always")
def _ordered(bits: int) -> int:
    """An integer that sorts as the float with these bits does. The map is its own inverse."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


@numba.njit(nogil=True, cache=True)
def index_distances(chosen: np.ndarray, support: np.ndarray, d: int, cap: int, out: np.ndarray) -> int:
    """Write the Hamming distances, up to `cap`. Return the first row that is no k-subset, or -1."""
    size, k = support.shape
    chosen_by = np.full(d, -1, np.int32)
    for row in range(size):
        for j in range(k):
            index = np.uint64(chosen[row, j])
            if index >= np.uint64(d) or chosen_by[index] == row:
                return row
            chosen_by[index] = row
        missed = 0
        for j in range(k):
            missed += chosen_by[np.uint64(support[row, j])] != row
        out[row] = min(2 * missed, cap)
    return -1


@numba.njit(nogil=True, cache=True)
def mask_distances(mask: np.ndarray, support: np.ndarray, cap: int, out: np.ndarray) -> None:
    """Write the Hamming distances, up to `cap`."""
    size, k = support.shape
    for row in range(size):
        distance = k
        for j in range(mask.shape[1]):
            distance += mask[row, j]
        for j in range(k):
            distance -= 2 * mask[row, np.uint64(support[row, j])]
        out[row] = min(distance, cap)
