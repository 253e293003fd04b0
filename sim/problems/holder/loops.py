"""The compiled loop of the smoothers."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def banded(rows: np.ndarray, starts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Four rows at a time, which share each load of a weight. The last row fills any gap."""
    blocks, outputs, taps = weights.shape
    out, last = np.empty((len(rows), blocks, outputs)), len(rows) - 1
    for a in range(0, len(rows), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for block in range(blocks):
            start = starts[block]
            for output in range(outputs):
                first = second = third = fourth = 0.0
                for tap in range(taps):
                    weight, place = weights[block, output, tap], np.uint64(start + tap)
                    first += weight * rows[a, place]
                    second += weight * rows[b, place]
                    third += weight * rows[c, place]
                    fourth += weight * rows[d, place]
                out[a, block, output], out[b, block, output] = first, second
                out[c, block, output], out[d, block, output] = third, fourth
    return out
