"""Lower bounds and exact risks, with v = σ²/n."""

import math

import numpy as np
import scipy

from sim import bounds
from sim.model import ANY_POINT, Absent, Curve, Use, Value
from sim.problems.bounded_mean.game import game, too_wide
from sim.problems.gaussian import standard_error

_BEST_TWO_POINT = 1.190601  # where t²Φ(-t) peaks


def le_cam(tau: float, n: int, sigma: float) -> Value:
    """Le Cam, on the means ±δ: risk >= δ² Φ(-δ/√v), at the best δ <= τ."""
    error = standard_error(n, sigma)
    delta = min(tau, _BEST_TWO_POINT * error)
    bound = bounds.estimation_to_testing(
        2 * delta, float(bounds.gaussian_error(2 * delta / error)), "squared"
    )
    return Value(bound.value, {**bound.working, "method": "Le Cam"})


def van_trees(tau: float, n: int, sigma: float) -> Value:
    """The van Trees inequality, with the cosine-squared prior on [-τ, τ]: risk >= 1/(1/v + π²/τ²)."""
    working = {"information": n / sigma**2, "prior_information": (math.pi / tau) ** 2}
    return Value(float(bounds.van_trees_risk(**working)), working)


def bayes(tau: float, n: int, sigma: float) -> Value | Absent:
    """The Bayes risk of the least favourable prior: the lower end of the bracket on the minimax risk.

    The upper end is the curve `upper` of the estimator `minimax`. They agree to one part in 10,000.
    """
    if reason := too_wide(tau, n, sigma):
        return Absent(reason)
    solved, v = game(tau, n, sigma), sigma**2 / n
    working = {"upper_end": v * solved.upper.value, "prior_atoms": len(solved.support)}
    return Value(v * solved.lower.value, working, (Use("least_favourable"),))


def linear_factor(tau: float, n: int, sigma: float) -> float:
    return 1 / (1 + (standard_error(n, sigma) / tau) ** 2)


def risk_at(estimator: str, theta: float, tau: float, n: int, sigma: float) -> float:
    """The risk at θ. For `linear` it is c²v + (1 - c)²θ², and for `minimax` it is found by quadrature.

    For `clipped` it is v g((τ - θ)/√v) + v g((τ + θ)/√v), where g(a) = E min(Z², a²)/2.
    """
    error = standard_error(n, sigma)
    theta = min(abs(theta), tau)
    if estimator == "linear":
        return linear_factor(tau, n, sigma) ** 2 * error**2 * (1 + (theta * error / tau**2) ** 2)
    if estimator == "clipped":
        room = np.array([tau - theta, tau + theta]) / error
        inside = scipy.special.gammainc(1.5, room**2 / 2) / 2
        return error**2 * float((inside + room**2 * scipy.special.ndtr(-room)).sum())
    return error**2 * float(game(tau, n, sigma).risk(theta / error))


def least_favourable_risk(estimator: str, tau: float, n: int, sigma: float) -> float:
    """The exact risk, averaged over the least favourable prior."""
    solved = game(tau, n, sigma)
    atoms = solved.support * standard_error(n, sigma)
    return float(solved.weights @ [risk_at(estimator, theta, tau, n, sigma) for theta in atoms])


def worst_risk(estimator: str, tau: float, n: int, sigma: float) -> float:
    """The largest risk on [-τ, τ]. For `linear` it is at the ends, and for `clipped` there or at 0.

    For `minimax` it is the upper end of the bracket on the minimax risk.
    """
    if estimator == "minimax":
        return sigma**2 / n * game(tau, n, sigma).upper.value
    return max(risk_at(estimator, theta, tau, n, sigma) for theta in (0, tau))


_LOSSES = ("squared_error",)
_ESTIMATORS = ("linear", "clipped", "minimax")

CURVES = (
    Curve("le_cam", "lower", le_cam, _LOSSES, "Le Cam"),
    Curve("van_trees", "lower", van_trees, _LOSSES, "van Trees"),
    Curve("bayes", "lower", bayes, _LOSSES, "Least favourable Bayes risk"),
    Curve("upper", "upper", worst_risk, _LOSSES, "Worst risk on the interval", _ESTIMATORS),
    Curve("exact", "exact", risk_at, _LOSSES, "Exact", _ESTIMATORS, ANY_POINT),
    Curve(
        "exact_on_prior", "exact", least_favourable_risk, _LOSSES, "Exact", _ESTIMATORS, ("least_favourable",)
    ),
)
