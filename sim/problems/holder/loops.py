"""The compiled loops of the families on [0, 1]."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def banded(rows: np.ndarray, starts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    blocks, outputs, taps = weights.shape
    out = np.empty((len(rows), blocks, outputs))
    for block in range(blocks):
        start = starts[block]
        for row in range(len(rows)):
            for output in range(outputs):
                total = 0.0
                for tap in range(taps):
                    total += weights[block, output, tap] * rows[row, np.uint64(start + tap)]
                out[row, block, output] = total
    return out


@numba.njit(nogil=True, cache=True)
def counts(points: np.ndarray, cells: int) -> np.ndarray:
    out = np.zeros((len(points), cells), np.int64)
    for row in range(len(points)):
        for place in range(points.shape[1]):
            out[row, np.uint64(min(max(int(points[row, place] * cells), 0), cells - 1))] += 1
    return out


@numba.njit(nogil=True, cache=True, error_model="numpy")
def reshape_uniforms(
    rng: np.random.Generator, points: np.ndarray, densities: np.ndarray, floor: float, ceiling: float
) -> None:
    """Turn uniform points into draws: a share `floor` stays uniform, and the rest come by rejection.

    Each piece of a density is given by its coefficients of 1, t, t², ... No branch depends on a draw.
    """
    laws, pieces, terms = densities.shape
    stretch, places = 1 / floor, np.empty(points.shape[1], np.uint64)
    for row in range(len(points)):
        law, waiting = row if laws > 1 else 0, np.uint64(0)
        for place in range(points.shape[1]):
            places[waiting] = place
            waiting += np.uint64(points[row, place] >= floor)
            points[row, place] *= stretch
        done = np.uint64(0)
        while done < waiting:
            x, level = rng.random(), floor + (ceiling - floor) * rng.random()
            piece = min(int(x * pieces), pieces - 1)
            t, height = 2 * (x * pieces - piece) - 1, 0.0
            for k in range(terms):
                height = height * t + densities[law, np.uint64(piece), np.uint64(terms - 1 - k)]
            points[row, places[done]] = x
            done += np.uint64(level < height)
