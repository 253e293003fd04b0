"""A quantile of the loss, with the distribution-free interval between two order statistics."""

import bisect
import math
from functools import lru_cache

import numpy as np
import scipy

from sim.analysis.estimate import Estimate
from sim.analysis.levels import ALPHA, Z, untrusted
from sim.tally import Tally


def quantile(tally: Tally, level: float, maximum: float) -> Estimate:
    """Infinite losses rank last. The interval runs to the outer edges of the sketch's buckets."""
    if not 0 < level < 1:
        raise ValueError(f"a quantile's level lies strictly between 0 and 1, not {level}")
    if tally.sketch is None:
        raise ValueError("a quantile needs a tally with a sketch")
    counts, lows, highs = tally.sketch
    ends = np.cumsum(counts)
    count = tally.count + tally.infinite

    def ranked(rank: int) -> tuple[float, float, float]:
        """The least, the interpolated and the greatest value that the loss of this rank may have."""
        if rank > tally.count:
            return math.inf, math.inf, math.inf
        bucket = ends.searchsorted(rank)
        low, high = float(lows[bucket]), float(highs[bucket])
        from_top = float(ends[bucket] - rank) / max(int(counts[bucket]) - 1, 1)
        return low, max(low, high - from_top * (high - low)), high

    def limits(alpha: float) -> tuple[float, float]:
        first, last = _ranks(count, level, alpha)
        least = 0.0 if maximum < math.inf else -math.inf
        return ranked(first)[0] if first else least, ranked(last)[2] if last <= count else maximum

    value = ranked(max(1, math.ceil(count * level * (1 - 1e-14))))[1]
    low, high = limits(ALPHA)
    note = f"the loss was infinite in {tally.infinite} of {count} replicates" if tally.infinite else ""
    result = Estimate(value, (high - low) / (2 * Z), low, high, tally.replicates, limits, note=note)
    needed = math.ceil(math.log(ALPHA / 2) / math.log(max(level, 1 - level)))
    if count < needed:
        return untrusted(result, f"too few replicates for this quantile: an interval needs {needed}")
    return result


@lru_cache(maxsize=1024)
def _ranks(count: int, level: float, alpha: float) -> tuple[int, int]:
    """The ranks that enclose the quantile; 0 or count + 1 where the sample does not reach that far."""

    def margin(chance: float) -> int:
        def at_most(losses: int) -> float:  # the binomial distribution function
            return scipy.special.betaincc(losses + 1, count - losses, chance)

        return bisect.bisect_right(range(count), alpha / 2, key=at_most)

    return margin(level), count + 1 - margin(1 - level)
