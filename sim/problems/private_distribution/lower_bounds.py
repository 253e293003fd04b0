"""Lower bounds over all α-private mechanisms and all estimators. E stands for e^α.

Each person may use a different channel, and may share randomness, but does not see the others' reports.
The bounds contract the divergence of one observation, and then add over the n observations.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sim import bounds
from sim.model import Curve, Use, Value
from sim.problems.distribution_learning import bayes, testing_bounds
from sim.problems.distribution_learning.risks import minimax_squared_error


def _two_coins(error: Callable[[Any], Any], n: int, alpha: float, loss: str) -> tuple[float, float]:
    """The best a, and Le Cam's bound there, for the coins (1 ± a)/2 and a bound on the testing error."""
    power = 1 if loss == "tv" else 2
    least = 1e-3 / math.sqrt(n) / max(math.expm1(alpha), 1)
    return bounds.maximise(lambda a: a**power * error(a), least, 1, log=True, points=33)


def _error_from_kl(kl: Any) -> Any:
    return bounds.le_cam_error(np.minimum(bounds.tv_pinsker(kl), bounds.tv_bretagnolle_huber(kl)))


def le_cam(n: int, alpha: float, loss: str) -> Value:
    """Le Cam for two coins (1 ± a)/2, with the exact TV of n tosses of (1 ± a tanh(α/2))/2, at the best a.

    On two symbols, every α-private channel is randomised response followed by more noise (Kairouz, Oh and
    Viswanath), so no other two-point bound on these coins is larger.
    """
    a, value = _two_coins(lambda a: testing_bounds.coin_error(a * math.tanh(alpha / 2), n), n, alpha, loss)
    return Value(value, {"a": a}, (Use("two_point", {"a": a}, f"le_cam_{loss}"),))


def le_cam_contraction(n: int, alpha: float, loss: str) -> Value:
    """Le Cam for two coins, with strong data processing: a report keeps at most tanh²(α/2) of the KL."""
    contraction = math.tanh(alpha / 2) ** 2
    a, value = _two_coins(
        lambda a: _error_from_kl(n * contraction * testing_bounds.kl_to_opposite(a)), n, alpha, loss
    )
    return Value(value, {"a": a, "contraction": contraction})


def le_cam_djw(n: int, alpha: float, loss: str) -> Value:
    """Le Cam for two coins, with the strong data-processing inequality of Duchi, Jordan and Wainwright.

    The two KLs between the laws of one report sum to at most min(4, E²)(E - 1)² TV², so over all the reports
    one of them is at most n/2 times that.
    """
    factor = min(4, math.exp(2 * alpha)) * math.expm1(alpha) ** 2
    a, value = _two_coins(lambda a: _error_from_kl(n * factor * a * a / 2), n, alpha, loss)
    return Value(value, {"a": a, "factor": factor})


def sign_information(alpha: float) -> float:
    """C, such that one report holds at most C a²/K nats about the signs of the hypercube (1 ± a)/K.

    The information is at most the mean chi-squared divergence from the report of a uniform datum. That is
    largest when each output is E times as likely under one symbol of a share min(1, 2/(E - 1)) of the pairs.
    """
    return 2 * math.tanh(alpha / 2) ** 2 if alpha <= math.log(3) else math.expm1(alpha) / 4


def assouad(K: int, n: int, alpha: float, loss: str) -> Value:
    """Assouad on K/2 pairs (1 ± a)/K, with strong data processing for all the signs together, at the best a.

    The reports hold at most n C a²/K nats, with C = 2 tanh²(α/2) up to E = 3 and (E - 1)/4 beyond, and no
    more than the data do. Fano's inequality for one sign turns its share into an error e. Then the mean TV
    is at least a e, and the squared error is at least 4e(1 - e) a²/K. Odd K uses K - 1 symbols.
    """
    K -= K % 2
    per_report = sign_information(alpha) / K

    def error(a: Any) -> Any:
        information = n * np.minimum(per_report * a * a, testing_bounds.kl_to_uniform(a))
        return bounds.fano_error(math.log(2), information / (K // 2))

    def bound(a: np.ndarray) -> Any:
        e = error(a)
        if loss == "tv":
            return bounds.assouad_risk(K // 2, 2 * a / K, e)
        return 4 * e * (1 - e) * a * a / K

    noise = math.sqrt(K / (n * min(per_report, 0.5)))
    a, value = bounds.maximise(bound, min(noise, 1) / 30, min(noise, 1), log=True, points=17, rounds=3)
    prior = Use("hypercube", {"a": a}, f"assouad_{loss}")
    return Value(value, {"a": a, "error": float(error(np.array(a)))}, (prior,))


def fisher_trace(k: Any, alpha: float) -> Any:
    """The largest trace of one report's Fisher information at the uniform law on k symbols.

    An output adds its chance times |q - mean q|²/(mean q)², for its likelihoods q. That is quasi-convex, so
    it is largest where w of them are E times the others.
    """
    excess, below = math.expm1(alpha), np.maximum(np.floor(k / (math.exp(alpha) + 1)), 1)
    return k * np.maximum(*(w * (k - w) / (w + k / excess) ** 2 for w in (below, below + 1)))


def van_trees(K: int, n: int, alpha: float) -> Value:
    """van Trees: the squared error is at least (k - 1)²/(n T F + J) under Dirichlet(b) on k <= K symbols.

    T = max_w k w(k - w)(E - 1)²/(wE + k - w)² bounds the trace of one report's Fisher information at the
    uniform law. F = min(1 + E T/(k(kb + 1)), (kb - 1)/(kb - k)) allows for the prior's spread, and
    J = (k - 1)(kb - 1)(kb - 2)/(b - 2) is its information. With the best k and b > 2, the bound's ratio to
    the risk of subset selection tends to 1 as n grows.
    """
    k = np.unique(np.round(np.geomspace(2, K, 64)))
    trace = fisher_trace(k, alpha)

    def risks(b: Any) -> np.ndarray:
        # Let Y >= 1/E be an output's chance over that under the uniform law. The mean of 1/Y is at most
        # 1 + E Var(Y), and by convexity at most its value when Y is k times one probability.
        spread = np.minimum(1 + math.exp(alpha) * trace / (k * (k * b + 1)), (k * b - 1) / (k * b - k))
        prior_information = (k - 1) * (k * b - 1) * (k * b - 2) / (b - 2)
        return bounds.van_trees_risk(n * trace * spread, prior_information, k - 1)

    b, value = bounds.maximise(lambda b: risks(b[:, None]).max(axis=1), 2.5, 5 + math.sqrt(n), log=True)
    options = {"concentration": b, "support": int(k[risks(b).argmax()])}
    return Value(value, options, (Use("sparse_dirichlet", options, "van_trees"),))


def plain(K: int, n: int, loss: str) -> float:
    """Plain data processing: reports say no more than the data, so the bound without privacy still holds.

    It is the Dirichlet Bayes risk, which for squared error is (1 - 1/K)/(√n + 1)². It is blind to α.
    """
    return minimax_squared_error(K, n) if loss == "squared_error" else bayes.bayes(K, n, loss).value


_BOTH = ("squared_error", "tv")
CURVES = (
    Curve("van_trees", "lower", van_trees, ("squared_error",), "van Trees, private"),
    Curve("assouad", "lower", assouad, _BOTH, "Assouad, private"),
    Curve("le_cam", "lower", le_cam, _BOTH, "Le Cam, private"),
    Curve("le_cam_contraction", "lower", le_cam_contraction, _BOTH, "Le Cam, KL contraction"),
    Curve("le_cam_djw", "lower", le_cam_djw, _BOTH, "Le Cam, Duchi et al."),
    Curve("bayes_plain", "lower", plain, _BOTH, "Plain data processing"),
)
