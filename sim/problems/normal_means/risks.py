"""The estimators' exact risks, and bounds on their worst cases. Here v = σ²/n and λ = |θ|²/v.

|x|²/v is χ² with d + 2J degrees of freedom, where J is Poisson(λ/2). So the risk of an estimator that only
rescales the sample mean x is an average over J.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy

from sim.model import Absent, Curve
from sim.problems.gaussian import standard_error
from sim.problems.normal_means.estimators import (
    hodges_threshold,
    linear_factor,
    needs_three_dimensions,
    universal_threshold,
)
from sim.problems.normal_means.truths import KNOWN_COORDINATES, KNOWN_LENGTH, length_in_errors


def sample_mean(d: int, n: int, sigma: float) -> float:
    """The sample mean's risk is dv at every θ."""
    return d * sigma**2 / n


def james_stein(
    truth: str, d: int, n: int, sigma: float, radius: float, norm: float | None = None
) -> float | Absent:
    """The James-Stein risk, v [d - (d - 2) 1F1(1; d/2; -λ/2)] for d >= 3, by Stein's identity."""
    if reason := needs_three_dimensions(d):
        return Absent(reason)
    signal = length_in_errors(truth, d, n, sigma, radius, norm)
    return sigma**2 / n * (2 + (d - 2) * _poisson_mean(lambda j: 2 * j / (d - 2 + 2 * j), signal**2 / 2))


def james_stein_plus(
    truth: str, d: int, n: int, sigma: float, radius: float, norm: float | None = None
) -> float | Absent:
    """The positive part's risk for d >= 3, by Stein's identity.

    With S = |x|²/v, it is v times the mean of S - d where S < d - 2, and of d - (d - 2)²/S elsewhere.
    """
    if reason := needs_three_dimensions(d):
        return Absent(reason)
    below, above, pull = scipy.special.chdtr, scipy.special.chdtrc, d - 2

    def given(j: np.ndarray) -> np.ndarray:
        m = d + 2 * j
        zeroed = m * below(m + 2, pull) - d * below(m, pull)
        return zeroed + d * above(m, pull) - pull * (pull / (m - 2)) * above(m - 2, pull)

    return sigma**2 / n * _poisson_mean(given, length_in_errors(truth, d, n, sigma, radius, norm) ** 2 / 2)


def hodges(
    truth: str,
    d: int,
    n: int,
    sigma: float,
    radius: float,
    norm: float | None = None,
    threshold: float | None = None,
) -> float:
    """Hodges' risk, v [d (1 - F(d + 2)) + λ (2 F(d + 2) - F(d + 4))].

    F(m) is the chance that a χ² with m degrees of freedom and noncentrality λ is below threshold²/v.
    """
    shift = length_in_errors(truth, d, n, sigma, radius, norm) ** 2
    cut = (hodges_threshold(n, threshold) / standard_error(n, sigma)) ** 2
    below, above = _chi2_below, scipy.special.chdtrc

    def given(j: np.ndarray) -> np.ndarray:
        m = d + 2 * j
        return d * above(m + 2, cut) + shift * (2 * below(m + 2, cut) - below(m + 4, cut))

    return sigma**2 / n * _poisson_mean(given, shift / 2)


def soft_threshold(
    truth: str,
    d: int,
    n: int,
    sigma: float,
    radius: float,
    norm: float | None = None,
    threshold: float | None = None,
) -> float:
    """The soft threshold's risk, from the formula of Donoho and Johnstone for each coordinate.

    In standard errors, with mean m and threshold t, it is
    1 + t² + (m² - t² - 1)(Φ(t - m) - Φ(-t - m)) - (t - m) φ(t + m) - (t + m) φ(t - m).
    """
    cut = universal_threshold(d, n, sigma, threshold) / standard_error(n, sigma)
    signal = length_in_errors(truth, d, n, sigma, radius, norm)
    spread = 1 if truth == "spike" else d
    total = spread * _soft_risk(signal / math.sqrt(spread), cut) + (d - spread) * _soft_risk(0, cut)
    return sigma**2 / n * total


def linear_shrinkage(
    truth: str,
    d: int,
    n: int,
    sigma: float,
    radius: float,
    norm: float | None = None,
    factor: float | None = None,
) -> float:
    """The risk of c times the sample mean: c² dv + (1 - c)² |θ|²."""
    signal = length_in_errors(truth, d, n, sigma, radius, norm)
    return sigma**2 / n * _linear_risk(linear_factor(d, n, sigma, radius, factor), d, signal)


def linear_worst_case(
    d: int, n: int, sigma: float, radius: float, factor: float | None = None
) -> float | Absent:
    """The worst risk of c times the sample mean is c² dv + (1 - c)² r²: dv r²/(dv + r²) at the best c."""
    factor = linear_factor(d, n, sigma, radius, factor)
    if math.isinf(radius) and factor != 1:
        return Absent("with no radius, the risk of a factor other than 1 is unbounded")
    return sigma**2 / n * _linear_risk(factor, d, radius / standard_error(n, sigma))


def james_stein_worst_case(d: int, n: int, sigma: float, radius: float) -> float | Absent:
    """Both James-Stein risks are at most 2v + (d - 2)v r²/((d - 2)v + r²) for d >= 3, by Jensen."""
    if reason := needs_three_dimensions(d):
        return Absent(reason)
    return 2 * sigma**2 / n + 1 / (n / ((d - 2) * sigma**2) + radius**-2)


def soft_threshold_worst_case(
    d: int, n: int, sigma: float, radius: float, threshold: float | None = None
) -> float:
    """The soft threshold's risk is at most its risk at 0 plus r², and at most d (v + threshold²)."""
    cut = universal_threshold(d, n, sigma, threshold) / standard_error(n, sigma)
    noise = d * sigma**2 / n
    return min(noise * _soft_risk(0, cut) + radius * radius, noise * (1 + cut**2))


def _linear_risk(factor: float, d: int, signal: float) -> float:
    return d if factor == 1 else factor**2 * d + ((1 - factor) * signal) ** 2


def _soft_risk(mean: float, cut: float) -> float:
    cdf = scipy.special.ndtr
    zeroed = cdf(cut - mean) - cdf(-cut - mean)
    kept = cdf(mean - cut) + cdf(-cut - mean)
    edges = sum((cut - m) * math.exp(-((cut + m) ** 2) / 2) for m in (mean, -mean)) / math.sqrt(2 * math.pi)
    return max(float(mean**2 * zeroed + (1 + cut**2) * kept - edges), 0.0)


def _chi2_below(degrees: np.ndarray, cut: float) -> np.ndarray:
    """P(χ² < cut). With millions of degrees, SciPy cuts its series short and loses most of the lower tail.

    There it is the saddle-point form Φ(r + log(q/r)/r), with the second term expanded about the mean.
    """
    shape, excess = degrees / 2, np.maximum(cut / degrees - 1, -0.5)
    eta = np.sign(excess) * np.sqrt(2 * (excess - np.log1p(excess)))
    saddle = scipy.special.ndtr(eta * np.sqrt(shape) + (1 / 3 - eta / 36) / np.sqrt(shape))
    return np.where(degrees < 5e5, scipy.special.chdtr(degrees, cut), saddle)


def _poisson_mean(f: Callable[[np.ndarray], np.ndarray], mean: float) -> float:
    """E f(J) for a Poisson count J, where f changes no faster than the law of J does."""
    spread = math.sqrt(mean)
    if mean < 1e4:
        j = np.arange(max(0, math.floor(mean - 14 * spread)), mean + 14 * spread + 40)
        log_weights = scipy.special.xlogy(j, mean) - scipy.special.gammaln(j + 1)
    else:
        # So smooth a sum is unchanged by taking a few terms to each standard deviation. The weights are
        # Stirling's, about the mean, since the logarithms above would lose their digits.
        offsets = spread * np.linspace(-14, 14, 113)
        j = mean + offsets
        log_weights = offsets - (j + 0.5) * np.log1p(offsets / mean) - 1 / (12 * j)
    weights = np.exp(log_weights - log_weights.max())
    return float(weights @ f(j) / weights.sum())


_LOSSES = ("squared_error",)
CURVES = (
    Curve("exact", "exact", sample_mean, _LOSSES, "Exact", ("sample_mean",)),
    Curve("exact", "exact", james_stein, _LOSSES, "Exact", ("james_stein",), KNOWN_LENGTH),
    Curve("exact", "exact", james_stein_plus, _LOSSES, "Exact", ("james_stein_plus",), KNOWN_LENGTH),
    Curve("exact", "exact", hodges, _LOSSES, "Exact", ("hodges",), KNOWN_LENGTH),
    Curve("exact", "exact", soft_threshold, _LOSSES, "Exact", ("soft_threshold",), KNOWN_COORDINATES),
    Curve("exact", "exact", linear_shrinkage, _LOSSES, "Exact", ("linear_shrinkage",), KNOWN_LENGTH),
    Curve(
        "upper", "upper", james_stein_worst_case, _LOSSES, "Upper bound", ("james_stein", "james_stein_plus")
    ),
    Curve("upper", "upper", soft_threshold_worst_case, _LOSSES, "Upper bound", ("soft_threshold",)),
    Curve("upper", "upper", linear_worst_case, _LOSSES, "Upper bound", ("linear_shrinkage",)),
)
