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


def bumps(n: int, smoothness: float, L: float, count: int | None = None) -> np.ndarray:
    """1 plus `count` pairs of opposite B-splines, scaled to the class. By default they narrow with n."""
    return _with_signs(np.ones((1, count or _best_count(n, smoothness, L))), smoothness, L)[0]


def random_bumps(
    rng: np.random.Generator, size: int, n: int, smoothness: float, L: float, count: int | None = None
) -> np.ndarray:
    """The same pairs with independent random signs: the prior of the lower bounds."""
    return _with_signs(shapes.signs(rng, size, count or _best_count(n, smoothness, L)), smoothness, L)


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


def _height(count: Any, smoothness: float, L: float) -> Any:
    return np.minimum(shapes.bump_height(2 * count, smoothness, L), 1)


def _with_signs(signs: np.ndarray, smoothness: float, L: float) -> np.ndarray:
    height = _height(signs.shape[1], smoothness, L)
    densities = shapes.bumps(np.stack([signs, -signs], axis=2).reshape(len(signs), -1) * height, smoothness)
    densities[..., 0] += 1
    return densities


def assouad(n: int, smoothness: float, L: float) -> Value:
    """Assouad's lemma on 1 + M bumps φ with random signs: risk >= M ∫φ² (1 - TV), at the best M.

    TV is bounded through the Hellinger affinity of neighbours, at least 1 - ∫φ²/(1 + sqrt(1 - max φ²)) a draw.
    """
    count = _best_count(n, smoothness, L)
    risk = _assouad_risk(count, n, smoothness, L)
    return shapes.on_random_bumps(risk, count, height=float(_height(count, smoothness, L)))


def fano(n: int, smoothness: float, L: float) -> Value:
    """Fano's inequality on Assouad's bumps, with I <= nM ∫φ² (1/2 + (log 2 - 1/2) max φ²), by KL to 1.

    At least d signs are wrong with Fano's probability for the Gilbert-Varshamov count at distance d, and each
    costs ∫φ². The best d is taken.
    """
    count = _best_count(n, smoothness, L)
    peak = float(_height(count, smoothness, L)) ** 2
    energy = peak * shapes.mean_square(smoothness)
    risk, working = shapes.fano_risk(count, energy, n * energy * (0.5 + (math.log(2) - 0.5) * peak))
    return shapes.on_random_bumps(risk, count, **working)


def _assouad_risk(count: Any, n: int, smoothness: float, L: float) -> Any:
    peak = _height(count, smoothness, L) ** 2
    energy = peak * shapes.mean_square(smoothness)
    hellinger = -np.expm1(n * np.log1p(-energy / count / (1 + np.sqrt(1 - peak))))
    return shapes.assouad_risk(energy, bounds.le_cam_error(bounds.tv_hellinger(hellinger)))


@lru_cache(maxsize=1024)
def _best_count(n: int, smoothness: float, L: float) -> int:
    most = shapes.most_bumps(n, smoothness, L, 1)
    return shapes.best_count(lambda count: _assouad_risk(count, n, smoothness, L), most)


TRUTHS = {draw.__name__: Truth(draw) for draw in (bumps, random_bumps, ramp)}
TRUTHS["polynomial"] = Truth(polynomial, shapes.only_a_ramp)
CURVES = (
    Curve("assouad", "lower", assouad, ("squared_error",), "Assouad"),
    Curve("fano", "lower", fano, ("squared_error",), "Fano"),
)
