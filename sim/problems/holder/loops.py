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
    """Turn uniform points into draws: a share `floor` stays uniform, and the rest come by rejection."""
    laws, pieces, terms = densities.shape
    stretch = 1 / floor
    for row in range(len(points)):
        law = row if laws > 1 else 0
        for place in range(points.shape[1]):
            if points[row, place] < floor:
                points[row, place] *= stretch
                continue
            while True:
                x = rng.random()
                piece = min(int(x * pieces), pieces - 1)
                t = 2 * (x * pieces - piece) - 1
                height, before, legendre = 0.0, 0.0, 1.0
                for k in range(terms):
                    height += densities[law, piece, k] * legendre
                    before, legendre = legendre, ((2 * k + 1) * t * legendre - k * before) / (k + 1)
                if floor + (ceiling - floor) * rng.random() < height:
                    break
            points[row, place] = x
