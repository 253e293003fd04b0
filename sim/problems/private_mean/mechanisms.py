"""The Laplace and the one-bit mechanism, and their unbiased estimators."""

import math
from collections.abc import Callable

import numpy as np

from sim import kernels
from sim.model import Draw, Estimator, Sampler

Generator = np.random.Generator


def mean_of(theta: np.ndarray) -> np.ndarray:
    low, high, chance = theta.T
    return low + (high - low) * chance


def _mean_of_draws(rng: Generator, size: int, theta: np.ndarray, n: int) -> np.ndarray:
    low, high, chance = theta.T
    highs = kernels.draws.multinomial(rng, size, n, np.column_stack([chance, 1 - chance]))[:, 0]
    return low + (high - low) / n * highs


def _draws(rng: Generator, size: int, theta: np.ndarray, n: int) -> np.ndarray:
    from sim.problems.private_mean import loops

    if len(theta) == 1:
        highs = kernels.draws.coin_flips(rng, (size, n), theta[0, 2])
    else:
        highs = (kernels.draws.uniform(rng, (size, n)) < theta[:, 2:]).view(np.uint8)
    return loops.low_or_high(highs, kernels.arrays.frozen(theta))


def _law_of_bit(means: np.ndarray, alpha: float) -> np.ndarray:
    law = np.empty((len(means), 3))
    law[:, 0], law[:, 1], law[:, 2] = -1, 1, (1 + math.tanh(alpha / 2) * means) / 2
    return law


def laplace_mean(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float) -> Draw:
    """The mean report. A sum of n Laplace draws is exactly a normal whose variance is twice a Gamma(n)."""
    noise = np.sqrt(kernels.draws.gamma(rng, size, n, 8 / (n * alpha) ** 2))
    noise *= kernels.draws.standard_normal(rng, size)
    return Draw(noise + _mean_of_draws(rng, size, theta, n), mean_of(theta))


def laplace_reports(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float) -> Draw:
    """The n data, each with its noise."""
    reports = rng.standard_exponential((size, n))
    reports *= 2 * kernels.draws.coin_flips(rng, (size, n), 0.5).view(np.int8) - 1
    reports *= 2 / alpha
    reports += _draws(rng, size, theta, n)
    return Draw(reports, mean_of(theta))


def one_bit_mean(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float) -> Draw:
    """The mean report, from a binomial count."""
    means = mean_of(theta)
    return Draw(_mean_of_draws(rng, size, _law_of_bit(means, alpha), n), means)


def one_bit_reports(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float) -> Draw:
    """The n reports, each 1 or -1."""
    means = mean_of(theta)
    return Draw(_draws(rng, size, _law_of_bit(means, alpha), n), means)


_DRAWS = {"laplace": (laplace_mean, laplace_reports), "one_bit": (one_bit_mean, one_bit_reports)}


def chosen_mean(rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float, mechanism: str) -> Draw:
    """For your own estimator: the mean report of `mechanism`."""
    if mechanism == "none":
        return Draw(_mean_of_draws(rng, size, theta, n), mean_of(theta))
    return _DRAWS[mechanism][0](rng, size, theta, n, alpha)


def chosen_reports(
    rng: Generator, size: int, theta: np.ndarray, n: int, alpha: float, mechanism: str
) -> Draw:
    """For your own estimator: the n reports of `mechanism`."""
    if mechanism == "none":
        return Draw(_draws(rng, size, theta, n), mean_of(theta))
    return _DRAWS[mechanism][1](rng, size, theta, n, alpha)


def laplace(data: np.ndarray, project: bool) -> np.ndarray:
    """Report the datum plus Laplace noise of scale 2/α, and take the mean."""
    return _projected(data, project)


def one_bit(data: np.ndarray, alpha: float, project: bool) -> np.ndarray:
    """Report 1 or -1, with mean tanh(α/2) times the datum, and divide the mean report by tanh(α/2)."""
    return _projected(data / math.tanh(alpha / 2), project)


def _projected(estimates: np.ndarray, project: bool) -> np.ndarray:
    return np.clip(estimates, -1, 1) if project else estimates


def summarise(data: np.ndarray) -> np.ndarray:
    return np.einsum("ij->i", data) / data.shape[1]


def _mean_width() -> int:
    return 2


def _reports_width(n: int) -> int:
    return n


def _samplers(mean: Callable[..., Draw], reports: Callable[..., Draw]) -> tuple[Sampler, ...]:
    return Sampler(mean, _mean_width), Sampler(reports, _reports_width, "raw", "raw", summarise)


SAMPLERS = _samplers(chosen_mean, chosen_reports)
ESTIMATORS = {
    "laplace": Estimator(laplace, "Laplace", samplers=_samplers(*_DRAWS["laplace"])),
    "one_bit": Estimator(one_bit, "One bit", samplers=_samplers(*_DRAWS["one_bit"])),
}
