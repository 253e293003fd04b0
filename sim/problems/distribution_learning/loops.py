"""The family's compiled loops."""

import math

import numba
import numpy as np


@numba.njit(nogil=True, cache=True)
def count(symbols: np.ndarray, K: int) -> np.ndarray:
    counts = np.zeros((len(symbols), K), np.int64)
    for row in range(len(symbols)):
        for place in range(symbols.shape[1]):
            symbol = np.uint64(symbols[row, place])
            if symbol >= np.uint64(K):
                raise ValueError("a symbol lies outside 0..K-1")
            counts[row, symbol] += 1
    return counts


@numba.njit(nogil=True, cache=True, error_model="numpy")
def shares(counts: np.ndarray, added: float, total: float) -> np.ndarray:
    out = np.empty(counts.size)
    for place in range(counts.size):
        out[place] = (counts[place] + added) / total
    return out


@numba.njit(nogil=True, cache=True, error_model="numpy")
def kl(estimates: np.ndarray, laws: np.ndarray) -> np.ndarray:
    out = np.empty(len(estimates))
    for row in range(len(estimates)):
        law, total = laws[row if len(laws) > 1 else 0], 0.0
        for symbol in range(law.size):
            p, q = law[symbol], estimates[row, symbol]
            if not q >= 0:
                total = math.nan
            elif abs(q - p) < 1e-3 * p:  # where the plain form cancels
                x = (q - p) / p
                total += p * x * x * (1 / 2 - x * (1 / 3 - x * (1 / 4 - x / 5)))
            else:
                total += q - p + (p * math.log(p / q) if p > 0 else 0.0)
        out[row] = total
    return out
