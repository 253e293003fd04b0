"""Independent draws from a law on finitely many values."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import scipy

from sim import kernels
from sim.bounds.search import maximise
from sim.model import Absent
from sim.problems.large_deviations.named import Source

MOST_TYPES = 2_000_000
_MOST_STEPS = 2e8  # multiplications in the recursion for the law of a sum
_FINEST_LATTICE = 1000


@dataclass(frozen=True)
class Finite(Source):
    p: tuple[float, ...]  # all positive
    values: tuple[float, ...]

    @cached_property
    def drops(self) -> np.ndarray:
        """How far each value is below the largest. Tilts are taken of these, and so cannot overflow."""
        return max(self.values) - np.array(self.values)

    @cached_property
    def top_gap(self) -> float:
        return float(self.drops[self.drops > 0].min())

    def slack(self, x: float) -> float:
        return 2e-14 * max(map(abs, self.values))

    def exponent(self, x: float) -> float | Absent:
        if x > max(self.values):
            return math.inf
        t, exponent = _optimum(self, x, None)
        if t > 0.99 * self.steepest():
            return Absent("the best tilt is too steep for floating point")
        return (
            exponent if exponent > 1e-9 else Absent("x is so near the mean that rounding hides the exponent")
        )

    def log_chernoff(self, n: int, x: float) -> float:
        return -math.inf if x > max(self.values) else -n * max(_optimum(self, x, n)[1], 0)

    def tail(self, n: int, x: float) -> float | Absent:
        if len(self.p) == 2:
            needed = math.ceil(n * (x - min(self.values)) / self.drops.max())
            chance = self.p[int(self.drops.argmin())]
            return float(
                scipy.special.betainc(needed, n - needed + 1, chance) if 0 < needed <= n else needed <= 0
            )
        if count_types(n, len(self.p)) <= MOST_TYPES:
            means, masses = types(n, self.p, self.values)
            return float(masses[means >= x].sum())
        return self._lattice_tail(n, x)

    def tilt(self, n: int, x: float) -> float:
        # Half a step short of x, so that the tilt stays finite when x is the largest mean there can be.
        return _optimum(self, min(x, max(self.values)) - self.top_gap / (2 * n), n)[0]

    def log_mgf(self, n: int, t: float) -> float:
        return n * (float(self._log_sum(np.array([t]))[0]) + t * (max(self.values) - self.mean))

    def draw(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        return np.array(self.values)[kernels.draws.categorical(rng, size, n, self._tilted(t))]

    def draw_means(self, rng: np.random.Generator, size: int, n: int, t: float) -> np.ndarray:
        return self._means(kernels.draws.multinomial(rng, size, n, self._tilted(t)), n)

    def width(self, n: int) -> float:
        return len(self.p)

    def _means(self, counts: np.ndarray, n: int) -> np.ndarray:
        return counts.astype(float) @ (np.array(self.values) / n)

    def _tilted(self, t: float) -> np.ndarray:
        weights = self.p * np.exp(-t * self.drops)
        return weights[None] / weights.sum()

    def _log_sum(self, t: np.ndarray) -> np.ndarray:
        """log E exp(-t × drop), for one draw."""
        return np.log(np.exp(-t[:, None] * self.drops) @ self.p)

    def growth(self, t: np.ndarray, n: int | None) -> np.ndarray:
        """At least log E exp(-t × the sum of n drops) / n; for no n, its limit."""
        return self._log_sum(t)

    def steepest(self) -> float:
        return 800 / self.top_gap

    def transition_matrix(self) -> np.ndarray:
        return np.tile(self.p, (len(self.p), 1))

    def _lattice_tail(self, n: int, x: float) -> float | Absent:
        heights = (np.array(self.values) - min(self.values)) / self.drops.max()
        for span in range(1, _FINEST_LATTICE + 1):
            if (
                np.abs(heights - np.round(heights * span) / span).max() * self.drops.max()
                <= self.slack(x) / 8
            ):
                break
        else:
            return Absent("the values do not lie on a lattice, and their sum takes too many values")
        if (n * len(self.p)) ** 2 * span / 2 > _MOST_STEPS:
            return Absent("the exact law of the sum would take too long at this n")
        needed = math.ceil(n * span * (x - min(self.values)) / self.drops.max())
        steps = tuple(round(height * span) for height in heights)
        return float(_lattice_law(self, steps, n)[max(needed, 0) :].sum())


@lru_cache(maxsize=4096)
def _optimum(source: Finite, x: float, n: int | None) -> tuple[float, float]:
    """The best tilt, and the exponent that it proves."""
    depth = max(source.values) - x
    return maximise(
        lambda t: -t * depth - source.growth(t, n),
        1e-12 / source.drops.max(),
        source.steepest(),
        log=True,
        points=17,
        rounds=9,
    )


@lru_cache(maxsize=256)
def _lattice_law(source: Finite, steps: tuple[int, ...], n: int) -> np.ndarray:
    from sim.problems.large_deviations import loops

    return loops.law_of_sum(np.array(source.p), source.transition_matrix(), np.array(steps), n)


def count_types(n: int, symbols: int) -> int:
    return math.comb(n + symbols - 1, symbols - 1)


@lru_cache(maxsize=4)
def types(n: int, p: tuple[float, ...], values: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the probability of every table of counts."""
    log_factorials = scipy.special.gammaln(np.arange(n + 1) + 1)
    left, sums, logs = np.array([n]), np.zeros(1), log_factorials[-1:]
    done = []
    for index, (chance, value) in enumerate(zip(p, values, strict=True), 1):
        counts = left
        if index < len(p):
            parents = np.repeat(np.arange(left.size), left + 1)
            counts = np.arange(parents.size) - (np.cumsum(left + 1) - left - 1)[parents]
            left, sums, logs = left[parents], sums[parents], logs[parents]
        left, sums = left - counts, sums + counts * value
        logs = logs + counts * math.log(chance) - log_factorials[counts]
        done.append((sums[left == 0] / n, np.exp(logs[left == 0])))
        left, sums, logs = left[left > 0], sums[left > 0], logs[left > 0]
    means, masses = map(np.concatenate, zip(*done, strict=True))
    return means, masses
