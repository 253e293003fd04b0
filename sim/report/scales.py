"""Linear or logarithmic axes, their ranges and their ticks."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import (
    LogFormatterSciNotation,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    NullLocator,
    StrMethodFormatter,
)


def finite(values: Sequence[float] | np.ndarray, *, log: bool = False) -> np.ndarray:
    values = np.asarray(values, float)
    return values[np.isfinite(values) & ((values > 0) | (not log))]


def is_geometric(values: Sequence[float] | np.ndarray) -> bool:
    """Whether swept values are spread more evenly on a log axis."""
    distinct = np.unique(finite(values))
    if len(distinct) < 2 or distinct[0] <= 0 or distinct[-1] < 6 * distinct[0]:
        return False
    if len(distinct) == 2 or (distinct[0] >= 1 and distinct[-1] >= 200 * distinct[0]):
        return True
    even = np.linspace(0, 1, len(distinct))
    linear, log = (np.abs((one - one[0]) / np.ptp(one) - even).mean() for one in (distinct, np.log(distinct)))
    return bool(log < linear)


def are_probabilities(values: np.ndarray) -> bool:
    """Whether these look like error probabilities on their way down from one."""
    values = finite(values)
    top = values.max(initial=0)
    return bool(
        0.7 < top <= 1.05 and values.min() >= 0 and (values > 0.6 * top).sum() > max(1, len(values) / 12)
    )


def wants_log(values: np.ndarray, *, log_x: bool, claimed: bool) -> bool:
    """Whether measurements read better on a log axis."""
    values = finite(values)
    positive = values[values > 0]
    if not len(positive) or (values < 0).any():
        return False
    top, span = positive.max(), float(positive.max()) / float(positive.min())
    if claimed and log_x:
        return True
    if are_probabilities(values) and span < 1e6:
        return False
    return bool(span > 4 if log_x else span > 50 and np.median(values) < top / 12)


def padded(low: float, high: float, *, log: bool, margin: float = 0.05) -> tuple[float, float]:
    if log:
        bottom, top = padded(np.log10(low), np.log10(high), log=False, margin=margin)
        room = max(0.0, 0.3 - (top - bottom)) / 2
        return 10 ** max(bottom - room, -307), 10 ** min(top + room, 307)
    room = margin * (high - low) or 0.1 * abs(high) or 0.5
    return low - room, high + room


def set_ticks(axis: Axis, limits: tuple[float, float], *, log: bool, whole: bool = False) -> None:
    """Round numbers at a readable density; a short log axis is labelled between its powers of ten."""
    if not log:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=3 - 2 * whole))
        return
    decades = np.log10(limits[1]) - np.log10(limits[0])
    axis.set_minor_formatter(NullFormatter())
    axis.set_minor_locator(LogLocator(subs=range(2, 10), numticks=99) if decades < 7 else NullLocator())
    long = limits[0] < 5e-4 or limits[1] > 5e4
    if decades >= 2.3 or (long and np.floor(np.log10(limits[1])) > np.ceil(np.log10(limits[0]))):
        # The powers of a larger base include 1, which every so many powers of ten need not.
        stride = next(step for step in (1, 2, 3, 5, 10, 20, 30, 50, 100) if decades < 8 * step)
        axis.set_major_locator(LogLocator(base=10.0**stride, numticks=99))
        return
    if decades < 0.9:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 1.7 else (1, 3), numticks=99))
    scientific = LogFormatterSciNotation(minor_thresholds=(np.inf, np.inf))
    axis.set_major_formatter(scientific if long else StrMethodFormatter("{x:g}"))
