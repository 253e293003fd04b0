"""The compiled loops of a finite Markov chain."""

import numba
import numpy as np
from numpy import uint64

kernel = numba.njit(nogil=True, cache=True, error_model="numpy")


@kernel
def look_ahead(transitions: np.ndarray, gains: np.ndarray, n: int) -> np.ndarray:
    """For each step and state, the expected product of the gains from there on, up to a factor a step."""
    states = gains.size
    ahead = np.empty((n, states))
    for step in range(n - 1, -1, -1):
        total = 0.0
        for state in range(states):
            later = 1.0 if step == n - 1 else 0.0
            if step < n - 1:
                for following in range(states):
                    later += transitions[state, following] * ahead[step + 1, following]
            ahead[step, state] = gains[state] * later
            total += ahead[step, state]
        for state in range(states):
            ahead[step, state] /= total
    return ahead


@kernel
def walk(
    uniforms: np.ndarray,
    first: int,
    start: np.ndarray,
    transitions: np.ndarray,
    ahead: np.ndarray,
    current: np.ndarray,
    visits: np.ndarray,
    path: np.ndarray,
) -> None:
    """Move tilted chains on from step `first`, a step for each row of uniforms, and count their visits.

    Chains lie on the last axis, to vectorise. Fill `path` too, if it has rows.
    """
    states, size = visits.shape
    cuts, found = np.empty((states, states)), np.empty(size, np.uint32)
    for step in range(first, first + len(uniforms)):
        for state in range(states):
            total = 0.0
            for following in range(states):
                chance = transitions[state, following] if step else start[following]
                total += chance * ahead[step, following]
                cuts[following, state] = total
            for following in range(states):
                cuts[following, state] /= total
        for row in range(size):
            found[row] = 0
        for following in range(states - 1):
            for row in range(size):
                found[row] += cuts[following, current[row]] <= uniforms[uint64(step - first), row]
        for row in range(size):
            current[row] = found[row]
            visits[found[row], row] += 1
        for row in range(len(path)):
            path[row, step] = current[row]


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
