"""Measurements against theory, with one false-alarm rate for the whole study."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from sim.analysis.estimate import Estimate

FALSE_ALARM = 1e-3
SLACK = 1e-6  # relative, for the curve's own numerics
SLACK_AT_ZERO = 1e-12  # for rounding in a loss that is 0 in theory

Relation = Literal["at_least", "at_most", "equal"]
Status = Literal["holds", "violated", "untested"]


class Check(NamedTuple):
    """The statement that the quantity behind `estimate` is at least, at most or equal to `value`."""

    estimate: Estimate
    relation: Relation
    value: float


def judge(checks: Sequence[Check]) -> list[tuple[Status, str]]:
    """A status and a note for each check. Give all of a study's checks in one call.

    The false-alarm rate is shared out among the distinct estimates (Bonferroni), so it holds under any
    dependence between them.
    """
    estimates = {id(check.estimate): check.estimate for check in checks}
    limits = {key: each.limits(FALSE_ALARM / len(estimates)) for key, each in estimates.items()}
    return [_status(check, limits[id(check.estimate)]) for check in checks]


def _status(check: Check, limits: tuple[float, float] | None) -> tuple[Status, str]:
    estimate, relation, value = check
    if relation not in ("at_least", "at_most", "equal"):
        raise ValueError(f"unknown relation {relation!r}")
    if math.isnan(value):
        return "untested", "the curve has no value here"
    if limits is None:
        return "untested", estimate.note or "too few replicates for a loss this skewed"
    low, high = limits
    if value == math.inf and relation != "at_most" and low < math.inf:
        return "untested", "finite losses can neither confirm nor refute an infinite risk"
    slack = 0.0 if math.isinf(value) else SLACK * abs(value) or SLACK_AT_ZERO
    if relation != "at_least" and low > value + slack:
        return "violated", f"the measurement is at least {low:.6g}, above the curve's {value:.6g}"
    if relation != "at_most" and high < value - slack:
        return "violated", f"the measurement is at most {high:.6g}, below the curve's {value:.6g}"
    if relation != "at_most" and high == math.inf and low < value - slack:
        return "untested", "the measurement has no upper limit that can be trusted"
    return "holds", ""
