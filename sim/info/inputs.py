"""What every information measure checks: its probabilities and its unit."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from sim.errors import UsageError, unknown

Unit = Literal["nats", "bits"]

_NATS_IN = {"nats": 1.0, "bits": math.log(2)}
_SUM_TOLERANCE = 1e-9


def in_unit(nats: Any, unit: Unit) -> Any:
    """Convert from nats."""
    if unit not in _NATS_IN:
        raise UsageError(unknown("unit", unit, _NATS_IN))
    return nats / _NATS_IN[unit] + 0.0  # the sum turns -0.0 into 0.0


def as_unit_interval(p: ArrayLike, name: str) -> np.ndarray:
    """Return `p` as an array, if every entry is a probability."""
    try:
        values = np.asarray(p, float)
    except (TypeError, ValueError):
        raise UsageError(f"{name} must be an array of numbers, with rows of equal length") from None
    valid = (values >= 0) & (values <= 1 + _SUM_TOLERANCE)
    if not valid.all():
        raise UsageError(f"{name} holds {values[~valid][0]:g}, but a probability lies between 0 and 1")
    return np.minimum(values, 1.0)


def as_probabilities(p: ArrayLike, name: str = "p", axes: int = 1) -> np.ndarray:
    """Return `p` as an array, if it sums to 1 over its last `axes` axes. Nothing is rescaled."""
    values = as_unit_interval(p, name)
    if values.ndim < axes:
        raise UsageError(f"{name} must be a {'vector' if axes == 1 else 'table'} of probabilities")
    totals = np.asarray(values.sum(axis=tuple(range(-axes, 0))))
    wrong = np.abs(totals - 1) > _SUM_TOLERANCE
    if wrong.any():
        raise UsageError(f"{name} must sum to 1, but sums to {totals[wrong][0]:.12g}")
    return values


def as_rows(rows: ArrayLike, name: str) -> np.ndarray:
    """Return a matrix in which each row is a probability vector."""
    values = as_probabilities(rows, f"each row of {name}")
    if values.ndim != 2 or not len(values):
        raise UsageError(f"{name} must be a matrix with one probability vector in each row")
    return values
