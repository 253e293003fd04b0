"""Where a user's function, for one replicate or for many, becomes one that the engine can call."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from sim.errors import ResultError, ShapeError
from sim.model import Draw
from sim.plugins.batches import (
    Failed,
    copied,
    has_nan,
    length,
    matching_shapes,
    singles,
    size_in_bytes,
    stacked,
)
from sim.plugins.code import Code
from sim.plugins.prepared import Prepared
from sim.plugins.randomness import generators_of, reseed, restored, states
from sim.work import PartlyFailed, generator

_BATCH_BYTES = 2**21


@dataclass
class Plugin:
    code: Code
    takes_rng: bool
    batched: bool

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_generators"}

    @cached_property
    def _generators(self) -> list[Any]:
        return generators_of(self.code.function)

    def ready(self, rng: np.random.Generator, arguments: dict[str, Any]) -> Callable[..., Any]:
        """The user's function with its arguments, and with all the random state that it reaches seeded."""
        function, generators = self.code.function, self._generators
        for name, value in arguments.items():
            if isinstance(value, Prepared):
                arguments[name] = value.fresh()
                generators = generators + generators_of(arguments[name]) if value.is_random else generators
        reseed(rng, generators)
        if self.takes_rng:
            arguments = arguments | {"rng": rng}
        return partial(function, **arguments) if arguments else function


def _each(function: Callable[[Any], Any], inputs: Iterable[Any]) -> list[Any]:
    results = []
    for value in inputs:
        try:
            result = value if type(value) is Failed else function(value)
            results.append(copied(result))
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            results.append(Failed(error))
    return results


class Once(Plugin):
    """A function that is called once, such as `setup` or a theory curve."""

    def __call__(self, rng: np.random.Generator, /, **arguments: Any) -> Any:
        with restored(self._generators):
            return self.ready(rng, arguments)()


@dataclass
class UsersTruth(Plugin):
    """A point, or with `rng` a prior. `check(batch)` objects to values that the problem cannot take."""

    check: Callable[[np.ndarray], str | None] | None = None

    def __call__(self, *, rng: Any = None, size: int = 1, **arguments: Any) -> np.ndarray:
        with restored(self._generators):
            draw = self.ready(rng or generator(), arguments)
            drawn = [copied(draw()) for _ in range(size)]
        thetas = np.array(drawn) if self.check else np.fromiter(drawn, object, size)
        if has_nan(thetas if self.check else drawn):
            raise ResultError(f"the truth {self.code.reference} returned NaN")
        if self.check and (objection := self.check(thetas)):
            raise ResultError(f"the truth {self.code.reference} {objection}")
        return thetas if rng else thetas[0, ...]

    def is_random(self, arguments: Mapping[str, Any]) -> bool:
        """Whether it draws on `np.random` or the like, and so is a prior though it does not name `rng`."""
        with restored(self._generators), suppress(Exception):  # the run will report a failure
            draw = self.ready(generator(), dict(arguments))
            reached = generators_of(draw)
            before = states(reached)
            draw()
            return states(reached) != before
        return False


class UsersProblem(Plugin):
    def __call__(self, rng: np.random.Generator, size: int, truth: Any, /, **arguments: Any) -> Draw:
        draw = self.ready(rng, arguments)
        if self.batched:
            data, target = self._pair(
                draw(size=size) if truth is None else draw(size=size, theta=np.array(truth.tolist()))
            )
            target = np.asarray(target)
            if length(data) != size or target.shape[:1] not in ((size,), (1,), ()):
                raise ShapeError(
                    f"{self.code.reference} must return {size} observations and targets, on axis 0"
                )
            return Draw(data, target if target.ndim else target[None])

        def one(theta: Any) -> tuple[Any, Any]:
            return self._pair(draw() if theta is None else draw(theta=theta))

        thetas = [None] * size if truth is None else list(singles(truth, size))
        pairs = _each(one, thetas[:1])
        pairs += _each(one, thetas[1 : _BATCH_BYTES // max(size_in_bytes(pairs[0]), 1)])
        data, target = zip(*((pair, pair) if type(pair) is Failed else pair for pair in pairs), strict=True)
        return Draw(list(data), list(target))

    def _pair(self, result: Any) -> tuple[Any, Any]:
        if not (isinstance(result, tuple) and len(result) == 2):
            raise ShapeError(f"the problem {self.code.reference} must return a pair: (observations, target)")
        return tuple(result)


class UsersEstimator(Plugin):
    def __call__(self, data: Any, /, *, rng: np.random.Generator, **arguments: Any) -> Any:
        estimate = self.ready(rng, arguments)
        count = length(data)
        if not self.batched:
            return _each(estimate, singles(data, count))
        if not isinstance(data, list):
            return self._sized(estimate(copied(data)), count)
        drawn = [value for value in data if type(value) is not Failed]
        if not drawn:
            return data
        batch = tuple(map(np.array, zip(*drawn, strict=True))) if type(drawn[0]) is tuple else np.array(drawn)
        estimates = iter(self._sized(estimate(batch), len(drawn)))
        return [value if type(value) is Failed else next(estimates) for value in data]

    def _sized(self, estimates: Any, count: int) -> np.ndarray:
        estimates = (
            np.ma.filled(estimates.astype(float), np.nan)
            if np.ma.is_masked(estimates)
            else np.asarray(estimates)
        )
        if estimates.shape[:1] != (count,):
            raise ShapeError(
                f"{self.code.reference} is batched, so it must return one estimate for each of its {count} "
                f"replicates, on axis 0; it returned shape {estimates.shape}"
            )
        return estimates


@dataclass
class GuardedLoss:
    """A loss where the user's code is involved: failures, NaNs and wrong shapes are caught, one by one."""

    loss: Callable[..., Any] | Plugin
    name: str
    estimator: str

    def __call__(self, estimate: Any, target: Any, /, *, rng: Any = None, **arguments: Any) -> np.ndarray:
        if isinstance(self.loss, Plugin):
            loss, batched = self.loss.ready(rng, arguments), self.loss.batched
        else:
            loss, batched = partial(self.loss, **arguments, **({"rng": rng} if rng else {})), True
        count = length(estimate)
        estimates, targets = stacked(estimate), stacked(target)
        clean = estimates is not None and targets is not None and not (has_nan(estimates) or has_nan(targets))
        if clean and batched:
            return self._batch(loss, estimates, targets)
        if estimates is not None and targets is not None:
            self._refuse_broadcast(estimates.shape[1:], targets.shape[1:])

        def score(pair: tuple[Any, Any]) -> Any:
            if not clean and (failed := self._fault(*pair)):
                return failed
            if batched:
                return self._batch(loss, *(np.asarray([value]) for value in pair))[0]
            value = loss(*pair)
            return value if isinstance(value, float) else self._numbers(value, 1)[0]

        scores = _each(score, zip(singles(estimate, count), singles(target, count), strict=True))
        errors = {index: value.error for index, value in enumerate(scores) if type(value) is Failed}
        if errors:
            raise PartlyFailed(
                np.array([math.nan if type(s) is Failed else s for s in scores], float), errors
            )
        return np.array(scores, float)

    def _fault(self, estimate: Any, target: Any) -> Failed | None:
        if type(estimate) is Failed:
            return estimate
        if estimate is None or has_nan(estimate):
            raise ResultError(f"{self.estimator} returned {'None' if estimate is None else 'NaN'}")
        if has_nan(target):
            raise ResultError("the problem returned a target that is NaN")
        for shapes in matching_shapes(estimate, target):
            self._refuse_broadcast(*shapes)
        return None

    def _batch(self, loss: Callable[..., Any], estimates: Any, targets: Any) -> np.ndarray:
        count = len(estimates)
        if isinstance(self.loss, Plugin):
            self._refuse_broadcast(estimates.shape[1:], targets.shape[1:])
            targets = np.broadcast_to(targets, (count, *targets.shape[1:])).copy()
            if estimates.size == targets.size == count:
                estimates = estimates.reshape(targets.shape)
            return self._numbers(loss(estimates.copy(), targets), count)
        try:
            return loss(estimates, targets)
        except (ShapeError, TypeError) as error:
            raise ShapeError(
                f"{self.estimator} returned an estimate that {self.name} cannot use: {error}"
            ) from None

    def _refuse_broadcast(self, estimate: tuple[int, ...], target: tuple[int, ...]) -> None:
        """A user's loss may compare unlike things, but (d, 1) against (d,) is always a slip."""
        lengths = [extent for extent in estimate if extent != 1]
        if estimate != target and lengths and lengths == [extent for extent in target if extent != 1]:
            raise ShapeError(f"{self.estimator} returned shape {estimate}, but the target has shape {target}")

    def _numbers(self, losses: Any, count: int) -> np.ndarray:
        losses = np.asarray(losses)
        if losses.size != count or losses.dtype.kind not in "biuf":
            found = f"shape {losses.shape}" if losses.size != count else f"values of type {losses.dtype}"
            raise ShapeError(f"the loss {self.name} must return one number for each replicate, not {found}")
        return losses.reshape(count)
