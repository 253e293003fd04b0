"""Gilbert-Varshamov counts: the log size of codes that are too large to list."""

import math
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sim.errors import UsageError

_EXACT_TERMS = 32


def log_hypercube_words(length: ArrayLike, distance: ArrayLike) -> Any:
    """Log of a number of binary words that surely exist at pairwise Hamming distance >= `distance`.

    Gilbert-Varshamov: 2^length / sum_{j < distance} C(length, j). It is never too large.
    """
    length = np.asarray(length, float)
    return _log_words(length * math.log(2), length, distance, power=1)


def log_constant_weight_words(length: ArrayLike, half_distance: ArrayLike) -> Any:
    """Log of a number of words of weight length/2 that surely exist at distance >= 2 * `half_distance`.

    Gilbert-Varshamov: C(length, length/2) / sum_{j < half_distance} C(length/2, j)^2, for an even length.
    It is never too large.
    """
    length = np.asarray(length, float)
    if (length % 2).any():
        raise UsageError("a word of weight length/2 needs an even length; leave one symbol out")
    return _log_words(_log_choose(length, length / 2), length / 2, half_distance, power=2)


def _log_words(log_total: Any, places: np.ndarray, distance: ArrayLike, power: int) -> Any:
    distance = np.maximum(np.ceil(distance), 1.0)
    log_ball = _log_ball(places, np.clip(distance - 1, 0, np.maximum(places - 1, 0)), power)
    rounding = 16 * np.finfo(float).eps * scipy.special.gammaln(power * places + 1)
    # A word and its complement are always a code.
    return np.where(distance <= places, np.maximum(log_total - log_ball - rounding, math.log(2)), 0.0)[()]


def _log_ball(places: np.ndarray, radius: np.ndarray, power: int) -> Any:
    """An upper bound on log sum_{j <= radius} C(places, j)^power: the last terms, then a geometric series."""
    j = np.maximum(radius[..., None] - np.arange(_EXACT_TERMS), 0)
    ratios = (j / (places[..., None] - j + 1)) ** power
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        terms = np.cumprod(ratios, axis=-1)
        last = ratios[..., -1]
        rest = np.where(last < 1, terms[..., -1] * last / (1 - last), np.inf)
    return power * _log_choose(places, radius) + np.log1p(terms.sum(axis=-1) + rest)


def _log_choose(n: Any, k: Any) -> Any:
    gammaln = scipy.special.gammaln
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
