"""Estimate the mean of a law on [-1, 1] when each of n people sends only an α-locally private report.

Each estimator brings its mechanism. The summary is the mean report, and raw data are the n reports. A truth
is a law on two values, given as (low, high, the chance of high); the target is its mean.
Your own estimator gets the reports of `mechanism`. With `mechanism: none` it gets the data themselves, to
privatise in its own way; the lower bounds apply to it only if it does.

The lower bounds hold for all α-private mechanisms in which nobody sees another's report. In them, E = e^α.
"""

import numpy as np

from sim import losses
from sim.model import Defaults, Parameter, Problem, Rate, Truth, Use
from sim.problems.private_distribution import PRIVACY, mechanism_parameter
from sim.problems.private_mean.curves import CURVES
from sim.problems.private_mean.mechanisms import ESTIMATORS, SAMPLERS


def _coins(chances: np.ndarray) -> np.ndarray:
    return np.stack(np.broadcast_arrays(-1.0, 1.0, chances), axis=-1)


def coin(mu: float) -> np.ndarray:
    """The values -1 and 1, with mean mu: the largest variance for that mean."""
    return _coins(np.array((1 + mu) / 2))


def constant(mu: float) -> np.ndarray:
    """Everybody has the value mu, so all the error comes from the mechanism."""
    return np.array([mu, mu, 1.0])


def two_point(rng: np.random.Generator, size: int, mu: float) -> np.ndarray:
    """Le Cam's prior: a coin whose mean is mu or -mu."""
    return _coins((1 + rng.choice([-mu, mu], size)) / 2)


def beta(rng: np.random.Generator, size: int, concentration: float) -> np.ndarray:
    """The van Trees prior: a coin whose chance of 1 has a symmetric beta law."""
    return _coins(rng.beta(concentration, concentration, size))


def _defaults(swept: frozenset[str]) -> Defaults:
    chosen = tuple(Use(truth) for name, truth in (("mu", "coin"), ("concentration", "beta")) if name in swept)
    return Defaults(
        chosen or (Use("coin"), Use("constant", {"mu": 1.0}, "edge")),
        tuple(map(Use, ESTIMATORS)),
        ("squared_error",),
        priors=not chosen,
    )


def _outside_class(theta: np.ndarray) -> str | None:
    valid = (abs(theta) <= 1).all() and (theta[:, 2] >= 0).all()
    return None if valid else "must return two values in [-1, 1], and the chance of the second"


def _outside_regime(n: int, alpha: float) -> str | None:
    return None if alpha <= 0.5 and n * alpha**2 >= 1 else "the rate is judged for α <= 1/2 and nα² >= 1"


PROBLEM = Problem(
    summary="Estimate a bounded mean from locally private reports",
    parameters={
        **PRIVACY,
        "mu": Parameter("the mean", r"\mu", default=0.0, at_least=-1, at_most=1, hidden=True),
        "concentration": Parameter("both parameters of beta", "b", default=1.0, above=0, hidden=True),
        "mechanism": mechanism_parameter(*ESTIMATORS),
    },
    defaults=_defaults,
    losses={"squared_error": losses.USUAL["squared_error"]},
    truths={draw.__name__: Truth(draw) for draw in (coin, constant, two_point, beta)},
    samplers=SAMPLERS,
    estimators=ESTIMATORS,
    curves=CURVES,
    rates=(
        Rate("1 / (n * alpha**2)", "squared_error", tuple(ESTIMATORS), None, _outside_regime, {"alpha": 0}),
    ),
    admits=_outside_class,
)
