"""Estimate a density f on [0, 1] from n independent draws.

With s = `smoothness` and k = ceil(s), the derivative of f of order k - 1 is Hölder with exponent s - k + 1
and constant L. The density need not vanish at the ends. The loss is the integral of the squared error.

Your own estimator receives the draws, of shape (n,). It returns its values at `np.linspace(0, 1, m)`, for an
m >= 2 of its choice, and is scored as the broken line through them: take ten or more points to a bandwidth.
Or it returns a piecewise polynomial, as Legendre coefficients on equal pieces, of shape (pieces, terms): a
histogram is `heights[:, None]`. Truths and targets have that second form; your own truth must have the
shape of `bumps`, which is (2 count (k + 1), k + 1).
"""

import numpy as np

from sim.model import Defaults, Problem, Rate, Use
from sim.problems import holder
from sim.problems.density import estimators, hard_cases
from sim.problems.holder import pieces, shapes

RATE = "L**2 * (n * L**2)**(-2 * smoothness / (2 * smoothness + 1))"


def _defaults(swept: frozenset[str]) -> Defaults:
    return holder.defaults(swept, (Use("kernel"), Use("histogram")))


def _out_of_range(n: int, smoothness: float, L: float, count: int | None = None) -> str | None:
    if shapes.bump_height(2, smoothness, L) < 1e-9:
        return "L is so small that rounding would hide the class's bumps beside the uniform density"
    return shapes.too_many_bumps(n, smoothness, L, 1, count)


def _not_in_the_class(theta: np.ndarray, smoothness: float, L: float) -> str | None:
    if objection := shapes.too_rough(theta, smoothness, L):
        return objection
    if np.abs(theta[:, :, 0].mean(axis=1) - 1).max() > 1e-9:
        return "a density must integrate to 1: the first coefficients of its pieces must average 1"
    if pieces.values(theta, np.linspace(0, 1, 32 * theta.shape[1] + 1)).min() < -1e-9:
        return "a density cannot be negative"
    return None


PROBLEM = Problem(
    summary="Estimate a Hölder density in squared L2",
    parameters=holder.PARAMETERS,
    defaults=_defaults,
    losses=pieces.LOSSES,
    truths=hard_cases.TRUTHS,
    samplers=(estimators.RAW,),
    estimators=estimators.ESTIMATORS,
    curves=(*hard_cases.CURVES, *estimators.CURVES, estimators.HISTOGRAM_BOUND),
    rates=(
        Rate(RATE, "squared_error", ("kernel",), requires=holder.before_the_rate, limit=holder.LIMIT),
        Rate(
            RATE,
            "squared_error",
            ("histogram",),
            requires=holder.before_the_rate_or_smooth,
            limit=holder.LIMIT,
        ),
    ),
    requires=_out_of_range,
    admits=_not_in_the_class,
)
