"""Bounds and exact risks, in terms of s = μ√n/σ.

The problem is symmetric in the coordinates, so the minimax risk is the Bayes risk under a uniform support,
and every lower bound holds on that prior.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from sim import bounds
from sim.model import Absent, Curve, Use, Value
from sim.problems.combinations import log_choose
from sim.problems.gaussian import standard_error
from sim.problems.sparse_recovery.estimators import best_threshold

_PRIOR = (Use("uniform"),)
_ONE_SUPPORT = Absent("with k = d there is only one support")
_STEP = 0.04  # of the trapezoid rule, which converges geometrically on these smooth integrands
_LARGEST_HAMMING_K = 64


def le_cam(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """Le Cam, on two supports that differ by one swap: error >= Φ(-s/√2), for k < d."""
    if k == d:
        return _ONE_SUPPORT
    return Value(_swap_error(_signal(n, mu, sigma)), prior=_PRIOR)


def fano(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """Fano's inequality over all C(d, k) supports, for k < d.

    It uses the global bound I <= k (1 - k/d) s²/2: the mean KL to the Gaussian at the supports' centre.
    """
    return _from_supports(bounds.fano_error, d, k, _signal(n, mu, sigma))


def fano_local(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """As `fano`, with the local bound I <= k (1 - k/d) s²: the mean KL between two supports.

    Supports that differ by one swap are at KL s².
    """
    return _from_supports(bounds.fano_error, d, k, _signal(n, mu, sigma), slack=2)


def fano_textbook(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """As `fano`, in the form error >= 1 - (I + log 2)/log C(d, k)."""
    return _from_supports(bounds.fano_textbook_error, d, k, _signal(n, mu, sigma))


def fano_swap(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """Fano's inequality when only one signal, or one null, is left to find, for 1 < k < d.

    This is `fano` for one coordinate among max(k, d - k) + 1.
    """
    if k == 1:
        return Absent("for k = 1 this is the curve `fano`")
    if k == d:
        return _ONE_SUPPORT
    return _from_supports(bounds.fano_error, max(k, d - k) + 1, 1, _signal(n, mu, sigma))


def _from_supports(
    testing_error: Callable[..., Any], d: int, k: int, s: float, slack: float = 1
) -> Value | Absent:
    if k == d:
        return _ONE_SUPPORT
    log_m = log_choose(d, k)
    information = slack * k * (1 - k / d) * s**2 / 2
    error = float(testing_error(log_m, information))
    return Value(error, {"log_m": log_m, "information": information}, _PRIOR)


def top_k_error(d: int, k: int, n: int, mu: float, sigma: float) -> float:
    """The error of the k largest means, which is minimax: 1 - k ∫ φ(z) Φ(-z)^(k-1) Φ(z + s)^(d-k) dz."""
    s = _signal(n, mu, sigma)
    z, log_weights = _nodes(s)
    log_cdf = scipy.special.log_ndtr
    weakest_signal = k * np.exp(log_weights + (k - 1) * log_cdf(-z))
    overtaken = -np.expm1((d - k) * log_cdf(z + s))
    return min(float(weakest_signal @ overtaken), 1.0) + 0.0


def minimax(d: int, k: int, n: int, mu: float, sigma: float) -> Value:
    """The minimax error is that of the k largest means, the Bayes rule for a uniform support."""
    return Value(top_k_error(d, k, n, mu, sigma), prior=_PRIOR)


def union_bound(d: int, k: int, n: int, mu: float, sigma: float) -> float:
    """The union bound over the pairs of a signal and a null: error <= k (d - k) Φ(-s/√2)."""
    return min(k * (d - k) * _swap_error(_signal(n, mu, sigma)), 1.0)


def tail_bound(d: int, n: int, mu: float, sigma: float) -> float:
    """An error needs some mean to stray by ε = μ/2, so error <= 2d exp(-nε²/(2σ²)) = 2d exp(-s²/8)."""
    return min(2 * d * math.exp(-(_signal(n, mu, sigma) ** 2) / 8), 1.0)


def sharp_threshold(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """As d grows, the minimax error tends to a step from 1 to 0.

    The step is at s = sqrt(2 log d) for k = 1, and at s = sqrt(2 log k) + sqrt(2 log(d - k)) for 1 < k < d.
    """
    if k == d:
        return _ONE_SUPPORT
    step = math.sqrt(2 * math.log(k)) + math.sqrt(2 * math.log(d if k == 1 else d - k))
    return Value(float(_signal(n, mu, sigma) < step), {"mu": step * standard_error(n, sigma)})


def threshold_risk(
    loss: str, d: int, k: int, n: int, mu: float, sigma: float, threshold: float | None = None
) -> float:
    """The risk of a threshold at t standard errors.

    The error is 1 - Φ(s - t)^k Φ(t)^(d-k), and the Hamming risk is k Φ(t - s) + (d - k) Φ(-t).
    """
    cut = best_threshold(d, k, n, mu, sigma, threshold) / standard_error(n, sigma)
    groups = [(k, _signal(n, mu, sigma) - cut), (d - k, cut)]
    if loss == "hamming":
        return float(sum(count * scipy.special.ndtr(-margin) for count, margin in groups))
    return abs(math.expm1(sum(count * scipy.special.log_ndtr(margin) for count, margin in groups if count)))


def top_k_hamming(d: int, k: int, n: int, mu: float, sigma: float) -> float | Absent:
    """The Hamming risk of the k largest means: 2k times the chance that k others exceed a given signal.

    It is one integral, over that signal's noise, of the tail of a sum of two binomials; computed for k <= 64.
    """
    if k == d:
        return 0.0
    if k > _LARGEST_HAMMING_K:
        return Absent(f"the exact Hamming risk of argmax is computed only for k <= {_LARGEST_HAMMING_K}")
    s = _signal(n, mu, sigma)
    z, log_weights = _nodes(s, _STEP / max(1, math.sqrt(k) / 3))  # the k-th largest null is more concentrated
    signals_above = _binomial_masses(k - 1, -z, k)
    nulls_above = _binomial_masses(d - k, -z - s, k)
    # Row j becomes the chance that at least k - j nulls are above; adding up from the tail keeps its digits.
    beyond = scipy.special.betainc(k, d - 2 * k + 1, scipy.special.ndtr(-z - s)) if d >= 2 * k else 0 * z
    enough = np.cumsum(np.vstack([beyond, nulls_above[:0:-1]]), axis=0)
    return 2 * k * float(np.exp(log_weights) @ (signals_above * enough).sum(axis=0))


def _binomial_masses(trials: int, probits: np.ndarray, counts: int) -> np.ndarray:
    """P(Binomial(trials, Φ(probit)) = j), with a row for each j < counts."""
    j = np.arange(counts)[:, None]
    ways = np.cumsum(np.vstack([[0.0], np.log(np.maximum(trials - j[:-1], 1) / j[1:])]), axis=0)
    log_cdf = scipy.special.log_ndtr
    log_masses = ways + j * log_cdf(probits) + (trials - j) * log_cdf(-probits)
    return np.exp(np.where(j <= trials, log_masses, -np.inf))


def assouad(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """Assouad's lemma on m = min(k, d - k) pairs with one signal in each: Hamming risk >= 2m Φ(-s/√2)."""
    if k == d:
        return _ONE_SUPPORT
    risk = bounds.assouad_risk(min(k, d - k), 2, _swap_error(_signal(n, mu, sigma)))
    return Value(float(risk), prior=_PRIOR)


def bayes_blocks(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """With one signal in each of k blocks of floor(d/k) >= 2, Hamming risk >= k times one's Bayes error."""
    if d < 2 * k:
        return Absent("the blocks need d >= 2k")
    return Value(k * top_k_error(d // k, 1, n, mu, sigma), {"block": d // k}, _PRIOR)


def fano_blocks(d: int, k: int, n: int, mu: float, sigma: float) -> Value | Absent:
    """With one signal in each of k blocks of floor(d/k) >= 2, Hamming risk >= k times Fano's error in one."""
    block = fano(d // k, 1, n, mu, sigma)
    if isinstance(block, Absent):
        return Absent("the blocks need d >= 2k")
    return Value(k * block.value, block.working, _PRIOR)


def _signal(n: int, mu: float, sigma: float) -> float:
    return mu / standard_error(n, sigma)


def _swap_error(s: float) -> float:
    return float(bounds.gaussian_error(math.sqrt(2) * s))


def _nodes(s: float, step: float = _STEP) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and log weights for a signal's noise. Rare errors lie between -s and -s/2; φ(39) underflows."""
    z = np.arange(max(-s - 9, -39), 9, step)
    return z, math.log(step / math.sqrt(2 * math.pi)) - z**2 / 2


_ERROR, _HAMMING = ("zero_one",), ("hamming",)
CURVES = (
    Curve("le_cam", "lower", le_cam, _ERROR, "Le Cam"),
    Curve("fano", "lower", fano, _ERROR, "Fano"),
    Curve("fano_local", "lower", fano_local, _ERROR, "Fano (local)"),
    Curve("fano_textbook", "lower", fano_textbook, _ERROR, "Fano (textbook)"),
    Curve("fano_swap", "lower", fano_swap, _ERROR, "Fano (one swap)"),
    Curve("minimax", "minimax", minimax, _ERROR, "Minimax risk"),
    Curve("exact", "exact", top_k_error, _ERROR, "Exact", ("argmax",)),
    Curve("upper", "upper", union_bound, _ERROR, "Union bound", ("argmax",)),
    Curve("upper_tail", "upper", tail_bound, _ERROR, "Tail bound", ("argmax",)),
    Curve("asymptote", "asymptote", sharp_threshold, _ERROR, "Sharp threshold"),
    Curve("exact", "exact", threshold_risk, _ERROR + _HAMMING, "Exact", ("threshold",)),
    Curve("exact", "exact", top_k_hamming, _HAMMING, "Exact", ("argmax",)),
    Curve("assouad", "lower", assouad, _HAMMING, "Assouad"),
    Curve("fano_blocks", "lower", fano_blocks, _HAMMING, "Fano (blocks)"),
    Curve("bayes_blocks", "lower", bayes_blocks, _HAMMING, "Bayes (blocks)"),
)
