"""Pairs of laws for n observations.

A pair's `score` of the data rises with the likelihood ratio. A `Rule` rejects above a cut, and at the cut
with some chance. Each pair finds the rules, and their exact errors.
"""

import bisect
import functools
import math
from typing import NamedTuple

import numpy as np
import scipy

from sim import info, kernels
from sim.info.divergences import Pair
from sim.problems import gaussian
from sim.problems.grouped import grouped

MOST_OUTCOMES = 50_000


class Rule(NamedTuple):
    cut: float
    chance: float = 0.0


class Divergences(NamedTuple):
    """Between the laws of the whole sample; each in the direction in which it is smaller."""

    kl: float
    log_affinity: float
    log_second_moment: float  # log(1 + χ²)


class Gaussians:
    width, tie, countable = 1, 0.0, True

    def __init__(self, n: int, delta: float, sigma: float) -> None:
        self.n, self.delta, self.sigma = n, delta, sigma
        self.noise = gaussian.standard_error(n, sigma)
        self.distance = delta / self.noise
        self.even_odds = Rule(delta / 2)

    def summary(self, rng: np.random.Generator, size: int, theta: np.ndarray) -> np.ndarray:
        return kernels.draws.normal(rng, size, self.delta * theta[:, None], self.noise)[:, 0]

    def observations(self, rng: np.random.Generator, size: int, theta: np.ndarray) -> np.ndarray:
        return gaussian.observations(rng, size, self.delta * theta[:, None], self.n, self.sigma)[:, :, 0]

    def summarise(self, data: np.ndarray) -> np.ndarray:
        return gaussian.summarise(data[:, :, None])[:, 0]

    def score(self, data: np.ndarray) -> np.ndarray:
        return data

    def at_level(self, level: float) -> Rule:
        return Rule(-float(scipy.special.ndtri(level)) * self.noise)

    def errors(self, rule: Rule) -> tuple[float, float]:
        cut = rule.cut / self.noise
        return float(scipy.special.ndtr(-cut)), float(scipy.special.ndtr(cut - self.distance))

    def divergences(self) -> Divergences:
        return Divergences(self.distance**2 / 2, -(self.distance**2) / 8, self.distance**2)


class FiniteLaws:
    """The score is the log likelihood ratio. Its law comes from listing the counts, if `countable`."""

    def __init__(self, n: int, p: tuple[float, ...], q: tuple[float, ...]) -> None:
        self.n, self.width = n, len(p)
        self.laws = np.array([p, q]) / np.sum([p, q], axis=1, keepdims=True)
        self.log_ratio = Pair.of_masses(*self.laws[::-1]).log_ratio
        # Scores this close differ only by rounding.
        self.tie = 1e-14 * n * np.abs(self.log_ratio[np.isfinite(self.log_ratio)]).max(initial=0.0)

    @property
    def even_odds(self) -> Rule:
        return Rule(0.0)

    @functools.cached_property
    def countable(self) -> bool:
        kinds = len(np.unique(self.log_ratio))
        return kinds <= 64 and math.comb(self.n + kinds - 1, kinds - 1) <= MOST_OUTCOMES

    def summary(self, rng: np.random.Generator, size: int, theta: np.ndarray) -> np.ndarray:
        return kernels.draws.multinomial(rng, size, self.n, self.laws[theta.astype(int)])

    def observations(self, rng: np.random.Generator, size: int, theta: np.ndarray) -> np.ndarray:
        return kernels.draws.categorical(rng, size, self.n, self.laws[theta.astype(int)])

    def summarise(self, data: np.ndarray) -> np.ndarray:
        from sim.problems.distribution_learning import summarise

        return summarise(data, self.width)

    def score(self, data: np.ndarray) -> np.ndarray:
        return _dot(data, self.log_ratio)

    def at_level(self, level: float) -> Rule:
        scores, null, _ = self._outcomes
        cut = scores[min(int(np.searchsorted(np.cumsum(null), level, "right")), len(scores) - 1)]
        return self._randomised(float(cut), level)

    def _randomised(self, cut: float, level: float) -> Rule:
        _, at, above = self._split(cut, 0)
        return Rule(cut, 1.0 if level >= min(above + at, 1) else max(level - above, 0) / (at or 1))

    def errors(self, rule: Rule) -> tuple[float, float]:
        (_, null_at, above), (below, other_at, _) = self._split(rule.cut, 0), self._split(rule.cut, 1)
        return above + rule.chance * null_at, below + (1 - rule.chance) * other_at

    def _split(self, cut: float, hypothesis: int) -> tuple[float, float, float]:
        """The chances that the score is below, at and above the cut."""
        scores, masses = self._outcomes[0], self._outcomes[1 + hypothesis]
        below, above = scores < cut - self.tie, scores > cut + self.tie
        return float(masses[below].sum()), float(masses[~(below | above)].sum()), float(masses[above].sum())

    @functools.cached_property
    def _outcomes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The scores in falling order, and their masses under each law. Equal ratios make one symbol."""
        ratios, kind = np.unique(self.log_ratio, return_inverse=True)
        counts = _compositions(self.n, len(ratios))
        log_ways = math.lgamma(self.n + 1) - scipy.special.gammaln(counts + 1).sum(axis=1)
        with np.errstate(divide="ignore"):
            masses = [np.exp(log_ways + _dot(counts, np.log(np.bincount(kind, law)))) for law in self.laws]
        scores = _dot(counts, ratios)
        order = np.argsort(-scores)
        return scores[order], masses[0][order], masses[1][order]

    def divergences(self) -> Divergences:
        laws, swapped = self.laws, self.laws[::-1]
        h2, affinity = float(info.hellinger_squared(*laws)), np.sqrt(laws).prod(axis=0).sum()
        log_affinity = math.log1p(-h2) if h2 < 0.5 else math.log(affinity) if affinity else -math.inf
        each = info.kl(laws, swapped).min(), log_affinity, math.log1p(info.chi2(laws, swapped).min())
        return Divergences(*(self.n * float(one) for one in each))


class Coins(FiniteLaws):
    """With two symbols, the score is the count of the one that the alternative favours, which is binomial."""

    countable = True

    def __init__(self, n: int, p: tuple[float, ...], q: tuple[float, ...]) -> None:
        super().__init__(n, p, q)
        self.tie, self.favoured = 0.0, int(self.log_ratio.argmax())

    @functools.cached_property
    def even_odds(self) -> Rule:
        rise, fall = self.log_ratio.max(), -self.log_ratio.min()
        if math.isinf(rise) or math.isinf(fall):
            return Rule(0 if math.isinf(rise) else self.n - 1)
        return Rule(math.floor(self.n * fall / (rise + fall)) if rise > 0 else self.n)

    def score(self, data: np.ndarray) -> np.ndarray:
        return data[:, self.favoured]

    def at_level(self, level: float) -> Rule:
        cut = bisect.bisect_left(range(self.n), True, key=lambda cut: self._split(cut, 0)[2] <= level)
        return self._randomised(cut, level)

    def _split(self, cut: float, hypothesis: int) -> tuple[float, float, float]:
        n, chance = self.n, self.laws[hypothesis, self.favoured]
        below = float(scipy.special.betaincc(cut, n - cut + 1, chance)) if cut > 0 else 0.0
        above = float(scipy.special.betainc(cut + 1, n - cut, chance)) if cut < n else 0.0
        # The difference of two small tails keeps the digits that 1 - below - above would lose.
        if below < above:
            return below, float(scipy.special.betaincc(cut + 1, n - cut, chance)) - below, above
        from_cut = float(scipy.special.betainc(cut, n - cut + 1, chance)) if cut > 0 else 1.0
        return below, from_cut - above, above


def _dot(counts: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """counts @ logs, where a count of 0 cancels an infinite log."""
    finite = np.isfinite(logs)
    total = np.einsum("ij,j->i", counts, np.where(finite, logs, 0.0))
    for symbol in np.flatnonzero(~finite):
        total[counts[:, symbol] > 0] = logs[symbol]
    return total


def _compositions(n: int, parts: int) -> np.ndarray:
    """Every way to write n as an ordered sum of whole numbers, one to a row."""
    counts = np.full((1, 1), n)
    for _ in range(parts - 1):
        choices = counts[:, -1] + 1
        counts = np.repeat(counts, choices, axis=0)
        moved = np.arange(len(counts)) - np.repeat(np.cumsum(choices) - choices, choices)
        counts = np.column_stack([counts[:, :-1], counts[:, -1] - moved, moved])
    return counts


Laws = Gaussians | FiniteLaws


@functools.lru_cache(maxsize=64)
def pair_of(
    laws: str,
    n: int,
    sigma: float,
    p0: float,
    delta: float = 0.0,
    p: tuple[float, ...] = (),
    q: tuple[float, ...] = (),
) -> Laws:
    if laws == "gaussian":
        return Gaussians(n, float(delta), float(sigma))
    if laws == "bernoulli":
        p1 = min(p0 + delta, 1.0)
        p, q = (1 - p0, p0), (1 - p1, p1)
    return (Coins if len(p) == 2 else FiniteLaws)(n, p, q)


given_pair = grouped(pair=pair_of)
