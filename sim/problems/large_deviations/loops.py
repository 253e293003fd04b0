"""The compiled loops of a finite Markov chain."""

import math

import numba
import numpy as np
from numpy import uint64

kernel = numba.njit(nogil=True, cache=True, error_model="numpy")


@kernel
def look_ahead(
    start: np.ndarray, transitions: np.ndarray, gains: np.ndarray, n: int
) -> tuple[np.ndarray, float]:
    """For each step and state, the expected product of the gains from there on, up to a factor a step.

    Also the log of the expected product over the whole path.
    """
    states = start.size
    ahead = np.empty((n, states))
    product, doublings = 1.0, 0
    for step in range(n - 1, -1, -1):
        total = 0.0
        for state in range(states):
            later = 1.0 if step == n - 1 else 0.0
            if step < n - 1:
                for following in range(states):
                    later += transitions[state, following] * ahead[step + 1, following]
            ahead[step, state] = gains[state] * later
            total += start[state] * ahead[step, state]
        for state in range(states):
            ahead[step, state] /= total
        product, more = math.frexp(product * total)
        doublings += more
    return ahead, math.log(product) + doublings * math.log(2)


@kernel
def walk(
    rng: np.random.Generator,
    size: int,
    start: np.ndarray,
    transitions: np.ndarray,
    ahead: np.ndarray,
    values: np.ndarray,
    path: np.ndarray,
) -> np.ndarray:
    """Run `size` tilted chains side by side, and count their visits. Fill `path` too, if it has rows."""
    n, states = ahead.shape
    padded = 2
    while padded < states:
        padded *= 2
    cuts = np.ones((states, padded))
    current, visits = np.zeros(size, uint64), np.zeros((size, states), np.int32)
    for step in range(n):
        for state in range(states):
            total = 0.0
            for following in range(states):
                total += (transitions[state, following] if step else start[following]) * ahead[
                    step, following
                ]
                cuts[state, following] = total
            for following in range(states):
                cuts[state, following] /= total
        for row in range(size):
            u, last, found, half = rng.random(), current[row], uint64(0), uint64(padded // 2)
            while half:
                found += half * uint64(cuts[last, found + half - uint64(1)] <= u)
                half >>= uint64(1)
            current[row] = found
            visits[row, found] += 1
        for row in range(len(path)):
            path[row, step] = values[current[row]]
    return visits


@kernel
def law_of_sum(start: np.ndarray, transitions: np.ndarray, steps: np.ndarray, n: int) -> np.ndarray:
    """The law of the sum of the whole numbers `steps[state]` over n states of the chain."""
    states, span = start.size, 0
    for state in range(states):
        span = max(span, steps[state])
    joint, moved = np.zeros((states, n * span + 1)), np.zeros((states, n * span + 1))
    for state in range(states):
        joint[state, steps[state]] = start[state]
    for done in range(1, n):
        reach = done * span + 1
        for state in range(states):
            into = moved[state, steps[state] :]
            for place in range(reach):
                into[place] = 0.0
            for last in range(states):
                chance, source = transitions[last, state], joint[last]
                for place in range(reach):
                    into[place] += chance * source[place]
            for place in range(reach):  # subnormal numbers are slow
                into[place] = into[place] if into[place] > 1e-305 else 0.0
        joint, moved = moved, joint
    law = np.zeros(n * span + 1)
    for state in range(states):
        for place in range(law.size):
            law[place] += joint[state, place]
    return law
