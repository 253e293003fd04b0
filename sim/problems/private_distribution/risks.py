"""Exact risks, upper bounds and the asymptote."""

import math

import numpy as np

from sim.model import ANY_POINT, Absent, Curve
from sim.problems.distribution_learning.risks import binomial_deviations
from sim.problems.private_distribution import channels
from sim.problems.private_distribution.estimators import ESTIMATORS

PROJECTED = Absent("it is for the unbiased estimator, without `project`")


def exact(
    theta: np.ndarray, estimator: str, loss: str, n: int, alpha: float, project: bool, w: int | None = None
) -> float | Absent:
    """The squared error is (V + 1 - |p|²)/n, with V = [a(1 - a) + (K - 1) b(1 - b)]/(a - b)².

    A report holds the datum with chance a, and each other symbol with chance b. So each count is binomial,
    and E TV follows from de Moivre's identity.
    """
    if project:
        return PROJECTED
    b, gap, variance = channels.chances(estimator, theta.size, alpha, w)
    if loss == "tv":
        held = b + gap * theta
        if estimator != "unary_encoding":
            # With one symbol a report, the others' chances give 1 - held, which rounding would lose near 1.
            held = np.minimum(held, (theta.size - 1) * b + gap * (1 - theta))
        return binomial_deviations(held, n) / gap
    return float(variance + theta @ (1 - theta)) / n


def upper(estimator: str, loss: str, K: int, n: int, alpha: float, w: int | None = None) -> float:
    """The squared error is at most R = (V + 1 - 1/K)/n, its value at the uniform law, and E TV <= √(KR)/2.

    Projection on the simplex can only shrink the squared error.
    """
    risk = (channels.chances(estimator, K, alpha, w).variance + 1 - 1 / K) / n
    return math.sqrt(K * risk) / 2 if loss == "tv" else risk


def asymptote(K: int, n: int, alpha: float) -> float:
    """As n grows, the minimax squared error tends to that of subset selection at the uniform law (Ye, Barg).

    For small α it is about 4K/(nα²).
    """
    return upper("subset_selection", "squared_error", K, n, alpha)


_BOTH, _ALL = ("squared_error", "tv"), tuple(ESTIMATORS)
CURVES = (
    Curve("exact", "exact", exact, _BOTH, "Exact", _ALL, ANY_POINT),
    Curve("upper", "upper", upper, _BOTH, "Upper bound", _ALL),
    Curve("asymptote", "asymptote", asymptote, ("squared_error",), "Minimax asymptote"),
)
