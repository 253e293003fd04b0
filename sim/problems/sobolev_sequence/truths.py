"""Points and priors in the ellipsoid: the simulated coordinates, then the length of all the others."""

import math

import numpy as np
import scipy

from sim import kernels
from sim.model import Truth
from sim.problems.signs import random_signs
from sim.problems.sobolev_sequence import ellipsoid, lower_bounds


def least_favourable(
    n: int, smoothness: float, Q: float, sigma: float, terms: int | None = None
) -> np.ndarray:
    """θ_j² = (σ²/n) ((c/j)^s - 1)_+ for Pinsker's cutoff c. No linear rule beats Pinsker's there."""
    cutoff = ellipsoid.pinsker_cutoff(sigma**2 / n, smoothness, Q)
    squares = sigma**2 / n * ((cutoff / np.arange(1, math.floor(cutoff) + 1)) ** smoothness - 1)
    return _folded(np.sqrt(squares)[None], ellipsoid.observed(n, smoothness, Q, sigma, terms))[0]


def spike(
    n: int, smoothness: float, Q: float, sigma: float, terms: int | None = None, frequency: int | None = None
) -> np.ndarray:
    """All of Q at one `frequency`; by default the first that projection drops, which is its worst case."""
    frequency = frequency or ellipsoid.projection_cutoff(sigma**2 / n, smoothness, Q) + 1
    theta = zero(n, smoothness, Q, sigma, terms)
    theta[min(frequency, len(theta)) - 1] = math.sqrt(Q) * frequency**-smoothness
    return theta


def power_law(
    n: int, smoothness: float, Q: float, sigma: float, decay: float, terms: int | None = None
) -> np.ndarray:
    """θ_j proportional to j^-(s + decay), without end, on the boundary.

    One fixed truth is easier than the class: an adaptive estimator beats the minimax rate here.
    """
    terms = ellipsoid.observed(n, smoothness, Q, sigma, terms)
    power = 2 * (smoothness + decay)
    squares = np.append(np.arange(1.0, terms + 1) ** -power, scipy.special.zeta(power, terms + 1))
    return np.sqrt(Q / scipy.special.zeta(2 * decay) * squares)


def zero(n: int, smoothness: float, Q: float, sigma: float, terms: int | None = None) -> np.ndarray:
    """The origin."""
    return np.zeros(ellipsoid.observed(n, smoothness, Q, sigma, terms) + 1)


def cube(
    rng: np.random.Generator,
    size: int,
    n: int,
    smoothness: float,
    Q: float,
    sigma: float,
    terms: int | None = None,
    frequency: int | None = None,
) -> np.ndarray:
    """Equal sizes and random signs up to `frequency`, on the boundary: the prior of Assouad's bound."""
    frequency = frequency or lower_bounds.assouad(n, smoothness, Q, sigma).working["frequency"]
    side = math.sqrt(Q / ellipsoid.power_sum(2 * smoothness, frequency))
    terms = ellipsoid.observed(n, smoothness, Q, sigma, terms)
    drawn = min(frequency, terms)
    theta = _folded(side * random_signs(rng, size, drawn), terms)
    theta[:, -1] = side * math.sqrt(frequency - drawn)
    return theta


def section(
    rng: np.random.Generator,
    size: int,
    n: int,
    smoothness: float,
    Q: float,
    sigma: float,
    terms: int | None = None,
    frequency: int | None = None,
) -> np.ndarray:
    """Uniform in the part of the ellipsoid that ends at `frequency`: the prior of Yang and Barron's bound."""
    frequency = frequency or lower_bounds.yang_barron(n, smoothness, Q, sigma).working["frequency"]
    # A uniform point of a sphere, less two of its coordinates, is uniform in the ball.
    sphere = kernels.draws.standard_normal(rng, (size, frequency + 2))
    sphere /= np.sqrt(np.einsum("ij,ij->i", sphere, sphere))[:, None]
    axes = math.sqrt(Q) * np.arange(1.0, frequency + 1) ** -smoothness
    return _folded(sphere[:, :frequency] * axes, ellipsoid.observed(n, smoothness, Q, sigma, terms))


def _folded(sequences: np.ndarray, terms: int) -> np.ndarray:
    head, tail = sequences[:, :terms], sequences[:, terms:]
    theta = np.zeros((len(sequences), terms + 1))
    theta[:, : head.shape[1]] = head
    theta[:, -1] = np.sqrt(np.einsum("ij,ij->i", tail, tail))
    return theta


TRUTHS = {draw.__name__: Truth(draw) for draw in (least_favourable, spike, power_law, zero, cube, section)}
