"""Bounds on type I plus type II error, in terms of s = μ√n/σ. All hold with the support uniform at random."""

import functools
import math

import numpy as np
import scipy

from sim import bounds
from sim.model import Absent, Curve, Value
from sim.problems import testing
from sim.problems.gaussian import standard_error
from sim.problems.sparse_detection.estimators import WITH_CUTS, errors

_SEVERAL_SIGNALS = Absent("it is for k = 1")


def le_cam(k: int, n: int, mu: float, sigma: float) -> Value:
    """Le Cam's two-point bound, as if the support were known: 2Φ(-s√k/2). It does not see d."""
    distance = math.sqrt(k) * mu / standard_error(n, sigma)
    return Value(2 * float(bounds.gaussian_error(distance)), {"distance": distance}, testing.BOTH)


def mixture(d: int, k: int, n: int, mu: float, sigma: float) -> Value:
    """Le Cam's bound against the mixture over supports: 1 + χ² = E exp(s² H) (Ingster).

    H ~ Hypergeometric(d, k, k) is the overlap of two supports. The bound is 1 - √χ²/2 up to χ² = 1, and
    1/(1 + χ²) beyond.
    """
    overlaps, log_masses = _overlap_law(d, k)
    s = mu / standard_error(n, sigma)
    return testing.from_second_moment(testing.log_sum_exp(log_masses + s**2 * overlaps))


@functools.lru_cache(maxsize=4)
def _overlap_law(d: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    overlaps = np.arange(max(2 * k - d, 0), k + 1.0)
    h = overlaps[1:]
    return overlaps, testing.log_masses((k - h + 1) ** 2 / (h * (d - 2 * k + h)))


def truncated_mixture(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """For k = 1, the mixture bound with each coordinate's likelihood ratio set to 0 above the best cut t.

    Their mean L has mean m = Φ(t - s) and variance v = (exp(s²) Φ(t - 2s) - m²)/d, and
    1 - TV >= E min(1, L) >= (1 + m - √(v + (1 - m)²))/2. It reaches s = √(2 log d); χ² stops at √(log d).
    """
    if k > 1:
        return _SEVERAL_SIGNALS
    s = mu / standard_error(n, sigma)

    def bound(t: np.ndarray) -> np.ndarray:
        mean = scipy.special.ndtr(t - s)
        square = np.exp(np.minimum(s**2 + scipy.special.log_ndtr(t - 2 * s), 600))
        variance = np.maximum(square - mean**2, 0) / d
        return (2 * mean - variance / 2) / (1 + mean + np.sqrt(variance + (1 - mean) ** 2))

    t, value = bounds.maximise(bound, 0, min(2 * s + 9, 40))
    return Value(max(value, 0.0), {"t": t}, testing.BOTH)


def exact(
    estimator: str,
    d: int,
    k: int,
    n: int,
    mu: float,
    sigma: float,
    level: float | None = None,
    truth: str | None = None,
) -> float:
    """The errors at a cut of t standard errors.

    Max: 1 - Φ(t)^d and Φ(t - s)^k Φ(t)^(d-k). Sum: Φ(-t) and Φ(t - ks/√d). χ²: the tails of the χ² laws
    with d degrees of freedom and noncentralities 0 and ks².
    """
    return testing.error_at(truth, errors(estimator, d, k, mu / standard_error(n, sigma), level))


def best_of_the_others(d: int, k: int, n: int, mu: float, sigma: float) -> float:
    """The likelihood ratio does no worse than the best of the max, sum and χ² tests (Neyman-Pearson)."""
    return min(exact(test, d, k, n, mu, sigma) for test in WITH_CUTS)


def sharp_threshold(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """For k = 1, as d grows, the least sum of errors tends to a step from 1 to 0 at s = √(2 log d)."""
    if k > 1:
        return _SEVERAL_SIGNALS
    step = math.sqrt(2 * math.log(d)) * standard_error(n, sigma)
    return Value(float(mu < step), {"mu": step})


CURVES = (
    Curve("le_cam", "lower", le_cam, testing.ERROR, "Two points"),
    Curve("le_cam_mixture", "lower", mixture, testing.ERROR, "Mixture"),
    Curve("le_cam_truncated", "lower", truncated_mixture, testing.ERROR, "Truncated mixture"),
    *testing.exact_curves(exact, *WITH_CUTS),
    Curve("upper", "upper", best_of_the_others, testing.ERROR, "Best other test", ("likelihood_ratio",)),
    Curve("asymptote", "asymptote", sharp_threshold, testing.ERROR, "Sharp threshold"),
)
