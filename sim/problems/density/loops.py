"""The family's compiled loops. A density's pieces are given by their coefficients of 1, t, t², ..."""

import numba
import numpy as np
from numpy import uint32, uint64

kernel = numba.njit(nogil=True, cache=True, error_model="numpy")
inlined = numba.njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)

_BELOW_ONE = 1 - 2.0**-53


@kernel
def counts(points: np.ndarray, cells: int) -> np.ndarray:
    out, found = np.zeros((len(points), cells), np.int64), np.empty(points.shape[1], uint32)
    for row in range(len(points)):
        for place in range(found.size):  # apart from the counting, this compiles to vector code
            scaled = points[row, place] * cells
            found[place] = min(scaled, cells - 1.0) if scaled > 0 else 0.0
        for place in range(found.size):
            out[row, found[place]] += 1
    return out


@kernel
def reshape_uniforms(rng: np.random.Generator, points: np.ndarray, densities: np.ndarray) -> None:
    """Turn uniform points, a row for each density, into its draws.

    Equal bricks are stacked under the density, in narrow columns. A point names a brick, and a place along
    it. The few points beyond the last brick are drawn from what the bricks leave uncovered, by rejection.
    """
    laws, pieces, _ = densities.shape
    # These sizes affect only the speed. A unit of height is `layers` bricks.
    layers = min(max(int(np.sqrt(points.shape[1]) / 2), 8), 128)
    columns = pieces * max(layers // pieces, 1)
    floors, column_of = np.empty(columns), np.zeros(columns * layers, uint32)
    places = np.empty(points.shape[1], uint64)
    for law in range(laws):
        bricks, gap = _stack(densities, law, layers, floors, column_of)
        own, waiting, width = points[law], uint64(0), 1 / columns
        for place in range(own.size):
            spot = own[place] * column_of.size
            brick = int(spot)
            own[place] = min((column_of[uint64(brick)] + (spot - np.floor(spot))) * width, _BELOW_ONE)
            if brick >= bricks:
                places[waiting] = place
                waiting += uint64(1)
        while waiting:
            x = rng.random()
            level = floors[uint64(int(x * columns))] + gap * rng.random()
            own[places[waiting - uint64(1)]] = x
            waiting -= uint64(level < _height(densities, law, x))


@inlined
def _stack(
    densities: np.ndarray, law: int, layers: int, floors: np.ndarray, column_of: np.ndarray
) -> tuple[int, float]:
    """Fill in the stacks' heights and the bricks' columns. Return their count, and a bound on the rest."""
    _, pieces, terms = densities.shape
    split, bricks, gap = floors.size // pieces, 0, 0.0
    for column in range(floors.size):
        swing = 0.0
        for k in range(1, terms):
            swing += k * abs(densities[law, column // split, k]) / split
        middle = _height(densities, law, (column + 0.5) / floors.size)
        # The margin leaves the rejection step some mass, even if the density is flat.
        stacked = min(max(int((middle - swing - 1e-6) * layers), 0), column_of.size - bricks)
        for brick in range(bricks, bricks + stacked):
            column_of[uint64(brick)] = column
        bricks, floors[column] = bricks + stacked, stacked / layers
        gap = max(gap, middle + swing - floors[column])
    return bricks, gap


@inlined
def _height(densities: np.ndarray, law: int, x: float) -> float:
    _, pieces, terms = densities.shape
    piece = min(int(x * pieces), pieces - 1)
    t, height = 2 * (x * pieces - piece) - 1, 0.0
    for k in range(terms):
        height = height * t + densities[law, uint64(piece), uint64(terms - 1 - k)]
    return height
