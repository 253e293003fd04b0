"""Draw supports and data. A support is k indices in rising order; with none, the data are pure noise."""

import numpy as np
import scipy

from sim import kernels
from sim.model import Draw, Sampler
from sim.problems import gaussian

# The importance mixture's shares: no tilt, a signal lowered, a null raised, and both at once.
SHARES = 0.1, 0.1, 0.1, 0.7


def uniform(rng: np.random.Generator, size: int, d: int, k: int) -> np.ndarray:
    """A support of k coordinates, uniform at random. It is least favourable, by symmetry."""
    if k == 1:
        return rng.integers(d, size=(size, 1))
    from sim.problems.sparse_recovery import loops

    support = loops.subsets(kernels.draws.uniform(rng, (size, k)), d)
    support.sort(axis=1)
    return support


def not_a_support(theta: np.ndarray, d: int) -> str | None:
    """Object to users' truths that the compiled loops, which trust their indices, could not use."""
    if (
        theta.dtype.kind in "iu"
        and theta.min() >= 0
        and theta.max() < d
        and (theta[:, 1:] > theta[:, :-1]).all()
    ):
        return None
    return f"a support must be different integer indices from 0 to {d - 1}, in rising order"


def draw_mean(
    rng: np.random.Generator, size: int, theta: np.ndarray, d: int, n: int, mu: float, sigma: float
) -> Draw:
    """The sample mean."""
    return Draw(_observe(rng, size, theta, d, 1, mu, gaussian.standard_error(n, sigma))[:, 0], theta)


def draw_observations(
    rng: np.random.Generator, size: int, theta: np.ndarray, d: int, n: int, mu: float, sigma: float
) -> Draw:
    """All n observations."""
    return Draw(_observe(rng, size, theta, d, n, mu, sigma), theta)


def draw_tilted_mean(
    rng: np.random.Generator, size: int, theta: np.ndarray, d: int, n: int, mu: float, sigma: float
) -> Draw:
    """The sample mean, tilted towards errors as the observations are: it is one of them, with less noise."""
    tilted = draw_tilted_observations(rng, size, theta, d, 1, mu, gaussian.standard_error(n, sigma))
    return tilted._replace(data=tilted.data[:, 0])


def draw_tilted_observations(
    rng: np.random.Generator, size: int, theta: np.ndarray, d: int, n: int, mu: float, sigma: float
) -> Draw:
    """All n observations, with a random signal lowered and a random null raised until their means meet.

    Some replicates get one of the two shifts, and a tenth get neither. The weight is the true density over
    that of the whole mixture, so it is at most 10, and the weighted loss is unbiased for any estimator.
    """
    from sim.problems.sparse_recovery import loops

    data = _observe(rng, size, theta, d, n, mu, sigma)
    k = theta.shape[1]
    if k == d:
        return Draw(data, theta, np.zeros(size))
    support = kernels.arrays.frozen(each_replicate(theta, size), np.int64)
    error = gaussian.standard_error(n, sigma)
    rise = _meeting_point(mu / error, d - k)
    fall = mu / error - rise
    loops.tilt(data, support, kernels.draws.uniform(rng, (size, 3)), SHARES, fall * error, rise * error)

    means = gaussian.summarise(data) if n > 1 else data[:, 0]
    ratios = loops.log_ratios(means, support, float(mu), error, fall, rise)
    with np.errstate(over="ignore", divide="ignore"):  # such a weight is 0 to rounding
        weights = loops.weights(np.exp(ratios, out=ratios), support, SHARES)
        return Draw(data, theta, np.log(weights))


def _observe(
    rng: np.random.Generator, size: int, support: np.ndarray, d: int, n: int, mu: float, sigma: float
) -> np.ndarray:
    from sim.problems.sparse_recovery import loops

    data = gaussian.observations(rng, size, np.zeros((1, d)), n, sigma)
    loops.plant(data, kernels.arrays.frozen(each_replicate(support, size), np.int64), float(mu))
    return data


def each_replicate(rows: np.ndarray, size: int) -> np.ndarray:
    """Repeat an array that is the same for all replicates."""
    return rows if len(rows) == size else np.repeat(rows, size, axis=0)


def _meeting_point(signal: float, nulls: int) -> float:
    """Where a null is likeliest to overtake a signal: half way, unless the largest null is above that."""
    largest_null = -float(scipy.special.ndtri(1 / (nulls + 1)))
    return min(max(signal / 2, largest_null), signal)


SAMPLERS = (
    Sampler(draw_mean, gaussian.summary_width),
    Sampler(draw_observations, gaussian.raw_width, "raw", "raw", gaussian.summarise),
)
IMPORTANCE_SAMPLERS = (
    Sampler(draw_tilted_mean, gaussian.summary_width, "importance"),
    Sampler(draw_tilted_observations, gaussian.raw_width, "importance", "raw", gaussian.summarise),
)
