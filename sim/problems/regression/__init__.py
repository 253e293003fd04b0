"""Estimate f on [0, 1] from y_i = f(x_i) + σ z_i, at x_i = (i - 1/2)/n and with standard normal z_i.

With s = `smoothness` and k = ceil(s), the derivative of f of order k - 1 is Hölder with exponent s - k + 1
and constant L. Nothing is assumed at the ends of the interval. The loss is the integral of the squared error.

Your own estimator receives the pair (x, y), each of shape (n,). It returns its values at
`np.linspace(0, 1, m)`, for an m >= 2 of its choice, and is scored as the broken line through them: take ten
or more points to a bandwidth. Or it returns a piecewise polynomial, as Legendre coefficients on equal pieces,
of shape (pieces, terms). Truths and targets have that second form; your own truth must have the shape of
`bumps`, which is (count (k + 1), k + 1).
"""

import numpy as np

from sim.model import Defaults, Parameter, Problem, Rate, Use
from sim.problems import gaussian, holder
from sim.problems.holder import pieces, shapes
from sim.problems.regression import estimators, hard_cases

# The loss takes a difference of two squared norms, whose rounding must stay far below σ²/n.
LARGEST_SIGNAL = 1e6
RATE = "L**2 * (sigma**2 / (n * L**2))**(2 * smoothness / (2 * smoothness + 1))"


def _defaults(swept: frozenset[str]) -> Defaults:
    return holder.defaults(swept, (Use("local_polynomial"), Use("legendre_series")))


def _drowns_noise(name: str, signal: float, n: int, sigma: float) -> str | None:
    if signal > LARGEST_SIGNAL * gaussian.standard_error(n, sigma):
        return f"{name} is over {LARGEST_SIGNAL:g} times sigma / sqrt(n), so rounding would spoil the loss"
    return None


def _out_of_range(n: int, smoothness: float, L: float, sigma: float, count: int | None = None) -> str | None:
    if reason := gaussian.out_of_scale("sigma", sigma):
        return reason
    return _drowns_noise("L", L, n, sigma) or shapes.too_many_bumps(n, smoothness, L, sigma, count)


def _not_in_the_class(theta: np.ndarray, n: int, smoothness: float, L: float, sigma: float) -> str | None:
    return shapes.too_rough(theta, smoothness, L) or _drowns_noise("f", np.abs(theta).max(), n, sigma)


PROBLEM = Problem(
    summary="Estimate a Hölder regression function in squared L2",
    parameters={
        **holder.PARAMETERS,
        "sigma": gaussian.PARAMETERS["sigma"],
        "cutoff": Parameter("how many terms cosine_series keeps", "N", "whole", at_least=1),
    },
    defaults=_defaults,
    losses=pieces.LOSSES,
    truths=hard_cases.TRUTHS,
    samplers=(estimators.RAW,),
    estimators=estimators.ESTIMATORS,
    curves=hard_cases.CURVES + estimators.CURVES,
    rates=(
        Rate(
            RATE,
            "squared_error",
            ("local_polynomial", "legendre_series"),
            requires=holder.before_the_rate,
            limit=holder.LIMIT,
        ),
        Rate(
            RATE,
            "squared_error",
            ("cosine_series",),
            requires=holder.before_the_rate_or_smooth,
            limit=holder.LIMIT,
        ),
    ),
    requires=_out_of_range,
    admits=_not_in_the_class,
)
