"""Confidence levels, and the marks of an interval that has none."""

from dataclasses import replace
from functools import lru_cache

import scipy

from sim.analysis.estimate import Estimate

ALPHA = 0.05
Z = 1.959963984540054


def normal_point(alpha: float) -> float:
    """The point that a standard normal exceeds in absolute value with probability `alpha`."""
    return -float(scipy.special.ndtri(alpha / 2))


@lru_cache(maxsize=1024)
def student_point(freedom: int, alpha: float) -> float:
    return -float(scipy.special.stdtrit(freedom, alpha / 2))


def no_limits(alpha: float) -> None:
    return None


def join_notes(*notes: str) -> str:
    return "; ".join(dict.fromkeys(filter(None, notes)))


def untrusted(estimate: Estimate, reason: str) -> Estimate:
    return replace(estimate, limits=no_limits, trusted=False, note=join_notes(reason, estimate.note))
