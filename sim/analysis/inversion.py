"""Where a theory curve crosses a target."""

import itertools
import math
from collections.abc import Callable

from sim.analysis.axis import Axis

TOLERANCE = 1e-9


def invert(
    f: Callable[[float], float | None], target: float, *, low: float, high: float, whole: bool
) -> tuple[float, bool] | None:
    """The crossing of a roughly monotone curve, and whether it is decreasing; None if there is none.

    A whole crossing has f <= target: it is the smallest such value where f falls, and the largest where it
    rises. `f` is None where the curve is absent, and the edge of such a stretch is not a crossing.
    """
    axis = Axis(low, high, whole)
    if axis.low > axis.high:
        return None
    curve = _Curve(f, target)
    bracket = _bracket(curve, axis)
    return None if bracket is None else _close(curve, axis, *bracket)


class _Curve:
    def __init__(self, f: Callable[[float], float | None], target: float) -> None:
        self._f, self._target = f, target
        self.seen: dict[float, float | None] = {}

    def excess(self, x: float) -> float | None:
        """Positive above the target. It is a log ratio where it can be, in which power laws are straight."""
        if x not in self.seen:
            y = self._f(x)
            if y is None or math.isnan(y):
                self.seen[x] = None
            elif self._target <= 0:
                self.seen[x] = y - self._target
            else:
                # A tie within rounding, such as 3 * 0.1 against 0.3, meets the target.
                self.seen[x] = math.log(y / self._target) - 1e-15 if y / self._target > 0 else -math.inf
        return self.seen[x]

    def straddle(self) -> tuple[float, float] | None:
        present = sorted((x, y > 0) for x, y in self.seen.items() if y is not None)
        return next(((a, b) for (a, i), (b, j) in itertools.pairwise(present) if i != j), None)


def _bracket(curve: _Curve, axis: Axis) -> tuple[float, float] | None:
    curve.excess(axis.origin)
    for pair in itertools.zip_longest(axis.walk(axis.origin, 2.0), axis.walk(axis.origin, -2.0)):
        for x in pair:
            if x is not None:
                curve.excess(x)
                if found := curve.straddle():
                    return found
    # The crossing may lie between the last value seen and the edge of the curve's domain.
    for a, b in itertools.pairwise(sorted(curve.seen)):
        if (curve.seen[a] is None) != (curve.seen[b] is None):
            found = _towards_edge(curve, axis, *((b, a) if curve.seen[a] is None else (a, b)))
            if found:
                return found
    return None


def _towards_edge(curve: _Curve, axis: Axis, present: float, absent: float) -> tuple[float, float] | None:
    above = (curve.excess(present) or 0) > 0
    while axis.distance(present, absent) > 1e-6 and (x := axis.between(present, absent)) is not None:
        y = curve.excess(x)
        if y is None:
            absent = x
        elif (y > 0) == above:
            present = x
        else:
            return min(present, x), max(present, x)
    return None


def _close(curve: _Curve, axis: Axis, a: float, b: float) -> tuple[float, bool] | None:
    """False position in its Illinois form, with a bisection whenever three steps fail to halve the gap."""
    at_a, at_b = curve.excess(a) or 0.0, curve.excess(b) or 0.0
    decreasing = at_a > 0
    gaps, moved = [math.inf] * 3, ""
    while axis.whole or b - a > TOLERANCE * max(abs(a), abs(b), 0 if axis.logarithmic else 1e-9):
        gaps.append(b - a)
        steady = math.isfinite(at_a - at_b) and at_a != at_b and gaps[-1] < gaps[-4] / 2
        share = at_a / (at_a - at_b) if steady else 0.5
        margin = 0 if axis.whole else min(0.5, 0.4 * TOLERANCE * max(abs(a), abs(b)) / (b - a))
        x = axis.between(a, b, min(max(share, margin), 1 - margin))
        if x is None and (x := axis.between(a, b)) is None:
            break
        y = curve.excess(x)
        if y is None:
            side = _towards_edge(curve, axis, a, x) or _towards_edge(curve, axis, b, x)
            return None if side is None else _close(curve, axis, *side)
        if (y > 0) == decreasing:
            a, at_a, at_b, moved = x, y, at_b / 2 if moved == "a" else at_b, "a"
        else:
            b, at_b, at_a, moved = x, y, at_a / 2 if moved == "b" else at_a, "b"
    return (b if decreasing else a), decreasing
