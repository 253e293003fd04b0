"""What the tests of hypotheses have in common. Risks and bounds are of type I plus type II error."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from sim import bounds, losses
from sim.model import Curve, Defaults, Loss, Parameter, Use, Value

NULL, ALTERNATIVE = "null_hypothesis", "alternative"
BOTH = (Use(NULL), Use(ALTERNATIVE))
ERROR = ("zero_one",)
LEVEL = Parameter("the type I error that a test aims at", r"\alpha", at_least=0, at_most=1)

# The type I and type II errors at each of an array of cuts.
Errors = Callable[[Any], tuple[Any, Any]]


def wrong_decision(estimate: np.ndarray, target: np.ndarray) -> np.ndarray:
    """1 if the test is wrong, else 0. A test returns true or 1 to reject the null, else false or 0."""
    losses.require_labels(
        estimate, 2, "a test must return true or 1 to reject, else false or 0, and not a p-value"
    )
    return losses.zero_one(estimate, np.asarray(target, bool))  # comparing booleans needs no cast


LOSSES = {"zero_one": Loss(wrong_decision, "Error probability", binary=True, maximum=1.0)}


def defaults(*estimators: str) -> Defaults:
    return Defaults(BOTH, tuple(map(Use, estimators)), ERROR, combine="sum")


def exact_curves(evaluate: Callable[..., Any], *estimators: str) -> tuple[Curve, Curve]:
    """The curves of the two errors' sum and of each alone, from a function that ends in `error_at`."""
    return (
        Curve("exact", "exact", evaluate, ERROR, "Exact", estimators),
        Curve("exact_at_truth", "exact", evaluate, ERROR, "Exact", estimators, (NULL, ALTERNATIVE)),
    )


def error_at(truth: str | None, errors: tuple[float, float]) -> float:
    """The type I or the type II error, or with no truth their sum."""
    return float(sum(errors) if truth is None else errors[truth == ALTERNATIVE])


def from_tv(tv: float, **working: float) -> Value:
    """Le Cam's bound 1 - TV. Near TV = 1, rounding alone would leave 1e-16, so it errs downward."""
    return Value(2 * float(bounds.le_cam_error(tv * (1 + 1e-15))), {**working, "tv": float(tv)}, BOTH)


def from_log_affinity(log_affinity: float) -> Value:
    h2 = -math.expm1(log_affinity)
    return from_tv(bounds.tv_hellinger(h2), h2=h2)


def from_second_moment(log_moment: float) -> Value:
    """Le Cam's bound from log(1 + χ²): 1 - √χ²/2 up to χ² = 1, and 1/(1 + χ²) beyond.

    Both follow from χ² >= TV²/(q (1 - q)), where q <= 1 - TV is the null's mass on the best rejection region.
    """
    chi2 = math.expm1(max(log_moment, 0.0)) if log_moment < 700 else math.inf
    if chi2 <= 1:
        return from_tv(bounds.tv_chi2(chi2), chi2=chi2)
    return Value(1 / (1 + chi2), {"chi2": chi2, "tv": -math.expm1(-log_moment)}, BOTH)


def log_masses(growth: np.ndarray) -> np.ndarray:
    """The log masses of a law on consecutive counts, from the ratio of each mass to the one before."""
    logs = np.concatenate([[0.0], np.cumsum(np.log(growth))])
    logs -= logs.max()
    return logs - log_sum_exp(logs)


def log_sum_exp(logs: np.ndarray) -> float:
    top = logs.max()
    return float(top + np.log(np.exp(logs[logs >= top - 50] - top).sum()))


def best_cut(errors: Errors, low: float, high: float) -> float:
    """The cut with the least sum of errors."""
    return bounds.maximise(lambda cut: -np.add(*errors(cut)), low, high, points=17, rounds=5)[0]


def chi2_errors(cut: Any, freedom: int, shift: float) -> tuple[Any, Any]:
    """The errors of rejecting above `cut`, for a χ² statistic whose noncentrality is 0 or else `shift`."""
    # A larger shift leaves no mass that a float can hold below the cut, and SciPy fails on the largest.
    reach = np.minimum(shift, (np.sqrt(cut) + 40) ** 2)
    missed = np.where(np.isinf(cut), 1.0, scipy.special.chndtr(cut, freedom, reach))
    return scipy.special.chdtrc(freedom, cut), missed


@functools.lru_cache(maxsize=256)
def chi2_cut(freedom: int, shift: float, level: float | None) -> float:
    """The cut for `chi2_errors` at this level, or with no level the one with the least sum of errors."""
    if level is not None:
        return float(scipy.special.chdtri(freedom, level))
    highest = min(freedom + shift, scipy.special.chdtri(freedom, 1e-300))
    return best_cut(lambda cut: chi2_errors(cut, freedom, shift), freedom, highest)
