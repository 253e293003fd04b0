"""The compiled loops of the LDPC code. Packed rows hold bit j in bit j % 64 of word j // 64.

Indices are unsigned, which spares Numba's test for negative ones.
"""

import numba
import numpy as np
from numpy import uint64

kernel = numba.njit(nogil=True, cache=True, error_model="numpy")
inlined = numba.njit(error_model="numpy", inline="always")

# Keeps a check's message short of certainty, so that two that disagree cannot give 0 * inf.
_SHORT_OF_ONE = 1 - 2.0**-50


@kernel
def eliminate(rows: np.ndarray, pivots: np.ndarray) -> int:
    """Bring packed rows to echelon form over GF(2), in place. Write their pivots, and return the rank."""
    rank, width = 0, rows.shape[1]
    top = np.empty(width, np.uint64)  # a copy, so that the compiler sees no overlap and uses vector code
    for column in range(64 * width):
        word, bit, found = column >> 6, uint64(1) << uint64(column & 63), False
        for row in range(rank, len(rows)):
            if rows[row, word] & bit and found:
                for place in range(uint64(word), uint64(width)):
                    rows[row, place] ^= top[place]
            elif rows[row, word] & bit:
                for place in range(uint64(word), uint64(width)):
                    top[place] = rows[row, place]
                    rows[row, place], rows[rank, place] = rows[rank, place], top[place]
                found = True
        if found:
            pivots[rank] = column
            rank += 1
    return rank


@kernel
def fill_parities(words: np.ndarray, rows: np.ndarray, pivots: np.ndarray) -> None:
    """Set the pivot bits of packed words, which start at 0, so that every row's check holds."""
    for row in range(len(pivots) - 1, -1, -1):
        first = pivots[row] >> 6
        check = rows[row, first:]
        for index in range(len(words)):
            word, total = words[index, first:], uint64(0)
            for place in range(word.size):
                total ^= check[place] & word[place]
            for shift in range(6):
                total ^= total >> uint64(1 << shift)
            word[0] |= (total & uint64(1)) << uint64(pivots[row] & 63)


@kernel
def propagate(
    words: np.ndarray, bits_of: np.ndarray, edges_of: np.ndarray, f: float, iterations: int
) -> None:
    """Correct each received word in place, by sum-product belief propagation with the flooding schedule.

    Beliefs are the odds that a bit was flipped, so no logarithm is needed, and neither 0 nor 1 is favoured.
    Edge `slot * checks + check` joins a check to the bit `bits_of[edge]`, and `edges_of[:, bit]` undoes that.
    """
    length, checks, prior = words.shape[1], bits_of.size // 6, f / (1 - f)
    odds, signs = np.empty(length), np.empty(checks)
    heard, told = np.empty(6 * checks), np.empty(6 * checks)
    for index in range(len(words)):
        word = words[index]
        for check in range(checks):
            parity = 0
            for slot in range(6):
                parity ^= word[bits_of[uint64(slot * checks + check)]]
            signs[check] = 1 - 2 * parity
        for bit in range(length):
            odds[bit] = prior
        for edge in range(told.size):
            told[edge] = 1.0
        for _ in range(iterations):
            for edge in range(heard.size):
                heard[edge] = odds[bits_of[edge]]
            if _explained(heard, signs):
                break
            for edge in range(heard.size):
                heard[edge] = (told[edge] - heard[edge]) / (told[edge] + heard[edge])
            _multiply_others(told, heard, signs)
            for edge in range(told.size):
                told[edge] = (1 - told[edge]) / (1 + told[edge])
            for bit in range(length):
                odds[bit] = prior * told[edges_of[0, bit]] * told[edges_of[1, bit]] * told[edges_of[2, bit]]
        for bit in range(length):
            word[bit] ^= odds[bit] > 1


@inlined
def _explained(odds: np.ndarray, signs: np.ndarray) -> bool:
    """Whether the bits that are believed flipped account for every failed check."""
    for check in range(signs.size):
        fails = signs[check] < 0
        for slot in range(6):
            fails ^= odds[uint64(slot * signs.size + check)] > 1
        if fails:
            return False
    return True


@inlined
def _multiply_others(out: np.ndarray, biases: np.ndarray, signs: np.ndarray) -> None:
    """For each edge, the check's sign times the biases P(kept) - P(flipped) of its other five bits."""
    m = signs.size
    for pair in range(3):
        own, one, two = 2 * m * pair, 2 * m * ((pair + 1) % 3), 2 * m * ((pair + 2) % 3)
        for j in range(m):
            rest = _SHORT_OF_ONE * signs[j] * biases[uint64(one + j)] * biases[uint64(one + m + j)]
            rest *= biases[uint64(two + j)] * biases[uint64(two + m + j)]
            out[uint64(own + j)] = rest * biases[uint64(own + m + j)]
            out[uint64(own + m + j)] = rest * biases[uint64(own + j)]
