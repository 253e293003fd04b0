"""The simulation itself: truth, sampler, estimators and losses on one chunk of replicates."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from sim.engine.schedule import Schedule
from sim.errors import RunError, users_traceback
from sim.model import Draw
from sim.tally import Tally
from sim.work import Call, Cell, Measure, PartlyFailed, generator

# A plug-in that calls sys.exit has failed like any other.
_FAILURES = (Exception, SystemExit)


class Outcome(NamedTuple):
    """One measure on one batch, whose first replicate is number `offset` in its chunk."""

    measure: int
    offset: int
    draw: Draw | None
    estimate: Any
    losses: np.ndarray
    errors: Mapping[int, BaseException]


class Simulation:
    def __init__(self, cell: Cell, measures: Sequence[Measure]) -> None:
        self.cell = cell
        self.measures = measures
        self.schedule = Schedule.of(cell)
        self._by_estimator: dict[tuple[str, ...], list[int]] = {}
        for index, measure in enumerate(measures):
            identity = measure.name, measure.estimator.key, measure.estimator.digest
            self._by_estimator.setdefault(identity, []).append(index)

    def tallies(self, chunk: int, size: int) -> list[Tally]:
        losses = np.empty((len(self.measures), size))
        causes: dict[int, str] = {}
        for outcome in self.outcomes(chunk, size):
            losses[outcome.measure, outcome.offset : outcome.offset + len(outcome.losses)] = outcome.losses
            if outcome.errors and outcome.measure not in causes:
                causes[outcome.measure] = users_traceback(outcome.errors[min(outcome.errors)])
        first = self.schedule.start(chunk)
        return [
            Tally.of(losses[index], first, measure.sketch, causes.get(index, ""))
            for index, measure in enumerate(self.measures)
        ]

    def outcomes(self, chunk: int, size: int) -> Iterator[Outcome]:
        def seeded(call: Call, *role: str) -> Callable[..., Any]:
            stream = {"rng": generator(self.cell.key, chunk, *role)} if call.random else {}
            return partial(call.function, **call.arguments, **stream)

        truth = self.cell.truth
        prior = seeded(truth, "truth") if truth and truth.random else None
        sampler = partial(self.cell.sampler.function, generator(self.cell.key, chunk, "data"))
        estimators = [
            (seeded(self.measures[indices[0]].estimator, "estimator", name), indices)
            for (name, *_), indices in self._by_estimator.items()
        ]
        losses = [seeded(measure.loss, "loss") for measure in self.measures]
        offset = 0
        while offset < size:
            count = min(self.schedule.batch, size - offset)
            try:
                theta = prior(size=count) if prior else self._point
                draw = sampler(count, theta, **self.cell.sampler.arguments)
            except _FAILURES as error:
                for index in range(len(self.measures)):
                    yield Outcome(index, offset, None, None, *_all_failed(count, error))
            else:
                # A list was drawn one replicate at a time, and is cut short if they are large.
                if isinstance(draw.data, list):
                    count = len(draw.data)
                views: dict[str, Any] = {}
                for estimator, indices in estimators:
                    estimate, failure = None, None
                    try:
                        estimate = estimator(_viewed(draw.data, self.measures[indices[0]].view, views))
                    except _FAILURES as error:
                        failure = _all_failed(count, error)
                    for index in indices:
                        scored = failure or _scored(
                            losses[index], self.measures[index], estimate, draw, count
                        )
                        yield Outcome(index, offset, draw, estimate, *scored)
            offset += count

    @cached_property
    def _point(self) -> Any:
        truth = self.cell.truth
        return truth and np.asarray(truth.function(**truth.arguments))[None]


def _viewed(data: Any, view: Call | None, views: dict[str, Any]) -> Any:
    if view is None:
        return data
    if view.key not in views:
        views[view.key] = view.function(data, **view.arguments)
    return views[view.key]


def _scored(
    loss: Callable[..., Any], measure: Measure, estimate: Any, draw: Draw, count: int
) -> tuple[np.ndarray, Mapping[int, BaseException]]:
    errors: Mapping[int, BaseException] = {}
    try:
        losses = loss(estimate, draw.target).reshape(count)
    except PartlyFailed as partly:
        losses, errors = partly.losses, partly.errors
    except _FAILURES as error:
        return _all_failed(count, error)
    if measure.squared:
        losses = np.square(losses, dtype=float)
    if draw.log_weight is not None:
        losses = losses * np.exp(draw.log_weight)
    return losses, errors


def _all_failed(count: int, error: BaseException) -> tuple[np.ndarray, Mapping[int, BaseException]]:
    if isinstance(error, MemoryError | RunError):  # the machine's fault, and not the estimator's
        raise error
    return np.full(count, np.nan), dict.fromkeys(range(count), error)
