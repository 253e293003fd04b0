"""Risks, and lower bounds over all α-private mechanisms in which nobody sees another's report.

A law on {-1, 1} is a law on two symbols, and its mean's squared error is twice that of its probabilities. So
the lower bounds are twice those of private_distribution at K = 2.
"""

import math
from collections.abc import Callable

import numpy as np

from sim.model import ANY_POINT, Absent, Curve, Use, Value
from sim.problems.private_distribution import lower_bounds
from sim.problems.private_distribution.risks import PROJECTED
from sim.problems.private_mean.mechanisms import ESTIMATORS, mean_of


def _two_point(name: str, bound: Callable[..., Value], label: str) -> Curve:
    def evaluate(n: int, alpha: float) -> Value:
        coins = bound(n, alpha, "squared_error")
        prior = tuple(Use("two_point", {"mu": use.options["a"]}, name) for use in coins.prior)
        return Value(2 * coins.value, coins.working, prior)

    evaluate.__doc__ = bound.__doc__
    return Curve(name, "lower", evaluate, _SQUARED, label)


def van_trees(n: int, alpha: float) -> Value:
    """van Trees: the risk is at least 1/(n F tanh²(α/2) + J), for coins whose chance is Beta(b, b).

    At mean 0, one report's Fisher information is at most tanh²(α/2). The factor F, which tends to 1, allows
    for the prior's spread, and J = (2b - 1)(b - 1)/(b - 2) is its information. The best b > 2 is used.
    """
    coins = lower_bounds.van_trees(2, n, alpha)
    options = {"concentration": coins.working["concentration"]}
    return Value(2 * coins.value, options, (Use("beta", options, "van_trees"),))


def plain(n: int) -> float:
    """Plain data processing: the risk is at least 1/(√n + 1)², the minimax risk without privacy."""
    return 2 * lower_bounds.plain(2, n, "squared_error")


def asymptote(n: int, alpha: float) -> float:
    """The minimax risk tends to 1/(n tanh²(α/2)): for small α, n reports are worth nα²/4 observations."""
    return 1 / (n * math.tanh(alpha / 2) ** 2)


def exact(theta: np.ndarray, estimator: str, n: int, alpha: float, project: bool) -> float | Absent:
    """(Var X + 8/α²)/n for the Laplace mechanism, and (1/tanh²(α/2) - μ²)/n for one bit."""
    if project:
        return PROJECTED
    low, high, chance = theta
    if estimator == "laplace":
        return float((high - low) ** 2 * chance * (1 - chance) + 8 / alpha**2) / n
    return float(math.sinh(alpha / 2) ** -2 + (1 - mean_of(theta[None])[0] ** 2)) / n


def upper(estimator: str, n: int, alpha: float) -> float:
    """The worst case, at a fair coin: (1 + 8/α²)/n for Laplace, and 1/(n tanh²(α/2)) for one bit.

    Projection on [-1, 1] can only shrink the error.
    """
    return (1 + 8 / alpha**2) / n if estimator == "laplace" else asymptote(n, alpha)


_SQUARED, _BOTH = ("squared_error",), tuple(ESTIMATORS)
CURVES = (
    Curve("van_trees", "lower", van_trees, _SQUARED, "van Trees, private"),
    _two_point("le_cam", lower_bounds.le_cam, "Le Cam, private"),
    _two_point("le_cam_contraction", lower_bounds.le_cam_contraction, "Le Cam, KL contraction"),
    _two_point("le_cam_djw", lower_bounds.le_cam_djw, "Le Cam, Duchi et al."),
    Curve("bayes_plain", "lower", plain, _SQUARED, "Plain data processing"),
    Curve("exact", "exact", exact, _SQUARED, "Exact", _BOTH, ANY_POINT),
    Curve("upper", "upper", upper, _SQUARED, "Upper bound", _BOTH),
    Curve("asymptote", "asymptote", asymptote, _SQUARED, r"$1/(n\,\tanh^2(\alpha/2))$"),
)
