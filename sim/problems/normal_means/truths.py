"""The points and priors at which risk is measured. Each has length `norm`, or lies within it."""

import math

import numpy as np

from sim import kernels
from sim.model import Truth
from sim.problems.gaussian import LARGEST_SIGNAL, standard_error
from sim.problems.signs import random_signs

FAR = 100  # in lengths of the sample mean's error
KNOWN_COORDINATES = ("zero", "flat", "spike", "cube", "two_point")  # up to their signs
KNOWN_LENGTH = (*KNOWN_COORDINATES, "sphere")


def length(d: int, n: int, sigma: float, radius: float, norm: float | None) -> float:
    """`norm` if it is given; else the boundary of the class or, with no boundary, far above the noise."""
    if norm is not None:
        return norm
    if math.isinf(radius):
        return FAR * math.sqrt(d) * standard_error(n, sigma)
    return min(radius, LARGEST_SIGNAL * standard_error(n, sigma))


def length_in_errors(truth: str, d: int, n: int, sigma: float, radius: float, norm: float | None) -> float:
    """|θ| in standard errors, for a truth of known length."""
    return 0.0 if truth == "zero" else length(d, n, sigma, radius, norm) / standard_error(n, sigma)


def zero(d: int) -> np.ndarray:
    """The origin."""
    return np.zeros(d)


def flat(d: int, n: int, sigma: float, radius: float, norm: float | None = None) -> np.ndarray:
    """The point of length `norm` whose coordinates are equal."""
    return np.full(d, length(d, n, sigma, radius, norm) / math.sqrt(d))


def spike(d: int, n: int, sigma: float, radius: float, norm: float | None = None) -> np.ndarray:
    """The point of length `norm` on the first axis."""
    theta = np.zeros(d)
    theta[0] = length(d, n, sigma, radius, norm)
    return theta


def sphere(
    rng: np.random.Generator,
    size: int,
    d: int,
    n: int,
    sigma: float,
    radius: float,
    norm: float | None = None,
) -> np.ndarray:
    """Uniform on the sphere of radius `norm`."""
    theta = kernels.draws.standard_normal(rng, (size, d))
    theta *= (length(d, n, sigma, radius, norm) / np.sqrt(np.einsum("ij,ij->i", theta, theta)))[:, None]
    return theta


def ball(
    rng: np.random.Generator,
    size: int,
    d: int,
    n: int,
    sigma: float,
    radius: float,
    norm: float | None = None,
) -> np.ndarray:
    """Uniform in the ball of radius `norm`: the prior of Fano's bound."""
    theta = sphere(rng, size, d, n, sigma, radius, norm)
    theta *= rng.random((size, 1)) ** (1 / d)
    return theta


def cube(
    rng: np.random.Generator,
    size: int,
    d: int,
    n: int,
    sigma: float,
    radius: float,
    norm: float | None = None,
) -> np.ndarray:
    """`flat` with an independent random sign on each coordinate: the prior of Assouad's bound."""
    return random_signs(rng, size, d) * flat(d, n, sigma, radius, norm)


def two_point(
    rng: np.random.Generator,
    size: int,
    d: int,
    n: int,
    sigma: float,
    radius: float,
    norm: float | None = None,
) -> np.ndarray:
    """`flat` or its opposite, at random: the prior of Le Cam's bound."""
    return random_signs(rng, size, 1) * flat(d, n, sigma, radius, norm)


TRUTHS = {draw.__name__: Truth(draw) for draw in (zero, flat, spike, sphere, ball, cube, two_point)}
