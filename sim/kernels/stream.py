"""The compiled loops behind `draws`, with NumPy's SFC64 step inlined so that its state stays in registers.

Each function that draws takes the state and returns the new one. They call each other, so they share a file.
"""

import math

import numba
import numpy as np
from numba.np.random import _constants as ziggurat
from numpy import int64, uint64

State = tuple[uint64, uint64, uint64, uint64]

kernel = numba.njit(nogil=True, cache=True, error_model="numpy")
inlined = numba.njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
inner = numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)

# Indexed by the layer and the sign bit together, which saves an unpredictable branch.
SIGNED_WIDTH = np.concatenate([ziggurat.wi_double, -ziggurat.wi_double])
CORE = ziggurat.ki_double.astype(int64)
HEIGHT = ziggurat.fi_double
TAIL_START, TAIL_SCALE = ziggurat.ziggurat_nor_r, ziggurat.ziggurat_nor_inv_r


@inlined
def _word(state: State) -> tuple[uint64, State]:
    a, b, c, counter = state
    word = a + b + counter
    turned = (c << uint64(24)) | (c >> uint64(40))
    return word, (b ^ (b >> uint64(11)), c + (c << uint64(3)), turned + word, counter + uint64(1))


@inlined
def _uniform(state: State) -> tuple[float, State]:
    word, state = _word(state)
    return float(int64(word >> uint64(11))) * 2.0**-53, state


@inlined
def _standard_normal(state: State) -> tuple[float, State]:
    """NumPy's ziggurat (Marsaglia and Tsang), word for word of the stream."""
    while True:
        word, state = _word(state)
        layer = int64(word & uint64(0xFF))
        magnitude = int64((word >> uint64(9)) & uint64(2**52 - 1))
        z = magnitude * SIGNED_WIDTH[word & uint64(0x1FF)]
        if magnitude < CORE[layer]:
            return z, state
        while layer == 0:
            u, state = _uniform(state)
            v, state = _uniform(state)
            excess = -TAIL_SCALE * math.log1p(-u)
            if -2 * math.log1p(-v) > excess * excess:
                return (-(TAIL_START + excess) if magnitude & 0x100 else TAIL_START + excess), state
        u, state = _uniform(state)
        if (HEIGHT[layer - 1] - HEIGHT[layer]) * u + HEIGHT[layer] < math.exp(-0.5 * z * z):
            return z, state


@kernel
def normals(words: np.ndarray, out: np.ndarray, mean: np.ndarray, scale: float) -> None:
    """Fill `out`, going round `mean` as often as it takes."""
    state = words[0], words[1], words[2], words[3]
    place = uint64(0)
    for index in range(out.size):
        z, state = _standard_normal(state)
        out[index] = mean[place] + scale * z
        place += uint64(1)
        if place == uint64(mean.size):
            place = uint64(0)
    words[0], words[1], words[2], words[3] = state
