"""Paired differences and ratios of two estimators' risks, from tallies of the same draws."""

import math
from typing import NamedTuple

import numpy as np

from sim.analysis.intervals import FEW, ROUNDING, estimate
from sim.analysis.levels import ALPHA, join_notes, student_point
from sim.tally import GROUPS, Tally

UNSEEN = 3  # where differences are rare, allow for this many more of the largest size seen
_UNKNOWN = (math.nan, math.nan)


class Comparison(NamedTuple):
    difference: float
    difference_low: float
    difference_high: float
    ratio: float
    ratio_low: float
    ratio_high: float
    note: str


def compare(first: Tally, second: Tally, *, statistic: str = "mean", binary: bool = False) -> Comparison:
    """First minus second and first over second, with 95% intervals; NaN where there is none.

    The groups are independent batches of pairs: Student's interval for the difference, Fieller's for the
    ratio. For "rms" the tallies are of squared losses.
    """
    if statistic not in ("mean", "rms"):
        raise ValueError(f"paired comparisons are of the 'mean' or the 'rms', not {statistic!r}")
    if first.replicates != second.replicates:
        raise ValueError("a paired comparison needs the same replicates of both estimators")
    if first.failed or second.failed:
        return Comparison(math.nan, *_UNKNOWN, math.nan, *_UNKNOWN, "failed replicates break the pairing")
    one, other = estimate(first, statistic=statistic), estimate(second, statistic=statistic)
    difference = one.value - other.value
    ratio = one.value / other.value if other.value else one.value * math.inf

    def without_intervals(note: str) -> Comparison:
        return Comparison(difference, *_UNKNOWN, ratio, *_UNKNOWN, note)

    if first.infinite or second.infinite:
        return without_intervals("a risk is infinite")
    if first.count < 2:
        return without_intervals("one replicate gives no interval")

    gaps = np.abs(first.groups - second.groups)
    differing = np.count_nonzero(gaps > ROUNDING * np.abs(first.groups))
    binary = binary or first.nonzero + second.nonzero == first.ones + second.ones > 0
    if not differing and not binary:
        return without_intervals("the losses never differed; a rare difference would go unseen")
    covariance = _covariance(first, second)
    groups = min(first.count, GROUPS)
    note = ""
    if differing <= groups / 2:
        covariance[0, 0] += UNSEEN * ((1.0 if binary else gaps.max()) / first.count) ** 2
        note = f"the losses {'seldom' if differing else 'never'} differed: the intervals are rough"
    elif first.count < FEW or any(not each.trusted and each.se > 0 for each in (one, other)):
        note = join_notes(*(each.note for each in (one, other) if each.se > 0))

    point = student_point(groups - 1, ALPHA)
    ratios = _fieller(first.mean, second.mean, point**2 * covariance)
    if binary or statistic == "rms":
        ratios = (max(ratios[0], 0.0), ratios[1])
    gradient = np.array([1.0, 0.0])
    if statistic == "rms":
        ratios = (math.sqrt(ratios[0]), math.sqrt(ratios[1]))
        if one.value and other.value:
            gradient = np.array([1.0, -difference / other.value]) / (2 * one.value)
        else:  # the root has no slope at 0, so take the chord, out to the margin if both are 0
            gradient /= one.value + other.value or math.sqrt(point * math.sqrt(covariance[0, 0]))
    arm = point * math.sqrt(max(gradient @ covariance @ gradient, 0.0))
    return Comparison(difference, difference - arm, difference + arm, ratio, *ratios, note)


def _covariance(first: Tally, second: Tally) -> np.ndarray:
    """Of the mean difference and the second mean. Subtracting first keeps a small difference accurate."""
    count = first.count
    groups = min(count, GROUPS)
    sizes = count // GROUPS + (np.arange(groups) < count % GROUPS)
    sums = np.array([first.groups - second.groups, second.groups])[:, :groups]
    residuals = sums - sums.sum(axis=1, keepdims=True) * (sizes / count)
    return (residuals / sizes) @ residuals.T / ((groups - 1) * count)


def _fieller(first: float, second: float, spread: np.ndarray) -> tuple[float, float]:
    """The ratios 1 + r for which (first - second) - r * second is within its margin of 0."""
    gap = first - second
    a, b, c = second**2 - spread[1, 1], gap * second - spread[0, 1], gap**2 - spread[0, 0]
    if a <= 0:  # the denominator may be 0
        return -math.inf, math.inf
    arm = math.sqrt(max(b * b - a * c, 0.0))
    return float(1 + (b - arm) / a), float(1 + (b + arm) / a)
