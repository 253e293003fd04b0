"""Compiled loops over supports, which are (size, k) arrays of indices.

Indices are cast to unsigned before use, which spares Numba's test for negative ones.
"""

import numba
import numpy as np

Shares = tuple[float, float, float, float]

_MAGNITUDE = 2**63 - 1


@numba.njit(nogil=True, cache=True)
def subsets(uniforms: np.ndarray, d: int) -> np.ndarray:
    """A uniform subset for each row, by Floyd's algorithm."""
    size, k = uniforms.shape
    picks, taken_by = np.empty((size, k), np.int64), np.full(d, -1, np.int32)
    for row in range(size):
        for j in range(k):
            pick = int(uniforms[row, j] * (d - k + j + 1))
            picks[row, j] = d - k + j if taken_by[np.uint64(pick)] == row else pick
            taken_by[np.uint64(picks[row, j])] = row
    return picks


@numba.njit(nogil=True, cache=True)
def plant(noise: np.ndarray, support: np.ndarray, mu: float) -> None:
    """Add mu on each replicate's support to its observations; `noise` has shape (size, n, d)."""
    size, n, _ = noise.shape
    for j in range(support.shape[1]):
        for i in range(n):
            for row in range(size):
                noise[row, i, np.uint64(support[row, j])] += mu


@numba.njit(nogil=True, cache=True)
def tilt(
    data: np.ndarray, support: np.ndarray, uniforms: np.ndarray, shares: Shares, fall: float, rise: float
) -> None:
    """Lower one signal and raise one null, or not, in place. Each replicate takes three uniforms."""
    (size, n, d), k = data.shape, support.shape[1]
    plain, lowered, _, both = shares
    for row in range(size):
        component = uniforms[row, 0]
        down, up = (
            fall * (component < lowered + both),
            rise * ((lowered <= component) & (component < 1 - plain)),
        )
        signal, null = support[row, int(uniforms[row, 1] * k)], int(uniforms[row, 2] * (d - k))
        for j in range(k):
            null += support[row, j] <= null
        for i in range(n):
            data[row, i, np.uint64(signal)] -= down
            data[row, i, np.uint64(null)] += up


@numba.njit(nogil=True, cache=True, error_model="numpy")
def log_ratios(
    means: np.ndarray, support: np.ndarray, mu: float, error: float, fall: float, rise: float
) -> np.ndarray:
    """Each coordinate's log likelihood ratio for its own shift, which is given in standard errors."""
    out, flat = np.empty(means.size), means.reshape(-1)
    for place in range(out.size):
        out[place] = rise * (flat[place] * (1 / error) - rise / 2)
    for row in range(len(means)):
        for j in range(support.shape[1]):
            place = row * means.shape[1] + support[row, j]
            out[place] = fall * ((mu - flat[place]) / error - fall / 2)
    return out.reshape(means.shape)


@numba.njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc"})
def weights(ratios: np.ndarray, support: np.ndarray, shares: Shares) -> np.ndarray:
    """The true density over the mixture's, from each coordinate's likelihood ratio (overwritten)."""
    (size, d), k = ratios.shape, support.shape[1]
    plain, lowered, raised, both = shares
    signals, out = np.zeros(size), np.empty(size)
    for row in range(size):
        for j in range(k):
            signals[row] += ratios[row, np.uint64(support[row, j])] / k
            ratios[row, np.uint64(support[row, j])] = 0
    for row in range(size):
        total = 0.0
        for j in range(d):
            total += ratios[row, j]
        signal, null = signals[row], total / (d - k)
        joint = signal * null if min(signal, null) > 0 else 0.0  # the other may be infinite
        out[row] = 1 / (plain + lowered * signal + raised * null + both * joint)
    return out


@numba.njit(nogil=True, cache=True)
def argmax(bits: np.ndarray) -> np.ndarray:
    """The first largest entry of each row of floats, viewed as int64.

    Integer maxima compile to vector code with no branches to mispredict, and float maxima do not.
    """
    size, d = bits.shape
    best = np.empty(size, np.int64)
    # A constant width lets the compiler drop the inner loops, and work on several short rows at once.
    if d == 2:
        _argmax_rows(best, bits.reshape(-1), 2)
    elif d == 3:
        _argmax_rows(best, bits.reshape(-1), 3)
    else:
        _argmax_rows(best, bits.reshape(-1), d)
    return best


@numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _argmax_rows(best: np.ndarray, bits: np.ndarray, d: int) -> None:
    for row in range(best.size):
        top = -_MAGNITUDE - 1
        for j in range(d):
            top = max(top, _ordered(bits[np.uint64(row * d + j)]))
        top = _ordered(top)
        first = d
        for j in range(d):
            first = min(first, j if bits[np.uint64(row * d + j)] == top else d)
        best[row] = first


@numba.njit(inline="always")
def _ordered(bits: int) -> int:
    """An integer that sorts as the float with these bits does. The map is its own inverse."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


@numba.njit(nogil=True, cache=True)
def top(means: np.ndarray, cuts: np.ndarray, k: int) -> np.ndarray:
    """The places of each row's k largest entries, given the least of them."""
    size, d = means.shape
    out, places = np.empty((size, k), np.int64), np.zeros(d + 1, np.int64)
    for row in range(size):
        cut, found = cuts[row], np.uint64(0)
        for j in range(d):
            places[found] = j
            found += np.uint64(means[row, j] >= cut)
        spare, kept = np.int64(found) - k, 0
        for j in range(np.int64(found)):
            if spare > 0 and means[row, places[j]] == cut:
                spare -= 1
            elif kept < k:
                out[row, kept] = places[j]
                kept += 1
        for j in range(kept, k):  # only NaNs leave a gap, and the losses refuse this index
            out[row, j] = -1
    return out


@numba.njit(nogil=True, cache=True)
def index_distances(chosen: np.ndarray, support: np.ndarray, d: int, cap: int, out: np.ndarray) -> int:
    """Write the Hamming distances, up to `cap`. Return the first row that is no k-subset, or -1."""
    size, k = support.shape
    chosen_by = np.full(d, -1, np.int32)
    for row in range(size):
        for j in range(k):
            index = np.uint64(chosen[row, j])
            if index >= np.uint64(d) or chosen_by[index] == row:
                return row
            chosen_by[index] = row
        missed = 0
        for j in range(k):
            missed += chosen_by[np.uint64(support[row, j])] != row
        out[row] = min(2 * missed, cap)
    return -1


@numba.njit(nogil=True, cache=True)
def mask_distances(mask: np.ndarray, support: np.ndarray, cap: int, out: np.ndarray) -> None:
    """Write the Hamming distances, up to `cap`."""
    size, k = support.shape
    for row in range(size):
        distance = k
        for j in range(mask.shape[1]):
            distance += mask[row, j]
        for j in range(k):
            distance -= 2 * mask[row, np.uint64(support[row, j])]
        out[row] = min(distance, cap)
