"""The family's compiled loops. Each returns a row a replicate: a code length, and then a law."""

import math

import numba
import numpy as np


@numba.njit(nogil=True, cache=True)
def ideal_codes(counts: np.ndarray, laws: np.ndarray) -> np.ndarray:
    """-log p(the sample), and p."""
    size, K = counts.shape
    out, logs = np.empty((size, K + 1)), np.empty(K)
    for row in range(size):
        own = row if len(laws) > 1 else 0
        if own == row:
            for symbol in range(K):
                logs[symbol] = math.log(laws[own, symbol]) if laws[own, symbol] > 0 else 0.0
        length = 0.0
        for symbol in range(K):
            length -= counts[row, symbol] * logs[symbol]
            out[row, np.uint64(symbol + 1)] = laws[own, symbol]
        out[row, 0] = length
    return out


@numba.njit(nogil=True, cache=True, error_model="numpy")
def codes(counts: np.ndarray, n: int, beta: float, longest: float) -> np.ndarray:
    """`longest` less the sum of `_saving` over the counts, and (N + beta)/(n + K beta)."""
    size, K = counts.shape
    out, share = np.empty((size, K + 1)), 1 / (n + K * beta)
    # Counts recur, so each slot remembers the saving of the last count that fell in it.
    slots = 2**14
    seen, savings = np.full(slots, -1), np.empty(slots)
    for row in range(size):
        length = longest
        for symbol in range(K):
            count = counts[row, symbol]
            slot = np.uint64(count & (slots - 1))
            if seen[slot] != count:
                seen[slot], savings[slot] = count, _saving(count, beta)
            length -= savings[slot]
            out[row, np.uint64(symbol + 1)] = (count + beta) * share
        out[row, 0] = length
    return out


@numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _saving(count: int, beta: float) -> float:
    """log Γ(N + beta)/Γ(beta) for a mixture; beta = 0 stands for the empirical law, with N log N."""
    return math.lgamma(count + beta) - math.lgamma(beta) if beta else count * math.log(max(count, 1))
