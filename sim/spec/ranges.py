"""A sweep entry written as `{from, to, points}` or `{from, to, step}`."""

import math
from fractions import Fraction
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.formula import without_dust
from sim.spec.fields import OR_TEXT, REAL, WHOLE, Fault, Section, one_of

Finite = Annotated[float, Field(allow_inf_nan=False), REAL, OR_TEXT]
Scale = Annotated[Literal["linear", "log"], one_of("linear", "log")]


class Range(Section):
    """Evenly spaced values, from one end to the other."""

    start: Finite = Field(alias="from", description="The first value.")
    stop: Finite = Field(alias="to", description="The last value.")
    points: Annotated[int, Field(ge=1), WHOLE, OR_TEXT] | None = Field(None, description="How many values.")
    step: Finite | None = Field(None, description="The gap between values; on a log scale, their ratio.")
    scale: Scale = Field("linear", description="`log` gives a geometric range.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.points is None) == (self.step is None):
            raise Fault("a range needs either `points` or `step`")
        if self.scale == "log" and min(self.start, self.stop) <= 0:
            raise Fault("a range on a log scale needs ends above 0")
        if self.points == 1 and self.start != self.stop:
            raise Fault("a range needs at least 2 points to reach from one end to the other", "points")
        if self.step is not None:
            still = self.step == 0 if self.scale == "linear" else self.step <= 0 or self.step == 1
            if still or self._steps(self.step) < 0:
                message = f"a step of {self.step:g} does not lead from {self.start:g} to {self.stop:g}"
                raise Fault(message, "step")
        return self

    @property
    def size(self) -> int:
        if self.step is None:
            return self.points or 1
        return math.floor(self._steps(self.step)) + 1

    def values(self) -> list[float]:
        if self.size == 1:
            return [self.start]
        return self._geometric() if self.scale == "log" else self._linear()

    def _steps(self, step: float) -> float:
        if self.scale == "log":
            return without_dust((math.log(self.stop) - math.log(self.start)) / math.log(step))
        steps = (_as_written(self.stop) - _as_written(self.start)) / _as_written(step)
        return without_dust(float(steps) if abs(steps) < 1e300 else (1e300 if steps > 0 else -1e300))

    def _linear(self) -> list[float]:
        # Exact arithmetic on the decimals as written, so that three steps of 0.1 give 0.3.
        start, stop = _as_written(self.start), _as_written(self.stop)
        gap = (stop - start) / (self.size - 1) if self.step is None else _as_written(self.step)
        unit = start.denominator * gap.denominator
        first, stride = int(start * unit), int(gap * unit)
        return [(first + i * stride) / unit for i in range(self.size)]

    def _geometric(self) -> list[float]:
        # The rounding makes the middle of 10 and 1000 exactly 100, as it would be in a list.
        if self.step is not None:
            return [float(f"{self.start * self.step**i:.15g}") for i in range(self.size)]
        shares = (i / (self.size - 1) for i in range(1, self.size - 1))
        inner = [float(f"{self.start ** (1 - share) * self.stop**share:.13g}") for share in shares]
        return [self.start, *inner, self.stop]


def _as_written(x: float) -> Fraction:
    return Fraction(repr(x))
