"""Jobs that measure rows: to a count of replicates, or to a precision."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from itertools import permutations

from sim.analysis import combining, intervals
from sim.analysis.comparisons import compare
from sim.analysis.estimate import Estimate
from sim.analysis.levels import join_notes
from sim.analysis.precision import replicates_needed
from sim.engine.schedule import Schedule
from sim.results import SUM
from sim.spec.rows import Row
from sim.spec.study import Study
from sim.study.sites import Measurement, Site
from sim.tally import Tally
from sim.work import Job, Request

PILOT = 16  # an estimator of the user's that fails on each of its first so many replicates is stopped
FIRST_LOOK = 1000  # replicates before `precision` is first judged
_MOST_MEASURES = 64  # in one request, which bounds a worker's memory

Steps = Generator[list[Request], list[list[Tally]], None]


def statistic_of(study: Study) -> str | float:
    statistic = study.document.spec.statistic
    return statistic if isinstance(statistic, str) else statistic.quantile


def estimate_of(study: Study, row: Row, tally: Tally) -> Estimate:
    return intervals.estimate(
        tally,
        statistic=statistic_of(study),
        binary=row.loss.record.binary,
        maximum=row.maximum,
        weighted=study.sources[row.estimator.label].record.sampling == "importance",
        caveat=row.caveat,
    )


def tallied(rows: Sequence[Row], replicates: int) -> Generator[list[Request], list[list[Tally]], list[Tally]]:
    """Rows of one cell. Those that differ in nothing that is read are simulated once."""
    keys = [row.measure.key for row in rows]
    distinct = list(dict(zip(keys, rows, strict=True)).items())
    batches = [distinct[start : start + _MOST_MEASURES] for start in range(0, len(distinct), _MOST_MEASURES)]
    answers = yield [request([row for _, row in batch], replicates) for batch in batches]
    tallies = {
        key: tally
        for batch, answer in zip(batches, answers, strict=True)
        for (key, _), tally in zip(batch, answer, strict=True)
    }
    return [tallies[key] for key in keys]


def request(rows: Sequence[Row], replicates: int) -> Request:
    return Request(rows[0].cell, tuple(row.measure for row in rows), replicates, tuple(rows))


def expected_replicates(study: Study) -> int:
    """For one row. Under `precision` it is a guess, for a loss whose spread is about its mean."""
    precision = study.document.spec.precision
    return min(study.replicates, round(2 / precision**2)) if precision else study.replicates


def jobs(study: Study, sites: Iterable[Site]) -> list[Job]:
    """One job for each cell, so that whatever shares draws is simulated together."""
    cells: dict[tuple[str, str], list[tuple[Site, Measurement]]] = {}
    for site in sites:
        for each in site.measurements:
            if each.estimate is None:
                cell = each.rows[0].cell
                cells.setdefault((cell.key, cell.digest), []).append((site, each))
    expected = expected_replicates(study)
    return [Job(_measure(study, group), expected, group[0][1].rows[0].cell.width) for group in cells.values()]


def _measure(study: Study, group: list[tuple[Site, Measurement]]) -> Steps:
    """Each row stops by its own tallies alone, so that no row depends on which others are there."""
    precision, cap = study.document.spec.precision, study.replicates
    schedule = Schedule.of(group[0][1].rows[0].cell)

    def capped(count: int) -> int:
        return min(cap, schedule.rounded_up(count))

    first = capped(FIRST_LOOK) if precision else cap
    pilot = capped(PILOT)
    active = [(site, each, pilot if each.rows[0].has_plugins else first) for site, each in group]
    while active:
        count = min(due for *_, due in active)
        tallies = yield from tallied([each.rows[0] for _, each, _ in active], count)
        continuing, finished = [], set()
        for (site, each, due), tally in zip(active, tallies, strict=True):
            if tally.replicates:
                each.estimate = estimate_of(study, each.rows[0], tally)
            if tally.replicates < count:
                each.remark = "incomplete: the run was stopped"
                continue
            if due == count:
                # More replicates cannot improve on a loss that theory says is always zero.
                settled = precision and not tally.nonzero and site.is_exactly_zero(each)
                due = _next_count(each, count, first, cap, None if settled else precision, tally)
            if due:
                continuing.append((site, each, due if due == cap else capped(due)))
            else:
                finished.add(id(each))
        _compare(
            study,
            [(site, each, tally) for (site, each, _), tally in zip(active, tallies, strict=True)],
            finished,
        )
        active = continuing


def _next_count(
    each: Measurement, count: int, first: int, cap: int, precision: float | None, tally: Tally
) -> int:
    """How many replicates to look at next, or 0 to stop."""
    assert each.estimate
    remark = ""
    if tally.failed == count < cap:
        remark = "stopped early, since every replicate failed"
    elif count < first:
        return first
    elif precision:
        needed = replicates_needed(each.estimate, precision)
        if needed and count < cap:
            return max(needed, count + 1)
        reached = each.estimate.se <= precision * abs(each.estimate.value) and not tally.failed
        if needed:
            remark = (
                f"stopped at the cap of {cap:,} replicates, before a trustworthy precision of {precision:g}"
            )
        elif reached:
            remark = f"reached the precision of {precision:g}"
    each.remark = join_notes(each.remark, remark)
    return 0


def _compare(study: Study, measured: list[tuple[Site, Measurement, Tally]], finished: set[int]) -> None:
    """Each pair is compared on all the replicates that both have."""
    statistic = statistic_of(study)
    if not finished or len(study.estimators) < 2 or not isinstance(statistic, str):
        return
    rivals: dict[tuple[int, str, str], list[tuple[Measurement, Tally]]] = {}
    for site, each, tally in measured:
        rivals.setdefault((id(site), each.truth, each.loss.label), []).append((each, tally))
    for group in rivals.values():
        for (one, tally), (other, others) in permutations(group, 2):
            if id(one) in finished or id(other) in finished:
                comparison = compare(tally, others, statistic=statistic, binary=one.loss.record.binary)
                one.versus.append((other.estimator.label, comparison))


def summed(rows: Sequence[Row], estimates: Sequence[Estimate]) -> Estimate:
    """Seeds go by name, so two truths whose functions have the same name share their random numbers."""
    return combining.total(estimates, [row.cell.key for row in rows])


def add_sums(study: Study, site: Site) -> None:
    """Under `combine: sum`, the risks at the study's own truths add up to one more row."""
    labels = [truth.label for truth in study.truths if truth in site.every_truth]
    for group in site.by_estimator().values():
        if labels and SUM not in group and group.keys() >= set(labels):
            parts = [group[label] for label in labels]
            remark = join_notes(*(part.remark for part in parts))
            rows = tuple(part.rows[0] for part in parts)
            total = summed(rows, [part.estimate for part in parts if part.estimate])
            site.measurements.append(
                replace(parts[0], rows=rows, truth=SUM, estimate=total, remark=remark, versus=[])
            )
