"""The one array layout that kernels are compiled for."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def frozen(values: ArrayLike, dtype: DTypeLike = np.float64) -> np.ndarray:
    """A contiguous read-only view, copied only if need be. Numba would compile once for each other layout."""
    view = np.asarray(values).astype(dtype, order="C", casting="same_kind", copy=False).view()
    view.setflags(write=False)
    return view
