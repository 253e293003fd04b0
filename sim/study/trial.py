"""Trying a study on a few replicates, to find its failures and to estimate its cost."""

import resource
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

from sim.engine import pools
from sim.engine.chunks import Simulation
from sim.study import measuring, replay, searching
from sim.study.plan import Plan, Source
from sim.study.sites import Measurement

_MOST_CELLS = 12
_SECONDS_A_CELL = 0.1


class Trial(NamedTuple):
    plan: Plan
    seconds: float  # of simulation, on all cores
    cores: int
    bytes: int  # the peak, for each worker
    failures: list[str]


def trial(spec: Source, overrides: Sequence[str] = ()) -> Trial:
    """Time a spread of the study's cells in this process, and scale up by the size of the rest."""
    plan = Plan(spec, overrides)
    cells: dict[tuple[str, str], list[Measurement]] = {}
    for site in (*plan.sites, *plan.searches):
        for each in site.measurements:
            cells.setdefault((each.rows[0].cell.key, each.rows[0].cell.digest), []).append(each)
    ranked = sorted(cells.values(), key=lambda group: group[0].rows[0].cell.width)
    strata = min(len(ranked), _MOST_CELLS)
    seconds = 0.0
    failures: dict[str, str] = {}
    for stratum in range(strata):
        members = ranked[stratum * len(ranked) // strata : (stratum + 1) * len(ranked) // strata]
        rows = [each.rows[0] for each in members[-1]]
        simulation = Simulation(rows[0].cell, [row.measure for row in rows])
        schedule, chunk, began = simulation.schedule, 0, time.perf_counter()
        while chunk < 2 or time.perf_counter() - began < _SECONDS_A_CELL:
            start, stop = schedule.start(chunk), schedule.start(chunk + 1)
            before = time.perf_counter()
            for row, tally in zip(rows, simulation.tallies(chunk, stop - start), strict=True):
                if tally.failure and row.estimator.label not in failures:
                    failures[row.estimator.label] = replay.described(
                        spec, overrides, row, tally.failure, stop
                    )
            pace = (time.perf_counter() - before) / (stop - start) / rows[0].cell.width
            began = began if chunk else time.perf_counter()  # the first chunk pays for compiling
            chunk += 1
        seconds += pace * sum(group[0].rows[0].cell.width for group in members)
    replicates = (
        searching.expected_replicates(plan) if plan.searches else measuring.expected_replicates(plan.study)
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Trial(plan, seconds * replicates / pools.cores(), pools.cores(), peak, list(failures.values()))
