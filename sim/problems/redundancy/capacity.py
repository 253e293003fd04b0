"""The capacity of the channel from a coin's bias to its count in n tosses: the minimax redundancy."""

import functools
import math
from typing import NamedTuple

import numpy as np

from sim import info
from sim.problems.combinations import log_choose_all

LARGEST_N = 1024
_TOLERANCE = 2e-3  # nats
# Grid points per √n, evenly spaced in arcsin √θ.
_INPUTS, _CHECKED = 3, 40


class Solution(NamedTuple):
    lower: float
    upper: float  # on the code's redundancy at every bias
    biases: np.ndarray
    prior: np.ndarray
    code: np.ndarray  # by the first symbol's count: the code length, and then the next symbol's law


def out_of_reach(K: int, n: int) -> str | None:
    return None if K == 2 and n <= LARGEST_N else f"the capacity is computed for K = 2 and n <= {LARGEST_N}"


@functools.lru_cache(maxsize=LARGEST_N)
def solved(n: int) -> Solution:
    """Blahut-Arimoto on a grid of biases. Any prior gives a lower bound, and any code an upper one."""
    biases = _grid(_INPUTS * math.sqrt(n) + 30)
    channel = _binomial_rows(biases, n)
    found = info.capacity(channel, tolerance=_TOLERANCE)
    output = found.input @ channel
    lengths = log_choose_all(n) - np.log(output)
    following = (found.input * np.array([biases, 1 - biases])) @ channel / output
    code = np.column_stack([lengths, following.T])
    return Solution(found.lower, _worst_redundancy(lengths, n), biases, found.input, code)


def redundancy_at(bias: float, n: int) -> float:
    mean_length = _binomial_rows(np.array([bias]), n)[0] @ solved(n).code[:, 0]
    return float(mean_length - n * info.binary_entropy(bias))


def _worst_redundancy(lengths: np.ndarray, n: int) -> float:
    """A bound over all of [0, 1] on a mixture's mean length less n h(θ).

    A mixture's lengths are concave in the count, so their mean is concave in θ, and lies below its tangent
    at a cell's middle. That tangent less n h(θ) is convex, so it is largest at one of the cell's ends.
    """
    ends = _grid(_CHECKED * math.sqrt(n) + 100)
    middles = (ends[1:] + ends[:-1]) / 2
    steps = np.diff(lengths)
    start, step = (_binomial_rows(middles, n - 1) @ np.column_stack([lengths[:-1], steps])).T
    sides = np.array([ends[:-1], ends[1:]])
    tangents = start + middles * step + n * step * (sides - middles)
    return float((tangents - n * info.binary_entropy(sides)).max())


def _grid(cells: float) -> np.ndarray:
    return np.sin(np.linspace(0, math.pi / 2, 2 * math.ceil(cells / 2) + 1)) ** 2


def _binomial_rows(biases: np.ndarray, n: int) -> np.ndarray:
    counts = np.arange(n + 1.0)
    logs = np.log(np.maximum([biases, 1 - biases], 1e-300)).T @ np.array([counts, n - counts])
    logs += log_choose_all(n)
    # Denormal numbers would slow every product that follows.
    return np.exp(logs, out=np.zeros_like(logs), where=logs > -200)
