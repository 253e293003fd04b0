"""Is there a signal at all? From n draws of N(θ, σ²I), test θ = 0 against θ = μ on k unknown coordinates.

The summary is the sample mean, of shape (d,); raw data have shape (n, d). A test returns true to reject
θ = 0, and the target is true if there is a signal. The risk is type I plus type II error. The curves are
stated in s = μ√n/σ, the signal in standard errors.
"""

import numpy as np

from sim.model import Defaults, Draw, Problem, Rate, Sampler, Truth
from sim.problems import gaussian, sparse_recovery, testing
from sim.problems.sparse_detection.curves import CURVES
from sim.problems.sparse_detection.estimators import ESTIMATORS, WITH_CUTS
from sim.problems.sparse_recovery import sampling

_NOWHERE = -1


def null_hypothesis(k: int) -> np.ndarray:
    """Pure noise, written as a support whose k indices are all -1."""
    return np.full(k, _NOWHERE)


def draw_mean(
    rng: np.random.Generator, size: int, theta: np.ndarray, d: int, n: int, mu: float, sigma: float
) -> Draw:
    """The sample mean."""
    return _to_detect(sampling.draw_mean(rng, size, _support(theta), d, n, mu, sigma))


def draw_observations(
    rng: np.random.Generator, size: int, theta: np.ndarray, d: int, n: int, mu: float, sigma: float
) -> Draw:
    """All n observations."""
    return _to_detect(sampling.draw_observations(rng, size, _support(theta), d, n, mu, sigma))


def _support(theta: np.ndarray) -> np.ndarray:
    return theta[:, :0] if theta[0, 0] == _NOWHERE else theta


def _to_detect(draw: Draw) -> Draw:
    return Draw(draw.data, np.array([draw.target.size > 0]))


def _not_a_hypothesis(theta: np.ndarray, d: int) -> str | None:
    return None if (theta == _NOWHERE).all() else sampling.not_a_support(theta, d)


def _defaults(swept: frozenset[str]) -> Defaults:
    return testing.defaults(*(WITH_CUTS if "level" in swept else ESTIMATORS))


def _not_one_of_many(d: int, k: int) -> str | None:
    return None if k == 1 and d >= 8 else "this rate is for k = 1 and d >= 8"


def _not_dense(d: int, k: int) -> str | None:
    return None if k * k >= d else "this rate is for k >= sqrt(d)"


_FOR_ONE = ("max_test", "likelihood_ratio")

PROBLEM = Problem(
    summary="Test whether k of d Gaussian means are not zero",
    parameters={
        **gaussian.PARAMETERS,
        **{name: sparse_recovery.PROBLEM.parameters[name] for name in ("mu", "k")},
        "level": testing.LEVEL,
    },
    defaults=_defaults,
    losses=testing.LOSSES,
    truths={testing.NULL: Truth(null_hypothesis), testing.ALTERNATIVE: Truth(sampling.uniform)},
    samplers=(
        Sampler(draw_mean, gaussian.summary_width),
        Sampler(draw_observations, gaussian.raw_width, "raw", "raw", gaussian.summarise),
    ),
    estimators=ESTIMATORS,
    curves=CURVES,
    rates=(
        Rate("sigma * sqrt(log(d) / n)", "zero_one", _FOR_ONE, "mu", _not_one_of_many),
        Rate("sigma**2 * log(d) / mu**2", "zero_one", _FOR_ONE, "n", _not_one_of_many),
        Rate("sigma * sqrt(d / n) / k", "zero_one", ("sum_test",), "mu", _not_dense),
        Rate("d * (sigma / (k * mu))**2", "zero_one", ("sum_test",), "n", _not_dense),
    ),
    requires=sparse_recovery.PROBLEM.requires,
    admits=_not_a_hypothesis,
)
