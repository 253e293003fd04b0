"""When to stop adding replicates."""

import math

from sim.analysis.atoms import is_constant
from sim.analysis.estimate import Estimate

FEWEST = 500
COARSEST = 0.1  # a relative standard error: that of 100 errors seen
MOST_GROWTH = 8.0
LEAST_GROWTH = 1.25
FEWEST_CONSTANT = 10_000


def replicates_needed(estimate: Estimate, precision: float) -> int | None:
    """The total count to try next, or None when the relative standard error is reached.

    Also None for an infinite risk, or when every replicate failed: more would change nothing. An estimate
    that is not trusted never counts as precise, unless its loss is constant: that stops once an unseen
    value would have to be some thirty times as large to move the mean by the precision.
    """
    if not math.isfinite(estimate.value) and not estimate.low < estimate.high:
        return None
    if is_constant(estimate, max(FEWEST_CONSTANT, 100 / precision)):
        return None
    growth = MOST_GROWTH
    if estimate.trusted and estimate.se == 0:  # a quantile at an atom of the loss
        growth = 0.0
    elif estimate.value and math.isfinite(estimate.se):
        shortfall = estimate.se / abs(estimate.value) / min(precision, COARSEST)
        growth = min(shortfall, MOST_GROWTH) ** 2
    if growth <= 1 and estimate.trusted and estimate.replicates >= FEWEST:
        return None
    # Aim a little beyond, so that the next look nearly always stops and luck has no say in when.
    least = LEAST_GROWTH if estimate.trusted else MOST_GROWTH / 2
    return math.ceil(estimate.replicates * min(max(1.1 * growth, least), MOST_GROWTH))
