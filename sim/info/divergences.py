"""Divergences between two probability vectors (on the last axis, broadcast) or two scipy.stats distributions.

Each is a sum of non-negative terms, so it keeps its relative accuracy when the laws are nearly equal.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sim.errors import UsageError
from sim.info.inputs import Unit, as_probabilities, in_unit
from sim.info.laws import (
    PANEL_NODES,
    is_discrete,
    is_distribution,
    log_density,
    quartile_gap,
    refined,
    tabulate,
)


class Pair(NamedTuple):
    """Two laws' masses and log(p/q), which stays accurate where p - q cancels or q underflows."""

    p: np.ndarray
    q: np.ndarray
    log_ratio: np.ndarray

    @classmethod
    def of_masses(cls, p: np.ndarray, q: np.ndarray) -> "Pair":
        with np.errstate(all="ignore"):
            ratio = np.where(np.abs(p - q) < q / 2, np.log1p((p - q) / q), np.log(p) - np.log(q))
        return cls(p, q, np.where(p == q, 0.0, ratio))

    @classmethod
    def of_logs(cls, log_p: np.ndarray, log_q: np.ndarray) -> "Pair":
        with np.errstate(invalid="ignore"):
            return cls(np.exp(log_p), np.exp(log_q), np.where(log_p == log_q, 0.0, log_p - log_q))

    def swapped(self) -> "Pair":
        return Pair(self.q, self.p, -self.log_ratio)

    def kl_terms(self) -> np.ndarray:
        """p log(p/q) - p + q. SciPy's `kl_div` is the same quantity, but cancels when p is near q."""
        p, q, r = self
        with np.errstate(all="ignore"):
            series = 1 / 2 - r * (1 / 6 - r * (1 / 24 - r * (1 / 120 - r * (1 / 720 - r / 5040))))
            far = np.where(r > -1, p * (r + np.expm1(-r)), p * (r - 1) + q)
            return np.where(p == 0, q, np.where(np.abs(r) < 0.01, p * r * r * series, far))

    def tv_terms(self) -> np.ndarray:
        return np.maximum(self.p, self.q) * -np.expm1(-np.abs(self.log_ratio)) / 2

    def hellinger_terms(self) -> np.ndarray:
        return np.maximum(self.p, self.q) * np.expm1(-np.abs(self.log_ratio) / 2) ** 2 / 2


def kl(p: Any, q: Any, unit: Unit = "nats") -> Any:
    """KL(p || q) = sum p log(p/q). It is infinite if p has mass where q has none."""
    return in_unit(_unbounded(p, q, lambda pair, _: pair.kl_terms()), unit)


def total_variation(p: Any, q: Any) -> Any:
    """Half the L1 distance: the largest difference between the two probabilities of an event."""
    return np.minimum(_pair(p, q).tv_terms().sum(axis=-1), 1.0)


def hellinger_squared(p: Any, q: Any) -> Any:
    """sum (sqrt p - sqrt q)^2 / 2 = 1 - affinity, in [0, 1]. Some books use twice this."""
    return np.minimum(_pair(p, q).hellinger_terms().sum(axis=-1), 1.0)


def chi2(p: Any, q: Any) -> Any:
    """chi2(p || q) = sum (p - q)^2 / q."""
    return _unbounded(p, q, _chi2_terms)


def jeffreys(p: Any, q: Any, unit: Unit = "nats") -> Any:
    """KL(p || q) + KL(q || p): the sum of the two, not their mean."""
    return kl(p, q, unit) + kl(q, p, unit)


def jensen_shannon(p: Any, q: Any, unit: Unit = "nats") -> Any:
    """The mean KL of p and q to (p + q)/2, at most 1 bit. SciPy's `jensenshannon` is its square root."""
    pair = _pair(p, q)
    middle = (pair.p + pair.q) / 2
    with np.errstate(over="ignore"):
        terms = sum(
            Pair(side.p, middle, -np.log1p(np.expm1(np.minimum(-side.log_ratio, 700)) / 2)).kl_terms()
            for side in (pair, pair.swapped())
        )
    return in_unit(np.minimum(np.sum(terms, axis=-1) / 2, np.log(2)), unit)


def _pair(p: Any, q: Any) -> Pair:
    if is_distribution(p) or is_distribution(q):
        return Pair.of_logs(*tabulate([p, q]).log_mass)
    p, q = as_probabilities(p, "p"), as_probabilities(q, "q")
    if p.shape[-1] != q.shape[-1]:
        raise UsageError(f"p has {p.shape[-1]} outcomes but q has {q.shape[-1]}")
    return Pair.of_masses(p, q)


def _chi2_terms(pair: Pair, log_p: np.ndarray) -> np.ndarray:
    """(p - q)^2 / q. It needs log p, since p^2/q can be large where p itself underflows."""
    r = pair.log_ratio
    with np.errstate(all="ignore"):
        return np.where(r > 0, np.exp(log_p + r) * np.expm1(-r) ** 2, pair.q * np.expm1(r) ** 2)


def _unbounded(p: Any, q: Any, terms_of: Callable[[Pair, np.ndarray], np.ndarray]) -> Any:
    """Sum a divergence that can be infinite, refusing where a table of two distributions cannot tell."""
    if not (is_distribution(p) or is_distribution(q)):
        pair = _pair(p, q)
        with np.errstate(divide="ignore"):
            return terms_of(pair, np.log(pair.p)).sum(axis=-1)
    table = tabulate([p, q])
    if _reaches_beyond(p, q):
        return np.float64(np.inf)
    outcomes, (log_p, log_q) = table.outcomes, table.log_mass
    terms = terms_of(Pair.of_logs(log_p, log_q), log_p)
    total = terms.sum()

    low, high = q.support()
    unmatched = outcomes[np.isinf(terms) & np.isinf(log_q)]
    inside = len(unmatched) and ((low <= unmatched) & (unmatched <= high)).all()
    if inside and log_q[np.isfinite(log_q)].min() < -500:
        raise UsageError("SciPy's log density of q underflows where p still has mass")

    if is_discrete(p):
        ends = np.array([terms[:PANEL_NODES].sum(), terms[-PANEL_NODES:].sum()])[np.isinf(p.support())]
    else:
        reached = np.isfinite(log_p).reshape(-1, PANEL_NODES).any(axis=1)
        ends = terms.reshape(-1, PANEL_NODES).sum(axis=1)[reached][[0, -1]]
    if (ends > 1e-6 * total).any():
        raise UsageError("this divergence does not converge in the tails; it may be infinite")
    if table.edges is None or total == np.inf:
        return total

    # The panels suit the densities, but the integrand is also singular where q alone vanishes.
    for _ in range(8):
        table = refined([p, q], table, terms)
        terms = terms_of(Pair.of_logs(*table.log_mass), table.log_mass[0])
        before, total = total, terms.sum()
        if total == np.inf or abs(total - before) <= 1e-6 * total + 1e-13 * np.sqrt(total):
            return total
    raise UsageError("this divergence does not converge where a density vanishes; it may be infinite")


def _reaches_beyond(p: Any, q: Any) -> bool:
    """Whether p has mass just past an end of q's support. However little, it makes a divergence infinite."""
    ends = np.array(q.support(), float)
    steps = 1.0 if is_discrete(q) else 1e-12 * (np.abs(ends) + quartile_gap(q))
    beyond = (ends + np.array([-1, 1]) * steps)[np.isfinite(ends)]
    return bool(beyond.size and (log_density(p, beyond) > -np.inf).any())
