"""The losses that any problem can use. Each takes a batch, with replicates on axis 0."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim import kernels
from sim.errors import ResultError, ShapeError
from sim.model import Loss


def matched(estimate: ArrayLike, target: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The estimates as (size, m) and the targets as (size or 1, m), if their shapes agree.

    Only a scalar and a vector of length 1 count as the same shape: anything else that NumPy would broadcast,
    such as a column against a row, gives a plausible wrong number.
    """
    estimate, target = np.array(estimate, copy=None, ndmin=1), np.array(target, copy=None, ndmin=1)
    ours, theirs = estimate.shape[1:], target.shape[1:]
    if (ours or (1,)) != (theirs or (1,)):
        raise ShapeError(f"each estimate has shape {ours}, but its target has shape {theirs}")
    if len(target) not in (1, len(estimate)):
        if len(estimate) != 1:
            raise ShapeError(f"there are {len(estimate)} estimates for {len(target)} targets")
        estimate = np.broadcast_to(estimate, (len(target), *ours))
    width = math.prod(ours)
    return estimate.reshape(len(estimate), width), target.reshape(len(target), width)


def squared_error(estimate: ArrayLike, target: ArrayLike) -> np.ndarray:
    """The sum of the squared errors of all entries."""
    return _distances(estimate, target, squared=True)


def absolute_error(estimate: ArrayLike, target: ArrayLike) -> np.ndarray:
    """The sum of the absolute errors of all entries: the L1 distance."""
    return _distances(estimate, target, squared=False)


def zero_one(estimate: ArrayLike, target: ArrayLike) -> np.ndarray:
    """1 if any entry differs from the target's, else 0. A NaN estimate counts as a failure."""
    estimate, target = matched(estimate, target)
    kinds = {estimate.dtype.kind, target.dtype.kind}
    if kinds & set("US") and kinds & set("biuf"):
        raise ResultError("one of the estimate and the target is text and the other a number")
    if target.dtype == bool:
        require_labels(estimate, 2, "the target is true or false, so an estimate must be too, or 1 or 0")
    losses = _any_in_row(estimate != target).astype(float)
    if estimate.dtype.kind == "f":
        losses[_any_in_row(np.isnan(estimate))] = np.nan
    return losses


def require_labels(estimate: ArrayLike, count: int, message: str) -> None:
    """Refuse all but 0, ..., count - 1 and NaN: a sign, a chance or a score would just count as wrong."""
    values = np.asarray(estimate)
    kind = values.dtype.kind
    if kind == "b" or not values.size:
        return
    if kind in "iu":
        valid = values.max() < count and (kind == "u" or values.min() >= 0)
    else:
        valid = kind == "f" and not ((values < 0) | (values >= count) | (np.floor(values) < values)).any()
    if not valid:
        raise ResultError(message)


def _any_in_row(flags: np.ndarray) -> Any:
    if flags.shape[1] == 1:
        return flags[:, 0]
    # NumPy reduces short rows slowly, and long columns quickly.
    return np.asarray(flags, order="F" if flags.shape[1] < 32 else None).any(axis=1)


def _distances(estimate: ArrayLike, target: ArrayLike, squared: bool) -> np.ndarray:
    frozen = kernels.arrays.frozen
    estimate, target = matched(estimate, target)
    return kernels.distances.row_distances(frozen(estimate), frozen(target), squared)


USUAL: dict[str, Loss] = {
    "squared_error": Loss(squared_error, "Mean squared error"),
    "absolute_error": Loss(absolute_error, "Mean absolute error"),
    "zero_one": Loss(zero_one, "Error probability", binary=True, maximum=1.0),
}
