"""The classical inequalities as formulas. All are in nats and broadcast over NumPy arrays."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sim.bounds.search import maximise

_LOG_2 = math.log(2)
_ROUNDING = 8 * np.finfo(float).eps


def le_cam_error(tv: ArrayLike) -> Any:
    """(1 - TV)/2: the least mean error of a test between two equally likely laws (Le Cam)."""
    return (1 - np.clip(tv, 0.0, 1.0)) / 2


def gaussian_error(distance: ArrayLike) -> Any:
    """Phi(-D/2): Le Cam's error, exactly, for two Gaussians whose means are D noise units apart."""
    return scipy.special.ndtr(-np.abs(distance) / 2)


def tv_pinsker(kl: ArrayLike) -> Any:
    """TV <= sqrt(KL/2) (Pinsker)."""
    return np.sqrt(np.clip(kl, 0.0, 2.0) / 2)


def tv_bretagnolle_huber(kl: ArrayLike) -> Any:
    """TV <= sqrt(1 - exp(-KL)) (Bretagnolle-Huber)."""
    return np.sqrt(-np.expm1(-np.maximum(kl, 0.0)))


def tv_hellinger(h2: ArrayLike) -> Any:
    """TV <= sqrt(h2 (2 - h2)), where h2 = 1 - affinity = sum (sqrt p - sqrt q)^2 / 2 lies in [0, 1]."""
    h2 = np.clip(h2, 0.0, 1.0)
    return np.sqrt(h2 * (2 - h2))


def tv_chi2(chi2: ArrayLike) -> Any:
    """TV <= sqrt(chi2)/2 (Cauchy-Schwarz)."""
    return np.sqrt(np.clip(chi2, 0.0, 4.0)) / 2


def fano_error(log_m: ArrayLike, information: ArrayLike) -> Any:
    """Fano's inequality, sharp form: the smallest p with h(p) + p log(M - 1) >= log M - I.

    Every test among M equally likely hypotheses errs with at least this probability, if `information` is at
    least the mutual information between the hypothesis and the data. Rounding errs downward. M < 2 gives 0.
    """
    log_m, information = np.broadcast_arrays(np.asarray(log_m, float), np.maximum(information, 0.0))
    error = np.where(np.isnan(log_m) | np.isnan(information), np.nan, 0.0)
    binding = (log_m >= _LOG_2 - 1e-12) & (information * (1 + _ROUNDING) + _ROUNDING < log_m)
    error[binding] = _fano_root(log_m[binding], information[binding])
    return error[()]


def _fano_root(log_m: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Solve KL(1 - p || 1/M) = I. The left side is convex, so Newton's steps from below stay below."""
    chance = np.exp(-log_m)
    log_miss = np.log1p(-chance)
    padded = information * (1 + _ROUNDING) + _ROUNDING
    # Three starts below the root: from h(p) <= 2 sqrt(p) log 2, Pinsker, and KL(s || q) >= (s - q)^2 / 2s.
    excess = np.minimum(np.sqrt(padded / 2), padded + np.sqrt(padded * (padded + 2 * chance)))
    error = np.maximum(((log_m - padded) / (log_m + 2 * _LOG_2)) ** 2, 1 - chance - excess)
    for _ in range(50):
        right, wrong = np.log1p(-error) + log_m, np.log(error) - log_miss
        step = ((1 - error) * right + error * wrong - padded) / (right - wrong)
        error = np.minimum(error + np.maximum(step, 0.0), 1 - _ROUNDING)
        if (step <= 1e-9 * error).all():
            break
    return np.where(information == 0, 1 - chance, error) * (1 - _ROUNDING)


def fano_textbook_error(log_m: ArrayLike, information: ArrayLike) -> Any:
    """Fano's inequality, textbook form: 1 - (I + log 2)/log M, or 0. It is never above `fano_error`."""
    return np.maximum(1 - (np.maximum(information, 0.0) + _LOG_2) / np.maximum(log_m, _LOG_2), 0.0)


def assouad_risk(dimension: ArrayLike, separation: ArrayLike, error: ArrayLike) -> Any:
    """Assouad's lemma: dimension * separation * error bounds the mean risk over a hypercube of hypotheses.

    The loss must be at least `separation` for each bit that the estimate gets wrong, and every test between
    two neighbouring corners must have a mean error of at least `error`.
    """
    return np.multiply(dimension, separation, dtype=float) * error


def van_trees_risk(information: ArrayLike, prior_information: ArrayLike, dimension: ArrayLike = 1) -> Any:
    """The van Trees inequality: the Bayes squared error is at least d^2 / (E tr I + J).

    `information` is the prior mean of the trace of the whole sample's Fisher information, and
    `prior_information` the trace of the prior's own. The model must be regular, with a support that does not
    depend on the parameter, and the prior smooth and zero at its boundary.
    """
    return np.square(dimension, dtype=float) / np.add(information, prior_information)


def yang_barron_information(
    log_covering: Callable[[np.ndarray], Any], n: float, low: float = 1e-9, high: float = 1e3
) -> tuple[float, float]:
    """Yang-Barron: I <= min over eps of log N(eps) + n eps^2. Returns (eps, the bound on I).

    `log_covering(eps)` is vectorised, and at least the log of the number of laws needed to come within KL
    eps^2 of every law in the class, for one observation. For a parametric class the bound grows as log n,
    which the minimax risk does not have: use a local packing there.
    """
    eps, value = maximise(lambda eps: -(log_covering(eps) + n * eps**2), low, high, log=True)
    return eps, -value
