"""The truths at which risk is measured, and the lower bounds from bumps."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from sim import bounds
from sim.model import Curve, Truth, Value
from sim.problems.holder import shapes
from sim.problems.holder.hypercubes import Hypercubes
from sim.problems.signs import random_signs


def bumps(
    n: int, smoothness: float, L: float, sigma: float, height: float, count: int | None = None
) -> np.ndarray:
    """`count` B-splines of alternating sign, scaled to the class. By default they narrow with n."""
    count = count or assouad(n, smoothness, L, sigma).working["count"]
    return _scaled(height * (-1.0) ** np.arange(count)[None], smoothness, L)[0]


def random_bumps(
    rng: np.random.Generator,
    size: int,
    n: int,
    smoothness: float,
    L: float,
    sigma: float,
    height: float,
    count: int | None = None,
) -> np.ndarray:
    """The same bumps with independent random signs: the prior of the lower bounds."""
    count = count or assouad(n, smoothness, L, sigma).working["count"]
    return _scaled(height * random_signs(rng, size, count), smoothness, L)


def _scaled(shares: np.ndarray, smoothness: float, L: float) -> np.ndarray:
    return shapes.bumps(shares * shapes.bump_height(shares.shape[1], smoothness, L), smoothness)


def ramp(L: float) -> np.ndarray:
    """L (x - 1/2), which finds out step functions and bias at the ends."""
    return shapes.power(1, L)


def polynomial(smoothness: float, L: float) -> np.ndarray:
    """L (x - 1/2)^k / k! less its mean, for k = ceil(smoothness) >= 2: the first degree that fits miss."""
    return shapes.power(math.ceil(smoothness), L)


@lru_cache(maxsize=1024)
def assouad(n: int, smoothness: float, L: float, sigma: float) -> Value:
    """Assouad's lemma on M bumps φ with random signs: risk >= 2M ∫φ² Φ(-t), at the best M.

    Here σ²t² = n ∫φ² + max φ², which is at least the sum of φ² over the design, since φ has one peak.
    """
    return _hypercubes(n, smoothness, L, sigma).assouad()


def fano(n: int, smoothness: float, L: float, sigma: float) -> Value:
    """Fano's inequality on M such bumps, with I <= Mt²/2: the KL to the zero function.

    At least d signs are wrong with Fano's probability for the Gilbert-Varshamov count at distance d, and each
    costs ∫φ². M and d are the best on a grid.
    """
    return _hypercubes(n, smoothness, L, sigma).fano(assouad(n, smoothness, L, sigma).working["count"])


def _hypercubes(n: int, smoothness: float, L: float, sigma: float) -> Hypercubes:
    def signal(count: Any, height: Any) -> Any:
        return height * np.sqrt(n * shapes.mean_square(smoothness) / count + 1) / sigma

    return Hypercubes(
        smoothness,
        shapes.most_bumps(n, smoothness, L, sigma),
        tallest=lambda count: shapes.bump_height(count, smoothness, L),
        signal=signal,
        error=lambda count, height: bounds.gaussian_error(2 * signal(count, height)),
        information=lambda count, height: count * signal(count, height) ** 2 / 2,
    )


TRUTHS = {draw.__name__: Truth(draw) for draw in (bumps, random_bumps, ramp)}
TRUTHS["polynomial"] = Truth(polynomial, shapes.only_a_ramp)
CURVES = (
    Curve("assouad", "lower", assouad, ("squared_error",), "Assouad"),
    Curve("fano", "lower", fano, ("squared_error",), "Fano"),
)
