"""Scoring estimates where a user's code is involved, so that no fault becomes a number."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sim.errors import ResultError, ShapeError
from sim.plugins.batches import Failed, has_nan, length, matching_shapes, singles, stacked, tried
from sim.plugins.calling import Plugin
from sim.work import PartlyFailed


@dataclass
class GuardedLoss:
    """A loss that catches failures, NaNs and wrong shapes, replicate by replicate."""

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

        scores = tried(score, zip(singles(estimate, count), singles(target, count), strict=True))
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
