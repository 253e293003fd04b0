"""Whether the measurement over the claim levels off along one path.

Everything here is on log scales, with x rising towards the limit and y the measurement over the claim. A
true claim has slope 0 in the end. `signs` are the directions in which a slope would break the claim.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from sim.analysis.levels import Z
from sim.analysis.trends import BENT, Points, Trend, trend

Verdict = Literal["consistent", "inconsistent", "inconclusive"]

SHORTEST = 4.0  # the least ratio of the ends of a range that gets a verdict
SURE = 3.0  # standard errors
NARROW_GAP = 0.3  # in the exponent: one that a slowly fading term could open
SLOWEST_FADE = 0.03  # the share of a narrow gap that such a term closes for each factor of e
HINT = 2.5  # standard errors
FLOOR_HINT = 1.65  # fewer, since a floor must also be large enough to matter
LOG_TOLERANCE = 8.0  # times the tolerance: the share by which a log's power, up to 3/4, may be off
STRAY_LOG = 3.0  # times the tolerance: the least power of an unclaimed log that is worth a doubt
FURTHER = "extend the range towards the limit"


class LogFit(NamedTuple):
    """The claim's log factor has power `expected`; `excess` is the slope of y against the log of the log."""

    expected: float
    excess: Trend


@dataclass(frozen=True, slots=True)
class Path:
    points: Points
    claim: np.ndarray  # the log of the claim
    factor: np.ndarray  # the log of the claim's log factors
    depth: np.ndarray  # log(x), for the last points: those with x above 0
    highest: float  # the log of the largest measurement anywhere in the grid


def fit_log(path: Path) -> LogFit | None:
    """Refit the power of the claim's log factor, if it has one that moves along this path."""
    if path.depth.size < 2:
        return None
    factor = path.factor[-path.depth.size :]
    if abs(factor[-1] - factor[-2]) < 0.2 * (path.depth[-1] - path.depth[-2]):
        return None
    turns = np.flatnonzero(np.diff(factor) * (factor[-1] - factor[-2]) <= 0)
    start = turns[-1] + 1 if turns.size else 0
    expected = float((factor[-1] - factor[start]) / (path.depth[-1] - path.depth[start]))
    return LogFit(expected, trend(path.points.against(factor[start:] / expected), reach=0.0))


def decide(
    path: Path, fitted: Trend, log: LogFit | None, signs: tuple[int, ...], tolerance: float
) -> tuple[Verdict, str]:
    points = path.points
    if len(points) < 3:
        return "inconclusive", "two points cannot show whether the exponent drifts: add a third"
    if points.x[-1] - points.x[0] < math.log(SHORTEST) - 1e-9:
        return "inconclusive", f"the range is too short: cover a factor of {SHORTEST:.0f}, or better 100"
    if _reach(fitted, signs) <= tolerance:
        doubt = (
            _late_doubt(points, fitted, signs, tolerance)
            or _floor_doubt(path, fitted, signs, tolerance)
            or (_log_doubt(log, signs, tolerance) if log else _stray_log(path, signs, tolerance))
        )
        return ("inconclusive", doubt) if doubt else ("consistent", _log_remark(log, signs) if log else "")
    for sign in signs:
        if sign * fitted.slope.value - SURE * fitted.slope.se > tolerance:
            excuse = _excuse(path, fitted, sign, tolerance)
            if excuse:
                return "inconclusive", excuse
            return (
                "inconsistent",
                f"the measurement over the claim keeps {'rising' if sign > 0 else 'falling'}",
            )
    if fitted.start:
        return "inconclusive", f"the local exponent is still changing: {FURTHER}, or add replicates"
    room = tolerance - max(sign * fitted.slope.value for sign in signs)
    if room < 0 and -room > fitted.slope.se:
        return "inconclusive", f"the exponent may be off the claim: add replicates, and {FURTHER}"
    more = max(2, math.ceil(((Z + 1) * fitted.slope.se / max(room, tolerance / 2)) ** 2))
    return (
        "inconclusive",
        f"the interval is too wide: use about {more} times the replicates, or a wider range",
    )


def _reach(fitted: Trend, signs: tuple[int, ...]) -> float:
    """How far the interval goes in a direction that would break the claim."""
    return max(fitted.high if sign > 0 else -fitted.low for sign in signs)


def _late_doubt(points: Points, fitted: Trend, signs: tuple[int, ...], tolerance: float) -> str:
    """Precise early points must not vouch for late ones that say otherwise."""
    if fitted.start:
        return ""  # the interval already takes them in
    early, late = points.halves()
    drift = late.value - early.value
    ahead = late.value + (drift if abs(drift) > Z * points.error(late.weights - early.weights) else 0.0)
    if any(sign * ahead > tolerance for sign in signs):
        return f"the points nearest the limit may be leaving the claim: add replicates, and {FURTHER}"
    return ""


def _floor_doubt(path: Path, fitted: Trend, signs: tuple[int, ...], tolerance: float) -> str:
    """A floor under a falling risk, or a ceiling over a rising one, shows first at the last point alone."""
    points, start = path.points, min(fitted.start, len(path.points) - 3)
    expected = float(fitted.slope.weights @ path.claim)
    sign = 1 if expected < 0 else -1
    if sign not in signs or abs(expected) <= tolerance:
        return ""
    floor = points.against(np.exp(abs(expected) * (points.x - points.x[-1])))
    share = floor.slope(start)  # of the measurement at the last point
    if sign * share.value < max(FLOOR_HINT * share.se, tolerance / abs(expected)):
        return ""
    if floor.misfit(start) > points.misfit(start) + HINT**2:
        return ""  # a small power, which the tolerance allows
    return f"the exponent fits, but the measurement may be starting to level off: {FURTHER}"


def _log_remark(log: LogFit, signs: tuple[int, ...]) -> str:
    """Why a power whose interval leaves out the claimed one is accepted."""
    if not any((log.excess.low if sign > 0 else -log.excess.high) > 0 for sign in signs):
        return ""
    return (
        f"the log's power is {log.expected + log.excess.slope.value:.2f} over this range, against "
        f"{log.expected:.2f} claimed: a gap this small is allowed, since constants fade slowly beside a log"
    )


def _log_doubt(log: LogFit, signs: tuple[int, ...], tolerance: float) -> str:
    if _reach(log.excess, signs) <= LOG_TOLERANCE * tolerance * min(abs(log.expected), 0.75):
        return ""
    power = log.expected + log.excess.slope.value
    return (
        f"the exponent fits, but the log factor is not confirmed (power {power:.2f}, claimed "
        f"{log.expected:.2f}): {FURTHER}, or try another power"
    )


def _stray_log(path: Path, signs: tuple[int, ...], tolerance: float) -> str:
    """A log that the claim lacks hides within any tolerance on exponents, so look for it directly."""
    if path.depth.size < 3:
        return ""
    logs = path.points.against(path.depth)
    whole, (early, late) = logs.slope(), logs.halves()
    sign = 1 if whole.value > 0 else -1
    if sign not in signs or abs(whole.value) < SURE * whole.se:
        return ""
    last = trend(logs, reach=0.0).slope
    if min(sign * late.value, sign * last.value) < max(STRAY_LOG * tolerance, 0.7 * sign * early.value):
        return ""  # too small, or fading like a lower-order term
    if path.points.misfit(len(path.points) - len(logs)) + SURE**2 < logs.misfit():
        return ""  # a small power, which the tolerance allows
    return f"the exponent fits, but so does a further factor of log^{last.value:.2f}: try it in the claim"


def _excuse(path: Path, fitted: Trend, sign: int, tolerance: float) -> str:
    """Why a slope that is clearly off might still belong to a true claim."""
    points, start = path.points, min(fitted.start, len(path.points) - 3)
    gap = sign * fitted.slope.value
    if _levelled_off(path, fitted, tolerance):
        return "the measurement has levelled off, as at a ceiling: sweep where the claimed rate is small"
    early, late = points.halves(start)
    drift = sign * (late.value - early.value)
    noise = points.error(late.weights - early.weights)
    notable = BENT * noise
    if gap < NARROW_GAP:  # then a hint is enough, if it closes 1% of the gap for each factor of e
        notable = min(notable, max(noise, 0.01 * gap * (late.centre - early.centre)))
    if drift < -notable:
        return f"the local exponent drifts towards the claim: {FURTHER}"
    if drift > max(BENT * noise, gap / 10):
        return f"the local exponent is still moving away from the claim: {FURTHER}"
    if gap - SURE * fitted.slope.se + sign * float(fitted.slope.weights @ path.factor) <= tolerance:
        return f"the gap is no more than the claim's log factor: {FURTHER}, or try the claim without it"
    # Where the slope would end, if the change between the halves came from a term that fades this slowly.
    fade = min(gap / 2, SLOWEST_FADE if gap < NARROW_GAP else 0.5)
    ahead = 1 / math.expm1(fade * (late.centre - early.centre))
    weights = late.weights + ahead * (late.weights - early.weights)
    if sign * float(weights @ points.y) < HINT * points.error(weights):
        return f"the exponent is off, but noise could hide a drift towards it: add replicates, or {FURTHER}"
    return ""


def _levelled_off(path: Path, fitted: Trend, tolerance: float) -> bool:
    """Whether the risk may have met a ceiling, or left the regime of the claim as the claim grew."""
    points = path.points
    expected = float(fitted.slope.weights @ path.claim)
    if expected > 0 > fitted.slope.value and fitted.start:
        local = np.diff(points.y) / np.diff(points.x)
        if (local[: fitted.start] > max(-tolerance, fitted.slope.value / 4)).any():
            return True
    flat = abs(expected + fitted.slope.value) < abs(expected) / 4
    at_top = points.y[-1] + path.claim[-1] > path.highest - math.log(2)
    # A rate describes a risk below its ceiling, so at a ceiling the claim is not far under the risk.
    return bool(flat and at_top and points.y[-1] < math.log(10))
