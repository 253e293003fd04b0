"""Estimate θ from n draws of N(θ, σ²I) in d dimensions, given that |θ| <= radius.

The summary is the sample mean x, of shape (d,); raw data have shape (n, d). The target is θ.
Below, r is the radius, v = σ²/n and λ = |θ|²/v.
"""

import math

import numpy as np

from sim import kernels, losses
from sim.model import Defaults, Draw, Loss, Parameter, Problem, Rate, Sampler, Use
from sim.problems import gaussian
from sim.problems.normal_means import lower_bounds, risks
from sim.problems.normal_means.estimators import ESTIMATORS
from sim.problems.normal_means.truths import TRUTHS


def draw_mean(rng: np.random.Generator, size: int, theta: np.ndarray, n: int, sigma: float) -> Draw:
    """The sample mean, which is N(θ, σ²I/n)."""
    return Draw(kernels.draws.normal(rng, size, theta, gaussian.standard_error(n, sigma)), theta)


def draw_observations(rng: np.random.Generator, size: int, theta: np.ndarray, n: int, sigma: float) -> Draw:
    """All n observations."""
    return Draw(gaussian.observations(rng, size, theta, n, sigma), theta)


def _defaults(swept: frozenset[str]) -> Defaults:
    estimators: tuple[Use, ...] = (Use("sample_mean"), Use("james_stein"))
    if "radius" in swept:
        estimators += (Use("linear_shrinkage"),)
    if "norm" in swept:
        return Defaults((Use("flat"),), estimators, ("squared_error",), priors=False)
    near = Use("flat", {"norm": "min(radius / 2, sigma * sqrt(d / n))"}, "flat_near")
    return Defaults((Use("zero"), near, Use("flat"), Use("spike")), estimators, ("squared_error",))


def _outside_the_class(n: int, sigma: float, radius: float, norm: float | None = None) -> str | None:
    if reason := gaussian.out_of_scale("sigma", sigma):
        return reason
    if radius < 1e-100:
        return "radius must be at least 1e-100, so that its powers fit in a float"
    if norm is None:
        return None
    if norm > radius * (1 + 1e-12):  # a formula for the boundary may round upwards
        return f"norm = {norm:.12g} is above radius = {radius:.12g}, so the truth lies outside the class"
    return gaussian.drowns_noise("norm", norm, n, sigma)


def _not_in_the_class(theta: np.ndarray, n: int, sigma: float, radius: float) -> str | None:
    if not np.isfinite(theta).all():
        return "θ must be finite"
    return _outside_the_class(n, sigma, radius, float(np.linalg.norm(theta, axis=1).max()))


def _bounded(radius: float) -> str | None:
    return None if math.isinf(radius) else "on a ball, shrinking can beat this rate"


def _not_the_best_linear_rule(factor: float | None = None) -> str | None:
    return None if factor is None else "a fixed factor does not attain the minimax rate"


PROBLEM = Problem(
    summary="Estimate a Gaussian mean vector in squared error",
    parameters={
        **gaussian.PARAMETERS,
        "radius": Parameter("the radius of the class, a ball", "r", default=math.inf, above=0, infinite=True),
        "norm": Parameter(
            "the truth's length; by default the radius or, if that is infinite, far above the noise",
            r"\|\theta\|",
            at_least=0,
            hidden=True,
        ),
        "threshold": Parameter(
            "where soft_threshold or hodges cuts the sample mean", r"\lambda", at_least=0, at_most=1e50
        ),
        "factor": Parameter(
            "what linear_shrinkage multiplies the sample mean by", "c", at_least=0, at_most=1e18
        ),
    },
    defaults=_defaults,
    losses={
        "squared_error": Loss(losses.squared_error, r"$\mathbb{E}\,\|\hat\theta-\theta\|^2$"),
        "absolute_error": Loss(losses.absolute_error, r"$\mathbb{E}\,\|\hat\theta-\theta\|_1$"),
    },
    truths=TRUTHS,
    samplers=(
        Sampler(draw_mean, gaussian.summary_width),
        Sampler(draw_observations, gaussian.raw_width, "raw", "raw", gaussian.summarise),
    ),
    estimators=ESTIMATORS,
    curves=lower_bounds.CURVES + risks.CURVES,
    rates=(
        Rate(
            "sigma**2 * d / n",
            "squared_error",
            ("sample_mean", "james_stein", "james_stein_plus"),
            requires=_bounded,
        ),
        # Of the order of min(dσ²/n, r²), without the corner that would bend a fitted slope.
        Rate(
            "1 / (n / (sigma**2 * d) + 1 / radius**2)",
            "squared_error",
            ("linear_shrinkage",),
            requires=_not_the_best_linear_rule,
        ),
    ),
    requires=_outside_the_class,
    admits=_not_in_the_class,
)
