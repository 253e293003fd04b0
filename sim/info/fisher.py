"""Fisher information, from the Hellinger distance between close laws: h2 = I step^2 / 8 in the limit."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sim.errors import UsageError
from sim.info.divergences import hellinger_squared
from sim.info.laws import check_distribution, is_discrete, is_distribution, quantile, quartile_gap, support


def fisher_information(family: Callable[[float], Any], theta: Any) -> Any:
    """The Fisher information of one observation, at each `theta` inside the parameter space.

    `family(theta)` is a scipy.stats distribution or a probability vector, for a scalar theta. A family whose
    support moves with theta, or that is otherwise not regular there, is refused.
    """
    return np.vectorize(lambda at: _information_at(family, float(at)), otypes=[float])(theta)[()]


def _information_at(family: Callable[[float], Any], theta: float) -> float:
    def distance(step: float) -> float:
        below, above = family(theta - step), family(theta + step)
        h2 = float(hellinger_squared(below, above))
        if support(below) != support(above):
            raise UsageError(
                f"the support depends on theta (near {theta:g}), so the model is not regular: Fisher "
                "information and the van Trees bound do not apply. Use Le Cam's bound"
            )
        return h2

    # The step must be large enough to beat rounding and small beside the model's own scale.
    step = 1e-7 * (abs(theta) or 1.0)
    h2 = distance(step)
    law = family(theta)
    spread = quartile_gap(law) if is_distribution(law) else 1.0
    smallest, largest = 1e-13 * abs(theta), 1e-4 * max(abs(theta), spread, 1.0)
    for _ in range(20):
        if 1e-17 < h2 < 1e-12 or (step == largest and h2 < 1e-12):
            break
        step = min(max(step * math.sqrt(1e-15 / max(h2, 1e-27)), smallest), largest)
        h2 = distance(step)
    if h2 > 1e-20 and abs(distance(2 * step) / (4 * h2) - 1) > 1e-3:
        raise UsageError(
            f"the model is not regular at theta = {theta:g}: its Fisher information has no limit"
        )
    return 8 * h2 / ((theta + step) - (theta - step)) ** 2


def location_fisher_information(law: Any) -> float:
    """The integral of f'^2/f for a continuous scipy.stats distribution; infinite if the density jumps."""
    check_distribution(law)
    if is_discrete(law):
        raise UsageError("the Fisher information of a shift needs a continuous distribution")
    step = 2.0 ** round(math.log2(1e-7 * quartile_gap(law)))
    near, far = (8 * hellinger_squared(law, _Shifted(law, by)) / by**2 for by in (step, 2 * step))
    if near > 1.2 * far:
        return math.inf
    if abs(near / far - 1) > 1e-4:
        raise UsageError("this Fisher information converges too slowly to compute; it may be infinite")
    return float(near)


class _Shifted(NamedTuple):
    law: Any
    by: float

    def logpdf(self, x: Any) -> Any:
        return self.law.logpdf(x - self.by)

    def cdf(self, x: Any) -> Any:
        return self.law.cdf(x - self.by)

    def ppf(self, level: Any) -> Any:
        return quantile(self.law, level) + self.by

    def isf(self, level: Any) -> Any:
        return quantile(self.law, level, upper=True) + self.by

    def support(self) -> Any:
        return np.add(self.law.support(), self.by)
