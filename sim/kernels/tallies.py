"""The passes over a chunk's losses that make its tally."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True, fastmath={"reassoc"})
def moments(losses: np.ndarray) -> tuple[float, float, float, int, int]:
    """The mean, the sums of squared and cubed deviations, and how many losses are non-zero and one."""
    origin = losses[0]  # so that a constant loss has exactly that mean and no spread
    total, nonzero, ones = 0.0, 0, 0
    for index in range(losses.size):
        total += losses[index] - origin
        nonzero += losses[index] != 0.0
        ones += losses[index] == 1.0
    mean = origin + total / losses.size
    squares, cubes = 0.0, 0.0
    for index in range(losses.size):
        deviation = losses[index] - mean
        squares += deviation * deviation
        cubes += deviation * deviation * deviation
    return mean, squares, cubes, nonzero, ones


@numba.njit(nogil=True, cache=True)
def largest(losses: np.ndarray, count: int) -> np.ndarray:
    """The `count` largest losses, in falling order."""
    top = np.full(min(count, losses.size), -np.inf)
    floor = top[-1] if top.size else np.inf
    for index in range(losses.size):
        loss = losses[index]
        if loss > floor:
            place = top.size - 1
            while place > 0 and top[place - 1] < loss:
                top[place] = top[place - 1]
                place -= 1
            top[place] = loss
            floor = top[-1]
    return top


@numba.njit(nogil=True, cache=True)
def group_sums(losses: np.ndarray, first: int, groups: int) -> np.ndarray:
    """Sums of the losses by replicate number modulo `groups`, where the first loss has number `first`."""
    sums = np.zeros(groups)
    for start in range(0, losses.size, groups):
        row = losses[start : start + groups]
        for index in range(row.size):
            sums[index] += row[index]
    turned = np.empty(groups)
    for index in range(groups):
        turned[(first + index) % groups] = sums[index]
    return turned
