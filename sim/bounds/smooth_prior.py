"""The van Trees bound for a user's one-parameter model, with the prior optimised."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.bounds.bound import Bound
from sim.bounds.inequalities import van_trees_risk
from sim.bounds.inputs import Range, as_count, as_interval
from sim.errors import UsageError
from sim.info import fisher_information
from sim.info.laws import support

_FREQUENCIES = math.pi * np.arange(1, 17)


def van_trees(
    family: Callable[[float], Any] | None = None,
    n: int = 1,
    *,
    between: Range,
    fisher: Callable[[float], float] | None = None,
) -> Bound:
    """The van Trees bound on the squared error for theta in `between`: 1 / (n E I(theta) + J(prior)).

    Give `family(theta)`, the law of one observation, or its Fisher information `fisher(theta)` if you know
    the model to be regular. The information must vary smoothly over the interval. A support that depends on
    theta is refused. The prior is the best square of a sum of 16 sine waves that vanish at both ends, which
    is an eigenvector; for a constant information it is the usual cosine-squared prior.
    """
    n = as_count(n, "n")
    low, high = as_interval(between)
    if (family is None) == (fisher is None):
        raise UsageError("give either `family` or `fisher`")

    def quadrature(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The nodes, the waves on them (orthonormal rows), and the matrix of n E I in that basis."""
        nodes, weights = np.polynomial.legendre.leggauss(count)
        places = (nodes + 1) / 2
        thetas = low + (high - low) * places
        waves = np.sin(_FREQUENCIES[:, None] * places) * np.sqrt(weights)
        return thetas, waves, n * (waves * _information(family, fisher, thetas)) @ waves.T

    thetas, waves, from_data = quadrature(64)
    from_prior = np.diag((2 * _FREQUENCIES / (high - low)) ** 2)
    best = np.linalg.eigh(from_data + from_prior).eigenvectors[:, 0]
    prior_information = float(best @ from_prior @ best)
    smaller, expected = sorted(float(best @ matrix @ best) for matrix in (from_data, quadrature(90)[2]))
    if expected - smaller > 1e-4 * (expected + prior_information):
        raise UsageError("the Fisher information is too rough to integrate here; try a smaller interval")
    masses = (best @ waves) ** 2
    mean = float(masses @ thetas)
    working = {
        "method": "van Trees",
        "n": n,
        "information": expected,
        "prior_information": prior_information,
        "prior_mean": mean,
        "prior_sd": math.sqrt(masses @ (thetas - mean) ** 2),
    }
    return Bound(float(van_trees_risk(expected, prior_information)), working)


def _information(family: Any, fisher: Any, thetas: np.ndarray) -> np.ndarray:
    if family is None:
        information = np.array([fisher(float(theta)) for theta in thetas], float)
    else:
        information = fisher_information(family, thetas)
        if len({support(family(float(theta))) for theta in thetas}) > 1:
            raise UsageError("the support depends on theta, so the van Trees bound does not apply")
    if information.shape != thetas.shape or not (np.isfinite(information) & (information >= 0)).all():
        raise UsageError("the Fisher information must be one finite, non-negative number at each theta")
    return information
