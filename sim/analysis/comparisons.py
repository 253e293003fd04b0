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
    groups = min(first.count, GROUPS)
    unseen = 0.0
    note = ""
    if differing <= groups / 2:
        unseen = math.sqrt(UNSEEN) * (1.0 if binary else float(gaps.max())) / first.count
        note = f"the losses {'seldom' if differing else 'never'} differed: the intervals are rough"
    elif first.count < FEW or any(not each.trusted and each.se > 0 for each in (one, other)):
        note = join_notes(*(each.note for each in (one, other) if each.se > 0))

    point = student_point(groups - 1, ALPHA)

    def errors(weight: float) -> np.ndarray:
        """Terms whose norm is the margin of first - weight * second. Subtracting first keeps it accurate."""
        return point * np.append(_residuals(first.groups - weight * second.groups, first.count), unseen)

    ratios = (-math.inf, math.inf)  # where the denominator may be 0
    of_second = point * np.append(_residuals(second.groups, first.count), 0.0)
    if math.hypot(*of_second) < abs(second.mean):
        centre = first.mean / second.mean
        ratios = _fieller(centre, errors(centre) / second.mean, of_second / second.mean)
    if binary or statistic == "rms":
        ratios = (max(ratios[0], 0.0), ratios[1])
    arm = math.hypot(*errors(1.0))
    if statistic == "rms":
        ratios = (math.sqrt(ratios[0]), math.sqrt(ratios[1]))
        if one.value and other.value:
            arm = math.hypot(*errors(ratio)) / (2 * one.value)
        else:  # the root has no slope at 0, so take the chord, out to the margin if both are 0
            arm /= one.value + other.value or math.sqrt(arm)
    return Comparison(difference, difference - arm, difference + arm, ratio, *ratios, note)


def _residuals(sums: np.ndarray, count: int) -> np.ndarray:
    """Terms whose norm is the mean's standard error. They are never squared, which could overflow."""
    groups = min(count, GROUPS)
    sizes = count // GROUPS + (np.arange(groups) < count % GROUPS)
    return (sums[:groups] - sums.sum() * (sizes / count)) / np.sqrt(sizes * float((groups - 1) * count))


def _fieller(centre: float, errors: np.ndarray, of_second: np.ndarray) -> tuple[float, float]:
    """The ratios centre + r for which |r| is at most the norm of errors - r * of_second.

    Solving round the centre keeps a ratio far from 1 as accurate as one near it.
    """
    a, b = 1 - float(of_second @ of_second), float(errors @ of_second)
    arm = math.hypot(b, math.sqrt(a) * math.hypot(*errors))
    return centre - (b + arm) / a, centre - (b - arm) / a
