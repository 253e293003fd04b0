"""The tests, with their cuts and exact errors. In standard errors, the sample mean is z and the signal s."""

import functools
import math
from typing import Any

import numpy as np
import scipy

from sim import kernels
from sim.model import Estimator
from sim.problems import testing
from sim.problems.gaussian import standard_error

WITH_CUTS = ("max_test", "sum_test", "chi2_test")


def max_test(
    data: np.ndarray, d: int, k: int, n: int, mu: float, sigma: float, level: float | None = None
) -> np.ndarray:
    """Reject if the largest coordinate is large. The cut gives `level`, or else the least sum of errors."""
    from sim.problems.sparse_detection import loops

    noise = standard_error(n, sigma)
    return loops.any_above(kernels.arrays.frozen(data), noise * _max_cut(d, k, mu / noise, level))


def sum_test(
    data: np.ndarray, d: int, k: int, n: int, mu: float, sigma: float, level: float | None = None
) -> np.ndarray:
    """Reject if the coordinates' sum is large. The cut gives `level`, or else the least sum of errors."""
    noise = standard_error(n, sigma)
    return np.einsum("ij->i", data) > noise * math.sqrt(d) * _sum_cut(d, k, mu / noise, level)


def chi2_test(
    data: np.ndarray, d: int, k: int, n: int, mu: float, sigma: float, level: float | None = None
) -> np.ndarray:
    """Reject if the sum of squares is large. The cut gives `level`, or else the least sum of errors."""
    noise = standard_error(n, sigma)
    return np.einsum("ij,ij->i", data, data) > noise**2 * testing.chi2_cut(d, k * (mu / noise) ** 2, level)


def likelihood_ratio(data: np.ndarray, d: int, n: int, mu: float, sigma: float) -> np.ndarray:
    """For k = 1, reject if the mean of exp(s z_j - s²/2) is above 1.

    Here z is the sample mean in standard errors. No test has a smaller sum of errors. It takes no `level`.
    """
    ratios = data - mu / 2
    ratios *= mu / standard_error(n, sigma) ** 2
    with np.errstate(over="ignore"):
        return np.einsum("ij->i", np.exp(ratios, out=ratios)) > d


def errors(test: str, d: int, k: int, s: float, level: float | None) -> tuple[float, float]:
    """The type I and type II errors of max_test, sum_test or chi2_test."""
    if test == "max_test":
        return _max_errors(_max_cut(d, k, s, level), d, k, s)
    if test == "chi2_test":
        return testing.chi2_errors(testing.chi2_cut(d, k * s**2, level), d, k * s**2)
    cut = _sum_cut(d, k, s, level)
    return scipy.special.ndtr(-cut), scipy.special.ndtr(cut - k * s / math.sqrt(d))


def _max_errors(cut: Any, d: int, k: int, s: float) -> tuple[Any, Any]:
    null, signal = scipy.special.log_ndtr(cut), scipy.special.log_ndtr(cut - s)
    return np.abs(np.expm1(d * null)), np.exp(k * signal + ((d - k) * null if k < d else 0))


@functools.lru_cache(maxsize=256)
def _max_cut(d: int, k: int, s: float, level: float | None) -> float:
    if level is not None:
        return -float(scipy.special.ndtri(-scipy.special.expm1(scipy.special.log1p(-level) / d)))
    lowest, highest = _max_cut(d, k, s, 0.999), min(s + _max_cut(d, k, s, 0.001), 40)
    return testing.best_cut(lambda cut: _max_errors(cut, d, k, s), lowest, highest)


def _sum_cut(d: int, k: int, s: float, level: float | None) -> float:
    return k * s / math.sqrt(d) / 2 if level is None else -float(scipy.special.ndtri(level))


def _several_signals(k: int) -> str | None:
    return None if k == 1 else "the likelihood ratio is computed for k = 1 only"


ESTIMATORS = {
    "max_test": Estimator(max_test, "Max"),
    "sum_test": Estimator(sum_test, "Sum"),
    "chi2_test": Estimator(chi2_test, r"$\chi^2$"),
    "likelihood_ratio": Estimator(likelihood_ratio, "Likelihood ratio", requires=_several_signals),
}
