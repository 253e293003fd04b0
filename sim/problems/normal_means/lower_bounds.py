"""Lower bounds on the minimax risk over the ball of radius r, and that risk itself. Here v = σ²/n."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import scipy

from sim import bounds
from sim.model import Absent, Curve, Use, Value
from sim.problems.gaussian import standard_error

# Up to this many standard errors, the two ends of an interval are a least favourable prior.
TWO_POINT_LIMIT = 1.0567
# Every bound from a pair ±t peaks at fewer standard errors than this.
_WIDEST_PAIR = 2.0

_NODES = np.linspace(-9, 9, 121)
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()


def le_cam(n: int, sigma: float, radius: float) -> Value:
    """Le Cam's two points ±θ: risk >= |θ|² Φ(-|θ|/√v), at the best |θ| <= r."""
    return _from_signs(_testing_risk, 1, n, sigma, radius, "two_point", "le_cam_prior")


def assouad(d: int, n: int, sigma: float, radius: float) -> Value:
    """Assouad's lemma on the cube {±τ}^d: risk >= d τ² Φ(-τ/√v), at the best τ <= r/√d."""
    return _from_signs(_testing_risk, d, n, sigma, radius, "cube", "assouad_prior")


def bayes(d: int, n: int, sigma: float, radius: float) -> Value:
    """The Bayes risk on the cube {±τ}^d: d τ² (1 - E tanh(t² + tZ)) with t = τ/√v, at the best τ <= r/√d."""
    return _from_signs(_bayes_risk, d, n, sigma, radius, "cube", "bayes_prior")


def _testing_risk(t: Any) -> Any:
    return bounds.assouad_risk(1, t**2, bounds.gaussian_error(2 * t))


def _bayes_risk(t: Any) -> Any:
    column = np.asarray(t)[..., None]
    return t**2 * ((1 - np.tanh(column * (column + _NODES))) @ _WEIGHTS)


def _from_signs(
    risk: Callable[[Any], Any], signs: int, n: int, sigma: float, radius: float, truth: str, name: str
) -> Value:
    """The bound from independent signs, given the `risk` of each at ±t standard errors."""
    error = standard_error(n, sigma)
    t, each = _best_pair(risk, min(radius / math.sqrt(signs) / error, _WIDEST_PAIR))
    prior = Use(truth, {"norm": min(t * error * math.sqrt(signs), radius)}, name)
    return Value(signs * each * error**2, {"tau": t * error}, (prior,))


@lru_cache(maxsize=1024)
def _best_pair(risk: Callable[[Any], Any], widest: float) -> tuple[float, float]:
    return bounds.maximise(risk, 0, widest)


def fano(d: int, n: int, sigma: float, radius: float) -> Value:
    """Fano's inequality on a δ/2-packing of 2^d points in the ball of radius δ <= r.

    Risk >= (δ/4)² times the testing error, with the global bound I <= δ²/(2v): the KL to the centre.
    """
    return _from_packing(bounds.fano_error, 1 / 2, d, n, sigma, radius)


def fano_local(d: int, n: int, sigma: float, radius: float) -> Value:
    """As `fano`, with the local bound I <= 2δ²/v: the largest KL between two points of the ball."""
    return _from_packing(bounds.fano_error, 2, d, n, sigma, radius)


def fano_textbook(d: int, n: int, sigma: float, radius: float) -> Value | Absent:
    """As `fano`, with the testing error 1 - (I + log 2)/(d log 2), for d >= 2."""
    if d < 2:
        return Absent("the textbook form of Fano's inequality says nothing about two points (d = 1)")
    return _from_packing(bounds.fano_textbook_error, 1 / 2, d, n, sigma, radius)


def _from_packing(
    testing_error: Callable[..., Any], kl_rate: float, d: int, n: int, sigma: float, radius: float
) -> Value:
    error = standard_error(n, sigma)
    delta, risk = _best_packing(testing_error, kl_rate, d, radius / error)
    # The weaker forms lie below the sharp global one, so they hold on its prior and need none of their own.
    ball, _ = _best_packing(bounds.fano_error, 1 / 2, d, radius / error)
    return Value(
        risk * error**2,
        {"delta": delta * error, "log_m": d * math.log(2), "information": kl_rate * delta**2},
        (Use("ball", {"norm": min(ball * error, radius)}, "fano_prior"),),
    )


@lru_cache(maxsize=1024)
def _best_packing(
    testing_error: Callable[..., Any], kl_rate: float, d: int, widest: float
) -> tuple[float, float]:
    """The best δ and its bound, in standard errors, if I <= kl_rate * δ²."""
    log_m = d * math.log(2)
    return bounds.maximise(
        lambda delta: (delta / 4) ** 2 * testing_error(log_m, kl_rate * delta**2),
        0,
        min(widest, math.sqrt(log_m / kl_rate)),
        rounds=3,
    )


def van_trees(d: int, n: int, sigma: float, radius: float) -> Value:
    """The van Trees inequality with the ball's prior of least information: risk >= d²/(d/v + 4j²/r²).

    Here j is the first zero of the Bessel function of order d/2 - 1. On all of R^d the bound is dv.
    """
    prior_information = (2 * first_bessel_zero(d / 2 - 1) / radius) ** 2
    risk = bounds.van_trees_risk(d * n / sigma**2, prior_information, d)
    return Value(float(risk), {"prior_information": prior_information})


def first_bessel_zero(order: float) -> float:
    """Newton's method, from the large-order expansion or, at small orders, a bound."""
    if order < 1:
        zero = math.sqrt(order + 1) * (math.sqrt(order + 2) + 1)
    else:
        zero = order + 1.8557571 * order ** (1 / 3) + 1.0331504 * order ** (-1 / 3)
    if order > 1e4:  # the expansion is already good to ten digits, and errs upwards, which is safe
        return zero
    for _ in range(5):
        here, above = scipy.special.jv([order, order + 1], zero)
        zero -= here / (order / zero * here - above)
    return float(zero)


def minimax(d: int, n: int, sigma: float, radius: float) -> float | Absent:
    """The minimax risk: dv on all of R^d, and r² (1 - E tanh(t² + tZ)) if d = 1 and t = r/√v <= 1.0567.

    The second is the result of Casella and Strawderman on a bounded normal mean.
    """
    error = standard_error(n, sigma)
    if math.isinf(radius):
        return d * error**2
    if d == 1 and radius / error <= TWO_POINT_LIMIT:
        return float(_bayes_risk(radius / error)) * error**2
    return Absent(f"on a ball there is a closed form only for d = 1 and r√n/σ <= {TWO_POINT_LIMIT}")


def asymptote(d: int, n: int, sigma: float, radius: float) -> float | Absent:
    """Pinsker's limit of the minimax risk on a ball as d grows: dv r²/(dv + r²)."""
    if math.isinf(radius):
        return Absent("with no radius, the minimax risk is known exactly")
    return 1 / (n / (d * sigma**2) + radius**-2)


_LOSSES = ("squared_error",)
CURVES = (
    Curve("le_cam", "lower", le_cam, _LOSSES, "Le Cam"),
    Curve("fano", "lower", fano, _LOSSES, "Fano"),
    Curve("fano_local", "lower", fano_local, _LOSSES, "Fano (local)"),
    Curve("fano_textbook", "lower", fano_textbook, _LOSSES, "Fano (textbook)"),
    Curve("assouad", "lower", assouad, _LOSSES, "Assouad"),
    Curve("bayes", "lower", bayes, _LOSSES, "Bayes (cube)"),
    Curve("van_trees", "lower", van_trees, _LOSSES, "van Trees"),
    Curve("minimax", "minimax", minimax, _LOSSES, "Minimax risk"),
    Curve("asymptote", "asymptote", asymptote, _LOSSES, "Pinsker's limit"),
)
