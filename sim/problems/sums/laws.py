"""Each law has variance 1, and is a number of copies of a base variable plus an independent normal."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy

from sim.model import Parameter

PARAMETERS = {
    "law": Parameter(
        "the law of each term, up to location and scale",
        r"\mathrm{law}",
        "word",
        choices=("normal", "uniform", "exponential", "gamma", "laplace", "logistic", "bimodal"),
    ),
    "shape": Parameter("the shape of the gamma law", "k", default=3.0, at_least=0.01, at_most=1e9),
    "separation": Parameter(
        "the distance between the two equal normals of the bimodal law, in their standard deviations",
        r"\Delta",
        default=4.0,
        at_least=0.01,
        at_most=1000,
    ),
    "noise": Parameter(
        "smooths the law: X becomes X + sqrt(noise) Z, for X of variance 1 and Z standard normal",
        "t",
        at_least=0,
        at_most=1e9,
    ),
}

_ORDERS = np.arange(28)
_EVEN = _ORDERS % 2 == 0
_SERIES_BELOW = 0.2  # every series has a radius of at least 1, so its remainder is then under rounding


class Base(NamedTuple):
    """A centred variable."""

    log_cf: Callable[[np.ndarray], np.ndarray]  # its log characteristic function, for u > 0
    series: np.ndarray  # its cumulants, each over the factorial of its order
    tail: float  # its density falls at least as fast as exp(-|x| / tail); 0 if it is bounded

    @property
    def variance(self) -> float:
        return 2 * float(self.series[2])

    def logs(self, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log characteristic function and its excess over the normal's, each free of cancellation."""
        small = u < _SERIES_BELOW
        normal = -self.variance * u * u / 2
        near = 1j * u[small]
        excess = near**3 * np.polynomial.polynomial.polyval(near, self.series[3:])
        far = self.log_cf(u[~small])
        return np.concatenate([excess + normal[small], far]), np.concatenate([excess, far - normal[~small]])


@cache
def base(name: str) -> Base:
    orders = np.maximum(_ORDERS, 2)
    harmonic = (_ORDERS >= 2) / orders
    zetas = 2 * harmonic * _EVEN * scipy.special.zeta(orders) / math.pi**orders
    alternating = -zetas * (-1.0) ** (orders // 2)
    return {
        "exponential": Base(lambda u: -np.log(1 - 1j * u) - 1j * u, harmonic, 1),
        "laplace": Base(lambda u: -np.log1p(u * u), 2 * harmonic * _EVEN, 1),
        "logistic": Base(lambda u: np.log(-2 * u / np.expm1(-2 * u)) - u, zetas, 1 / math.pi),
        "uniform": Base(lambda u: np.log(np.sin(u) / u + 0j), alternating, 0),
        "sign": Base(lambda u: np.log(np.cos(u) + 0j), alternating * (2.0**orders - 1), 0),
    }[name]


class Law(NamedTuple):
    base: str
    copies: float  # a gamma variable of shape k is k exponentials, whether or not k is whole
    normal: float  # the normal part's share of the variance
    rest: float  # 1 - normal, without its rounding

    def cumulant(self, order: int) -> float:
        one = base(self.base)
        scale = math.sqrt(self.rest / (self.copies * one.variance))
        return self.copies * float(one.series[order]) * math.factorial(order) * scale**order

    def poincare(self) -> float:
        """An R with Var g(X) <= R E g'(X)² for all g: the least, unless the law is bimodal or noisy."""
        if self.base == "sign":
            return self.normal * _two_normals_poincare(math.sqrt(self.rest / self.normal))
        k = self.copies
        gamma = (1 + 1 / k) ** 2 if k >= 1 else 4 / k
        own = {"exponential": gamma, "laplace": 2.0, "uniform": 12 / math.pi**2, "logistic": 12 / math.pi**2}
        return self.rest * own[self.base] + self.normal  # the constants of independent terms add


def law_of(law: str, shape: float = 3.0, separation: float = 4.0, noise: float = 0.0) -> Law:
    name, copies, normal, rest = {
        "normal": ("uniform", 1.0, 1.0, 0.0),
        "gamma": ("exponential", shape, 0.0, 1.0),
        "bimodal": ("sign", 1.0, 1.0, separation**2 / 4),
    }.get(law, (law, 1.0, 0.0, 1.0))
    variance = (normal + rest) * (1 + noise)
    return Law(name, copies, (normal + noise * (normal + rest)) / variance, rest / variance)


def _two_normals_poincare(a: float) -> float:
    """For the even mixture f of N(-a, 1) and N(a, 1), R <= 1 + ∫ (Φ(x + a) - Φ(x - a))² / (4f).

    The variance within the components gives the 1. The gap between the two means of g is
    ∫ g'(x) (Φ(x + a) - Φ(x - a)) dx, and Cauchy-Schwarz gives the rest.
    """
    if a > 25:
        return math.inf  # above 1e130
    step = 0.01
    x = -np.abs(np.arange(-a - 10, a + 10, step))
    gap = scipy.special.ndtr(x + a) - scipy.special.ndtr(x - a)
    density = (np.exp(-((x + a) ** 2) / 2) + np.exp(-((x - a) ** 2) / 2)) / math.sqrt(8 * math.pi)
    return 1 + step * float(np.sum(gap * gap / density)) / 4
