"""The family's compiled loops. Sums are in floats, since squared counts can overflow an integer."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True)
def swap_counts(counts: np.ndarray, signs: np.ndarray) -> None:
    """Swap the counts of each pair of symbols whose sign is negative."""
    for row in range(len(counts)):
        own = signs[row if len(signs) > 1 else 0]
        for pair in range(own.size):
            first, second = np.uint64(2 * pair), np.uint64(2 * pair + 1)
            moved = (counts[row, first] - counts[row, second]) * (own[pair] < 0)
            counts[row, first] -= moved
            counts[row, second] += moved


@numba.njit(nogil=True, cache=True)
def swap_symbols(symbols: np.ndarray, signs: np.ndarray) -> None:
    """Replace each symbol by its partner, if their pair's sign is negative."""
    for row in range(len(symbols)):
        own = signs[row if len(signs) > 1 else 0]
        for place in range(symbols.shape[1]):
            pair = np.uint64(symbols[row, place] >> 1)
            if pair < np.uint64(own.size):
                symbols[row, place] ^= own[pair] < 0


@numba.njit(nogil=True, cache=True, fastmath={"reassoc"})
def deviations(counts: np.ndarray, n: int, squared: bool) -> np.ndarray:
    """The sum of |K N_i - n|, or of its square, for each row. Whole numbers keep ties exact."""
    size, K = counts.shape
    out = np.empty(size)
    for row in range(size):
        total = 0.0
        for symbol in range(K):
            gap = float(counts[row, symbol]) * K - n
            total += gap * gap if squared else abs(gap)
        out[row] = total
    return out
