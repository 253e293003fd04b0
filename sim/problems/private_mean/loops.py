"""The family's compiled loop."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True)
def low_or_high(bits: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Each replicate's low value where its bit is 0, and else its high value."""
    out = np.empty(bits.shape)
    for row in range(len(bits)):
        own = row if len(theta) > 1 else 0
        low, high = theta[own, 0], theta[own, 1]
        for place in range(bits.shape[1]):
            out[row, place] = high if bits[row, place] else low
    return out
