"""A summary of any number of losses, of fixed size, that adds."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sim import kernels

TAIL = 64
GROUPS = 32
SKETCH_BITS = 10  # of the mantissa, so a bucket spans at most 0.1%

_NOTHING = np.empty(0)


class Failure(NamedTuple):
    replicate: int
    message: str


class Sketch(NamedTuple):
    """A histogram on a logarithmic scale: each occupied bucket's count and extremes, in rising order."""

    counts: np.ndarray
    lows: np.ndarray
    highs: np.ndarray

    @classmethod
    def pooled(cls, counts: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> Self:
        order = np.argsort(lows, kind="stable")
        counts, lows, highs = counts[order], lows[order] + 0.0, highs[order]  # adding 0.0 removes -0.0
        buckets = lows.view(np.int64) >> (52 - SKETCH_BITS)
        starts = np.flatnonzero(np.concatenate([[lows.size > 0], buckets[1:] != buckets[:-1]]))
        return cls(np.add.reduceat(counts, starts), lows[starts], np.maximum.reduceat(highs, starts))


@dataclass(frozen=True, slots=True, eq=False)
class Tally:
    """The moments, `largest` and `sketch` are of the `count` finite losses alone.

    `groups` sums the losses by replicate number modulo GROUPS. Estimators that share draws have aligned
    groups, which gives paired comparisons without keeping the losses.
    """

    count: int
    failed: int
    infinite: int
    nonzero: int
    ones: int
    mean: float
    squares: float  # the sum of squared deviations from the mean
    cubes: float
    largest: np.ndarray  # up to TAIL losses, in falling order
    groups: np.ndarray
    sketch: Sketch | None = None
    failure: Failure | None = None  # the first one

    @property
    def replicates(self) -> int:
        return self.count + self.failed + self.infinite

    @classmethod
    def of(cls, losses: np.ndarray, first: int = 0, sketch: bool = False, cause: str = "") -> Self:
        """Tally consecutive float64 losses, from replicate number `first`. A NaN or -inf is a failure."""
        groups = kernels.tallies.group_sums(losses, first, GROUPS)
        failed, infinite, failure = 0, 0, None
        if not math.isfinite(groups.sum()):
            bad = ~(losses > -np.inf)
            failed, infinite = int(bad.sum()), int((losses == np.inf).sum())
            if failed:
                index = int(bad.argmax())
                failure = Failure(first + index, cause or f"the loss is {losses[index]}")
            losses = losses[np.isfinite(losses)]
        mean, squares, cubes, nonzero, ones = (
            kernels.tallies.moments(losses) if losses.size else (0.0, 0.0, 0.0, 0, 0)
        )
        largest = kernels.tallies.largest(losses, TAIL)
        histogram = Sketch.pooled(np.ones(losses.size, np.int64), losses, losses) if sketch else None
        return cls(
            losses.size,
            failed,
            infinite,
            nonzero,
            ones,
            mean,
            squares,
            cubes,
            largest,
            groups,
            histogram,
            failure,
        )

    def __add__(self, later: "Tally") -> "Tally":
        """Pool with the tally of later replicates, by the pairwise updates of Chan and of Pébay."""
        a, b = self.count, later.count
        total = max(a + b, 1)
        step = later.mean - self.mean
        sketch = None
        if self.sketch and later.sketch:
            sketch = Sketch.pooled(*map(np.concatenate, zip(self.sketch, later.sketch, strict=True)))
        return Tally(
            count=a + b,
            failed=self.failed + later.failed,
            infinite=self.infinite + later.infinite,
            nonzero=self.nonzero + later.nonzero,
            ones=self.ones + later.ones,
            mean=self.mean + step * (b / total),
            squares=self.squares + later.squares + step * (a * b / total) * step,
            cubes=self.cubes
            + later.cubes
            + step * (a * b * (a - b) / total**2) * step * step
            + 3 * step * (a * later.squares - b * self.squares) / total,
            largest=np.sort(np.concatenate([self.largest, later.largest]))[: -TAIL - 1 : -1],
            groups=self.groups + later.groups,
            sketch=sketch,
            failure=self.failure or later.failure,
        )


EMPTY = Tally(0, 0, 0, 0, 0, 0.0, 0.0, 0.0, _NOTHING, np.zeros(GROUPS))
