"""The density estimators. Each reads the counts in equal cells, which are multinomial."""

from functools import cache

import numpy as np

from sim import kernels
from sim.model import Absent, Curve, Draw
from sim.problems.holder import pieces, smoothers, wiring
from sim.problems.holder.smoothers import Smoother


def histogram(n: int, smoothness: float, L: float, bins: int | None = None) -> Smoother:
    """The histogram, by default with (nL²)^(1/(2s + 1))/1.8 bins. It can use s only up to 1."""
    return smoothers.piecewise_polynomial(n, None, bins or smoothers.default_bins(n, smoothness, L, 1, 0), 0)


def kernel(
    n: int, smoothness: float, L: float, bandwidth: float | None = None, degree: int | None = None
) -> Smoother:
    """A kernel estimator whose order exceeds `degree` right up to the ends. It may go below zero.

    The kernel is Epanechnikov's times the polynomial that gives it those moments on [0, 1]. By default the
    degree is ceil(s) - 1 and the bandwidth max(1.7, 0.8s) (nL²)^(-1/(2s + 1)), with s at most degree + 1. The
    data are binned, 16 cells to a bandwidth. It is evaluated at degree + 6 Gauss nodes to a bandwidth, and
    interpolated.
    """
    degree = smoothers.default_degree(smoothness, degree)
    bandwidth = bandwidth or smoothers.default_bandwidth(n, smoothness, L, 1, degree)
    return smoothers.local_polynomial(n, None, bandwidth, degree)


def plain_kernel(n: int, smoothness: float, L: float, bandwidth: float | None = None) -> Smoother:
    """As `kernel` of degree at most 1, with Epanechnikov's kernel uncorrected at the ends.

    It loses half its mass there, so its risk is at least of the order of the bandwidth.
    """
    bandwidth = bandwidth or smoothers.default_bandwidth(n, smoothness, L, 1, 1)
    return smoothers.local_polynomial(n, None, bandwidth, 0, plain=True)


def draw_observations(rng: np.random.Generator, size: int, theta: np.ndarray, n: int) -> Draw:
    """All n draws."""
    from sim.problems.density import loops

    points = kernels.draws.uniform(rng, (size, n))
    powers = kernels.arrays.frozen(theta @ _to_powers(theta.shape[2]))
    loops.reshape_uniforms(rng, points.reshape(len(theta), -1), powers)
    return Draw(points, theta)


@cache
def _to_powers(terms: int) -> np.ndarray:
    return np.linalg.inv(pieces.from_powers(terms)).T


def draw_counts(rng: np.random.Generator, size: int, theta: np.ndarray, smoother: Smoother, n: int) -> Draw:
    """How many draws fall in each cell."""
    masses = np.maximum(smoother.cells.means(theta), 0) / smoother.cells.number
    return Draw(kernels.draws.multinomial(rng, size, n, masses), theta)


def estimate(data: np.ndarray, smoother: Smoother, n: int) -> np.ndarray:
    if data.dtype.kind == "f":  # the draws themselves, and not yet their counts
        from sim.problems.density import loops

        data = loops.counts(kernels.arrays.frozen(data), smoother.cells.number)
    return smoother(data * (smoother.cells.number / n))


def risk(smoother: Smoother, theta: np.ndarray, n: int) -> float | Absent:
    """The squared bias plus the variance, from the covariance of the multinomial counts."""
    if smoother.objection:
        return Absent(smoother.objection)
    heights = smoother.cells.means(theta[None])
    if smoother.cells.number == 1:  # there is no variance, but rounding would leave some
        return smoother.risk(theta, heights[0], np.zeros(1))
    as_if_poisson = smoother.risk(theta, heights[0], heights[0] * smoother.cells.number / n)
    return as_if_poisson - float(pieces.energy(smoother(heights))[0]) / n


def histogram_worst_case(n: int, smoothness: float, L: float, bins: int | None = None) -> float | Absent:
    """With m bins and s <= 1, the risk is at most (m - 1)/n + L² m^(-2s)/((2s + 1)(2s + 2)).

    The squared bias is half the mean of (f(x) - f(y))² over pairs of points in a bin.
    """
    if smoothness > 1:
        return Absent("beyond smoothness 1, L does not bound the slope")
    bins = histogram(n, smoothness, L, bins).cells.number
    return (bins - 1) / n + L**2 * bins ** (-2 * smoothness) / ((2 * smoothness + 1) * (2 * smoothness + 2))


RAW = wiring.raw_sampler(draw_observations)
ESTIMATORS, CURVES = wiring.records(
    wiring.Observing(draw_counts, estimate, risk, RAW),
    {kernel: "Kernel", histogram: "Histogram", plain_kernel: "Uncorrected kernel"},
)
HISTOGRAM_BOUND = Curve(
    "upper", "upper", histogram_worst_case, ("squared_error",), "Upper bound", ("histogram",)
)
