"""A reversible chain's visit counts, exact in law, at a cost that grows only as log n.

A path has the weight ends[first] × the product of `step` along it × ends[last], for a symmetric `step`. Given
its states 2^k steps apart, the midpoints are independent, with a law that depends on their two neighbours
alone. So it is enough to count each unordered pair of neighbours, and to split these counts multinomially.
"""

from typing import NamedTuple

import numpy as np

from sim import kernels


class Doublings(NamedTuple):
    """Each array is known up to a factor, and has a leading axis for the tilts."""

    powers: list[np.ndarray]  # step^(2^k)
    futures: list[np.ndarray]  # the weight of the last (steps mod 2^k) steps, from each state
    start: np.ndarray  # the weight of each first state
    log_total: np.ndarray  # of all paths, with its factor


def doublings(step: np.ndarray, ends: np.ndarray, steps: int) -> Doublings:
    powers, futures = [], []
    power, future = step, ends[:, :, None]
    log_power = log_future = np.zeros(len(step))
    for k in range(steps.bit_length()):
        power, log_power = _scaled(power, log_power)
        powers.append(power)
        futures.append(future[:, :, 0])
        if steps >> k & 1:
            future, log_future = _scaled(power @ future, log_future + log_power)
        power, log_power = power @ power, 2 * log_power
    start = ends * future[:, :, 0]
    return Doublings(powers, futures, start, log_future + np.log(start.sum(axis=1)))


def _scaled(matrices: np.ndarray, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    largest = matrices.max(axis=(1, 2))
    return matrices / largest[:, None, None], logs + np.log(largest)


def visits(rng: np.random.Generator, size: int, steps: int, tables: Doublings) -> np.ndarray:
    """The counts of the steps + 1 states of each path, under the first tilt: shape (size, states)."""
    states, rows = tables.start.shape[1], np.arange(size)
    one, other = np.triu_indices(states)
    pair_of = np.empty((states, states), int)
    pair_of[one, other] = pair_of[other, one] = range(one.size)
    touches = np.eye(states)[:, one] + np.eye(states)[:, other]
    counts, pairs = np.zeros((states, size)), np.zeros((one.size, size))
    last = _choose(rng, tables.start, np.zeros(size, int))
    counts[last, rows] = 1
    for k in reversed(range(steps.bit_length())):
        power = tables.powers[k][0]
        if k + 1 < steps.bit_length():
            weights = power[one] * power[other]
            remaining = np.cumsum(weights[:, ::-1], axis=1)[:, ::-1]
            shares = np.divide(weights, remaining, out=np.zeros_like(weights), where=remaining > 0)
            left, pairs = pairs, np.zeros_like(pairs)
            for middle in range(states):
                taken = left
                if middle < states - 1:
                    taken = kernels.draws.binomial(rng, left, shares[:, middle, None]).astype(float)
                    left -= taken
                counts[middle] += taken.sum(axis=0)
                pairs[pair_of[middle]] += touches @ taken
        if steps >> k & 1:
            following = _choose(rng, power * tables.futures[k], last)
            pairs[pair_of[last, following], rows] += 1
            counts[following, rows] += 1
            last = following
    return counts.T


def _choose(rng: np.random.Generator, weights: np.ndarray, given: np.ndarray) -> np.ndarray:
    """A column for each of the `given` rows, in proportion to the weights."""
    cuts = np.cumsum(weights, axis=1).T
    point = kernels.draws.uniform(rng, given.size) * cuts[-1].take(given)
    return sum(cut.take(given) <= point for cut in cuts[:-1])  # type: ignore[return-value]
