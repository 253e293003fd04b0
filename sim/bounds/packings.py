"""Metrics, explicit packings and binary codes. Every set returned has had its distance checked."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.errors import UsageError, unknown

Metric = str | Callable[[Any, Any], float]

MAX_WORDS = 4096
_MAX_CANDIDATES = 2**18
_MAX_LENGTH = 4096

# Each takes differences, with the coordinates on the last axis.
_METRICS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "euclidean": lambda gaps: np.linalg.norm(gaps, axis=-1),
    "l1": lambda gaps: np.abs(gaps).sum(axis=-1),
    "tv": lambda gaps: np.abs(gaps).sum(axis=-1) / 2,
    "sup": lambda gaps: np.abs(gaps).max(axis=-1),
    "hamming": lambda gaps: np.count_nonzero(gaps, axis=-1),
}


def _as_points(points: ArrayLike) -> np.ndarray:
    values = np.asarray(points, float)
    if values.ndim == 0 or not np.isfinite(values).all():
        raise UsageError("the points must be a list of finite numbers, or of arrays of them")
    return values


def _distances(points: np.ndarray, point: np.ndarray, metric: Metric) -> np.ndarray:
    if callable(metric):
        distances = np.array([metric(other, point) for other in points], float)
        if distances.ndim != 1 or not (distances >= 0).all():
            raise UsageError("the metric must return one non-negative number for two points")
        return distances
    if metric not in _METRICS:
        raise UsageError(unknown("metric", metric, _METRICS))
    return _METRICS[metric]((points - point).reshape(len(points), point.size))


def minimum_distance(points: ArrayLike, metric: Metric = "euclidean") -> float:
    """The smallest distance between two of the points, which lie along axis 0.

    A function given as the metric is refused if it breaks the triangle inequality at the closest pair's
    midpoint, as a squared distance does.
    """
    values = _as_points(points)
    if len(values) < 2:
        raise UsageError("a distance needs at least two points")
    smallest, pair = math.inf, values[:2]
    for i in range(1, len(values)):
        distances = _distances(values[:i], values[i], metric)
        if distances.min() < smallest:
            smallest, pair = float(distances.min()), values[[int(distances.argmin()), i]]
    if callable(metric) and _distances(pair, pair.mean(axis=0), metric).sum() < 0.999 * smallest:
        raise UsageError(
            "the metric breaks the triangle inequality. For a squared distance, give the distance itself "
            "and loss='squared'"
        )
    return smallest


def nearest(estimates: ArrayLike, points: ArrayLike, metric: Metric = "euclidean") -> np.ndarray:
    """The index of the point nearest to each estimate: the test built from an estimator."""
    guesses, values = _as_points(estimates), _as_points(points)
    if guesses.shape[1:] != values.shape[1:]:
        raise UsageError(f"each estimate has shape {guesses.shape[1:]}, but each point {values.shape[1:]}")
    return np.argmin([_distances(guesses, point, metric) for point in values], axis=0)


def greedy_packing(candidates: ArrayLike, separation: float, metric: Metric = "euclidean") -> np.ndarray:
    """Keep, in order, each candidate that is at least `separation` from all those kept before it."""
    if not separation > 0:
        raise UsageError(f"the separation must be positive; got {separation}")
    kept = _greedy(_as_points(candidates), lambda rest, point: _distances(rest, point, metric) >= separation)
    return _verified(kept, separation, metric)


def hypercube_code(length: int, distance: int, size: int | None = None, seed: int = 0) -> np.ndarray:
    """Binary words, one a row, at pairwise Hamming distance >= `distance`.

    By default the search is greedy over all words (length <= 18), so it meets the Gilbert-Varshamov count.
    With `size`, that many words are picked from random ones.
    """
    _check_code(length, distance, size)
    words: np.ndarray
    if size is not None:
        words = np.random.default_rng(seed).integers(0, 2, (_draws(size), length), dtype=np.uint8)
    else:
        _check_listable(2**length)
        words = (np.arange(2**length)[:, None] >> np.arange(length)[::-1]) & 1
    return _code(words, distance, size)


def constant_weight_code(length: int, distance: int, size: int | None = None, seed: int = 0) -> np.ndarray:
    """As `hypercube_code`, for words with length/2 ones. The full search takes even lengths up to 20."""
    _check_code(length, distance, size)
    if length % 2:
        raise UsageError("a word of weight length/2 needs an even length; leave one symbol out")
    if size is not None:
        word = (np.arange(length) % 2).astype(np.uint8)
        words = np.random.default_rng(seed).permuted(np.tile(word, (_draws(size), 1)), axis=1)
    else:
        _check_listable(math.comb(length, length // 2))
        ones = np.array(list(itertools.combinations(range(length), length // 2)))
        words = np.zeros((len(ones), length), np.uint8)
        np.put_along_axis(words, ones, 1, axis=1)
    return _code(words, distance, size)


def _draws(size: int) -> int:
    return 4 * size + 4096


def _check_code(length: int, distance: int, size: int | None) -> None:
    if not 1 <= distance <= length <= _MAX_LENGTH:
        raise UsageError(
            f"a code needs 1 <= distance <= length <= {_MAX_LENGTH}; got {distance} and {length}"
        )
    if size is not None and not 2 <= size <= MAX_WORDS:
        raise UsageError(f"size must be between 2 and {MAX_WORDS}; got {size}")


def _check_listable(words: int) -> None:
    if words > _MAX_CANDIDATES:
        raise UsageError("there are too many words of this length to search them all; give `size`")


def _code(words: np.ndarray, distance: int, size: int | None) -> np.ndarray:
    def far(rest: np.ndarray, word: np.ndarray) -> np.ndarray:
        return np.bitwise_count(rest ^ word).sum(axis=1) >= distance

    packed = _greedy(np.packbits(words, axis=1), far, size)
    if size is not None and len(packed) < size:
        raise UsageError(f"found only {len(packed)} of {size} words at distance {distance}")
    return _verified(np.unpackbits(packed, axis=1, count=words.shape[1]).astype(int), distance, "hamming")


def _greedy(
    rest: np.ndarray, far: Callable[[np.ndarray, np.ndarray], np.ndarray], size: int | None = None
) -> np.ndarray:
    kept: list[np.ndarray] = []
    while len(rest) and len(kept) != size:
        if len(kept) == MAX_WORDS:
            raise UsageError(f"this packing has over {MAX_WORDS} points; count it instead of listing it")
        kept.append(rest[0].copy())
        rest = rest[1:][far(rest[1:], rest[0])]
    return np.array(kept)


def _verified(points: np.ndarray, separation: float, metric: Metric) -> np.ndarray:
    if len(points) > 1 and minimum_distance(points, metric) < separation:
        raise UsageError("the packing failed its distance check")
    return points
