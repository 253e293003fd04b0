"""The truths at which risk is measured, and the lower bounds from bumps.

A bump φ is a B-spline followed by its negative, so that it adds no mass.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from sim import bounds
from sim.model import Curve, Truth, Value
from sim.problems.holder import shapes
from sim.problems.holder.hypercubes import Hypercubes
from sim.problems.signs import random_signs


def bumps(n: int, smoothness: float, L: float, height: float, count: int | None = None) -> np.ndarray:
    """1 plus `count` pairs of opposite B-splines, scaled to the class. By default they narrow with n."""
    count = count or assouad(n, smoothness, L).working["count"]
    return _scaled(np.full((1, count), height), smoothness, L)[0]


def random_bumps(
    rng: np.random.Generator,
    size: int,
    n: int,
    smoothness: float,
    L: float,
    height: float,
    count: int | None = None,
) -> np.ndarray:
    """The same pairs with independent random signs: the prior of the lower bounds."""
    count = count or assouad(n, smoothness, L).working["count"]
    return _scaled(height * random_signs(rng, size, count), smoothness, L)


def ramp(L: float) -> np.ndarray:
    """1 + min(L, 2) (x - 1/2), which finds out step functions and bias at the ends."""
    return _tilted(1, L)


def polynomial(smoothness: float, L: float) -> np.ndarray:
    """A constant plus L (x - 1/2)^k / k!, for k = ceil(smoothness) >= 2; flatter if that would go below 0."""
    return _tilted(math.ceil(smoothness), L)


def _tilted(degree: int, L: float) -> np.ndarray:
    # Less its mean, t^k on [-1, 1] falls to -1 if k is odd, and else to -1/(k + 1).
    steepest = 2**degree * math.factorial(degree) * (1 if degree % 2 else degree + 1)
    density = shapes.power(degree, min(L, steepest))
    density[0, 0] = 1
    return density


def _tallest(count: Any, smoothness: float, L: float) -> Any:
    return np.minimum(shapes.bump_height(2 * count, smoothness, L), 1)


def _scaled(shares: np.ndarray, smoothness: float, L: float) -> np.ndarray:
    heights = shares * _tallest(shares.shape[1], smoothness, L)
    densities = shapes.bumps(np.stack([heights, -heights], axis=2).reshape(len(shares), -1), smoothness)
    densities[..., 0] += 1
    return densities


@lru_cache(maxsize=1024)
def assouad(n: int, smoothness: float, L: float) -> Value:
    """Assouad's lemma on 1 + M bumps φ with random signs: risk >= M ∫φ² (1 - TV), at the best M.

    TV is bounded by the Hellinger affinity of neighbours: at least 1 - ∫φ²/(1 + sqrt(1 - max φ²)) a draw.
    """
    return _hypercubes(n, smoothness, L).assouad()


def fano(n: int, smoothness: float, L: float) -> Value:
    """Fano's inequality on M such bumps, with I <= nM ∫φ² (1/2 + (log 2 - 1/2) max φ²).

    That bounds the mean KL to the uniform law. At least d signs are wrong with Fano's probability for the
    Gilbert-Varshamov count at distance d, and each costs ∫φ². M and d are the best on a grid.
    """
    return _hypercubes(n, smoothness, L).fano(assouad(n, smoothness, L).working["count"])


def _hypercubes(n: int, smoothness: float, L: float) -> Hypercubes:
    square = shapes.mean_square(smoothness)

    def error(count: Any, height: Any) -> Any:
        one_draw = height**2 * square / count / (1 + np.sqrt(1 - height**2))
        return bounds.le_cam_error(bounds.tv_hellinger(-np.expm1(n * np.log1p(-one_draw))))

    return Hypercubes(
        smoothness,
        shapes.most_bumps(n, smoothness, L, 1),
        tallest=lambda count: _tallest(count, smoothness, L),
        signal=lambda count, height: height * np.sqrt(n * square / count),
        error=error,
        information=lambda _, height: n * height**2 * square * (0.5 + (math.log(2) - 0.5) * height**2),
    )


TRUTHS = {draw.__name__: Truth(draw) for draw in (bumps, random_bumps, ramp)}
TRUTHS["polynomial"] = Truth(polynomial, shapes.only_a_ramp)
CURVES = (
    Curve("assouad", "lower", assouad, ("squared_error",), "Assouad"),
    Curve("fano", "lower", fano, ("squared_error",), "Fano"),
)
