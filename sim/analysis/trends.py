"""The slope of noisy points at the far end of their range."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy

from sim.analysis.levels import Z

DECADE = math.log(10)
MISFIT = 0.005  # the level of each of the two tests of straightness
BENT = 2.81  # the same level, in standard errors


class Slope(NamedTuple):
    value: float
    se: float
    weights: np.ndarray  # the slope is weights @ y
    centre: float  # the x at which a parabola has this slope


@dataclass(frozen=True, slots=True)
class Points:
    """Rising x, and y with standard errors. Points with equal `draws` may be correlated in any way."""

    x: np.ndarray
    y: np.ndarray
    se: np.ndarray
    draws: np.ndarray

    def __len__(self) -> int:
        return self.x.size

    def against(self, x: np.ndarray) -> Self:
        """The last points, as many as there are new abscissae."""
        return type(self)(x, self.y[-x.size :], self.se[-x.size :], self.draws[-x.size :])

    def error(self, weights: np.ndarray) -> float:
        """The standard error of weights @ y, at the worst correlation among shared draws."""
        return math.hypot(*np.bincount(self.draws, np.abs(weights) * self.se))

    def slope(self, start: int = 0, stop: int | None = None) -> Slope:
        """By weighted least squares."""
        precision = np.zeros(len(self))
        precision[start:stop] = self.se[start:stop] ** -2.0
        centred = self.x - precision @ self.x / precision.sum()
        weights = precision * centred / (precision @ centred**2)
        return Slope(float(weights @ self.y), self.error(weights), weights, float(weights @ self.x**2) / 2)

    def misfit(self, start: int = 0) -> float:
        """The chi-square of a straight line."""
        precision = self.se[start:] ** -2.0
        residuals = (self.y - self.slope(start).value * self.x)[start:]
        return float(precision @ (residuals - precision @ residuals / precision.sum()) ** 2)

    def halves(self, start: int = 0) -> tuple[Slope, Slope]:
        """The slopes before and after the middle point, of three or more."""
        inner = self.x[start + 1 : -1]
        middle = start + 1 + int(np.abs(inner - (self.x[start] + self.x[-1]) / 2).argmin())
        return self.slope(start, middle + 1), self.slope(middle)

    def straight(self, start: int) -> bool:
        early, late = self.halves(start)
        if abs(late.value - early.value) > BENT * self.error(late.weights - early.weights):
            return False
        return bool(scipy.special.chdtrc(len(self) - start - 2, self.misfit(start)) > MISFIT)


class Trend(NamedTuple):
    start: int  # the first point of the straight stretch
    slope: Slope
    low: float
    high: float


def trend(points: Points, reach: float = DECADE) -> Trend:
    """The slope of the longest straight stretch that ends at the last point, with a 95% interval.

    Once points had to be dropped the curve is known to bend, so the interval takes in the slope of the
    stretch's later half. If the stretch is only two points, or shorter than `reach`, it takes in instead
    where the slope would be after drifting on for that far.
    """
    last = len(points) - 2
    start = next((start for start in range(last) if points.straight(start)), last)
    slope = points.slope(start)
    ends = [slope.value - Z * slope.se, slope.value + Z * slope.se]
    if start and (start == last or points.x[-1] - points.x[start] < reach):
        before = points.slope(max(0, 2 * start + 1 - len(points)), start + 1)
        drift = (slope.value - before.value) * max(1.0, reach / (slope.centre - before.centre))
        ends += [end + drift for end in ends]
    elif start:
        late = points.halves(start)[1]
        ends += [late.value - Z * late.se, late.value + Z * late.se]
    return Trend(start, slope, min(ends), max(ends))
