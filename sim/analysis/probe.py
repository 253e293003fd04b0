"""What a search asks to have measured."""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

from sim.analysis.estimate import Estimate


class Probe(NamedTuple):
    """The first `replicates` replicates at a point.

    The same `at` and `stream` with more replicates extends the same draws. Another stream is independent.
    """

    at: tuple[float, ...]
    replicates: int
    stream: int = 0


Result = TypeVar("Result")

# A search yields probes, and is sent their estimates in order, with None for a point outside the domain.
Search = Generator[list[Probe], list[Estimate | None], Result]
