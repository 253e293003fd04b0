"""The compiled loops of the sequence model."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc"})
def shrink_blocks(means: np.ndarray, cuts: np.ndarray, variance: float) -> np.ndarray:
    shrunk = np.empty(means.shape)
    for row in range(len(means)):
        for block in range(len(cuts) - 1):
            first, length = cuts[block], cuts[block + 1] - cuts[block]
            square = 0.0
            for j in range(length):
                square += means[row, np.uint64(first + j)] ** 2
            factor = max(1 - (length - 2) * variance / square, 0.0)
            for j in range(length):
                shrunk[row, np.uint64(first + j)] = factor * means[row, np.uint64(first + j)]
    return shrunk
