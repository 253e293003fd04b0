"""What a search asks to have measured, and what it has learnt so far."""

import math
from collections.abc import Generator, Mapping
from typing import NamedTuple, TypeVar

from sim.analysis.estimate import Estimate

Point = tuple[float, ...]


class Probe(NamedTuple):
    """The first `replicates` replicates at a point, so that asking for more extends the same draws."""

    at: Point
    replicates: int


Result = TypeVar("Result")

# A search yields probes, and is sent their estimates in order, with None for a point outside the domain.
Search = Generator[list[Probe], list[Estimate | None], Result]


class Failed(Exception):
    """A probe had failed replicates, or no value. The message is the search's note."""

    def __init__(self, at: Point, failed: int) -> None:
        cause = f"{failed:,} replicates failed" if failed else "the risk is not a number"
        super().__init__(f"the search stopped: {cause} at {', '.join(f'{x:.6g}' for x in at)}")
        self.failed = failed


class Spent(Exception):
    """The budget has no room for more replicates."""


class Ledger:
    """The latest estimate at each point, and the replicates that they took."""

    def __init__(self, budget: float = math.inf) -> None:
        self.budget = budget
        self.spent = 0
        self.estimates: dict[Point, Estimate] = {}
        self.invalid: set[Point] = set()

    def count(self, at: Point) -> int:
        return self.estimates[at].replicates if at in self.estimates else 0

    def measure(self, counts: Mapping[Point, float]) -> Search[None]:
        """Bring the points up to these counts in one round, or as near as the budget allows."""
        extra = {
            at: math.ceil(count) - self.count(at)
            for at, count in counts.items()
            if at not in self.invalid and count > self.count(at)
        }
        if not extra:
            return
        share = min(1.0, (self.budget - self.spent) / sum(extra.values()))
        probes = [Probe(at, self.count(at) + int(more * share)) for at, more in extra.items()]
        # A handful of replicates at a new point would give an interval that means nothing.
        probes = [p for p in probes if p.replicates > self.count(p.at) and (share == 1 or p.replicates >= 30)]
        if not probes:
            raise Spent
        answers = yield probes
        for probe, estimate in zip(probes, answers, strict=True):
            if estimate is None:
                self.invalid.add(probe.at)
            else:
                self.spent += estimate.replicates - self.count(probe.at)
                self.estimates[probe.at] = estimate
        for probe, estimate in zip(probes, answers, strict=True):
            if estimate and (estimate.failed or math.isnan(estimate.value)):
                raise Failed(probe.at, sum(other.failed for other in self.estimates.values()))
