"""Estimate θ from n draws of N(θ, σ²), given that |θ| <= τ.

The summary is the sample mean, a number with variance v = σ²/n; raw data have shape (n,). The target is θ.
The minimax risk has no formula, so it is bracketed by solving the game between a prior and an estimator.
"""

import numpy as np

from sim import kernels, losses
from sim.model import Defaults, Draw, Estimator, Loss, Parameter, Problem, Rate, Sampler, Truth, Use
from sim.problems import gaussian
from sim.problems.bounded_mean import curves
from sim.problems.bounded_mean.game import game, too_wide


def centre() -> float:
    """θ = 0: the worst case of `clipped` on a wide interval."""
    return 0.0


def edge(tau: float) -> float:
    """θ = τ: the worst case of `linear` and `minimax`, and of `clipped` on a narrow interval."""
    return float(tau)


def point(theta: float) -> float:
    """The given θ."""
    return float(theta)


def least_favourable(rng: np.random.Generator, size: int, tau: float, n: int, sigma: float) -> np.ndarray:
    """The prior with the largest Bayes risk. It has finitely many atoms."""
    solved = game(tau, n, sigma)
    atoms = kernels.draws.categorical(rng, 1, size, solved.weights[None])[0]
    return (solved.support * gaussian.standard_error(n, sigma))[atoms]


def draw_mean(rng: np.random.Generator, size: int, theta: np.ndarray, n: int, sigma: float) -> Draw:
    """The sample mean, which is N(θ, σ²/n)."""
    error = gaussian.standard_error(n, sigma)
    return Draw(kernels.draws.normal(rng, size, theta[:, None], error)[:, 0], theta)


def draw_observations(rng: np.random.Generator, size: int, theta: np.ndarray, n: int, sigma: float) -> Draw:
    """All n observations."""
    return Draw(gaussian.observations(rng, size, theta[:, None], n, sigma)[:, :, 0], theta)


def linear(data: np.ndarray, tau: float, n: int, sigma: float) -> np.ndarray:
    """The sample mean times τ²/(τ² + v): the linear rule with the least worst-case risk."""
    return curves.linear_factor(tau, n, sigma) * data


def clipped(data: np.ndarray, tau: float) -> np.ndarray:
    """The sample mean, moved into [-τ, τ]: the maximum likelihood estimate."""
    return np.clip(data, -tau, tau)


def minimax(data: np.ndarray, tau: float, n: int, sigma: float) -> np.ndarray:
    """The posterior mean under the least favourable prior."""
    error = gaussian.standard_error(n, sigma)
    return error * game(tau, n, sigma).estimator(data / error)


def _defaults(swept: frozenset[str]) -> Defaults:
    estimators = (Use("linear"), Use("clipped"), Use("minimax"))
    if "theta" in swept:
        return Defaults((Use("point"),), estimators, ("squared_error",), priors=False)
    return Defaults((Use("centre"), Use("edge")), estimators, ("squared_error",))


def _outside_the_class(tau: float, n: int, sigma: float, theta: float = 0) -> str | None:
    if not abs(theta) <= tau * (1 + 1e-12):  # a formula for the boundary may round upwards
        return f"|θ| = {abs(theta):.12g} is above tau = {tau:.12g}, so the truth lies outside the class"
    if tau * gaussian.LARGEST_SIGNAL < gaussian.standard_error(n, sigma):
        return f"tau must be at least {1 / gaussian.LARGEST_SIGNAL:g} times sigma / sqrt(n)"
    return gaussian.out_of_scale("sigma", sigma) or gaussian.drowns_noise("tau", tau, n, sigma)


def _not_in_the_class(theta: np.ndarray, tau: float, n: int, sigma: float) -> str | None:
    return _outside_the_class(tau, n, sigma, float(np.abs(theta).max()))


PROBLEM = Problem(
    summary="Estimate a Gaussian mean that is known to lie in an interval",
    parameters={
        "tau": Parameter("the half-width of the interval", r"\tau", above=0),
        "n": Parameter("the number of observations", "n", "whole", default=1, at_least=1),
        "sigma": gaussian.PARAMETERS["sigma"],
        "theta": Parameter("the mean, for the truth `point`", r"\theta", hidden=True),
    },
    defaults=_defaults,
    losses={"squared_error": Loss(losses.squared_error, r"$\mathbb{E}\,(\hat\theta-\theta)^2$")},
    truths={
        "centre": Truth(centre),
        "edge": Truth(edge),
        "point": Truth(point),
        "least_favourable": Truth(least_favourable, requires=too_wide),
    },
    samplers=(
        Sampler(draw_mean, lambda: 1),
        Sampler(draw_observations, lambda n: n, "raw", "raw", lambda data: data.mean(axis=1)),
    ),
    estimators={
        "linear": Estimator(linear, "Linear"),
        "clipped": Estimator(clipped, "Clipped"),
        "minimax": Estimator(minimax, "Minimax", requires=too_wide),
    },
    curves=curves.CURVES,
    # Of the order of min(v, τ²), without the corner that would bend a fitted slope.
    rates=(Rate("1 / (n / sigma**2 + 1 / tau**2)", "squared_error", ("linear",)),),
    requires=_outside_the_class,
    admits=_not_in_the_class,
)
