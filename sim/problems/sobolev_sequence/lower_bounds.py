"""The minimax risk on the whole, untruncated ellipsoid: bounds from below, and its order. Here v = σ²/n."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import scipy

from sim import bounds
from sim.model import Curve, Use, Value
from sim.problems.sobolev_sequence import ellipsoid

# The shares of a covering's squared radius that are tried for the coordinates that it ignores.
_TAIL_SHARES = np.geomspace(0.02, 0.98, 16)


def linear_minimax(n: int, smoothness: float, Q: float, sigma: float) -> float:
    """The least worst-case risk of a linear rule, R = v Σ (1 - (j/c)^s)_+ (Pinsker)."""
    v = sigma**2 / n
    return ellipsoid.pinsker_worst_case(v, smoothness, Q, ellipsoid.pinsker_cutoff(v, smoothness, Q))


def hyperrectangle(n: int, smoothness: float, Q: float, sigma: float) -> Value:
    """The minimax risk is at least R/1.25, for R the linear minimax risk (Donoho, Liu and MacGibbon).

    The hardest box in the ellipsoid has linear minimax risk R, and on an interval the best linear rule is
    within 25% of minimax.
    """
    risk = linear_minimax(n, smoothness, Q, sigma)
    return Value(risk / 1.25, {"linear_minimax": risk})


def asymptote(n: int, smoothness: float, Q: float, sigma: float) -> float:
    """Pinsker's limit, [Q(2s + 1)]^(1/(2s + 1)) (sv/(s + 1))^(2s/(2s + 1)).

    At a finite n it lies above the minimax risk, so it is no lower bound.
    """
    order = 2 * smoothness + 1
    return (Q * order) ** (1 / order) * (smoothness * sigma**2 / n / (smoothness + 1)) ** (1 - 1 / order)


@lru_cache(maxsize=1024)
def assouad(n: int, smoothness: float, Q: float, sigma: float) -> Value:
    """Assouad's lemma on {±τ}^m with τ² Σ j^(2s) = Q: risk >= 2m τ² Φ(-τ/√v), at the best m."""
    v = sigma**2 / n

    def risk(frequency: Any) -> Any:
        frequency = np.round(frequency)
        square = Q / ellipsoid.power_sum(2 * smoothness, frequency)
        return bounds.assouad_risk(frequency, 2 * square, bounds.gaussian_error(2 * np.sqrt(square / v)))

    best, value = bounds.maximise(risk, 1, 8 * ellipsoid.pinsker_cutoff(v, smoothness, Q), log=True)
    prior = Use("cube", {"frequency": round(best)}, "assouad_prior")
    return Value(value, {"frequency": round(best)}, (prior,))


def log_packing(radius: Any, smoothness: float) -> tuple[Any, Any]:
    """For Q = 1: the log volume, in balls, of the section whose axes exceed `radius`; and its dimension."""
    dimension = np.maximum(np.floor(radius ** (-1 / smoothness)), 1)
    return -dimension * np.log(radius) - smoothness * scipy.special.gammaln(dimension + 1), dimension


def log_covering(radius: Any, smoothness: float) -> Any:
    """For Q = 1: at least the log of the number of balls of this radius that cover the ellipsoid.

    Coordinates beyond m have length at most b_(m+1), where b_j = j^-s. Cover the section E of the first m to
    within r, for r² + b_(m+1)² = radius². Balls of radius r/2 about an r-packing lie in (1 + r/(2 b_m)) E, so
    their number is at most the product of 2 b_j/r + b_j/b_m.
    """
    radius = np.asarray(radius)[..., None]
    m = np.ceil((_TAIL_SHARES * radius**2) ** (-0.5 / smoothness)) - 1
    r = np.sqrt(radius**2 - (m + 1) ** (-2 * smoothness))
    logs = m * np.log(2 / r + m**smoothness) - smoothness * scipy.special.gammaln(m + 1)
    return np.where(radius >= 1, 0, logs).min(axis=-1)


def _information(n: int, smoothness: float, Q: float, sigma: float) -> tuple[float, float]:
    """Yang and Barron's ε and bound on I. Means that are δ apart have KL δ²/(2σ²) an observation."""
    unit = sigma * math.sqrt(2 / Q)
    return bounds.yang_barron_information(
        lambda eps: log_covering(eps * unit, smoothness), n, 1e-12 / unit, 1 / unit
    )


@lru_cache(maxsize=1024)
def yang_barron(n: int, smoothness: float, Q: float, sigma: float) -> Value:
    """Fano's inequality with Yang and Barron's bound I <= min log N(ε) + nε², both from volumes.

    Under the uniform prior on the axes longer than δ, a ball of radius δ holds a share of at most 1/M, where
    M is the product of those axes over δ. So the risk is at least δ² times Fano's error, at the best δ.
    """
    eps, information = _information(n, smoothness, Q, sigma)

    def risk(radius: Any) -> Any:
        return Q * radius**2 * bounds.fano_error(log_packing(radius, smoothness)[0], information)

    # The log volume is about s a dimension, so the best dimension is a small multiple of I/s.
    radius, value = bounds.maximise(
        risk, (8 * (information + 2) / smoothness + 8) ** -smoothness / 8, 1, log=True
    )
    log_m, dimension = log_packing(radius, smoothness)
    working = {"eps": eps, "information": information, "delta": radius * math.sqrt(Q), "log_m": float(log_m)}
    prior = Use("section", {"frequency": int(dimension)}, "yang_barron_prior")
    return Value(value, {**working, "frequency": int(dimension)}, (prior,))


def information_rate(n: int, smoothness: float, Q: float, sigma: float) -> Value:
    """2σ² I/n, for Yang and Barron's bound I on the information in the sample: an order, and not a bound."""
    eps, information = _information(n, smoothness, Q, sigma)
    return Value(2 * sigma**2 * information / n, {"eps": eps, "information": information})


def entropy_rate(n: int, smoothness: float, Q: float, sigma: float) -> Value:
    """The δ² at which the metric entropy, bounded by volumes, is nδ²/(2σ²): an order, and not a bound."""
    scale = 2 * sigma**2 / (n * Q)
    radius, square = bounds.maximise(
        lambda radius: np.minimum(radius**2, scale * log_covering(radius, smoothness)), 1e-12, 1, log=True
    )
    return Value(Q * square, {"entropy": float(log_covering(radius, smoothness))})


_LOSSES = ("squared_error",)
CURVES = (
    Curve("hyperrectangle", "lower", hyperrectangle, _LOSSES, "Linear minimax / 1.25"),
    Curve("assouad", "lower", assouad, _LOSSES, "Assouad"),
    Curve("yang_barron", "lower", yang_barron, _LOSSES, "Yang–Barron"),
    Curve("asymptote", "asymptote", asymptote, _LOSSES, "Pinsker's limit"),
    Curve("entropy_rate", "asymptote", entropy_rate, _LOSSES, "Metric-entropy rate"),
    Curve("information_rate", "asymptote", information_rate, _LOSSES, r"Information rate $2\sigma^2 I/n$"),
)
