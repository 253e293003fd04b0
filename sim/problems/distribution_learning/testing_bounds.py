"""Le Cam, Assouad and Fano, on laws whose probabilities are (1 ± a)/K. For odd K they use K - 1 symbols."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from sim import bounds
from sim.model import Absent, Curve, Use, Value

_TOO_FAR = Absent("no two laws are 2 eps apart when eps > 1/2")


def kl_to_uniform(a: Any) -> Any:
    """[(1 + a) log(1 + a) + (1 - a) log(1 - a)] / 2, in a form that does not cancel for small a."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(a < 1, a * np.arctanh(a) + np.log1p(-a * a) / 2, math.log(2))


def kl_to_opposite(a: Any) -> Any:
    """a log((1 + a)/(1 - a)). Between words at Hamming distance D, the KL is D/K times this."""
    with np.errstate(divide="ignore"):
        return 2 * a * np.arctanh(a)


def _hellinger_to_opposite(a: Any) -> Any:
    return a * a / (1 + np.sqrt(1 - a * a))


# For each loss, the least sum of one estimate's losses at two opposite coins.
_SEPARATION: dict[str, Callable[[Any], Any]] = {
    "tv": lambda a: a,
    "squared_error": lambda a: a * a,
    "kl": lambda a: 2 * kl_to_uniform(a),
    "hellinger": lambda a: _hellinger_to_opposite(a) / 2,
}


def coin_error(a: Any, n: int) -> Any:
    """(1 - TV)/2 for n tosses of (1 ± a)/2: the chance that the majority is wrong."""
    return scipy.special.betaincc(0.5, (n + 1) // 2, a * a) / 2


def _best_tilt(bound: Callable[[np.ndarray], Any], symbols: int, n: int) -> tuple[float, float]:
    noise = math.sqrt(symbols / n)
    return bounds.maximise(bound, min(noise, 1) / 100, min(4 * noise, 1), log=True, points=17)


def _proved_on(truth: str, name: str, value: float, a: float, **working: float) -> Value:
    return Value(float(value), {"a": a, **working}, (Use(truth, {"a": a}, name),))


def le_cam(n: int, loss: str) -> Value:
    """Le Cam: risk >= s (1 - TV)/2 for two coins (1 ± a)/2, at the best a, with the exact TV of n tosses.

    Here s is the least sum of one estimate's losses at the two coins: a, for total variation.
    """
    a, value = _best_tilt(lambda a: _SEPARATION[loss](a) * coin_error(a, n), 2, n)
    return _proved_on("two_point", f"le_cam_{loss}", value, a, error=float(coin_error(a, n)))


def le_cam_tail(n: int, eps: float) -> Value | Absent:
    """Le Cam: P(TV >= eps) >= (1 - TV)/2 for the coins 1/2 ± eps, with the exact TV of n tosses."""
    if eps > 0.5:
        return _TOO_FAR
    return _proved_on("two_point", "le_cam_tv_exceeds", coin_error(2 * eps, n), 2 * eps)


def assouad(K: int, n: int) -> Value:
    """Assouad: E TV >= a (1 - TV)/2 on K/2 pairs (1 ± a)/K with independent signs, at the best a.

    The TV between samples from laws that differ in one sign is bounded by Pinsker or Hellinger.
    """
    pairs = K // 2

    def bound(a: np.ndarray) -> Any:
        with np.errstate(divide="ignore"):
            hellinger = -np.expm1(n * np.log1p(-_hellinger_to_opposite(a) / pairs))
        tv = np.minimum(bounds.tv_pinsker(n * kl_to_opposite(a) / pairs), bounds.tv_hellinger(hellinger))
        return bounds.assouad_risk(pairs, a / pairs, bounds.le_cam_error(tv))

    a, value = _best_tilt(bound, 2 * pairs, n)
    return _proved_on("hypercube", "assouad_tv", value, a)


def assouad_textbook(K: int, n: int) -> float | Absent:
    """Assouad with round constants: E TV >= √(K/n)/16, for even K and n >= K/16. Odd K uses K - 1."""
    K -= K % 2
    return math.sqrt(K / n) / 16 if 16 * n >= K else Absent("it needs n >= K/16")


def fano_global(K: int, n: int, loss: str, eps: float | None = None) -> Value | Absent:
    """Fano's inequality, sharp form, with I <= n KL(word || uniform), at the best a and distance D.

    The hypotheses are (1 ± a)/K on a Gilbert-Varshamov code of weight K/2 and distance D, so they are
    aD/K apart. E TV is at least half of that times the testing error. With aD/K = 2 eps, P(TV >= eps) is at
    least the testing error.
    """
    best = _fano(K, n, eps if loss == "tv_exceeds" else None, kl_to_uniform)
    if isinstance(best, Absent):
        return best
    # A random word is a word of a randomly permuted code, so the bound holds on that prior.
    return _proved_on("codeword", f"fano_{loss}", best.value, **best.working)


def fano_local(K: int, n: int, loss: str, eps: float | None = None) -> Value | Absent:
    """As fano_global, but with I <= the mean pairwise KL <= (n a/2) log((1 + a)/(1 - a)).

    The mean distance between the words of a binary code is at most K/2.
    """
    return _fano(K, n, eps if loss == "tv_exceeds" else None, lambda a: kl_to_opposite(a) / 2)


def fano_textbook(K: int, n: int, loss: str, eps: float | None = None) -> Value | Absent:
    """Fano's inequality as 1 - (I + log 2)/log M, on a code of weight K/2 and distance above K/8.

    M is the Gilbert-Varshamov count, about 2^(0.456 K), and I <= the largest pairwise KL. For P(TV >= eps),
    a = 30 eps, so it needs eps < 1/30. For E TV, a is optimised.
    """
    K -= K % 2
    distance = 2 * (K // 16 + 1)
    log_words = float(bounds.log_constant_weight_words(K, distance // 2))

    def error(a: Any) -> Any:
        return bounds.fano_textbook_error(log_words, n * kl_to_opposite(a))

    if eps is None or loss == "tv":
        a, value = _best_tilt(lambda a: a * distance / (2 * K) * error(a), K, n)
    elif 30 * eps < 1:
        a, value = 30 * eps, float(error(30 * eps))
    else:
        return Absent("the textbook's a = 30 eps needs eps < 1/30")
    return Value(value, {"a": a, "distance": distance, "log_words": log_words})


def _fano(K: int, n: int, eps: float | None, information: Callable[[Any], Any]) -> Value | Absent:
    """The best bound on P(TV >= eps), or on E TV if there is no eps. `half` is half the code's distance."""
    K -= K % 2

    def error(a: Any, half: Any) -> Any:
        return bounds.fano_error(bounds.log_constant_weight_words(K, half), n * information(a))

    if eps is None:
        # Past distance K/2, only a word and its complement are sure to exist.
        halves = np.unique(np.ceil(np.append(np.linspace(1, K / 4, 32), K / 2)))

        def risks(a: Any) -> np.ndarray:
            return a * halves / K * error(a, halves)

        a, value = _best_tilt(lambda a: risks(a[:, None]).max(axis=1), K, n)
        half = halves[risks(np.array(a)).argmax()]
    elif eps <= 0.5:
        point, value = bounds.maximise(lambda x: error(eps * K / np.ceil(x), np.ceil(x)), eps * K, K / 2)
        half = math.ceil(point)
        a = eps * K / half
    else:
        return _TOO_FAR
    log_words = float(bounds.log_constant_weight_words(K, half))
    return Value(value, {"a": a, "distance": 2 * int(half), "log_words": log_words})


_BOTH = ("tv", "tv_exceeds")
CURVES = (
    Curve("le_cam", "lower", le_cam, tuple(_SEPARATION), "Le Cam"),
    Curve("le_cam", "lower", le_cam_tail, ("tv_exceeds",), "Le Cam"),
    Curve("fano_global", "lower", fano_global, _BOTH, "Fano"),
    Curve("fano_local", "lower", fano_local, _BOTH, "Fano, local"),
    Curve("fano_textbook", "lower", fano_textbook, _BOTH, "Fano, textbook"),
    Curve("assouad", "lower", assouad, ("tv",), "Assouad"),
    Curve("assouad_textbook", "lower", assouad_textbook, ("tv",), r"$\sqrt{K/n}\,/\,16$"),
)
