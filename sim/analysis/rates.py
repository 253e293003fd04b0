"""Fitted exponents and verdicts on a claimed rate."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sim.analysis.atoms import is_constant
from sim.analysis.levels import join_notes
from sim.analysis.paths import SIZES, Observation, paths
from sim.analysis.trends import Points, trend
from sim.analysis.verdicts import Path, Verdict, decide, fit_log

NOISIEST = 0.25  # relative standard error beyond which the log of an estimate is far from normal
FINEST = 1e-4  # relative standard error credited to any point, such as a quantile at an atom
FEWEST_CONSTANT = 1000  # replicates, for a loss that never varied to be taken at its value
SIGNS = {"equal": (1, -1), "at_most": (1,), "at_least": (-1,)}


class Fit(NamedTuple):
    """`exponent` is the measurement's slope on log-log axes, and `expected` the whole claim's."""

    fixed: dict[str, Any]
    variable: str
    exponent: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    expected: float = math.nan
    verdict: Verdict = "inconclusive"
    log_power: float = math.nan
    log_power_low: float = math.nan
    log_power_high: float = math.nan
    expected_log_power: float = math.nan
    fitted_low: float = math.nan  # the range of the variable that the fit used
    fitted_high: float = math.nan
    note: str = ""


def judge_rate(
    observations: Sequence[Observation],
    *,
    side: str = "equal",
    limit: Mapping[str, float],
    tolerance: float = 0.05,
    names: frozenset[str],
) -> list[Fit]:
    """One fit for each line of the grid that the claim, which mentions `names`, speaks about."""
    if side not in SIGNS:
        raise ValueError(f"unknown side {side!r}")
    measured = [each.estimate.value for each in observations]
    highest = math.log(max((value for value in measured if 0 < value < math.inf), default=1.0))
    fits = []
    common = frozenset.intersection(*(each.ties for each in observations)) if observations else frozenset()
    for axis, line in paths(observations, limit):
        fixed = {
            name: value
            for name, value in line[0].values.items()
            if all(each.values.get(name) == value for each in line)
        }
        if axis in limit or axis in SIZES or names & (line[0].values.keys() - fixed.keys()):
            end = limit.get(axis, _default_limit(axis, line))
            fit = _fit(Fit(fixed, axis), line, end, highest, SIGNS[side], tolerance)
            along = (f"along {name} = {text}" for name, text in sorted(line[0].ties - common))
            fits.append(fit._replace(note=join_notes(*along, fit.note)))
    return fits


def _default_limit(axis: str, line: list[Observation]) -> float:
    largest = max(each.free[axis] for each in line)
    return 0.0 if largest < 1 or (largest == 1 and axis.startswith(("eps", "delta", "alpha"))) else math.inf


def _fit(
    blank: Fit, line: list[Observation], end: float, highest: float, signs: tuple[int, ...], tolerance: float
) -> Fit:
    axis = blank.variable
    direction = 1 if math.isinf(end) else -1

    def distance(each: Observation) -> float:
        return each.free[axis] * math.copysign(1, end) if math.isinf(end) else abs(each.free[axis] - end)

    line = [each for each in line if 0 < distance(each) < math.inf]
    line.sort(key=lambda each: direction * distance(each))
    flaws = [_flaw(each) for each in line]
    usable = [each for each, flaw in zip(line, flaws, strict=True) if not flaw]
    left_out = ""
    if any(flaws):
        reasons = ", ".join(dict.fromkeys(filter(None, flaws)))
        left_out = f"{len(line) - len(usable)} of {len(line)} points left out ({reasons})"
    x = direction * np.log([float(distance(each)) for each in usable])
    if len(usable) < 2 or not np.diff(x).all():
        return blank._replace(note=join_notes("a verdict needs three distinct usable points", left_out))

    path = _path(x, usable, highest)
    fitted, log = trend(path.points), fit_log(path)
    verdict, reason = decide(path, fitted, log, signs, tolerance)
    if any(each.estimate.failed for each in line):
        verdict, reason = "inconclusive", "some replicates failed: mend that first"
    elif flaws[-1]:
        verdict, reason = (
            "inconclusive",
            "the point nearest the limit is unusable: add replicates, or drop it",
        )

    expected = float(fitted.slope.weights @ path.claim)
    low, high = sorted(direction * (expected + slope) for slope in (fitted.low, fitted.high))
    shared = len({each.draws for each in usable}) < len(usable)
    fit = blank._replace(
        exponent=direction * (expected + fitted.slope.value),
        ci_low=low,
        ci_high=high,
        expected=round(direction * expected, 10) + 0.0,
        verdict=verdict,
        fitted_low=min(each.free[axis] for each in usable[fitted.start :]),
        fitted_high=max(each.free[axis] for each in usable[fitted.start :]),
        note=join_notes(
            reason,
            f"fitted from {axis} = {usable[fitted.start].free[axis]:g} on" if fitted.start else "",
            left_out,
            ""
            if all(each.estimate.trusted for each in usable)
            else "a loss that never varied is taken as exact",
            "points share their draws, so the interval allows for any correlation" if shared else "",
            f"exponents are of the distance from {end:g}" if 0 < abs(end) < math.inf else "",
        ),
    )
    if log is None:
        return fit
    return fit._replace(
        log_power=log.expected + log.excess.slope.value,
        log_power_low=log.expected + log.excess.low,
        log_power_high=log.expected + log.excess.high,
        expected_log_power=round(log.expected, 10),
    )


def _flaw(observation: Observation) -> str:
    """Why a point has no place on log-log axes, if it has none."""
    estimate = observation.estimate
    if not 0 < observation.claim < math.inf:
        return "the claim is not a positive number"
    if not 0 < estimate.value < math.inf:
        return "the measurement is not a positive number"
    if not (estimate.trusted or is_constant(estimate, FEWEST_CONSTANT)):
        return "the interval is not trusted"
    return "" if estimate.se <= NOISIEST * estimate.value else "too noisy"


def _path(x: np.ndarray, line: list[Observation], highest: float) -> Path:
    values = np.array([each.estimate.value for each in line], float)
    errors = np.maximum(np.array([each.estimate.se for each in line]) / values, FINEST)
    claim = np.log([float(each.claim) for each in line])
    plain = np.array([each.plain_claim for each in line], float)
    factor = claim - np.log(plain) if ((plain > 0) & (plain < np.inf)).all() else np.zeros(x.size)
    labels: dict[Hashable, int] = {}
    draws = np.array([labels.setdefault(each.draws, len(labels)) for each in line])
    return Path(Points(x, np.log(values) - claim, errors, draws), claim, factor, np.log(x[x > 0]), highest)
