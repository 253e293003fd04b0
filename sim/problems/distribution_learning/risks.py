"""Exact risks, upper bounds and asymptotes."""

import math

import numpy as np

from sim.model import ANY_POINT, Absent, Curve
from sim.problems.distribution_learning.stirling import binomial_chance

_BLOCK = 32768  # symbols whose temporary arrays fit in the cache


def empirical_tv(theta: np.ndarray, n: int) -> float:
    """E TV = sum_i (m/n) (1 - p_i) Binom(m; n, p_i), with m = floor(n p_i) + 1 (de Moivre's identity)."""
    return binomial_deviations(_folded(theta), n)


def _folded(theta: np.ndarray) -> np.ndarray:
    """The law, with a p near 1 replaced by 1 - p. That is the others' sum, which keeps the digits p lost."""
    top = theta.argmax()
    if theta[top] < 0.999:
        return theta
    folded = theta.astype(float)
    folded[top] = np.delete(folded, top).sum()
    return folded


def binomial_deviations(theta: np.ndarray, n: int) -> float:
    """Half the sum of E |N/n - p| over the chances p, where each N is binomial."""
    starts = _run_starts(theta)
    if 2 * starts.size < theta.size:
        return float(np.diff(starts, append=theta.size) @ _half_deviations(theta[starts], n))
    blocks = (theta[at : at + _BLOCK] for at in range(0, theta.size, _BLOCK))
    return math.fsum(_half_deviations(block, n).sum() for block in blocks)


def _half_deviations(p: np.ndarray, n: int) -> np.ndarray:
    """(m/n) (1 - p) Binom(m; n, p), which is p (1 - p) Binom(k; n - 1, p) for k = m - 1."""
    p = np.minimum(p, 1 - p)  # the deviation is the same at p and 1 - p
    k = np.floor(n * p)
    # Neighbours often share k. Its chance is found once, at a central p, and moved by the likelihood ratio.
    centre, starts = (k + 0.5) / n, _run_starts(k)
    chances = binomial_chance(k[starts], n - 1, centre[starts]).repeat(np.diff(starts, append=k.size))
    shift = p - centre
    logs = k * np.log1p(np.maximum(shift / centre, -0.5))  # the floor binds only where k = 0
    logs += (n - 1 - k) * np.log1p(shift / (centre - 1))
    return p * (1 - p) * chances * np.exp(logs)


def _run_starts(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))


def empirical_tv_upper(K: int, n: int) -> float:
    """E TV <= √((K - 1)/n) / 2 at every law, by Cauchy-Schwarz."""
    return math.sqrt((K - 1) / n) / 2


def tv_asymptote(K: int, n: int) -> float:
    """The minimax TV risk is √((K - 1)/(2πn)) to first order, as n grows with K fixed."""
    return math.sqrt((K - 1) / (2 * math.pi * n))


def mcdiarmid(K: int, n: int, eps: float) -> float:
    """P(TV >= eps) <= exp(-2n (eps - √((K - 1)/n)/2)₊²) at every law, by McDiarmid's inequality."""
    return _tail(empirical_tv_upper(K, n), n, eps)


def mcdiarmid_at_truth(theta: np.ndarray, n: int, eps: float) -> float:
    """P(TV >= eps) <= exp(-2n (eps - E TV)₊²), by McDiarmid's inequality with the exact E TV at this law."""
    return _tail(empirical_tv(theta, n), n, eps)


def _tail(mean: float, n: int, eps: float) -> float:
    return math.exp(-2 * n * max(eps - mean, 0) ** 2)


def union(K: int, n: int, eps: float) -> float:
    """P(TV >= eps) <= (2^K - 2) exp(-2n eps²) at every law: Hoeffding's bound for each set of symbols."""
    log_sets = K * math.log(2) + math.log1p(-(2.0 ** (1 - K)))
    return math.exp(min(log_sets - 2 * n * eps**2, 0))


def minimax_squared_error(K: int, n: int) -> float:
    """(1 - 1/K)/(√n + 1)²: the minimax squared error, and the risk of minimax_l2 at every law (Trybuła)."""
    return (1 - 1 / K) / (math.sqrt(n) + 1) ** 2


def empirical_squared_error(theta: np.ndarray, n: int) -> float:
    """(1 - |p|²)/n: the sum of the variances."""
    return add_constant_squared_error(theta, n, 0.0)


def add_constant_squared_error(theta: np.ndarray, n: int, beta: float) -> float:
    """[n (1 - |p|²) + beta² sum (1 - K p_i)²] / (n + K beta)²: variance plus squared bias."""
    bias, folded = beta * (1 - theta.size * theta), _folded(theta)
    return float(n * (folded @ (1 - folded)) + bias @ bias) / (n + theta.size * beta) ** 2


def empirical_squared_error_upper(K: int, n: int) -> float:
    """(1 - 1/K)/n: the worst case, which is at the uniform law."""
    return (1 - 1 / K) / n


def empirical_kl(theta: np.ndarray) -> float:
    """Infinite at every n, because a symbol can go unseen. Only at a point mass is it 0."""
    return math.inf if np.count_nonzero(theta) > 1 else 0.0


def add_one_kl_upper(K: int, n: int, beta: float) -> float | Absent:
    """For beta = 1, E KL <= log(1 + (K - 1)/(n + 1)) at every law, by Jensen's inequality."""
    return math.log1p((K - 1) / (n + 1)) if beta == 1 else Absent("it is proved for beta = 1 only")


def kl_asymptote(K: int, n: int) -> float:
    """The minimax KL risk is (K - 1)/(2n) to first order, as n grows with K fixed (Braess and Sauer)."""
    return (K - 1) / (2 * n)


def empirical_hellinger_upper(K: int, n: int) -> float:
    """E H² <= (K - 1)/(2n) at every law, because H² is at most half the chi-squared divergence."""
    return (K - 1) / (2 * n)


_TAIL, _SQUARED, _EMPIRICAL = ("tv_exceeds",), ("squared_error",), ("empirical",)
CURVES = (
    Curve("exact", "exact", empirical_tv, ("tv",), "Exact", _EMPIRICAL, ANY_POINT),
    Curve("upper", "upper", empirical_tv_upper, ("tv",), r"$\sqrt{(K-1)/n}\,/\,2$", _EMPIRICAL),
    Curve("asymptote", "asymptote", tv_asymptote, ("tv",), r"$\sqrt{(K-1)/(2\pi n)}$"),
    Curve("upper_mcdiarmid", "upper", mcdiarmid, _TAIL, "McDiarmid", _EMPIRICAL),
    Curve(
        "upper_at_truth", "upper", mcdiarmid_at_truth, _TAIL, "McDiarmid, exact mean", _EMPIRICAL, ANY_POINT
    ),
    Curve("upper_union", "upper", union, _TAIL, "Union bound", _EMPIRICAL),
    Curve("minimax", "minimax", minimax_squared_error, _SQUARED, "Minimax risk"),
    Curve("exact", "exact", minimax_squared_error, _SQUARED, "Exact", ("minimax_l2",)),
    Curve("exact", "exact", empirical_squared_error, _SQUARED, "Exact", _EMPIRICAL, ANY_POINT),
    Curve("exact", "exact", add_constant_squared_error, _SQUARED, "Exact", ("add_constant",), ANY_POINT),
    Curve("upper", "upper", empirical_squared_error_upper, _SQUARED, "$(1-1/K)/n$", _EMPIRICAL),
    Curve("exact", "exact", empirical_kl, ("kl",), "Exact", _EMPIRICAL, ANY_POINT),
    Curve("upper", "upper", add_one_kl_upper, ("kl",), r"$\log(1+(K-1)/(n+1))$", ("add_constant",)),
    Curve("asymptote", "asymptote", kl_asymptote, ("kl",), "$(K-1)/(2n)$"),
    Curve("upper", "upper", empirical_hellinger_upper, ("hellinger",), "$(K-1)/(2n)$", _EMPIRICAL),
)
