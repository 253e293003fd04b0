"""The compiled loops behind `draws`, with NumPy's SFC64 step inlined so that its state stays in registers.

Each function that draws takes the state and returns the new one. They call each other, so they share a file.
"""

import functools
import math

import numba
import numpy as np
from numba.np.random import _constants as ziggurat
from numpy import float64, int64, uint64

State = tuple[uint64, uint64, uint64, uint64]

kernel = numba.njit(nogil=True, cache=True, error_model="numpy")
private = functools.partial(numba.njit, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
inlined = private(forceinline=True)
fused = private(forceinline=True, fastmath={"contract"})

# Indexed by the layer and the sign bit together, which saves an unpredictable branch.
SIGNED_WIDTH = np.concatenate([ziggurat.wi_double, -ziggurat.wi_double])
CORE = ziggurat.ki_double.astype(int64)
HEIGHT = ziggurat.fi_double
EDGE = (ziggurat.wi_double * 2.0**52) ** 2 / 2
TAIL_START, TAIL_SCALE = ziggurat.ziggurat_nor_r, ziggurat.ziggurat_nor_inv_r

STRETCH = 2048  # normals
BLOCK = 256  # binomials in flight
GROUP = 4096  # counts being split at once, which then stay in the cache
LEAST_MEAN = 10  # below it, the rejection method's hat does not cover the law
SERIES_FROM = 16  # from here on, Stirling's series is right to rounding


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
def _candidate(word: uint64) -> tuple[float, bool]:
    """The ziggurat's proposal, and whether it lies in its layer's core, which accepts it."""
    magnitude = int64((word >> uint64(9)) & uint64(2**52 - 1))
    return magnitude * SIGNED_WIDTH[word & uint64(0x1FF)], magnitude < CORE[word & uint64(0xFF)]


@inlined
def _standard_normal(state: State) -> tuple[float, State]:
    """NumPy's ziggurat (Marsaglia and Tsang), word for word of the stream."""
    while True:
        word, state = _word(state)
        z, in_core = _candidate(word)
        if in_core:
            return z, state
        layer = int64(word & uint64(0xFF))
        while layer == 0:
            u, state = _uniform(state)
            v, state = _uniform(state)
            excess = -TAIL_SCALE * math.log1p(-u)
            if -2 * math.log1p(-v) > excess * excess:
                return (-(TAIL_START + excess) if word & uint64(1 << 17) else TAIL_START + excess), state
        u, state = _uniform(state)
        height = (HEIGHT[layer - 1] - HEIGHT[layer]) * u + HEIGHT[layer]
        # The density is HEIGHT[layer] e^t, 0 <= t < 1. As e^t is within t² of 1 + t, that mostly decides.
        t = EDGE[layer] - 0.5 * z * z
        density = HEIGHT[layer] * (1 + t)
        if abs(height - density) <= HEIGHT[layer] * t * t + 1e-12:
            density = math.exp(-0.5 * z * z)
        if height < density:
            return z, state


@inlined
def _fill_normal(state: State, out: np.ndarray) -> State:
    """The inner loop takes the 98.5% of draws that land in a core. It makes no call, so spills nothing."""
    index, size = uint64(0), uint64(out.size)
    while index < size:
        while index < size:
            word, after = _word(state)
            z, in_core = _candidate(word)
            if not in_core:
                break
            out[index], state = z, after
            index += uint64(1)
        if index < size:
            out[index], state = _standard_normal(state)
            index += uint64(1)
    return state


@kernel
def normals(words: np.ndarray, out: np.ndarray, mean: np.ndarray, scale: float) -> None:
    """Fill `out`, going round `mean` as often as it takes. A stretch is shifted while in the cache."""
    state = words[0], words[1], words[2], words[3]
    cycle = np.empty(mean.size * (1 + min(out.size, 256) // mean.size) if mean.size < 256 else 0)
    for index in range(cycle.size):  # a short mean is repeated, to give the loops some length
        cycle[index] = mean[index] if index < mean.size else cycle[index - mean.size]
    period = max(cycle.size, mean.size, 1)
    for turn in range(0, out.size, period):
        for start in range(0, min(period, out.size - turn), STRETCH):
            shifts = cycle if cycle.size else mean[start : start + STRETCH]
            stretch = out[turn + start : turn + start + shifts.size]
            state = _fill_normal(state, stretch)
            for index in range(stretch.size):
                stretch[index] = shifts[index] + scale * stretch[index]
    words[0], words[1], words[2], words[3] = state


@kernel
def uniforms(words: np.ndarray, out: np.ndarray) -> None:
    state = words[0], words[1], words[2], words[3]
    for index in range(out.size):
        out[index], state = _uniform(state)
    words[0], words[1], words[2], words[3] = state


@kernel
def gammas(words: np.ndarray, out: np.ndarray, shape: float, scale: float) -> None:
    """Marsaglia and Tsang's method, for shape >= 1, with a squeeze that tightens as the shape grows.

    It keeps d(1 + y)³ with log chance -3d ∫ t³/(1 + t) dt from 0 to y, which is >= -3d y⁴/(4 min(1, 1 + y)).
    """
    state = words[0], words[1], words[2], words[3]
    d = shape - 1 / 3
    spread, index = 1 / math.sqrt(9 * d), uint64(0)
    while index < uint64(out.size):
        z, state = _standard_normal(state)
        u, state = _uniform(state)
        y = spread * z
        if u * (1 + (y - abs(y)) / 2) > 0.75 * d * y**4 or (
            y > -1 and math.log1p(-u) < 3 * d * (math.log1p(y) - y + y**2 / 2 - y**3 / 3)
        ):
            out[index] = scale * d * (1 + y) ** 3
            index += uint64(1)
    words[0], words[1], words[2], words[3] = state


@fused
def _log_ratio(a: float, b: float) -> float:
    """log(a/b) for a, b > 0, accurate near 1 too. Unlike a call to the C library, it can be vectorised."""
    b_bits = float64(b).view(int64)
    doublings = (float64(a).view(int64) - b_bits + 2**51) >> 52
    near = int64(b_bits + (doublings << 52)).view(float64)
    s = (a - near) / (a + near)
    series = 0.0
    for odd in range(21, 0, -2):
        series = series * (s * s) + 2 / odd
    return doublings * math.log(2) + s * series


@fused
def _stirling(x: float) -> float:
    """Stirling's series for log Gamma(x) - (x - 1/2) log x + x - log(2 pi)/2."""
    r = 1 / x
    s = r * r
    return r * (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s * (1 / 1188)))))


# What the series misses of log k!, by k.
SERIES_ERROR = np.array(
    [
        math.lgamma(x) - (x - 0.5) * math.log(x) + x - math.log(2 * math.pi) / 2 - _stirling.py_func(x)
        for x in range(1, SERIES_FROM + 1)
    ]
    + [0.0]
)


@fused
def _propose(n: float, p: float, u: float, v: float) -> tuple[float, float]:
    """One try of Hörmann's transformed rejection (BTRS), for p <= 1/2 and np >= 10, with no branch.

    Returns a count and the log margin by which it is accepted, short of `SERIES_ERROR`.
    """
    spread = math.sqrt(n * p * (1 - p))
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * p
    edge = 0.5 - abs(u - 0.5)
    mode = np.floor((n + 1) * p)
    k = mode + np.floor((2 * a / edge + b) * (u - 0.5) + (n * p - mode + 0.5))
    log_hat = _log_ratio((1 - v) * (2.83 * b + 5.1) * spread * edge * edge, b * (a + b * edge * edge))
    log_law = (
        (mode + 0.5) * _log_ratio(mode + 1, k + 1)
        + (n - mode + 0.5) * _log_ratio(n - mode + 1, n - k + 1)
        + (k - mode) * _log_ratio((n - k + 1) * p, (k + 1) * (1 - p))
        + (_stirling(mode + 1) + _stirling(n - mode + 1) - _stirling(k + 1) - _stirling(n - k + 1))
    )
    return k, log_law - log_hat


@inlined
def _small_binomial(state: State, n: float, p: float) -> tuple[float, State]:
    """For np < 10: the trials themselves if they are few, or else inversion."""
    k = 0.0
    if n < 2 * LEAST_MEAN:
        for _ in range(int(n)):
            u, state = _uniform(state)
            k += u < p
        return k, state
    odds, none = p / (1 - p), math.exp(n * math.log1p(-p))
    while True:
        u, state = _uniform(state)
        k, mass = 0.0, none
        while u >= mass > 0:
            u -= mass
            k += 1
            mass *= odds * (n - k + 1) / k
        if mass > 0:  # else rounding left u above the whole law
            return k, state


@private
def _binomials(state: State, n: np.ndarray, p: np.ndarray, out: np.ndarray, work: np.ndarray) -> State:
    """Fill `out`. A block of tries is judged in vector registers, and the rejected wait for the next."""
    trials, chance, u, v = work[:BLOCK], work[BLOCK : 2 * BLOCK], work[2 * BLOCK :], work[3 * BLOCK :]
    owner = work[4 * BLOCK :].view(uint64)
    waiting, index = uint64(0), uint64(0)
    while waiting or index < out.size:
        while waiting < BLOCK and index < out.size:
            lesser = min(p[index], 1 - p[index])
            if n[index] * lesser >= LEAST_MEAN:
                trials[waiting], chance[waiting], owner[waiting] = n[index], lesser, index
                waiting += uint64(1)
            else:
                k, state = _small_binomial(state, n[index], lesser)
                out[index] = k
            index += uint64(1)
        tries, waiting = int64(waiting), uint64(0)
        for lane in range(tries):
            u[lane], state = _uniform(state)
            v[lane], state = _uniform(state)
        for lane in range(tries):
            u[lane], v[lane] = _propose(trials[lane], chance[lane], u[lane], v[lane])
        for lane in range(tries):
            k, margin, rest = u[lane], v[lane], trials[lane] - u[lane]
            if min(k, rest) < SERIES_FROM:
                if min(k, rest) < 0:
                    margin = -1.0
                else:
                    margin -= SERIES_ERROR[int(min(k, SERIES_FROM))]
                    margin -= SERIES_ERROR[int(min(rest, SERIES_FROM))]
            out[owner[lane]] = k
            trials[waiting], chance[waiting], owner[waiting] = trials[lane], chance[lane], owner[lane]
            waiting += uint64(not margin >= 0)
    for place in range(out.size):
        out[place] = n[place] - out[place] if p[place] > 0.5 else out[place]
    return state


@kernel
def binomials(words: np.ndarray, out: np.ndarray, n: np.ndarray, p: np.ndarray) -> None:
    state = words[0], words[1], words[2], words[3]
    words[0], words[1], words[2], words[3] = _binomials(state, n, p, out, np.empty(5 * BLOCK))


@kernel
def multinomials_by_halves(words: np.ndarray, out: np.ndarray, n: int, p: np.ndarray) -> None:
    """Fold the alphabet in half until one symbol holds all n, then unfold it with one binomial a pair."""
    state = words[0], words[1], words[2], words[3]
    size, symbols = out.shape
    folds = 0
    while 1 << folds < symbols:
        folds += 1
    group = min(max(GROUP // symbols, 1), size)
    # Both hold a symbol's rows side by side, so that each fold is one run of independent binomials.
    mass, counts, work = np.empty(symbols * group), np.empty(symbols * group), np.empty(5 * BLOCK)
    for first in range(0, size, max(group, 1)):
        rows = min(group, size - first)
        for row in range(rows):
            law = uint64(first + row if len(p) > 1 else 0)
            for symbol in range(symbols):
                mass[uint64(symbol * rows + row)] = p[law, symbol]
        for fold in range(folds):
            start, stop = _folded_part(symbols, fold, rows)
            share = mass[start:stop]
            for place in range(share.size):
                mass[place] += share[place]
                share[place] = share[place] / mass[place] if share[place] > 0 else 0.0
        for row in range(rows):
            counts[row] = n
        for fold in range(folds - 1, -1, -1):
            start, stop = _folded_part(symbols, fold, rows)
            moved = counts[start:stop]
            state = _binomials(state, counts, mass[start:stop], moved, work)
            for place in range(moved.size):
                counts[place] -= moved[place]
        for row in range(rows):
            for symbol in range(symbols):
                out[uint64(first + row), symbol] = counts[uint64(symbol * rows + row)]
    words[0], words[1], words[2], words[3] = state


@inlined
def _folded_part(symbols: int, fold: int, rows: int) -> tuple[int, int]:
    width = ((symbols - 1) >> fold) + 1
    return (width + 1) // 2 * rows, width * rows


@inlined
def _look_up(state: State, cells: np.ndarray, start: uint64, mask: uint64) -> tuple[uint64, State]:
    word, state = _word(state)
    cell = cells[start + (word & mask)]
    return (word if (word | mask) < cell else cell) & mask, state


@kernel
def multinomials_by_tables(
    words: np.ndarray, out: np.ndarray, n: int, symbols: np.ndarray, counts: np.ndarray, places: np.ndarray
) -> None:
    """Poisson counts, redrawn while their total is over n, then single draws up to n.

    Given their total, independent Poisson counts are multinomial, so the result is exact whatever the total.
    """
    state = words[0], words[1], words[2], words[3]
    for row in range(len(out)):
        total = n + 1
        while total > n:
            total = 0
            for symbol in range(len(places)):
                count, state = _look_up(state, counts, places[symbol, 0], places[symbol, 1])
                out[row, symbol] = count + places[symbol, 2]
                total += out[row, symbol]
        for symbol in range(len(places), out.shape[1]):
            out[row, uint64(symbol)] = 0
        for _ in range(n - total):
            drawn, state = _look_up(state, symbols, uint64(0), uint64(symbols.size - 1))
            out[row, drawn] += 1
    words[0], words[1], words[2], words[3] = state


@kernel
def pairs_by_table(
    words: np.ndarray, out: np.ndarray, n: int, rarer: int, counts: np.ndarray, places: np.ndarray
) -> None:
    state = words[0], words[1], words[2], words[3]
    mask, first = places[0, 1], places[0, 2]
    for row in range(len(out)):
        cell, state = _look_up(state, counts, uint64(0), mask)
        count = int64(first + cell)
        out[row, 0], out[row, 1] = (n - count, count) if rarer else (count, n - count)
    words[0], words[1], words[2], words[3] = state


@kernel
def categoricals(words: np.ndarray, out: np.ndarray, tables: np.ndarray) -> None:
    state = words[0], words[1], words[2], words[3]
    cells, width = tables.reshape(-1), tables.shape[1]
    for row in range(len(out)):
        start = uint64(row * width if len(tables) > 1 else 0)
        for place in range(out.shape[1]):
            out[row, place], state = _look_up(state, cells, start, uint64(width - 1))
    words[0], words[1], words[2], words[3] = state


@kernel
def values_by_table(words: np.ndarray, out: np.ndarray, cells: np.ndarray, values: np.ndarray) -> None:
    state = words[0], words[1], words[2], words[3]
    for index in range(out.size):
        cell, state = _look_up(state, cells, uint64(0), uint64(cells.size - 1))
        out[index] = values[cell]
    words[0], words[1], words[2], words[3] = state
