"""What a study asks of the engine: functions with their arguments, grouped into cells and measures."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from sim.tally import Tally


class Call(NamedTuple):
    """A function with the arguments that it reads from the spec."""

    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    random: bool  # whether it takes `rng`
    key: str  # its name and arguments, for seeds
    digest: str  # hashes of the user's code and data, for the store and never for seeds


class Cell(NamedTuple):
    """A source of replicates. Equal keys give equal draws, and different keys independent ones."""

    key: str
    truth: Call | None
    sampler: Call
    width: float
    fine: bool  # it feeds code that runs one replicate at a time, and may be slow, so chunks stay small

    @property
    def digest(self) -> str:
        return self.sampler.digest + (self.truth.digest if self.truth else "")


class Measure(NamedTuple):
    """One loss of one estimator. `view` reduces a cell's data to what the estimator reads."""

    name: str  # the estimator's, which seeds its own randomness
    view: Call | None
    estimator: Call
    loss: Call
    squared: bool = False
    sketch: bool = False

    @property
    def key(self) -> str:
        calls = (self.view, self.estimator, self.loss)
        return repr(
            (self.name, self.squared, self.sketch, [call and (call.key, call.digest) for call in calls])
        )


def has_plugins(cell: Cell, measures: Iterable[Measure]) -> bool:
    return bool(cell.digest) or any(each.estimator.digest or each.loss.digest for each in measures)


class Request(NamedTuple):
    """The first `replicates` replicates of a cell. It is answered with one tally for each measure."""

    cell: Cell
    measures: tuple[Measure, ...]
    replicates: int
    origins: tuple[Any, ...]  # for each measure, the caller's own description of it


class Job(NamedTuple):
    """A deterministic generator of requests, with its expected size for the progress bar."""

    steps: Generator[list[Request], list[list[Tally]], None]
    replicates: float
    width: float = 1.0


class PartlyFailed(Exception):
    """Raised by a loss when only some replicates of a batch failed. Their losses are NaN."""

    def __init__(self, losses: np.ndarray, errors: Mapping[int, BaseException]) -> None:
        self.losses = losses
        self.errors = errors


def generator(*identity: object) -> np.random.Generator:
    """The random stream of `identity`, hashed to a fixed number of words so that no two keys collide."""
    digest = hashlib.blake2b(repr(identity).encode(), digest_size=16).digest()
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(np.frombuffer(digest, "<u4"))))
