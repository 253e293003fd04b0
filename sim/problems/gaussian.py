"""What the families that observe n draws of N(θ, σ²I) have in common."""

import math

import numpy as np

from sim import kernels
from sim.model import Parameter

PARAMETERS = {
    "d": Parameter("the dimension", "d", "whole", at_least=1),
    "n": Parameter("the number of observations", "n", "whole", at_least=1),
    "sigma": Parameter(
        "the standard deviation of the noise in one observation", r"\sigma", default=1, above=0
    ),
}

# A mean of more standard errors than this would round away the noise that is added to it.
LARGEST_SIGNAL = 1e12


def standard_error(n: int, sigma: float) -> float:
    """The standard deviation of one coordinate of the sample mean."""
    return sigma / math.sqrt(n)


def drowns_noise(name: str, signal: float, n: int, sigma: float) -> str | None:
    if signal > LARGEST_SIGNAL * standard_error(n, sigma):
        return f"{name} is over {LARGEST_SIGNAL:g} times sigma / sqrt(n), so rounding would hide the noise"
    return None


def out_of_scale(name: str, scale: float) -> str | None:
    if not 1e-30 <= scale <= 1e30:
        return f"{name} must be from 1e-30 to 1e30, so that its powers fit in a float: change the units"
    return None


def observations(rng: np.random.Generator, size: int, means: np.ndarray, n: int, sigma: float) -> np.ndarray:
    """Raw observations, (size, n, d), about means of shape (1 or size, d)."""
    rows = means if len(means) == 1 else np.repeat(means, n, axis=0)
    return kernels.draws.normal(rng, size * n, rows, sigma).reshape(size, n, -1)


def summarise(data: np.ndarray) -> np.ndarray:
    """The sample means, (size, d), of raw observations, (size, n, d)."""
    return np.einsum("ijk->ik", data) / data.shape[1]


def summary_width(d: int) -> int:
    return d


def raw_width(n: int, d: int) -> int:
    return n * d
