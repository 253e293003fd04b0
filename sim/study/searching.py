"""Jobs that search: for a threshold, for the worst truth, or for the best tuning."""

import math
import statistics
from collections.abc import Generator, Iterator
from dataclasses import replace
from math import nan
from typing import TypeVar

from sim.analysis import intervals
from sim.analysis.crossing import Crossing, find_crossing
from sim.analysis.estimate import Estimate
from sim.analysis.extremum import find_extremum
from sim.analysis.levels import join_notes, no_limits, untrusted
from sim.analysis.probe import Probe, Search
from sim.errors import SpecError, UsageError
from sim.results import SUM
from sim.spec.catalogue import blamed
from sim.spec.choices import formula_of, names_read
from sim.spec.parts import listed
from sim.spec.rows import FINAL, Row
from sim.study import measuring
from sim.study.measuring import Steps, estimate_of, request, summed
from sim.study.plan import Plan
from sim.study.sites import Entry, Measurement, Site
from sim.tally import Tally
from sim.work import Job, Request

# Without `between`, a size that is drawn in full, or that `setup` reads, is searched no further than this.
LARGEST_RAW_SIZE = 1_000_000
_NO_LIMIT = 1e12
_STREAM = "search 0"  # goes into the seeds of all probes, and keeps them apart from the final measurement
_TYPICAL_THRESHOLD_COST = 100_000  # replicates
_TYPICAL_EXTREMUM_COST = 15  # times the final measurement

Found = TypeVar("Found")


def expected_replicates(plan: Plan) -> int:
    """A guess at the cost of one search."""
    if plan.study.document.spec.solve:
        return min(_TYPICAL_THRESHOLD_COST, plan.study.replicates)
    return _TYPICAL_EXTREMUM_COST * measuring.expected_replicates(plan.study)


def jobs(plan: Plan) -> list[Job]:
    return [job for site in plan.searches for job in _jobs_at(plan, site)]


def _jobs_at(plan: Plan, site: Site) -> Iterator[Job]:
    study = plan.study
    if study.document.spec.solve:
        guides = _inverted_curves(plan, site)
        for each in site.measurements:
            steps = _solve(plan, site, each, _guess(guides, each))
            yield Job(steps, expected_replicates(plan), each.rows[0].cell.width)
    else:
        for each in filter(plan.is_searched, site.measurements):
            yield Job(_optimise(plan, site, each), expected_replicates(plan), each.rows[0].cell.width)


def _rows_at(
    plan: Plan, site: Site, each: Measurement, at: tuple[float, ...], stream: str
) -> list[Row] | None:
    """None where the problem does not admit the value."""
    try:
        point = plan.study.probe(site.point, at)
        rows = [plan.rows.at(point, row.truth, row.estimator, row.loss, stream) for row in each.rows]
    except SpecError:
        raise
    except UsageError:
        return None
    ready = [row for row in rows if isinstance(row, Row)]
    return ready if len(ready) == len(rows) else None


def _driven(
    plan: Plan, site: Site, each: Measurement, search: Search[Found]
) -> Generator[list[Request], list[list[Tally]], Found]:
    def stream(probe: Probe) -> str:
        # A threshold's probes must be independent, of each other and of other grid points' probes, even if
        # they differ only in what a loss reads. Tuning gains from shared draws.
        if plan.study.document.spec.solve:
            place = listed(dict(sorted(site.point.free.items())))
            return f"{_STREAM} {place} {float(probe.at[0])!r}"
        return _STREAM

    try:
        probes = next(search)
        while True:
            rows = [_rows_at(plan, site, each, probe.at, stream(probe)) or [] for probe in probes]
            requests = [
                request([row], probe.replicates)
                for probe, own in zip(probes, rows, strict=True)
                for row in own
            ]
            answers = (yield requests) if requests else []
            tallies = (tally for (tally,) in answers)
            estimates = [[estimate_of(plan.study, row, next(tallies)) for row in own] for own in rows]
            probes = search.send(
                [summed(*own) if own[0] else None for own in zip(rows, estimates, strict=True)]
            )
    except StopIteration as end:
        return end.value


def _nothing_found(note: str, failed: int, replicates: int = 0) -> Estimate:
    return Estimate(nan, nan, nan, nan, replicates, no_limits, failed, trusted=False, note=note)


def _target(plan: Plan, site: Site) -> float:
    study = plan.study
    assert study.document.spec.solve
    values = {**study.constants, **site.point.values}
    with blamed(study.document, ("solve", "risk")):
        return float(formula_of(study.document.spec.solve.risk, values)(values))


def _range(plan: Plan, site: Site) -> tuple[float, float]:
    study = plan.study
    if ends := study.between(site.point):
        return ends[0]
    (name,) = study.searched
    parameter = study.problem.parameters.get(name)
    if parameter is None:
        return 0.0, math.inf
    low = max(parameter.at_least, parameter.above + study.is_whole(name))
    high = min(parameter.at_most, parameter.below - study.is_whole(name))
    if study.is_whole(name) and study.setup and study.moved.intersection(study.setup.part.reads):
        high = min(high, LARGEST_RAW_SIZE)
    # A limit that is there only against overflow says nothing about where to look.
    return low if low > -_NO_LIMIT else -math.inf, high if high < _NO_LIMIT else math.inf


def _inverted_curves(plan: Plan, site: Site) -> list[Entry]:
    target, ends = _target(plan, site), _range(plan, site)
    entries = [
        plan.with_prior(site, entry)
        for loss in plan.study.losses
        for truth, estimator in [(None, None), *plan.subjects(site, loss)]
        for entry in plan.theory.inverted(site.point, loss, truth, estimator, target, ends)
    ]
    site.entries = [entry._replace(point=site.point) for entry in entries if entry.curve.shown]
    return entries


def _guess(entries: list[Entry], each: Measurement) -> float | None:
    """Where to start. It comes from the built-in curves, shown or not, so that `theory` changes no result."""
    values: dict[str, list[float]] = {}
    for entry in entries:
        about = entry.truth in ("", each.truth) and entry.estimator in ("", each.estimator.label)
        if about and entry.loss == each.loss.label and not entry.curve.where:
            values.setdefault(entry.curve.kind, []).append(entry.value.value)
    kinds = (kind for kind in ("exact", "minimax", "asymptote", "upper", "lower") if kind in values)
    return statistics.median_high(values[kind]) if (kind := next(kinds, None)) else None


def _solve(plan: Plan, site: Site, each: Measurement, start: float | None) -> Steps:
    study = plan.study
    solve = study.document.spec.solve
    assert solve
    whole = study.is_whole(study.searched[0])
    low, high = _range(plan, site)
    if whole and not solve.between and study.sources[each.estimator.label].record.form == "raw":
        high = min(high, LARGEST_RAW_SIZE)
    search = find_crossing(
        _target(plan, site),
        low=low,
        high=high,
        start=start if start is not None and low <= start <= high else None,
        whole=whole,
        within=solve.within,
        budget=study.replicates,
        jagged=each.loss.record.jagged,
        smooth=_is_smooth(plan, each),
    )
    crossing = yield from _driven(plan, site, each, search)
    each.estimate, each.falling = _threshold(crossing, whole), crossing.decreasing is not False


def _is_smooth(plan: Plan, each: Measurement) -> bool:
    """Discrete data make the risk a sawtooth in a whole parameter, and steps in a cut on them."""
    study = plan.study
    if study.problem.continuous and not each.rows[0].has_plugins:
        return True
    cuts = study.through_setup(names_read(each.loss)) | study.settings_of(each.estimator)
    return not study.is_whole(study.searched[0]) and not study.moved & cuts


def _threshold(crossing: Crossing, whole: bool) -> Estimate:
    if math.isnan(crossing.value):
        return _nothing_found(crossing.note, crossing.failed, crossing.replicates)
    smooth = intervals.from_interval(crossing.value, crossing.low, crossing.high, crossing.replicates)

    def limits(alpha: float) -> tuple[float, float] | None:
        found = smooth.limits(alpha)  # a near tie with the target leaves a whole number in doubt by one
        return found and (found[0] - whole, found[1] + whole)

    threshold = replace(smooth, se=crossing.se, limits=limits, note=join_notes(crossing.note, smooth.note))
    return threshold if crossing.trusted else untrusted(threshold, "")


def _optimise(plan: Plan, site: Site, each: Measurement) -> Steps:
    study = plan.study
    spec = study.document.spec
    asked = spec.worst_case or spec.tune
    ends = study.between(site.point)
    assert asked
    assert ends
    search = find_extremum(
        ends,
        maximise=spec.worst_case is not None,
        whole=[study.is_whole(name) for name in study.searched],
        log=[low > 0 and (asked.scale == "log" if asked.scale else high >= 100 * low) for low, high in ends],
        replicates=measuring.expected_replicates(study),
    )
    found = yield from _driven(plan, site, each, search)
    rows = None if math.isnan(found.at[0]) else _rows_at(plan, site, each, found.at, FINAL)
    if rows is None:
        each.estimate = _nothing_found(found.note, found.failed)
        return
    tuned = f"oracle-tuned over {', '.join(study.searched)}" if spec.tune else ""
    each.rows, each.point = tuple(rows), rows[0].point
    each.remark = join_notes(tuned, found.note)


def split_sums(site: Site) -> None:
    """Once a sum has been searched, its truths are measured one by one, like any others."""
    site.measurements = [
        part
        for each in site.measurements
        for part in (
            [replace(each, rows=(row,), truth=row.truth.label, versus=[]) for row in each.rows]
            if each.truth == SUM and each.estimate is None
            else [each]
        )
    ]
