"""Estimate a sequence θ from y_j = θ_j + (σ/√n) z_j, j = 1, 2, ..., given that Σ j^(2s) θ_j² <= Q.

The first `terms` coordinates are simulated: by default 4 times Pinsker's cutoff, and at least 16. The rest
are estimated by 0. Their squared length is added to every loss, so the risk is that of the infinite model.

Your own estimator receives n observations whose mean is y, of shape (n, terms); with
`@sim.estimator(data="summary")` it receives y itself, of shape (terms,), which is far quicker. It returns
a vector of at most `terms` coordinates, and the others count as 0.
A truth or a target has one more entry: the length of the rest of θ.

Throughout, s is `smoothness` and v = σ²/n.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from sim import kernels, losses
from sim.model import Defaults, Draw, Loss, Parameter, Problem, Rate, Sampler, Use
from sim.problems import gaussian
from sim.problems.sobolev_sequence import ellipsoid, estimators, lower_bounds
from sim.problems.sobolev_sequence.truths import TRUTHS

MOST_TERMS = 10**7
RATE = "Q * (sigma**2 / (n * Q))**(2 * smoothness / (2 * smoothness + 1))"
LIMIT = {"sigma": 0, "Q": math.inf}  # the rate holds as the signal outgrows the noise


def draw_mean(rng: np.random.Generator, size: int, theta: np.ndarray, n: int, sigma: float) -> Draw:
    """The sequence y."""
    return Draw(kernels.draws.normal(rng, size, theta[:, :-1], gaussian.standard_error(n, sigma)), theta)


def draw_observations(rng: np.random.Generator, size: int, theta: np.ndarray, n: int, sigma: float) -> Draw:
    """n observations of θ, each with noise σ."""
    return Draw(gaussian.observations(rng, size, theta[:, :-1], n, sigma), theta)


def squared_error(estimate: ArrayLike, target: np.ndarray) -> np.ndarray:
    """The sum of all the squared errors. An estimate gives up to `terms` coordinates, and the rest are 0."""
    estimate = np.asarray(estimate)
    terms = target.shape[1] - 1
    given = min(estimate.shape[1], terms) if estimate.ndim == 2 and estimate.size else terms
    head, tail = np.split(target, [given], axis=1)
    return losses.squared_error(estimate, head) + np.einsum("ij,ij->i", tail, tail)


def _width(n: int, smoothness: float, Q: float, sigma: float, terms: int | None = None) -> int:
    # A prior is drawn whole, however few of its coordinates are observed.
    return max(terms or 0, ellipsoid.observed(n, smoothness, Q, sigma, None))


def _raw_width(n: int, smoothness: float, Q: float, sigma: float, terms: int | None = None) -> int:
    return max(n * ellipsoid.observed(n, smoothness, Q, sigma, terms), _width(n, smoothness, Q, sigma, terms))


def _defaults(swept: frozenset[str]) -> Defaults:
    chosen = tuple(
        Use(truth) for name, truth in (("frequency", "spike"), ("decay", "power_law")) if name in swept
    )
    truths = chosen or (Use("least_favourable"), Use("spike"))
    return Defaults(truths, tuple(map(Use, estimators.ESTIMATORS)), ("squared_error",), priors=not chosen)


def _out_of_range(
    n: int, smoothness: float, Q: float, sigma: float, terms: int | None = None, frequency: int | None = None
) -> str | None:
    if reason := gaussian.out_of_scale("sigma", sigma):
        return reason
    if not 1e-6 <= n * Q / sigma**2 <= 1e18:
        return "n Q / sigma² must lie between 1e-6 and 1e18, or rounding would spoil the results"
    width = _width(n, smoothness, Q, sigma, terms)
    if width > MOST_TERMS:
        return f"this needs {width:.3g} coordinates, and the limit is {MOST_TERMS:.0e}"
    if frequency is not None and frequency > 100 * width:
        return f"frequency is at most {100 * width} here: raise `terms`"
    return None


def _not_in_the_class(theta: np.ndarray, smoothness: float, Q: float) -> str | None:
    norms = theta**2 @ np.arange(1.0, theta.shape[1] + 1) ** (2 * smoothness)
    if not norms.max() <= Q * (1 + 1e-9):
        return f"θ lies outside the ellipsoid: Σ j^(2s) θ_j² is {norms.max():.6g}, and Q is {Q:g}"
    return None


def _before_the_rate(n: int, smoothness: float, Q: float, sigma: float) -> str | None:
    cutoff = ellipsoid.pinsker_cutoff(sigma**2 / n, smoothness, Q)
    return "the rate needs several coordinates above the noise" if cutoff < 3 else None


def _too_few_blocks(
    n: int, smoothness: float, Q: float, sigma: float, terms: int | None = None
) -> str | None:
    if not 100 <= ellipsoid.pinsker_cutoff(sigma**2 / n, smoothness, Q) <= (terms or math.inf):
        return "the rate needs many blocks above the noise, all of them within `terms`"
    return None


PROBLEM = Problem(
    summary="Estimate a sequence in a Sobolev ellipsoid from white noise",
    parameters={
        "n": gaussian.PARAMETERS["n"],
        "sigma": gaussian.PARAMETERS["sigma"],
        "smoothness": Parameter("the Sobolev exponent of the class", "s", at_least=0.25, at_most=10),
        "Q": Parameter("the squared radius of the class", "Q", default=1, above=0),
        "terms": Parameter("how many coordinates are simulated", "J", "whole", at_least=3),
        "cutoff": Parameter(
            "where the weights of pinsker or projection end", "c", above=0, at_most=MOST_TERMS
        ),
        "frequency": Parameter(
            "the last coordinate that spike, cube or section uses", "m", "whole", at_least=1, hidden=True
        ),
        "decay": Parameter(
            "how much faster than j^-s power_law falls",
            r"\gamma",
            default=1,
            above=0.5,
            at_most=20,
            hidden=True,
        ),
    },
    defaults=_defaults,
    losses={"squared_error": Loss(squared_error, r"$\mathbb{E}\,\|\hat\theta-\theta\|^2$")},
    truths=TRUTHS,
    samplers=(
        Sampler(draw_mean, _width),
        Sampler(draw_observations, _raw_width, "raw", "raw", gaussian.summarise),
    ),
    estimators=estimators.ESTIMATORS,
    curves=lower_bounds.CURVES + estimators.CURVES,
    rates=(
        Rate(RATE, "squared_error", ("pinsker", "projection"), requires=_before_the_rate, limit=LIMIT),
        Rate(RATE, "squared_error", ("block_james_stein",), requires=_too_few_blocks, limit=LIMIT),
    ),
    requires=_out_of_range,
    admits=_not_in_the_class,
)
