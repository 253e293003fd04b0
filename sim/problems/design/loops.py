"""The family's compiled loop."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True)
def log_likelihoods(thetas: np.ndarray, scores: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """θ'score − θ'precision θ/2 for `thetas[replicate, coefficient, draw]`; draws lie last, to vectorise."""
    size, coefficients, draws = thetas.shape
    out = np.zeros((size, draws))
    for row in range(size):
        for i in range(coefficients):
            score, half = scores[row, i], precision[i, i] / 2
            for draw in range(draws):
                out[row, draw] += thetas[row, i, draw] * (score - half * thetas[row, i, draw])
            for j in range(i):
                cross = precision[i, j]
                for draw in range(draws):
                    out[row, draw] -= cross * thetas[row, i, draw] * thetas[row, j, draw]
    return out
