"""Draw means or whole samples, plainly or tilted towards the event, and score them."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sim.errors import ResultError, UsageError
from sim.losses import matched
from sim.model import Draw, Estimator, Loss, Sampler
from sim.problems.grouped import grouped
from sim.problems.large_deviations.events import Event, Vector, event_of, source_of
from sim.problems.large_deviations.named import Source

_SMALLEST_WITH_INTERVAL = 1e-100  # a tally holds cubes
_ONE_SIDED = "the tilt draws only sample means near x, and misses any risk from elsewhere"


@grouped(source=source_of)
def stationary(source: Source) -> float:
    """The law as given, and for a chain its stationary start. The target is the true mean."""
    return source.mean


@grouped(source=source_of)
def draw_mean(rng: np.random.Generator, size: int, theta: np.ndarray, source: Source, n: int) -> Draw:
    """The sample mean."""
    return Draw(source.draw_means(rng, size, n, 0.0), theta)


@grouped(source=source_of)
def draw_observations(rng: np.random.Generator, size: int, theta: np.ndarray, source: Source, n: int) -> Draw:
    """All n observations."""
    return Draw(source.draw(rng, size, n, 0.0), theta)


@grouped(event=event_of)
def draw_tilted_mean(rng: np.random.Generator, size: int, theta: np.ndarray, event: Event) -> Draw:
    """The sample mean, under an exponential tilt that moves it to the threshold."""
    t = event.tilt()
    means = event.source.draw_means(rng, size, event.n, t)
    return Draw(means, theta, _log_weights(means, event, t))


@grouped(event=event_of)
def draw_tilted_observations(rng: np.random.Generator, size: int, theta: np.ndarray, event: Event) -> Draw:
    """All n observations, under the same tilt.

    It suits your own estimator or loss only if the risk comes from sample means near x. Any other share,
    such as the lower tail of a two-sided event, is missed. So your own functions' intervals are not trusted.
    """
    t = event.tilt()
    data = event.source.draw(rng, size, event.n, t)
    return Draw(data, theta, _log_weights(summarise(data), event, t))


def _log_weights(means: np.ndarray, event: Event, t: float) -> np.ndarray | None:
    if t == 0:
        return None
    logs = means - event.source.mean
    logs *= -t * event.n
    logs += event.source.log_mgf(event.n, t)
    return logs


def summarise(data: np.ndarray) -> np.ndarray:
    return data.mean(axis=1)


@grouped(source=source_of)
def _summary_width(source: Source, n: int) -> float:
    return source.width(n)


@grouped(source=source_of)
def _raw_width(source: Source, n: int) -> float:
    if reason := source.too_long(n, raw=True):
        raise UsageError(reason)
    return n


def sample_mean(data: np.ndarray) -> np.ndarray:
    """The mean of the n observations."""
    return data


@grouped(event=event_of)
def _too_small(event: Event) -> str | None:
    if event.log_chernoff() < math.log(_SMALLEST_WITH_INTERVAL):
        return (
            f"the probability is below {_SMALLEST_WITH_INTERVAL:g}, where no interval can be trusted, nor a 0"
        )
    return None


@grouped(event=event_of)
def exceeds(estimate: ArrayLike, target: ArrayLike, event: Event) -> np.ndarray:
    """1 if the estimate, a number, is at least x, a tie within rounding included."""
    return _reaches(estimate, target, event.low)


@grouped(event=event_of)
def type_two_error(estimate: ArrayLike, target: ArrayLike, p0: Vector, event: Event) -> np.ndarray:
    """The chance that the Neyman-Pearson test of level alpha accepts p0, given the mean of log(p0/p).

    It is 1 above the critical value, 0 below it, and at it the share that makes the level exact.
    """
    reached, passed = (_reaches(estimate, target, level) for level in (event.low, event.high))
    return event.share * reached + (1 - event.share) * passed


def _reaches(estimate: ArrayLike, target: ArrayLike, level: float) -> np.ndarray:
    estimates = matched(estimate, target)[0][:, 0]
    if estimates.dtype == bool:
        raise ResultError("an estimate is a number, which the loss compares with x, and not true or false")
    losses = (estimates >= level).astype(float)
    losses[np.isnan(estimates)] = np.nan
    return losses


SAMPLERS = (
    Sampler(draw_mean, _summary_width),
    Sampler(draw_observations, _raw_width, "raw", "raw", summarise),
    Sampler(draw_tilted_mean, _summary_width, "importance", doubt_for_plugins=_ONE_SIDED),
    Sampler(draw_tilted_observations, _raw_width, "importance", "raw", summarise, _ONE_SIDED),
)
ESTIMATORS = {"sample_mean": Estimator(sample_mean, "Measured", caveat=_too_small)}
LOSSES = {
    "exceeds": Loss(exceeds, r"$P(\mathrm{mean} \geq x)$", binary=True, maximum=1.0),
    "type_two_error": Loss(type_two_error, "Type II error", maximum=1.0),
    "exponent": Loss(None, "Exponent $D$"),
}
