"""A stationary, reversible Markov chain on finitely many states, observed through a value for each state."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from sim import kernels
from sim.bounds.search import maximise
from sim.errors import UsageError
from sim.model import Absent
from sim.problems.large_deviations import halving
from sim.problems.large_deviations.finite import Finite

Matrix = tuple[tuple[float, ...], ...]

MOST_STATES = 100
_MOST_CELLS = 10**7  # steps times states
_MOST_HALVED = 12  # states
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
        return float(_tables(self, n, t).log_total[0]) + n * t * (max(self.values) - self.mean)

    def draw(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        path = np.empty((size, n), np.uint8)
        self._walk(rng, size, n, t, path)
        return np.array(self.values)[path]

    def draw_means(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        if self._halves(n):
            return self._means(halving.visits(rng, size, n - 1, _tables(self, n, t)), n)
        return self._means(self._walk(rng, size, n, t, np.empty((0, 0), np.uint8)), n)

    def width(self, n: int) -> float:
        return 4 * len(self.p) ** 2 if self._halves(n) else len(self.p) + n / 256

    def too_long(self, n: int, raw: bool) -> str | None:
        if n * len(self.p) <= _MOST_CELLS or (not raw and len(self.p) <= _MOST_HALVED):
            return None
        needs = "raw data" if raw else f"more than {_MOST_HALVED} states"
        return (
            f"with {needs}, a chain is run step by step, so n times its states is at most {_MOST_CELLS:.0e}"
        )

    def _halves(self, n: int) -> bool:
        """Which of two exact methods is faster. A binomial takes about as long as twenty steps."""
        states = len(self.p)
        return states <= _MOST_HALVED and 20 * (states**3 - states) / 2 * n.bit_length() < n

    def _walk(self, rng: np.random.Generator, size: int, n: int, t: float, path: np.ndarray) -> np.ndarray:
        from sim.problems.large_deviations import loops

        current, visits = np.zeros(size, np.uint32), np.zeros((len(self.p), size), np.int32)
        tables, steps = (np.array(self.p), self.transitions, _look_ahead(self, n, t)), 2**16 // size + 1
        for first in range(0, n, steps):
            uniforms = kernels.draws.uniform(rng, (min(steps, n - first), size))
            loops.walk(uniforms, first, *tables, current, visits, path)
        return visits.T

    def doublings(self, n: int, t: np.ndarray) -> halving.Doublings:
        ends = np.sqrt(self.p) * np.exp(-t[:, None] * self.drops / 2)
        return halving.doublings(self._tilted_matrices(t), ends, n - 1)

    def _tilted_matrices(self, t: np.ndarray) -> np.ndarray:
        halves = np.exp(-t[:, None] * self.drops / 2)
        return halves[:, :, None] * self.symmetric * halves[:, None, :]

    def growth(self, t: np.ndarray, n: int | None) -> np.ndarray:
        log_root = np.log(np.linalg.eigvalsh(self._tilted_matrices(t))[:, -1])
        return log_root if n is None else (self._log_sum(t) + (n - 1) * log_root) / n

    def steepest(self) -> float:
        return 400 / self.drops.max()

    def transition_matrix(self) -> np.ndarray:
        return self.transitions


@lru_cache(maxsize=4096)
def _tilt(chain: Chain, n: int, x: float) -> float:
    """The saddle point of the sum of just n steps, which is far from the limit's if mixing is slow."""
    depth = max(chain.values) - x
    return maximise(
        lambda t: -t * n * depth - chain.doublings(n, t).log_total,
        1e-9 / chain.drops.max(),
        chain.steepest() / 4,
        log=True,
        points=9,
        rounds=10,
    )[0]


@lru_cache(maxsize=16)
def _tables(chain: Chain, n: int, t: float) -> halving.Doublings:
    return chain.doublings(n, np.array([t]))


@lru_cache(maxsize=4)
def _look_ahead(chain: Chain, n: int, t: float) -> np.ndarray:
    from sim.problems.large_deviations import loops

    return loops.look_ahead(chain.transitions, np.exp(-t * chain.drops), n)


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
        for j in sorted(set(np.flatnonzero(matrix[i]).tolist()) - logs.keys()):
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
    flows = (flows + flows.T) / 2  # what rounding left of an imbalance would build up over n steps
    law = flows.sum(axis=1)
    return flows / law[:, None], law
