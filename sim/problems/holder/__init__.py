"""What density estimation and regression on [0, 1] share: the Hölder class, its bumps and linear smoothers.

With k = ceil(s), the class holds the functions whose derivative of order k - 1 changes by at most
L |x - y|^(s - k + 1) between any x and y. Nothing is assumed at the ends of the interval.
"""

import math

from sim.model import Defaults, Parameter, Use

SMOOTHEST = 6
LIMIT = {"sigma": 0, "L": math.inf}  # the rates hold as the signal outgrows the noise

PARAMETERS = {
    "n": Parameter("the number of observations", "n", "whole", at_least=1, at_most=1e10),
    "smoothness": Parameter("the Hölder exponent of the class", "s", at_least=0.25, at_most=SMOOTHEST),
    "L": Parameter("the Hölder constant of the class", "L", default=1, at_least=1e-6, at_most=1e6),
    "bandwidth": Parameter("half the width of the kernel's support", "h", above=0, at_most=1),
    "bins": Parameter("the number of equal bins", "m", "whole", at_least=1),
    "degree": Parameter(
        "the degree of the fitted polynomials", "p", "whole", at_least=0, at_most=SMOOTHEST - 1
    ),
    "count": Parameter(
        "the number of bumps; by default, the best for Assouad's bound", "M", "whole", at_least=1, hidden=True
    ),
    "height": Parameter(
        "the bumps' height, as a share of the class's limit",
        "a",
        default=1,
        at_least=0,
        at_most=1,
        hidden=True,
    ),
}


def defaults(swept: frozenset[str], estimators: tuple[Use, ...]) -> Defaults:
    free = not swept & {"count", "height"}
    truths = (Use("bumps"), Use("ramp"), Use("polynomial")) if free else (Use("bumps"),)
    return Defaults(truths, estimators, ("squared_error",), priors=free, replicates=2000)


def resolution(n: int, smoothness: float, L: float, sigma: float = 1) -> float:
    """The width h at which the class's detail, L h^s, equals the noise, σ/sqrt(nh)."""
    return (sigma**2 / (n * L**2)) ** (1 / (2 * smoothness + 1))


def before_the_rate(n: int, smoothness: float, L: float, sigma: float = 1) -> str | None:
    if not 10 / n <= resolution(n, smoothness, L, sigma) <= 1 / max(4, 1.6 * smoothness):
        return "the rate needs a best bandwidth that is well below 1 and spans many observations"
    return None


def before_the_rate_or_smooth(n: int, smoothness: float, L: float, sigma: float = 1) -> str | None:
    if smoothness > 1:
        return "beyond smoothness 1, the class has slopes that this estimator cannot follow at that rate"
    return before_the_rate(n, smoothness, L, sigma)
