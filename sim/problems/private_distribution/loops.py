"""The family's compiled loops."""

import numba
import numpy as np
from numpy import uint64


@numba.njit(nogil=True, cache=True)
def add_subsets(rng: np.random.Generator, out: np.ndarray, data: np.ndarray, w: int, a: float) -> None:
    """Add 1 at each symbol of each datum's report. `out` is (size, n, K), or (size, 1, K) to pool them.

    The report's other symbols are a uniform subset, by Floyd's algorithm.
    """
    others = out.shape[2] - 1
    taken_by, report = np.zeros(others, np.int64), 0
    for row in range(len(data)):
        for place in range(data.shape[1]):
            report += 1
            datum, tally, truthful = (
                data[row, place],
                out[row, min(place, out.shape[1] - 1)],
                rng.random() < a,
            )
            tally[uint64(datum)] += truthful
            for last in range(others - w + truthful, others):
                pick = int(rng.random() * (last + 1))
                pick = last if taken_by[uint64(pick)] == report else pick
                taken_by[uint64(pick)] = report
                tally[uint64(pick + (pick >= datum))] += 1


@numba.njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc"})
def project(rows: np.ndarray) -> None:
    """Move each row to the nearest probability vector, in place, by Michelot's algorithm."""
    for row in range(len(rows)):
        level, before = -np.inf, rows.shape[1] + 1
        while True:
            total, above = 0.0, 0
            for symbol in range(rows.shape[1]):
                total += rows[row, symbol] if rows[row, symbol] > level else 0.0
                above += rows[row, symbol] > level
            if not 0 < above < before:
                break
            level, before = (total - 1) / above, above
        for symbol in range(rows.shape[1]):
            rows[row, symbol] = max(rows[row, symbol] - level, 0.0)
