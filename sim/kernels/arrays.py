"""Preparing and checking what goes into a kernel, which has no bounds checks of its own."""

import numba
import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def frozen(values: ArrayLike, dtype: DTypeLike = np.float64) -> np.ndarray:
    """A contiguous read-only view, copied only if need be. Numba would compile once for each other layout."""
    view = np.asarray(values).astype(dtype, order="C", casting="same_kind", copy=False).view()
    view.setflags(write=False)
    return view


@numba.njit(nogil=True, cache=True, fastmath={"reassoc"})
def are_laws(p: np.ndarray) -> bool:
    for row in range(len(p)):
        total, negative = 0.0, False
        for symbol in range(p.shape[1]):
            total += p[row, symbol]
            negative |= p[row, symbol] < 0
        if negative or not abs(total - 1) <= 1e-6:
            return False
    return True
