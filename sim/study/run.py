"""Running a study from its spec to its files."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from sim.engine import cluster, pools, store
from sim.engine.runner import Runner, answer_from_store
from sim.errors import RunError, UsageError
from sim.results import COLUMNS, MANIFEST, csv_text
from sim.spec.rows import Row
from sim.study import checking, measuring, replay, searching, summary, tables
from sim.study.folder import STORE, Folder
from sim.study.manifest import manifest
from sim.study.plan import Plan, Source
from sim.study.progress import Progress
from sim.study.result import Result
from sim.tally import Failure
from sim.work import Job, Request

_SECONDS_FOR_PARTIAL_RESULT = 0.4


def run(
    spec: Source,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    overrides: Sequence[str] = (),
    plots: bool = True,
    fresh: bool = False,
    scheduler: Any = None,
    quiet: bool = False,
) -> Result:
    """Run a study, given as a shipped experiment's name, a path or a dict.

    With `out`, the tables and figures are written to that folder, and work stored there is reused unless
    `fresh`. `jobs` is the number of cores, by default all. `overrides` are `KEY=VALUE` changes to the spec.
    `scheduler` is a Dask address or `Client`. `quiet` hides the progress, but not failures.
    """
    began = time.perf_counter()
    plan = Plan(spec, overrides)
    planned = time.perf_counter()
    progress = Progress(plan.study.document.name, quiet)
    failures: dict[tuple[str, str], str] = {}

    def on_failure(row: Any, request: Request, failure: Failure) -> None:
        assert isinstance(row, Row)
        if (key := (row.estimator.label, row.loss.label)) not in failures:
            failures[key] = replay.described(spec, overrides, row, failure, request.replicates)
            progress.say(failures[key])

    folder = Folder(Path(out)) if out is not None else None
    with ExitStack() as stack:
        pool = stack.enter_context(_pool(plan, jobs, scheduler))
        if folder:
            folder.create()
            folder.refuse_foreign([MANIFEST, *(f"{name}.csv" for name in COLUMNS)])
        kept = stack.enter_context(store.opened(folder.path / STORE if folder else None, fresh))
        runner = Runner(kept, pool, progress.update, on_failure)

        def simulate(work: list[Job]) -> None:
            try:
                runner.run(work)
            finally:
                progress.finish()

        def finished(complete: bool) -> Result:
            seconds = {"plan": planned - began, "simulation": time.perf_counter() - planned}
            result = _result(plan, complete, list(failures.values()), seconds, runner.simulated)
            if folder:
                _publish(result, folder, plots and complete)
            return result

        try:
            _measure(plan, simulate)
        except (KeyboardInterrupt, RunError):
            if folder:
                with suppress(RunError):
                    _salvage(plan, kept)
                    finished(complete=False)
            raise
        pool.close()
        return finished(complete=True)


@contextmanager
def _pool(plan: Plan, jobs: int | None, scheduler: Any) -> Iterator[pools.Pool]:
    if jobs is not None and jobs < 1 and jobs != -1:
        raise UsageError(f"--jobs must be at least 1, not {jobs}")
    with ExitStack() as stack:
        pool: pools.Pool
        if scheduler is not None:
            pool = stack.enter_context(cluster.connected(scheduler))
        else:
            sites = (*plan.sites, *plan.searches)
            rows = (row for site in sites for each in site.measurements for row in each.rows)
            kind = pools.Processes if any(row.has_plugins for row in rows) else pools.Threads
            pool = kind(pools.cores() if jobs in (None, -1) else jobs or 1)
        stack.callback(pool.close)
        yield pool


def _measure(plan: Plan, simulate: Callable[[list[Job]], None]) -> None:
    study = plan.study
    simulate(searching.jobs(plan))
    if not study.document.spec.solve:
        for site in plan.searches:
            searching.split_sums(site)
        simulate(measuring.jobs(study, [*plan.sites, *plan.searches]))


def _salvage(plan: Plan, kept: store.Store) -> None:
    """Fill in the plain measurements from what is stored. A search that was cut short has no result."""
    for site in plan.sites:
        for each in site.measurements:
            each.estimate, each.remark = None, ""
    for site in plan.searches:
        site.measurements = [each for each in site.measurements if plan.study.document.spec.solve]
    answer_from_store(kept, measuring.jobs(plan.study, plan.sites), _SECONDS_FOR_PARTIAL_RESULT)


def _result(
    plan: Plan, complete: bool, failures: list[str], seconds: dict[str, float], simulated: int
) -> Result:
    study = plan.study
    if complete and not study.document.spec.solve:
        for site in (*plan.sites, *plan.searches):
            if study.combine == "sum":
                measuring.add_sums(study, site)
        for site in plan.searches:
            plan.add_curves_where_found(site)
        for site in (*plan.sites, *plan.searches):
            checking.widen_infinite_risks(site)
    rows = tables.measured_tables(plan) | (tables.judged_tables(plan) if complete else {})
    record = manifest(
        plan,
        complete=complete,
        status=summary.status(rows, complete),
        findings=summary.summary(plan, rows, complete),
        failures=failures,
        timings=seconds,
        simulated=simulated,
        tables=list(rows),
    )
    entries = list(dict.fromkeys([*study.grid.names, *study.searched]))
    solved = study.moved if study.document.spec.solve else set()
    entries = [name for name in entries if name not in solved]
    return Result(record, {name: csv_text(name, entries, table) for name, table in rows.items()})


def _publish(result: Result, folder: Folder, with_figures: bool) -> None:
    """The tables are written even if a figure cannot be drawn."""
    files = {f"{name}.csv": text.encode() for name, text in result.csv.items()}
    figures: dict[str, bytes] = {}
    try:
        if with_figures:
            from sim.report.figures import render

            drawn = render(result)
            folder.refuse_foreign(drawn)
            figures = drawn
    finally:
        record = json.dumps(_finite(result.manifest), indent=2, ensure_ascii=False) + "\n"
        folder.publish(files | figures | {MANIFEST: record.encode()}, with_figures)
        result.folder, result.files = folder.path, [*files, *figures, MANIFEST]


def _finite(data: Any) -> Any:
    """JSON has no infinity, so it is written as a spec would write it."""
    return json.loads(
        json.dumps(data, default=str), parse_constant=lambda word: word.lower().removesuffix("inity")
    )
