"""Which curves apply to which measurements.

A lower bound constrains the worst case, and the risk under its own prior. It says nothing about any other
truth, so a measurement that falls below it elsewhere is no violation.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.analysis import combining
from sim.analysis.checks import FALSE_ALARM, SLACK, Check, Relation, judge
from sim.analysis.estimate import Estimate
from sim.results import SUM, WORST_CASE
from sim.spec import audit
from sim.spec.study import Study
from sim.spec.sweep import Point
from sim.study.sites import Entry, Measurement, Site, worst_of

_RELATIONS: dict[str, Relation] = {
    "lower": "at_least",
    "minimax": "at_least",
    "upper": "at_most",
    "exact": "equal",
}
_REVERSED: dict[Relation, Relation] = {"at_least": "at_most", "at_most": "at_least", "equal": "equal"}


class Finding(NamedTuple):
    point: Point
    entry: Entry
    truth: str
    estimator: str
    measured: float
    status: str = ""
    note: str = ""
    check: Check | None = None  # when the status rests on a test


def findings(study: Study, sites: list[Site]) -> list[Finding]:
    checker = _Checker(study)
    found = [finding for site in sites for finding in checker.at(site)]
    verdicts = iter(judge([finding.check for finding in found if finding.check]))
    for index, finding in enumerate(found):
        if finding.check:
            status, note = next(verdicts)
            if status == "violated" and _crosses_again(finding.entry, finding.check.estimate):
                status, note = (
                    "holds",
                    "the curve crosses the target more than once, and agrees at the measured value",
                )
            found[index] = finding._replace(status=status, note=note)
    return found


def _crosses_again(entry: Entry, threshold: Estimate) -> bool:
    """A curve with teeth has several crossings, and the search may rightly have found another one."""
    ends = entry.source and threshold.limits(FALSE_ALARM)
    if not (entry.source and ends):
        return False
    curve, target = entry.source
    risks = [risk for x in np.linspace(*ends, 41) if (risk := curve(x)) is not None]
    relation = _RELATIONS[entry.curve.kind]
    reaches_down = relation == "at_most" or any(risk <= target for risk in risks)
    return reaches_down and (relation == "at_least" or any(risk >= target for risk in risks))


def widen_infinite_risks(site: Site) -> None:
    """Where theory says that the risk is infinite, finite losses give it no upper limit."""
    for entry in site.entries:
        if entry.curve.kind == "exact" and entry.value.value == math.inf:
            for each in site.measurements:
                truths = ("", each.truth, *(row.truth.label for row in each.rows))  # a sum has its parts'
                if each.estimate and _is_about(entry, each) and entry.truth in truths:
                    note = each.estimate.note or f"the true risk is infinite ({entry.curve.name})"
                    each.estimate = replace(each.estimate, high=math.inf, trusted=False, note=note)


def _is_about(entry: Entry, each: Measurement) -> bool:
    return entry.loss == each.loss.label and entry.estimator in ("", each.estimator.label)


def informed_estimators(study: Study) -> set[str]:
    """Those that read something of the truth, and so may beat a minimax bound."""
    secrets = audit.hidden(study, ())
    return {
        estimator.label
        for estimator in study.estimators
        if estimator.record.oracle or audit.peeked(study, estimator, secrets)
    }


class _Checker:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._informed = informed_estimators(study)
        self._has_native_sum = study.combine == "sum" and (
            bool(study.catalogue.plugin) or study.document.spec.truth is None
        )

    def at(self, site: Site) -> Iterator[Finding]:
        for group in site.by_estimator().values():
            first = next(iter(group.values()))
            entries = [entry for entry in site.entries if _is_about(entry, first)]
            for entry in entries:
                if entry.curve.kind != "asymptote":
                    yield from self._of(entry, group, entries)
        computed = {loss.label for loss in self._study.losses if not loss.part}
        yield from _between_curves([entry for entry in site.entries if entry.loss in computed])

    def _of(self, entry: Entry, group: Mapping[str, Measurement], entries: list[Entry]) -> Iterator[Finding]:
        first = next(iter(group.values()))
        is_floor = _RELATIONS[entry.curve.kind] == "at_least"
        informed = is_floor and not entry.estimator and first.estimator.label in self._informed
        if entry.truth:
            if entry.truth in group:
                yield _tested(entry, group[entry.truth])
        elif not is_floor:
            if not (entry.estimator or entry.curve.where):
                return
            if not self._study.class_curves_add:
                yield from (_tested(entry, each) for label, each in group.items() if label != SUM)
            elif self._has_native_sum and SUM in group:
                yield _tested(entry, group[SUM])
        elif not informed and (on_prior := self._on_prior(entry, group)):
            yield _tested(entry, on_prior)
        else:
            yield self._against_worst_case(entry, group, [] if informed else entries)

    def _on_prior(self, entry: Entry, group: Mapping[str, Measurement]) -> Measurement | None:
        if (
            len(entry.prior) > 1
            and SUM in group
            and set(entry.prior) == {row.truth.label for row in group[SUM].rows}
        ):
            return group[SUM]
        if not entry.prior or not group.keys() >= set(entry.prior):
            return None
        parts = [group[label] for label in entry.prior]
        if len(parts) == 1:
            return parts[0]
        if self._study.searched:
            return None
        total = combining.total([part.estimate for part in parts if part.estimate])
        return replace(parts[0], truth=" + ".join(entry.prior), estimate=total)

    def _against_worst_case(
        self, entry: Entry, group: Mapping[str, Measurement], entries: list[Entry]
    ) -> Finding:
        if self._study.class_curves_add and SUM in group:
            truth, parts = SUM, [group[SUM]]
        else:
            truth, parts = WORST_CASE, [each for label, each in group.items() if label != SUM] or [group[SUM]]
        worst: Estimate = worst_of(parts)
        finding = Finding(entry.point, entry, truth, parts[0].estimator.label, worst.value)
        sign = 1 if parts[0].falling else -1
        bound = sign * entry.value.value
        slack = SLACK * abs(bound)
        for other in entries:
            if other is not entry and _caps_worst_case(other, entry):
                if bound > sign * other.value.value + slack:
                    note = f"it lies beyond the curve {other.curve.name}, {other.value.value:.6g}"
                    return finding._replace(status="violated", note=note)
                if other.curve.kind == "exact" and worst.trusted:
                    return finding._replace(status="holds", note=f"by the curve {other.curve.name}")
        sums_unlike_things = parts[0].truth == SUM and not self._study.class_curves_add
        if (
            worst.trusted
            and not sums_unlike_things
            and min(sign * worst.low, sign * worst.high) >= bound - slack
        ):
            return finding._replace(status="holds")
        note = (
            worst.note
            if not worst.trusted
            else "it bounds the worst case, which may lie at a truth not measured here"
        )
        return finding._replace(status="untested", note=note)


def _caps_worst_case(other: Entry, bound: Entry) -> bool:
    """Whether a curve is known to be at least the minimax risk.

    A user's curve for an estimator may hold only at the truths that the spec happens to measure.
    """
    if other.truth:
        return False
    if other.curve.kind == "minimax":
        return not bound.estimator and bool(bound.curve.where or not other.curve.where)
    return other.curve.kind in ("upper", "exact") and bool(other.estimator) and not other.curve.where


def _tested(entry: Entry, each: Measurement) -> Finding:
    assert each.estimate
    relation = _RELATIONS[entry.curve.kind]
    check = Check(each.estimate, relation if each.falling else _REVERSED[relation], entry.value.value)
    return Finding(each.point, entry, each.truth, each.estimator.label, each.estimate.value, check=check)


def _between_curves(entries: list[Entry]) -> Iterator[Finding]:
    """A quantity that is computed and not simulated is held against its bounds directly."""
    for exact in (entry for entry in entries if entry.curve.name == "exact"):
        for entry in entries:
            if (
                entry.curve.kind in ("lower", "upper")
                and entry.loss == exact.loss
                and entry.truth in ("", exact.truth)
            ):
                value, bound = exact.value.value, entry.value.value
                low, high = (bound, value) if entry.curve.kind == "lower" else (value, bound)
                holds = low <= high or math.isclose(low, high, rel_tol=SLACK, abs_tol=1e-12)
                yield Finding(entry.point, entry, exact.truth, "", value, "holds" if holds else "violated")
