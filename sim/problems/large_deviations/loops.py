"""The compiled loops of a finite Markov chain."""

import numpy as np
from numpy import uint64

from sim.kernels.stream import _uniform, kernel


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
    words: np.ndarray,
    start: np.ndarray,
    transitions: np.ndarray,
    ahead: np.ndarray,
    visits: np.ndarray,
    path: np.ndarray,
) -> None:
    """Run tilted chains side by side, and count their visits. Fill `path` too, if it has rows."""
    generator = words[0], words[1], words[2], words[3]
    size, states = visits.shape
    cuts, current = np.empty((states, states)), np.zeros(size, uint64)
    for step in range(len(ahead)):
        for state in range(states):
            total = 0.0
            for following in range(states):
                chance = transitions[state, following] if step else start[following]
                total += chance * ahead[step, following]
                cuts[state, following] = total
            for following in range(states):
                cuts[state, following] /= total
        for row in range(size):
            u, generator = _uniform(generator)
            last, found = current[row], uint64(0)
            for following in range(states - 1):
                found += uint64(cuts[last, following] <= u)
            current[row] = found
            visits[row, found] += 1
        for row in range(len(path)):
            path[row, step] = current[row]
    words[0], words[1], words[2], words[3] = generator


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
