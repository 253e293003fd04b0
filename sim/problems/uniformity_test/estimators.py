"""Tests of uniformity from the counts."""

import numpy as np

from sim import kernels
from sim.model import Estimator
from sim.problems import testing

_ABOVE_ROUNDING = 1 + 1e-12


def collision(data: np.ndarray, K: int, n: int, eps: float) -> np.ndarray:
    """Reject if over (1 + 2ε²)/K of the pairs of draws are equal.

    That is half way between the share expected under the uniform law and the least under a law ε from it.
    """
    # There are n (X² + n - K)/(2K) collisions among n (n - 1)/2 pairs.
    return _pearson(data, K, n) > (K - 1 + 2 * eps**2 * (n - 1)) * _ABOVE_ROUNDING


def chi2_test(data: np.ndarray, K: int, n: int, eps: float, level: float | None = None) -> np.ndarray:
    """Pearson's test: reject if X² = sum (N_i - n/K)²/(n/K) is large. Only its cut differs from collision's.

    The cut comes from X²'s limit laws, χ² with K - 1 degrees of freedom and noncentrality 0 or 4nε². It gives
    the least sum of errors there, or else `level`, which the true type I error meets only as n grows.
    """
    return _pearson(data, K, n) > testing.chi2_cut(K - 1, 4 * n * eps**2, level)


def learn_then_compare(data: np.ndarray, K: int, n: int, eps: float) -> np.ndarray:
    """Reject if the empirical law is over ε/2 from uniform in TV.

    With this cut the law must be learnt to within ε/2, so the test needs of order K/ε² draws.
    """
    return _deviations(data, n, squared=False) > eps * n * K * _ABOVE_ROUNDING


def _pearson(data: np.ndarray, K: int, n: int) -> np.ndarray:
    return _deviations(data, n, squared=True) / (float(n) * K)


def _deviations(data: np.ndarray, n: int, squared: bool) -> np.ndarray:
    from sim.problems.uniformity_test import loops

    return loops.deviations(kernels.arrays.frozen(data, np.int64), n, squared)


ESTIMATORS = {
    "collision": Estimator(collision, "Collision"),
    "chi2_test": Estimator(chi2_test, r"$\chi^2$"),
    "learn_then_compare": Estimator(learn_then_compare, "Learn, then compare"),
}
