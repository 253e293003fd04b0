"""What a study gathers at each point of its grid."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sim.analysis import combining
from sim.analysis.comparisons import Comparison
from sim.analysis.estimate import Estimate
from sim.model import Value
from sim.spec.catalogue import Chosen
from sim.spec.rows import Row
from sim.spec.statements import StudyCurve
from sim.spec.sweep import Point


@dataclass(slots=True)
class Measurement:
    """A risk, or with `solve` a threshold. `rows` are those whose risks add: one, but for a sum."""

    rows: tuple[Row, ...]
    truth: str
    point: Point  # the site's, with what a search has found
    estimate: Estimate | None = None  # None until something is measured
    remark: str = ""
    falling: bool = True  # of a threshold: whether the risk falls as the parameter grows
    versus: list[tuple[str, Comparison]] = field(default_factory=list)

    @property
    def estimator(self) -> Chosen:
        return self.rows[0].estimator

    @property
    def loss(self) -> Chosen:
        return self.rows[0].loss


class Entry(NamedTuple):
    """A curve's value. `truth` and `estimator` are empty where it is about the whole class."""

    curve: StudyCurve
    point: Point
    loss: str
    truth: str
    estimator: str
    value: Value
    prior: tuple[str, ...] = ()  # the labels of the truths that it was proved on, if all are measured here
    # If the value comes from inverting the curve: the curve as a function, and the target.
    source: tuple[Callable[[float], float | None], float] | None = None


@dataclass(slots=True)
class Site:
    point: Point
    truths: dict[str, list[Chosen]] = field(default_factory=dict)  # by loss, since its bounds add priors
    measurements: list[Measurement] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    @property
    def every_truth(self) -> list[Chosen]:
        return [truth for truths in self.truths.values() for truth in truths]

    def is_exactly_zero(self, each: Measurement) -> bool:
        return any(
            entry.curve.kind == "exact" and entry.value.value == 0 and not entry.curve.where
            for entry in self.entries
            if (entry.loss, entry.truth, entry.estimator)
            == (each.loss.label, each.truth, each.estimator.label)
            and not each.loss.record.binary
        )

    def by_estimator(self) -> dict[tuple[str, str], dict[str, Measurement]]:
        """The finished measurements, by loss and estimator, then by truth."""
        groups: dict[tuple[str, str], dict[str, Measurement]] = {}
        for each in self.measurements:
            if each.estimate:
                groups.setdefault((each.loss.label, each.estimator.label), {})[each.truth] = each
        return groups


def mirrored(estimate: Estimate) -> Estimate:
    """The estimate of minus the quantity."""

    def limits(alpha: float) -> tuple[float, float] | None:
        found = estimate.limits(alpha)
        return found and (-found[1], -found[0])

    return replace(estimate, value=-estimate.value, low=-estimate.high, high=-estimate.low, limits=limits)


def worst_of(measurements: list[Measurement]) -> Estimate:
    """The largest risk, or the most demanding threshold."""
    estimates = [each.estimate for each in measurements if each.estimate]
    if len(estimates) == 1:
        return estimates[0]
    if measurements[0].falling:
        return combining.worst(estimates)
    return mirrored(combining.worst([mirrored(each) for each in estimates]))
