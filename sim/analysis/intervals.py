"""From a tally of losses to an estimate with its interval."""

import math
from dataclasses import replace
from functools import partial

import scipy

from sim.analysis.atoms import discrete, repeats
from sim.analysis.estimate import Estimate
from sim.analysis.levels import ALPHA, Z, no_limits, normal_point, student_point, untrusted
from sim.analysis.quantiles import quantile
from sim.analysis.tails import heavy_tailed
from sim.tally import Tally

FEW = 30  # replicates, or non-zero losses
FEWEST_FOR_LIMITS = 200
FEWEST_EFFECTIVE = 100
MOST_SKEW = 0.3  # of the mean: that of a count of about ten rare events
ROUNDING = 1e-12
UNSEEN_SIZE = 2  # times the largest loss seen: a heavy tail that a sample has missed lies beyond it


def estimate(
    tally: Tally,
    *,
    statistic: str | float = "mean",
    binary: bool = False,
    maximum: float = math.inf,
    weighted: bool = False,
    caveat: str = "",
) -> Estimate:
    """Estimate the "mean", the "rms" (from a tally of squared losses) or a quantile, given by its level.

    A finite `maximum` declares that the loss lies between 0 and it. `weighted` values are losses times
    importance weights. A `caveat` is a reason, known to the problem, not to trust the interval.
    """
    if isinstance(statistic, str) and statistic not in ("mean", "rms"):
        raise ValueError(f"the statistic is 'mean', 'rms' or a quantile's level, not {statistic!r}")
    if tally.replicates == tally.failed:
        result = _bare(tally, math.nan, "")
    elif statistic == "mean":
        result = _mean(tally, binary, maximum, weighted)
    elif statistic == "rms":
        result = _root(_mean(tally, binary, maximum * maximum, weighted))
    elif weighted:
        raise ValueError("a quantile cannot be estimated from importance-weighted losses")
    else:
        result = quantile(tally, float(statistic), 1.0 if binary else maximum)
    if caveat and result.value < math.inf:
        result = untrusted(result, caveat)
    if tally.failed:
        reason = f"{tally.failed} of {tally.replicates} replicates failed and are left out"
        result = untrusted(replace(result, failed=tally.failed), reason)
    return discrete(result) if repeats(tally) else result


def from_interval(value: float, low: float, high: float, replicates: int) -> Estimate:
    """A positive quantity that is roughly normal on the log scale, from its 95% interval."""
    if not 0 < low <= value <= high < math.inf:
        note = "checks and rates need an interval that is positive and bounded"
        return Estimate(value, math.nan, low, high, replicates, no_limits, trusted=False, note=note)

    def limits(alpha: float) -> tuple[float, float]:
        # A quarter wider than the normal law asks, since the far tail is only roughly normal.
        stretch = 1.25 * normal_point(alpha) / Z
        return value * (low / value) ** stretch, value * (high / value) ** stretch

    return Estimate(value, value * math.log(high / low) / (2 * Z), low, high, replicates, limits)


def _bare(tally: Tally, value: float, note: str) -> Estimate:
    return Estimate(value, math.nan, math.nan, math.nan, tally.replicates, no_limits, 0, False, note)


def _mean(tally: Tally, binary: bool, maximum: float, weighted: bool) -> Estimate:
    if tally.infinite:
        note = f"the loss was infinite in {tally.infinite} of {tally.replicates} replicates, so the risk is"
        inf = math.inf
        return Estimate(inf, math.nan, inf, inf, tally.replicates, lambda _: (inf, inf), note=f"{note} too")
    if weighted:
        maximum = math.inf
    elif tally.nonzero == tally.ones and (binary or tally.ones):
        return _proportion(tally)
    if tally.nonzero == 0:
        return _all_zero(tally, maximum)
    if tally.count == 1:
        return _bare(tally, tally.mean, "one replicate gives no interval")
    deviation = math.sqrt(tally.squares / (tally.count - 1))
    if max(deviation, tally.largest[0] - tally.mean) <= ROUNDING * abs(tally.mean):
        note = "the loss was the same in every replicate; a rare different value would go unseen"
        mean = tally.mean
        return Estimate(mean, 0.0, mean, mean, tally.replicates, no_limits, trusted=False, note=note)
    if not 1e-100 < deviation < 1e100:
        return _bare(tally, tally.mean, "the losses are too small or too large for their moments to be kept")
    return _varying(tally, deviation, maximum, weighted)


def _clopper_pearson(ones: int, count: int, scale: float, alpha: float) -> tuple[float, float]:
    low = scipy.special.betaincinv(ones, count - ones + 1, alpha / 2) if ones else 0.0
    high = scipy.special.betainccinv(ones + 1, count - ones, alpha / 2) if ones < count else 1.0
    return scale * float(low), scale * float(high)


def _proportion(tally: Tally) -> Estimate:
    ones, count = tally.ones, tally.count
    limits = partial(_clopper_pearson, ones, count, 1.0)
    low, high = limits(ALPHA)
    value = ones / count
    if 0 < ones < count:
        return Estimate(value, math.sqrt(value * (1 - value) / count), low, high, tally.replicates, limits)
    note = "the loss was 1 in every replicate" if ones else "no errors seen: read the upper limit"
    return Estimate(value, (high - low) / Z, low, high, tally.replicates, limits, note=note)


def _all_zero(tally: Tally, maximum: float) -> Estimate:
    if maximum == math.inf:
        note = "every loss was 0, and nothing bounds the size of a rare one"
        return Estimate(0.0, math.nan, 0.0, math.inf, tally.replicates, no_limits, trusted=False, note=note)
    limits = partial(_clopper_pearson, 0, tally.count, maximum)
    high = limits(ALPHA)[1]
    note = "every loss was 0: read the upper limit"
    return Estimate(0.0, high / Z, 0.0, high, tally.replicates, limits, note=note)


def _varying(tally: Tally, deviation: float, maximum: float, weighted: bool) -> Estimate:
    count, mean = tally.count, tally.mean
    se = deviation / math.sqrt(count)
    skew = tally.cubes / count / deviation**3 / math.sqrt(count)  # of the mean
    if tally.nonzero < min(FEW, count) and _seems_positive(tally):
        low, high = _gamma_interval(mean, se, float(tally.largest[0]) / count)
    else:
        point = student_point(count - 1, ALPHA)
        low, high = mean - se * _hall(point, skew), mean - se * _hall(-point, skew)
    if maximum < math.inf and 0 <= mean <= maximum:
        low, high = max(low, 0.0), min(high, maximum)
    doubt = _doubt(tally, skew, maximum, weighted)
    unseen = min(mean + UNSEEN_SIZE * (float(tally.largest[0]) - mean), max(maximum, tally.largest[0]))
    limits = no_limits if doubt else partial(_far_limits, mean, se, skew, count, float(unseen))
    return Estimate(mean, se, low, high, tally.replicates, limits, trusted=not doubt, note=doubt)


def _seems_positive(tally: Tally) -> bool:
    """Whether no loss was negative, where the non-zero ones are few enough to be all in `largest`."""
    return bool(tally.largest[tally.nonzero - 1] > 0)


def _doubt(tally: Tally, skew: float, maximum: float, weighted: bool) -> str:
    """Why the standard error cannot be trusted, if it cannot."""
    if tally.count < FEW:
        return f"only {tally.count} replicates: the interval is rough"
    if weighted:
        effective = tally.count / (1 + tally.squares / tally.count / tally.mean**2) if tally.mean else 0.0
        if effective < FEWEST_EFFECTIVE:
            return f"the effective sample size is only {effective:.0f}: the interval cannot be trusted"
    if tally.nonzero < FEW:
        return f"only {tally.nonzero} non-zero losses: the interval is rough"
    if maximum == math.inf and heavy_tailed(tally):
        return "the loss is heavy-tailed: the interval may be too narrow"
    if abs(skew) > MOST_SKEW:
        return "a few extreme losses dominate: the interval may be too narrow"
    return ""


def _hall(point: float, skew: float) -> float:
    """A quantile of the studentised mean: the inverse of Hall's cubic, which removes the skewness."""
    shifted = point - skew / 6
    root = math.cbrt(1 + skew * shifted)
    return 3 * shifted / (root * root + root + 1)


def _gamma_interval(mean: float, se: float, step: float) -> tuple[float, float]:
    """Fay and Feuer's interval for a sum of a few rare terms, which allows for one more of size `step`."""

    def point(centre: float, variance: float, level: float) -> float:
        return float(scipy.special.gammaincinv(centre**2 / variance, level)) * variance / centre

    return point(mean, se**2, ALPHA / 2), point(mean + step, se**2 + step**2, 1 - ALPHA / 2)


def _far_limits(
    mean: float, se: float, skew: float, count: int, unseen: float, alpha: float
) -> tuple[float, float] | None:
    """Score limits for a loss whose spread grows with its mean, as in a gamma family.

    A sample that misses the long tail understates the mean, the spread and the skewness together. So each
    side assumes more skewness against it than was seen, and takes no credit for skewness in its favour.
    The upper limit also allows for as many losses of the size `unseen` as could have been missed altogether.
    """
    if count < FEWEST_FOR_LIMITS:
        return None
    point = student_point(count - 1, alpha)
    below, above = (1 - point * (max(seen, 0) + 1 / math.sqrt(count)) / 2 for seen in (-skew, skew))
    if min(below, above) < 0.4:
        return None
    missed = -math.log(alpha) * (unseen - mean) / count
    return mean - point * se / below, mean + point * se / above + missed


def _root(square: Estimate) -> Estimate:
    def root(value: float) -> float:
        return 0.0 if value < 0 else math.sqrt(value)

    def limits(alpha: float) -> tuple[float, float] | None:
        found = square.limits(alpha)
        return found and (root(found[0]), root(found[1]))

    value, low, high = root(square.value), root(square.low), root(square.high)
    se = square.se / (2 * value) if value else root(square.se / Z)
    return replace(square, value=value, se=se, low=low, high=high, limits=limits)
