"""Divergences between two probability vectors (on the last axis, broadcast) or two scipy.stats distributions.

Each is a sum of non-negative terms, so it keeps its relative accuracy when the laws are nearly equal.
"""

from typing import Any, NamedTuple

import numpy as np

from sim.errors import UsageError
from sim.info.inputs import Unit, as_probabilities, in_unit
from sim.info.laws import PANEL_NODES, is_distribution, tabulate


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

    def chi2_terms(self) -> np.ndarray:
        p, q, r = self
        with np.errstate(all="ignore"):
            above = np.where(p == 0, 0.0, np.exp(np.log(p) + r) * np.expm1(-r) ** 2)
            return np.where(r > 0, above, q * np.expm1(r) ** 2)


def kl(p: Any, q: Any, unit: Unit = "nats") -> Any:
    """KL(p || q) = sum p log(p/q). It is infinite if p has mass where q has none."""
    return in_unit(_total(_pair(p, q).kl_terms(), p), unit)


def total_variation(p: Any, q: Any) -> Any:
    """Half the L1 distance: the largest difference between the two probabilities of an event."""
    return np.minimum(_pair(p, q).tv_terms().sum(axis=-1), 1.0)


def hellinger_squared(p: Any, q: Any) -> Any:
    """sum (sqrt p - sqrt q)^2 / 2 = 1 - affinity, in [0, 1]. Some books use twice this."""
    return np.minimum(_pair(p, q).hellinger_terms().sum(axis=-1), 1.0)


def chi2(p: Any, q: Any) -> Any:
    """chi2(p || q) = sum (p - q)^2 / q."""
    return _total(_pair(p, q).chi2_terms(), p)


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


def _total(terms: np.ndarray, p: Any) -> Any:
    """Sum an unbounded divergence, unless the table of a distribution stops before the terms die out."""
    total = terms.sum(axis=-1)
    if is_distribution(p):
        outermost = np.array([terms[:PANEL_NODES].sum(), terms[-PANEL_NODES:].sum()])
        if (outermost[np.isinf(p.support())] > 1e-7 * total).any():
            raise UsageError("this divergence does not converge in the tails; it may be infinite")
    return total
