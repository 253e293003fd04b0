"""The truths at which risk is measured, and the lower bounds from bumps."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from sim import bounds
from sim.model import Curve, Truth, Value
from sim.problems.holder import shapes


def bumps(n: int, smoothness: float, L: float, sigma: float, count: int | None = None) -> np.ndarray:
    """`count` B-splines of alternating sign, scaled to the class. By default they narrow with n."""
    count = count or _best_count(n, smoothness, L, sigma)
    return shapes.bumps(
        (-1.0) ** np.arange(count)[None] * shapes.bump_height(count, smoothness, L), smoothness
    )[0]


def random_bumps(
    rng: np.random.Generator,
    size: int,
    n: int,
    smoothness: float,
    L: float,
    sigma: float,
    count: int | None = None,
) -> np.ndarray:
    """The same bumps with independent random signs: the prior of the lower bounds."""
    count = count or _best_count(n, smoothness, L, sigma)
    return shapes.bumps(shapes.signs(rng, size, count) * shapes.bump_height(count, smoothness, L), smoothness)


def ramp(L: float) -> np.ndarray:
    """L (x - 1/2), which finds out step functions and bias at the ends."""
    return shapes.power(1, L)


def polynomial(smoothness: float, L: float) -> np.ndarray:
    """L (x - 1/2)^k / k! less its mean, for k = ceil(smoothness) >= 2: the first degree that fits miss."""
    return shapes.power(math.ceil(smoothness), L)


def assouad(n: int, smoothness: float, L: float, sigma: float) -> Value:
    """Assouad's lemma on M bumps φ with random signs: risk >= 2M ∫φ² Φ(-t), at the best M.

    Here σ²t² = n ∫φ² + max φ², which is at least the sum of φ² over the design, since φ has one peak.
    """
    count = _best_count(n, smoothness, L, sigma)
    risk = _assouad_risk(count, n, smoothness, L, sigma)
    return shapes.on_random_bumps(risk, count, height=shapes.bump_height(count, smoothness, L))


def fano(n: int, smoothness: float, L: float, sigma: float) -> Value:
    """Fano's inequality on Assouad's bumps, with I <= Mt²/2, the KL to the zero function.

    At least d signs are wrong with Fano's probability for the Gilbert-Varshamov count at distance d, and each
    costs ∫φ². The best d is taken.
    """
    count = _best_count(n, smoothness, L, sigma)
    energy, signal = _strength(count, n, smoothness, L, sigma)
    risk, working = shapes.fano_risk(count, energy, count * signal**2 / 2)
    return shapes.on_random_bumps(risk, count, **working)


def _strength(count: Any, n: int, smoothness: float, L: float, sigma: float) -> tuple[Any, Any]:
    """The squared norm of all the bumps, and at least the length of one on the design, in noise units."""
    peak = shapes.bump_height(count, smoothness, L) ** 2
    energy = peak * shapes.mean_square(smoothness)
    return energy, np.sqrt(n * energy / count + peak) / sigma


def _assouad_risk(count: Any, n: int, smoothness: float, L: float, sigma: float) -> Any:
    energy, signal = _strength(count, n, smoothness, L, sigma)
    return shapes.assouad_risk(energy, bounds.gaussian_error(2 * signal))


@lru_cache(maxsize=1024)
def _best_count(n: int, smoothness: float, L: float, sigma: float) -> int:
    most = shapes.most_bumps(n, smoothness, L, sigma)
    return shapes.best_count(lambda count: _assouad_risk(count, n, smoothness, L, sigma), most)


TRUTHS = {draw.__name__: Truth(draw) for draw in (bumps, random_bumps, ramp)}
TRUTHS["polynomial"] = Truth(polynomial, shapes.only_a_ramp)
CURVES = (
    Curve("assouad", "lower", assouad, ("squared_error",), "Assouad"),
    Curve("fano", "lower", fano, ("squared_error",), "Fano"),
)
