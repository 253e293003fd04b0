"""Where a user's function, for one replicate or for many, becomes one that the engine can call."""

import operator
import time
from collections.abc import Callable, Mapping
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
    singles,
    size_in_bytes,
    tried,
)
from sim.plugins.code import Code
from sim.plugins.fingerprint import Fingerprint
from sim.plugins.prepared import Prepared
from sim.plugins.randomness import generators_of, gives_a_seed, reseed, restored, states
from sim.work import generator

_BATCH_BYTES = 2**21
_MOST_REPEATS, _SECONDS_OF_REPEATS = 32, 0.01  # calls of a function, to see whether it varies


@dataclass
class Plugin:
    code: Code
    takes_rng: bool
    batched: bool

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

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
        """Whether it is a prior though it does not name `rng`: it draws on `np.random`, or it varies."""
        with restored(self._generators), suppress(Exception):  # the run will report a failure
            draw = self.ready(generator(), dict(arguments))
            reached = generators_of(draw)
            before = states(reached)
            first = draw()
            return states(reached) != before or _varies(draw, first)
        return False


def _varies(draw: Callable[[], Any], first: Any) -> bool:
    """A generator made inside the function, or Numba's, shows only in the values. A discrete one repeats."""
    known, deadline = Fingerprint().of(first), time.thread_time() + _SECONDS_OF_REPEATS
    for _ in range(_MOST_REPEATS):
        if Fingerprint().of(draw()) != known:
            return True
        if time.thread_time() > deadline:
            break
    return False


def _position(rng: np.random.Generator) -> bytes:
    return rng.bit_generator.state["state"]["state"].tobytes()


class UsersProblem(Plugin):
    @cached_property
    def _gives_a_seed(self) -> bool:
        return gives_a_seed(self.code.function)

    def __call__(self, rng: np.random.Generator, size: int, truth: Any, /, **arguments: Any) -> Draw:
        draw = self.ready(rng, arguments)
        before = _position(rng)
        drawn = self._drawn(draw, size, truth)
        # Noiseless data and rare events rightly repeat, so the code must show a seed too.
        if _position(rng) == before and self._gives_a_seed and self._repeats(draw, truth):
            raise ResultError(
                f"the problem {self.code.reference} fixes its own seed, so every call draws the same data. "
                "Remove the seed and draw from the argument `rng`. Make what should stay fixed in `setup`."
            )
        return drawn

    def _repeats(self, draw: Callable[..., Any], truth: Any) -> bool:
        """Whether calls at one truth give the same data and leave the same random state."""

        def again() -> Draw:
            return self._drawn(draw, 1, None if truth is None else truth[:1])

        with suppress(Exception):  # a failure is reported where a replicate meets it
            reached = generators_of(draw)
            first, before = again(), states(reached)
            failed = isinstance(first.data, list) and type(first.data[0]) is Failed
            again()
            return not failed and states(reached) == before and not _varies(again, first)
        return False

    def _drawn(self, draw: Callable[..., Any], size: int, truth: Any) -> Draw:
        if self.batched:
            data, target = self._kept(
                draw(size=size) if truth is None else draw(size=size, theta=np.array(truth.tolist()))
            )
            target = np.asarray(target)
            if length(data) != size or target.shape[:1] not in ((size,), (1,), ()):
                raise ShapeError(
                    f"{self.code.reference} must return {size} observations and targets, on axis 0"
                )
            return Draw(data, target if target.ndim else target[None])

        # `operator.call` spares the usual case, with no truth function, a Python frame for each replicate.
        inputs = [draw] * size if truth is None else list(singles(truth, size))
        one: Any = operator.call if truth is None else lambda theta: draw(theta=theta)
        pairs = tried(one, inputs[:1], self._kept)
        pairs += tried(one, inputs[1 : _BATCH_BYTES // max(size_in_bytes(pairs[0]), 1)], self._kept)
        if Failed in set(map(type, pairs)):
            pairs = [(pair, pair) if type(pair) is Failed else pair for pair in pairs]
        return Draw(*map(list, zip(*pairs, strict=True)))

    def _kept(self, result: Any) -> tuple[Any, Any]:
        if not (isinstance(result, tuple) and len(result) == 2):
            raise ShapeError(f"the problem {self.code.reference} must return a pair: (observations, target)")
        return copied(result[0]), copied(result[1])


class UsersEstimator(Plugin):
    def __call__(self, data: Any, /, *, rng: np.random.Generator, **arguments: Any) -> Any:
        estimate = self.ready(rng, arguments)
        count = length(data)
        if not self.batched:
            return tried(estimate, singles(data, count))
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
