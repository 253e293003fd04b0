"""Bounds on type I plus type II error. The upper ones hold against every law at least ε from uniform."""

import functools
import math

import numpy as np
import scipy

from sim import bounds, info
from sim.model import Curve, Value
from sim.problems import testing
from sim.problems.distribution_learning.risks import mcdiarmid
from sim.problems.uniformity_test.sampling import tilt


def paninski(K: int, n: int, eps: float) -> Value:
    """Le Cam's bound against Paninski's mixture: 1 + χ² = E (1 + (8ε²/K)(2B - K/2))^n.

    B ~ Binomial(K/2, 1/2) counts the pairs on which two laws agree; odd K has (K - 1)/2, moved further.
    The bound is 1 - √χ²/2 up to χ² = 1, and 1/(1 + χ²) beyond.
    """
    agreements, log_masses = _sign_sums(K // 2)
    log_powers = scipy.special.xlog1py(n, np.maximum(2 * tilt(K, eps) ** 2 * agreements / K, -1))
    return testing.from_second_moment(testing.log_sum_exp(log_masses + log_powers))


@functools.lru_cache(maxsize=4)
def _sign_sums(pairs: int) -> tuple[np.ndarray, np.ndarray]:
    heads = np.arange(pairs + 1.0)
    return 2 * heads - pairs, testing.log_masses((pairs - heads[:-1]) / heads[1:])


def le_cam(K: int, n: int, eps: float) -> Value:
    """Le Cam's two-point bound, as if the signs were known, by Hellinger. It gives only n ≳ 1/ε²."""
    a = tilt(K, eps)
    h2 = 2 * (K // 2) / K * float(info.hellinger_squared([0.5, 0.5], [(1 + a) / 2, (1 - a) / 2]))
    return testing.from_log_affinity(n * math.log1p(-h2))


def cantelli(K: int, n: int, eps: float) -> float:
    """Cantelli's inequality for the number of collisions, under each hypothesis.

    Among m = n (n - 1)/2 pairs, with r = K |p|² - 1, its mean is m (1 + r)/K and its variance at most
    m (1 + r)/K + 2m (n - 2) (r/K² + (r/K)^1.5). The null has r = 0, and the worst alternative r = 4ε².
    """
    if n == 1:
        return 1.0
    pairs = n * (n - 1) / 2
    gap = pairs * 2 * eps**2 / K
    variances = (pairs * ((1 + r) / K + 2 * (n - 2) * (r / K**2 + (r / K) ** 1.5)) for r in (0.0, 4 * eps**2))
    return sum(variance / (variance + gap**2) for variance in variances)


def learning(K: int, n: int, eps: float) -> float:
    """Each error needs the empirical law to be ε/2 from the truth, which McDiarmid's inequality bounds."""
    return 2 * mcdiarmid(K, n, eps / 2)


def normal_limit(K: int, n: int, eps: float) -> float:
    """As K grows and ε falls, the collision test's risk on Paninski's laws tends to 2Φ(-nε²√(2/K))."""
    return 2 * float(bounds.gaussian_error(n * eps**2 * math.sqrt(8 / K)))


CURVES = (
    Curve("le_cam_mixture", "lower", paninski, testing.ERROR, "Paninski"),
    Curve("le_cam", "lower", le_cam, testing.ERROR, "Two points"),
    Curve("upper_cantelli", "upper", cantelli, testing.ERROR, "Cantelli", ("collision",)),
    Curve("upper_mcdiarmid", "upper", learning, testing.ERROR, "McDiarmid", ("learn_then_compare",)),
    Curve("asymptote", "asymptote", normal_limit, testing.ERROR, "Normal limit"),
)
