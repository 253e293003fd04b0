"""Losses between an estimated law q and the true law p."""

import numpy as np

from sim import kernels, losses
from sim.errors import ResultError
from sim.model import Loss


def _not_counts(estimate: np.ndarray) -> np.ndarray:
    """An estimate need not be a law, but integers that add up to more than 1 are a slip."""
    estimate = np.asarray(estimate)
    if estimate.dtype.kind in "iu" and (estimate.sum(axis=-1) > 1).any():
        raise ResultError("an estimate holds probabilities, and not counts")
    return estimate


def squared_error(estimate: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The sum of the squared errors of all entries."""
    return losses.squared_error(_not_counts(estimate), target)


def tv(estimate: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Total variation: half the L1 distance."""
    distances = losses.absolute_error(_not_counts(estimate), target)
    distances *= 0.5
    return distances


def tv_exceeds(estimate: np.ndarray, target: np.ndarray, eps: float) -> np.ndarray:
    """1 if TV >= eps, else 0. A tie counts, even if rounding puts it just below eps."""
    distances = tv(estimate, target)
    least = max(eps * (1 - 1e-10) - 1e-15, eps / 2)
    return np.where(np.isnan(distances), np.nan, distances >= least)


def kl(estimate: np.ndarray, target: np.ndarray) -> np.ndarray:
    """KL(p || q) in nats, as sum p log(p/q) - p + q, so that an estimate gains nothing by summing to over 1.

    It is infinite if q misses a symbol of p. An estimate with a negative entry counts as a failure.
    """
    from sim.problems.distribution_learning import loops

    return loops.kl(*map(kernels.arrays.frozen, losses.matched(_not_counts(estimate), target)))


def hellinger(estimate: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The squared Hellinger distance, sum (√q - √p)² / 2, which lies in [0, 1].

    An estimate with a negative entry counts as a failure.
    """
    with np.errstate(invalid="ignore"):
        return losses.squared_error(np.sqrt(_not_counts(estimate)), np.sqrt(target)) / 2


LOSSES = {
    "tv": Loss(tv, r"$\mathbb{E}\,\mathrm{TV}(\hat p, p)$", maximum=1.0),
    "tv_exceeds": Loss(
        tv_exceeds,
        r"$\mathbb{P}(\mathrm{TV}(\hat p, p) \geq \varepsilon)$",
        binary=True,
        maximum=1.0,
        jagged=True,
    ),
    "squared_error": Loss(squared_error, r"$\mathbb{E}\,\|\hat p - p\|^2$", maximum=2.0),
    "kl": Loss(kl, r"$\mathbb{E}\,\mathrm{KL}(p \,\|\, \hat p)$"),
    "hellinger": Loss(hellinger, r"$\mathbb{E}\,H^2(\hat p, p)$", maximum=1.0),
}
