"""The family's compiled loops, each one pass over a batch of sample means."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True)
def any_above(means: np.ndarray, cut: float) -> np.ndarray:
    out = np.empty(len(means), np.bool_)
    for row in range(len(means)):
        above = 0  # counting compiles to vector code, and stopping early does not
        for j in range(means.shape[1]):
            above += means[row, j] > cut
        out[row] = above > 0
    return out
