"""Alias tables (Walker, Vose) for drawing many times from one law, and when they pay."""

import functools
import math
from typing import NamedTuple

import numba
import numpy as np

_MOST_SYMBOLS = 2**16
_MOST_CELLS = 2**20
_LARGEST_POISSON_MEAN = 1e7
# Rough costs, in single draws. They choose between exact methods, so they affect only the speed.
_POISSON_COST, _ROUND_COST, _BINOMIAL_COST, _SMALL_BINOMIAL_COST = 1.5, 10.0, 11.0, 25.0


class Tables(NamedTuple):
    """A table has 2^b cells. A cell's low b bits are its alias, and the rest the chance of not taking it."""

    symbols: np.ndarray  # the table of one observation
    counts: np.ndarray  # the tables of the symbols' Poisson counts, end to end
    places: np.ndarray  # a row a symbol: where its table starts, 2^b - 1, and the count at its first cell


class PairTable(NamedTuple):
    """With two symbols, the rarer one's binomial count settles both."""

    rarer: int
    counts: np.ndarray
    places: np.ndarray


class _Law(bytes):
    """Compared in full but hashed in part, since a full hash would take a good share of a batch's time."""

    def __hash__(self) -> int:
        return hash(self[:64])


def tables(n: int, p: np.ndarray) -> Tables | PairTable | None:
    """The tables for n draws from p, or None if they would be too large or slower than binomials."""
    return _tables(n, _Law(p.data)) if p.size <= _MOST_SYMBOLS else None


@functools.lru_cache(maxsize=12)
def _tables(n: int, law: _Law) -> Tables | PairTable | None:
    p = np.frombuffer(law)
    p = p / p.sum()
    if p.size == 2:
        binomial = _count_tables(n * p.min(keepdims=True), trials=n)
        return binomial and PairTable(int(p.argmin()), *binomial)
    cost, total = _cheapest_total(n, p.size)
    if cost > (p.size - 1) * (_BINOMIAL_COST if n > 50 * p.size else _SMALL_BINOMIAL_COST):
        return None
    poissons = _count_tables(total * p if total else p[:0], trials=0)
    return poissons and Tables(symbol_tables(p[None])[0], *poissons)


def symbol_tables(p: np.ndarray) -> np.ndarray:
    """The table of one observation, for each row of p."""
    weights = np.zeros((len(p), _power_of_two(np.array(p.shape[1]))))
    weights[:, : p.shape[1]] = p
    cells = np.empty(weights.shape, np.uint64)
    _fill_rows(cells, weights)
    return cells


@functools.lru_cache(maxsize=64)
def byte_table(chance: float) -> tuple[np.ndarray, np.ndarray]:
    """The table of eight independent bits, and each cell's bits as the bytes of a word."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)).reshape(256, 8)
    law = np.where(bits, chance, 1 - chance).prod(axis=1)
    return symbol_tables(law[None])[0], bits.view(np.int64).ravel()


@functools.lru_cache(maxsize=4)
def poisson_table(mean: float) -> tuple[np.ndarray, np.ndarray] | None:
    """The table of a Poisson count, and each cell's count; or None if building it would take too long."""
    poissons = _count_tables(np.array([mean]), trials=0) if mean <= _LARGEST_POISSON_MEAN else None
    return poissons and (poissons[0], int(poissons[1][0, 2]) + np.arange(poissons[0].size))


def _count_tables(means: np.ndarray, trials: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The cells and places for binomial counts, or Poisson ones if `trials` is 0. Equal means share."""
    means, table_of = np.unique(means, return_inverse=True)
    # By Bernstein's inequality, each tail that is cut has less mass than one 64-bit word can resolve.
    firsts = np.maximum(means - 9.5 * np.sqrt(means), 0).astype(np.int64)
    lengths = _power_of_two(means + 15 + np.sqrt(225 + 90 * means) - firsts + 1)
    if lengths.sum() > _MOST_CELLS:
        return None
    places = np.column_stack([lengths.cumsum() - lengths, lengths - 1, firsts])
    cells = np.empty(lengths.sum(), np.uint64)
    _fill_count_tables(cells, means, trials, places)
    return cells, places[table_of].astype(np.uint64)


def _cheapest_total(n: int, symbols: int) -> tuple[float, float]:
    """The least cost, and the mean total of the Poisson counts that gives it: 0 for single draws alone."""
    options = [(float(n), 0.0)]
    for margin in (0.0, 0.5, 1.0, 1.5, 2.0, 2.5):
        kept = (1 + math.erf(margin / math.sqrt(2))) / 2
        shortfall = math.sqrt(n) * (margin + math.exp(-(margin**2) / 2) / math.sqrt(2 * math.pi) / kept)
        cost = (_POISSON_COST * symbols + _ROUND_COST) / kept + shortfall
        options.append((cost, max(n - margin * math.sqrt(n), 0.0)))
    return min(options)


def _power_of_two(least: np.ndarray) -> np.ndarray:
    return 2 ** np.ceil(np.log2(least)).astype(np.int64)


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _fill_rows(cells: np.ndarray, weights: np.ndarray) -> None:
    for row in range(len(cells)):
        _fill(cells[row], weights[row])


@numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _fill(table: np.ndarray, weights: np.ndarray) -> None:
    """Write the alias table of 2^b weights, which are used up."""
    size = weights.size
    total, heaviest = 0.0, 0
    for cell in range(size):
        total += weights[cell]
        heaviest = cell if weights[cell] > weights[heaviest] else heaviest
    # Light cells stack up from the left, and heavy ones from the right.
    stacks = np.empty(size, np.int64)
    light, heavy = 0, size
    for cell in range(size):
        weights[cell] *= size / total
        # A cell that is never paired is full, up to rounding, and is its own alias.
        table[cell] = cell if weights[cell] > 0 else heaviest
        if weights[cell] < 1:
            stacks[light] = cell
            light += 1
        else:
            heavy -= 1
            stacks[heavy] = cell
    while light > 0 and heavy < size:
        cell, alias = stacks[light - 1], stacks[heavy]
        table[cell] = np.uint64(weights[cell] * 2.0**64) & ~np.uint64(size - 1) | np.uint64(alias)
        weights[alias] = (weights[alias] - 1) + weights[cell]
        if weights[alias] < 1:
            stacks[light - 1] = alias
            heavy += 1
        else:
            light -= 1


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _fill_count_tables(cells: np.ndarray, means: np.ndarray, trials: int, places: np.ndarray) -> None:
    for index, mean in enumerate(means):
        start, last, first = places[index, 0], places[index, 1], places[index, 2]
        weights = np.empty(last + 1)
        mode = int(mean) - first
        weights[mode] = 1.0
        for cell in range(mode + 1, last + 1):
            weights[cell] = weights[cell - 1] * _growth(first + cell, mean, trials)
        for cell in range(mode, 0, -1):
            weights[cell - 1] = weights[cell] / _growth(first + cell, mean, trials)
        _fill(cells[start:], weights)


@numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _growth(count: int, mean: float, trials: int) -> float:
    """P(count) / P(count - 1)."""
    return mean / count * (max(trials - count + 1, 0) / (trials - mean) if trials else 1.0)
