"""From a spec's parameters to the source of the observations, and to the event in question."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.errors import UsageError
from sim.problems.grouped import grouped
from sim.problems.large_deviations import chain, finite
from sim.problems.large_deviations.named import Exponential, Normal, Poisson, Source

Vector = tuple[float, ...]

READS = {
    "normal": ("mu", "sigma"),
    "exponential": ("mu",),
    "poisson": ("mu",),
    "bernoulli": ("mu",),
    "finite": ("p", "values", "p0"),
    "chain": ("transitions", "flip", "values"),
}


@lru_cache(maxsize=256)
def source_of(
    law: str | None = None,
    mu: float | None = None,
    sigma: float | None = None,
    p: Vector | None = None,
    values: Vector | None = None,
    transitions: chain.Matrix | None = None,
    flip: float | None = None,
    p0: Vector | None = None,
) -> Source:
    given = [name for name, value in locals().items() if value is not None and name != "law"]
    law = law or ("chain" if transitions or flip else "finite" if p else None)
    if law is None:
        raise UsageError("say what is drawn: give law, or p, or a chain's transitions or flip")
    for name in given:
        if name not in READS[law]:
            raise UsageError(f"the law {law} has no parameter {name}. It reads: {', '.join(READS[law])}")
    if law == "chain":
        return _chain(transitions, flip, values)
    if law == "finite":
        return _finite(p, values, p0)
    if law == "normal":
        return Normal(mu or 0.0, sigma or 1.0)
    if mu is not None and not 1e-100 <= mu < (1 if law == "bernoulli" else math.inf):
        raise UsageError(f"the law {law} cannot have the mean mu = {mu:g}")
    if law == "bernoulli":
        return _finite((1 - (mu or 0.5), mu or 0.5), None, None)
    return (Poisson if law == "poisson" else Exponential)(mu or 1.0)


def _chain(transitions: chain.Matrix | None, flip: float | None, values: Vector | None) -> Source:
    if flip is not None and transitions is None:
        transitions = ((1 - flip, flip), (flip, 1 - flip))
    elif flip is not None or transitions is None:
        raise UsageError("a chain needs either transitions or flip")
    matrix, stationary = chain.checked(transitions)
    marginal = _finite(tuple(stationary), values, None)
    return chain.Chain(marginal.mean, marginal.p, marginal.values, matrix)


def _finite(p: Vector | None, values: Vector | None, p0: Vector | None) -> finite.Finite:
    if p is None:
        raise UsageError("the law finite needs its probabilities p")
    if p0:
        if values:
            raise UsageError("with p0 the values are log(p0/p), so give no others")
        if len(p0) != len(p) or min(*p, *p0) <= 0:
            raise UsageError("p0 and p must have the same length, and no zeros")
        if p0 == p:
            raise UsageError("p0 and p are the same law, so there is nothing to test")
        values = tuple(
            math.log1p((a - b) / b) if 2 * a > b else math.log(a / b) for a, b in zip(p0, p, strict=True)
        )
    values = values or tuple(map(float, range(len(p))))
    if len(values) != len(p):
        raise UsageError(f"there are {len(p)} states, but {len(values)} values")
    p, values = zip(
        *((chance, value) for chance, value in zip(p, values, strict=True) if chance), strict=True
    )
    if max(values) - min(values) <= 1e-3 * max(map(abs, values)) or max(values) - min(values) < 1e-100:
        raise UsageError(
            "the values must differ by more than a thousandth of their size: subtract a constant"
        )
    return finite.Finite(math.fsum(np.multiply(p, values)), p, values)


class Event(NamedTuple):
    """The mean is at least `low`. Means from `low` up to `high` are ties, which a test accepts by `share`."""

    source: Source
    n: int
    low: float
    high: float
    share: float = 1.0

    def log_chernoff(self) -> float:
        return _log_chernoff(self.source, self.n, self.low) if self.low > self.source.mean else 0.0

    def tilt(self) -> float:
        return self.source.tilt(self.n, self.low) if self.low > self.source.mean else 0.0


@lru_cache(maxsize=4096)
def _log_chernoff(source: Source, n: int, x: float) -> float:
    return source.log_chernoff(n, x)


def event_at(
    source: Source, n: int, x: float | None = None, p0: Vector | None = None, alpha: float = 0.05
) -> Event:
    if p0:
        assert isinstance(source, finite.Finite)
        if x is not None:
            raise UsageError("with p0 the threshold follows from the level alpha, so give no x")
        return _acceptance(source, n, p0, alpha)
    if x is None:
        raise UsageError("give x, the threshold for the mean")
    return Event(source, n, x - source.slack(x), x + source.slack(x))


event_of = grouped(source=source_of)(event_at)


@lru_cache(maxsize=4096)
def _acceptance(source: finite.Finite, n: int, p0: Vector, alpha: float) -> Event:
    """Where the Neyman-Pearson test of level exactly alpha accepts p0."""
    if finite.count_types(n, len(p0)) > finite.MOST_TYPES:
        raise UsageError(
            f"the test's critical value needs every table of counts, and n = {n} draws of {len(p0)} "
            f"symbols have more than {finite.MOST_TYPES:,}"
        )
    means, masses = finite.types(n, p0, source.values)
    order = np.argsort(means)
    means, below = means[order], np.concatenate([[0], np.cumsum(masses[order])])
    below /= below[-1]
    critical = float(means[np.searchsorted(below, alpha, side="right") - 1])
    low, high = critical - source.slack(critical), critical + source.slack(critical)
    before, through = below[np.searchsorted(means, [low, high])]
    return Event(source, n, low, high, float((through - alpha) / (through - before)))
