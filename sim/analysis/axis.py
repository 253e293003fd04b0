"""The scale on which a crossing is sought."""

import math
from collections.abc import Iterator

LARGEST_WHOLE = 1e15
LARGEST_REAL = 1e30


class Axis:
    """Maps x to a position: log x if the range is non-negative, else linear (asinh x, if it is unbounded)."""

    def __init__(self, low: float, high: float, whole: bool) -> None:
        self.whole = whole
        self.logarithmic = low >= 0
        self.unbounded = math.isinf(high)
        self._span = high - low if high > low else 1.0
        self._shift = 1.0 if whole and low == 0 else 0.0
        largest = LARGEST_WHOLE if whole else LARGEST_REAL
        self.low = min(-largest, high) if math.isinf(low) else low
        self.high = max(largest, low) if math.isinf(high) else high
        if whole:
            self.low, self.high = math.ceil(self.low), math.floor(self.high)
        elif low == 0:
            self.low = min(1.0, high) / largest
        # Small values come first, since large ones may be costly.
        self.origin = self.snap(low if low > 0 else float(self.logarithmic))

    def position(self, x: float) -> float:
        if self.logarithmic:
            return math.log(x + self._shift)
        return math.asinh(x) if math.isinf(self._span) else 4 * x / self._span

    def value(self, position: float) -> float:
        if self.logarithmic:
            return math.exp(min(position, 700)) - self._shift
        if math.isinf(self._span):
            return math.sinh(min(max(position, -700), 700))
        return position * self._span / 4

    def snap(self, x: float) -> float:
        """The nearest value that the parameter can take."""
        x = min(max(x, self.low), self.high)
        return round(x) if self.whole else float(x)

    def between(self, a: float, b: float, share: float = 0.5) -> float | None:
        """The value that `share` of the way from a to b, or None if there is none strictly between them."""
        x = self.snap(self.value((1 - share) * self.position(a) + share * self.position(b)))
        a, b = sorted((a, b))
        if self.whole:
            x = min(max(x, a + 1), b - 1)
        return x if a < x < b else None

    def distance(self, a: float, b: float) -> float:
        return abs(self.position(b) - self.position(a))

    def step(self, x: float, length: float) -> float:
        """The value at a signed distance from x. It is x only at the end of the range."""
        moved = self.snap(self.value(self.position(x) + length))
        return self.snap(x + math.copysign(1, length)) if self.whole and moved == x else moved

    def walk(self, x: float, length: float) -> Iterator[float]:
        """Steps of this signed length, from x to the end of the range."""
        while (moved := self.step(x, length)) != x:
            yield (x := moved)
