"""A stationary, reversible Markov chain on finitely many states, observed through a value for each state."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from sim.bounds.search import maximise
from sim.errors import UsageError
from sim.model import Absent
from sim.problems.large_deviations.finite import Finite

Matrix = tuple[tuple[float, ...], ...]

MOST_STATES = 100
MOST_CELLS = 10**7  # steps times states
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Chain(Finite):
    """`p` is the stationary law."""

    transitions: np.ndarray

    __eq__, __hash__ = object.__eq__, object.__hash__

    @cached_property
    def symmetric(self) -> np.ndarray:
        """By detailed balance, this is similar to the matrix of transitions."""
        return np.sqrt(self.transitions) * np.sqrt(self.transitions.T)

    def exponent(self, x: float) -> float | Absent:
        # In the long run, nothing beats going to and fro along the best edge.
        if x > np.add.outer(self.values, self.values)[self.transitions > 0].max() / 2:
            return math.inf
        return super().exponent(x)

    def tail(self, n: int, x: float) -> float | Absent:
        return self._lattice_tail(n, x)

    def tilt(self, n: int, x: float) -> float:
        return _tilt(self, n, min(x, max(self.values)) - self.top_gap / (2 * n))

    def log_mgf(self, n: int, t: float) -> float:
        return _look_ahead(self, n, t)[1] + n * t * (max(self.values) - self.mean)

    def draw(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        path = np.empty((size, n))
        self._walk(rng, size, n, t, path)
        return path

    def draw_means(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        return self._means(self._walk(rng, size, n, t, np.empty((0, 0))), n)

    def width(self, n: int) -> float:
        return len(self.p) + n / 256

    def _walk(self, rng: np.random.Generator, size: int, n: int, t: float, path: np.ndarray) -> np.ndarray:
        from sim.problems.large_deviations import loops

        ahead = _look_ahead(self, n, t)[0]
        return loops.walk(rng, size, np.array(self.p), self.transitions, ahead, np.array(self.values), path)

    def _tilted_matrices(self, t: np.ndarray) -> np.ndarray:
        halves = np.exp(-t[:, None] * self.drops / 2)
        return halves[:, :, None] * self.symmetric * halves[:, None, :]

    def _growth(self, t: np.ndarray, n: int | None) -> np.ndarray:
        log_root = np.log(np.linalg.eigvalsh(self._tilted_matrices(t))[:, -1])
        return log_root if n is None else (self._log_sum(t) + (n - 1) * log_root) / n

    def _steepest(self) -> float:
        return 400 / self.drops.max()

    def _transitions(self) -> np.ndarray:
        return self.transitions


@lru_cache(maxsize=4096)
def _tilt(chain: Chain, n: int, x: float) -> float:
    """The saddle point of the sum of just n steps, which is far from the limit's if mixing is slow."""
    depth = max(chain.values) - x

    def gain(t: np.ndarray) -> np.ndarray:
        ends = np.sqrt(chain.p) * np.exp(-t[:, None] * chain.drops / 2)
        power, log_power = chain._tilted_matrices(t), np.zeros(t.size)
        vector, log_vector = ends[:, :, None], np.zeros(t.size)
        for digit in reversed(f"{n - 1:b}"):
            power, log_power = _scaled(power, log_power)
            if digit == "1":
                vector, log_vector = _scaled(power @ vector, log_vector + log_power)
            power, log_power = power @ power, 2 * log_power
        return -t * n * depth - log_vector - np.log(np.sum(ends * vector[:, :, 0], axis=1))

    return maximise(gain, 1e-9 / chain.drops.max(), chain._steepest() / 4, log=True, points=9, rounds=7)[0]


def _scaled(matrices: np.ndarray, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    largest = matrices.max(axis=(1, 2))
    return matrices / largest[:, None, None], logs + np.log(largest)


@lru_cache(maxsize=4)
def _look_ahead(chain: Chain, n: int, t: float) -> tuple[np.ndarray, float]:
    from sim.problems.large_deviations import loops

    return loops.look_ahead(np.array(chain.p), chain.transitions, np.exp(-t * chain.drops), n)


def checked(transitions: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and its stationary law, if it is stochastic, irreducible and reversible."""
    matrix = np.array(transitions)
    states = len(matrix)
    if matrix.shape != (states, states):
        raise UsageError(f"transitions must be square, but has {states} rows of {matrix.shape[1]}")
    if states > MOST_STATES:
        raise UsageError(f"a chain can have at most {MOST_STATES} states, not {states}")
    for state, row in enumerate(matrix):
        if row.min() < 0 or abs(row.sum() - 1) > _ROUNDING:
            cause = "has a negative entry" if row.min() < 0 else f"adds up to {row.sum():.12g}, not 1"
            raise UsageError(f"transitions is not stochastic: the row of state {state} {cause}")
    matrix /= matrix.sum(axis=1, keepdims=True)
    for i, j in np.argwhere((matrix > 0) & (matrix.T == 0)):
        raise UsageError(f"the chain is not reversible: it moves from state {i} to {j}, but never back")
    logs = {0: 0.0}
    reached = [0]
    for i in reached:
        for j in sorted(set(np.flatnonzero(matrix[i])) - logs.keys()):
            logs[j] = logs[i] + math.log(matrix[i, j]) - math.log(matrix[j, i])
            reached.append(j)
    for j in sorted(set(range(states)) - logs.keys()):
        raise UsageError(f"the chain has no single stationary law: state {j} cannot be reached from state 0")
    law = np.exp(np.array([logs[j] for j in range(states)]) - max(logs.values()))
    law /= law.sum()
    if min(law.min(), matrix[matrix > 0].min()) < 1e-100:
        raise UsageError("a transition or a stationary probability of the chain is below 1e-100, but not 0")
    flows = law[:, None] * matrix
    for i, j in np.argwhere(flows > (1 + _ROUNDING) * flows.T):
        raise UsageError(
            f"the chain is not reversible: a cycle through states {i} and {j} is "
            f"{flows[i, j] / flows[j, i]:.10g} times as likely one way round as the other"
        )
    return matrix, law
