"""Estimators of θ from the sample mean x, whose coordinates have variance v = σ²/n."""

import math

import numpy as np
import scipy

from sim import kernels
from sim.model import Estimator
from sim.problems.gaussian import standard_error
from sim.problems.normal_means.truths import KNOWN_LENGTH, length_in_errors


def sample_mean(data: np.ndarray) -> np.ndarray:
    """The sample mean x."""
    return data


def james_stein(data: np.ndarray, d: int, n: int, sigma: float) -> np.ndarray:
    """(1 - (d - 2)v/|x|²) x, for d >= 3, with v = σ²/n."""
    return _shrink(data, (d - 2) * sigma**2 / n, dead_zone=0)


def james_stein_plus(data: np.ndarray, d: int, n: int, sigma: float) -> np.ndarray:
    """The James-Stein estimate, or 0 where its factor is negative."""
    pull = (d - 2) * sigma**2 / n
    return _shrink(data, pull, dead_zone=pull)


def hodges(data: np.ndarray, n: int, threshold: float | None = None) -> np.ndarray:
    """The sample mean, or 0 where its length is below `threshold`, by default n^(-1/4)."""
    return _shrink(data, 0, dead_zone=hodges_threshold(n, threshold) ** 2)


def soft_threshold(
    data: np.ndarray, d: int, n: int, sigma: float, threshold: float | None = None
) -> np.ndarray:
    """Move each coordinate towards 0 by up to `threshold`, by default σ sqrt(2 log(d)/n)."""
    from sim.problems.normal_means import loops

    values = kernels.arrays.frozen(data).ravel()
    return loops.soft_threshold(values, universal_threshold(d, n, sigma, threshold)).reshape(data.shape)


def linear_shrinkage(
    data: np.ndarray, d: int, n: int, sigma: float, radius: float, factor: float | None = None
) -> np.ndarray:
    """The sample mean times `factor`, by default r²/(r² + dσ²/n): the best linear rule on the ball."""
    return linear_factor(d, n, sigma, radius, factor) * data


def hodges_threshold(n: int, threshold: float | None) -> float:
    return n**-0.25 if threshold is None else threshold


def universal_threshold(d: int, n: int, sigma: float, threshold: float | None) -> float:
    return standard_error(n, sigma) * math.sqrt(2 * math.log(d)) if threshold is None else float(threshold)


def linear_factor(d: int, n: int, sigma: float, radius: float, factor: float | None) -> float:
    return 1 / (1 + d * sigma**2 / n / radius / radius) if factor is None else factor


def _shrink(data: np.ndarray, pull: float, dead_zone: float) -> np.ndarray:
    from sim.problems.normal_means import loops

    return loops.shrink(kernels.arrays.frozen(data), float(pull), float(dead_zone))


def needs_three_dimensions(d: int) -> str | None:
    return "James-Stein needs d >= 3" if d < 3 else None


def _infinite_variance(d: int) -> str | None:
    return "the James-Stein loss has infinite variance for d <= 4" if d <= 4 else None


def _rarely_zeroed(
    truth: str,
    d: int,
    n: int,
    sigma: float,
    radius: float,
    norm: float | None = None,
    threshold: float | None = None,
) -> str | None:
    """Just beyond a distant threshold, much of the risk comes from an event that a run may never see."""
    if truth not in KNOWN_LENGTH:
        return None
    shift = length_in_errors(truth, d, n, sigma, radius, norm) ** 2
    cut = hodges_threshold(n, threshold) / standard_error(n, sigma)
    # The sample mean's length is nearly normal.
    chance = scipy.special.ndtr((cut - math.sqrt(shift + d - 1)) / math.sqrt(1 - d / 2 / (shift + d)))
    if chance < 1e-3 and shift > 100 * math.sqrt(d) and shift * chance > 3e-3 * math.sqrt(d):
        return (
            "the estimate is seldom 0 here, but its loss is then large: a run may miss that part of the risk"
        )
    return None


ESTIMATORS = {
    "sample_mean": Estimator(sample_mean, "Sample mean"),
    "james_stein": Estimator(
        james_stein, "James–Stein", requires=needs_three_dimensions, caveat=_infinite_variance
    ),
    "james_stein_plus": Estimator(
        james_stein_plus, "Positive-part James–Stein", requires=needs_three_dimensions
    ),
    "soft_threshold": Estimator(soft_threshold, "Soft threshold"),
    "linear_shrinkage": Estimator(linear_shrinkage, "Linear shrinkage"),
    "hodges": Estimator(hodges, "Hodges", caveat=_rarely_zeroed),
}
