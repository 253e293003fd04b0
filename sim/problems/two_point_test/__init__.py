"""Decide which of two known laws gave n independent draws. The risk is type I plus type II error.

With `laws: gaussian` they are N(0, σ²) and N(δ, σ²); the summary is the sample mean, a number. With
`laws: bernoulli` a 1 has chance p0 or p0 + δ, and with `laws: finite` the laws are the vectors p and q; the
summary is each symbol's count. Raw data have shape (n,), with symbols numbered from 0.

A test returns true to reject the null hypothesis, which is the first law. The target is 0 for it, else 1.
"""

import functools
import math
from dataclasses import replace

import numpy as np

from sim.model import Defaults, Draw, Estimator, Parameter, Problem, Rate, Sampler, Truth
from sim.problems import gaussian, testing
from sim.problems.two_point_test.curves import CURVES, UNCOUNTABLE
from sim.problems.two_point_test.laws import Laws, Rule, given_pair


def null_hypothesis() -> np.ndarray:
    """The first law."""
    return np.array(0)


def alternative() -> np.ndarray:
    """The second law."""
    return np.array(1)


@given_pair
def draw_summary(rng: np.random.Generator, size: int, theta: np.ndarray, pair: Laws) -> Draw:
    """The sample mean of Gaussians, or else the counts."""
    return Draw(pair.summary(rng, size, theta), theta)


@given_pair
def draw_observations(rng: np.random.Generator, size: int, theta: np.ndarray, pair: Laws) -> Draw:
    """All n observations."""
    return Draw(pair.observations(rng, size, theta), theta)


@given_pair
def summarise(data: np.ndarray, pair: Laws) -> np.ndarray:
    return pair.summarise(data)


@given_pair
def likelihood_ratio(data: np.ndarray, pair: Laws) -> np.ndarray:
    """Reject if the data are likelier under the alternative. No test has a smaller sum of errors."""
    return pair.score(data) > pair.even_odds.cut + pair.tie


@given_pair
def neyman_pearson(data: np.ndarray, rng: np.random.Generator, pair: Laws, level: float) -> np.ndarray:
    """The most powerful test of this `level`: a cut on the likelihood ratio, randomised at a tie."""
    (cut, chance), scores = _at_level(pair, level), pair.score(data)
    reject = scores > cut + pair.tie
    if chance:
        tied = np.flatnonzero(~reject & (scores >= cut - pair.tie))
        reject[tied] = rng.random(tied.size) < chance
    return reject


@functools.lru_cache(maxsize=256)
def _at_level(pair: Laws, level: float) -> Rule:
    return pair.at_level(level)


@given_pair
def _no_exact_level(pair: Laws) -> str | None:
    return None if pair.countable else UNCOUNTABLE


@given_pair
def _summary_width(pair: Laws) -> int:
    return pair.width


@given_pair
def _raw_width(pair: Laws) -> int:
    return pair.n + pair.width


def _defaults(swept: frozenset[str]) -> Defaults:
    return testing.defaults("neyman_pearson" if "level" in swept else "likelihood_ratio")


def _no_such_laws(
    laws: str,
    n: int,
    sigma: float,
    p0: float,
    delta: float | None = None,
    p: tuple[float, ...] | None = None,
    q: tuple[float, ...] | None = None,
) -> str | None:
    if laws == "finite":
        if p is None or q is None or delta is not None:
            return "`laws: finite` takes the vectors p and q, and no delta"
        return None if len(p) == len(q) else f"p has {len(p)} probabilities, but q has {len(q)}"
    if delta is None or p is not None or q is not None:
        return f"`laws: {laws}` takes delta, the difference of the means; p and q need `laws: finite`"
    if laws == "gaussian":
        return gaussian.drowns_noise("delta", delta, n, sigma)
    return None if p0 + delta <= 1 + 1e-15 else f"p0 + delta = {p0 + delta:g} is not a probability"


def _not_a_hypothesis(theta: np.ndarray) -> str | None:
    return None if np.isin(theta, (0, 1)).all() else "a truth is 0 for the first law, or 1 for the second"


def _not_gaussian(laws: str) -> str | None:
    return None if laws == "gaussian" else "this rate is for Gaussians"


def _coins_far_apart(laws: str, p0: float, delta: float = 0.0) -> str | None:
    """Where one side is rare, counts are Poisson and not normal, and n has order 1/δ."""
    close = laws == "bernoulli" and 0 < delta <= p0 * (1 - p0)
    return None if close else "this rate is for Bernoulli laws with delta <= p0 (1 - p0)"


def _few_of_one_side(laws: str, n: int, p0: float) -> str | None:
    many = laws == "bernoulli" and n * p0 * (1 - p0) >= 10
    return None if many else "this rate is for Bernoulli laws with n p0 (1 - p0) >= 10"


_BEST = ("likelihood_ratio",)

PROBLEM = Problem(
    summary="Test one known law against another",
    parameters={
        "laws": Parameter(
            "the kind of the two laws", r"\mathrm{laws}", "word", choices=("gaussian", "bernoulli", "finite")
        ),
        "n": replace(gaussian.PARAMETERS["n"], at_most=1e12),
        "delta": Parameter("how far the mean rises, for gaussian and bernoulli", r"\delta", at_least=0),
        "sigma": gaussian.PARAMETERS["sigma"],
        "p0": Parameter("the null's chance of a 1, for bernoulli", "p_0", default=0.5, at_least=0, at_most=1),
        "p": Parameter("the null law, for finite", "p", "probabilities"),
        "q": Parameter("the alternative law, for finite", "q", "probabilities"),
        "level": replace(testing.LEVEL, default=0.05),
    },
    defaults=_defaults,
    losses=testing.LOSSES,
    truths={testing.NULL: Truth(null_hypothesis), testing.ALTERNATIVE: Truth(alternative)},
    samplers=(
        Sampler(draw_summary, _summary_width),
        Sampler(draw_observations, _raw_width, "raw", "raw", summarise),
    ),
    estimators={
        "likelihood_ratio": Estimator(likelihood_ratio, "Likelihood ratio"),
        "neyman_pearson": Estimator(neyman_pearson, "Neyman-Pearson", requires=_no_exact_level),
    },
    curves=CURVES,
    rates=(
        Rate("(sigma / delta)**2", "zero_one", _BEST, "n", _not_gaussian, {"delta": 0, "sigma": math.inf}),
        Rate("sigma / sqrt(n)", "zero_one", _BEST, "delta", _not_gaussian),
        Rate("p0 * (1 - p0) / delta**2", "zero_one", _BEST, "n", _coins_far_apart, {"delta": 0}),
        Rate("sqrt(p0 * (1 - p0) / n)", "zero_one", _BEST, "delta", _few_of_one_side),
    ),
    requires=_no_such_laws,
    admits=_not_a_hypothesis,
)
