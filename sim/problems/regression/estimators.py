"""The regression estimators. Each reads the means of y over short runs of design points."""

import numpy as np

from sim import kernels
from sim.model import Absent, Draw
from sim.problems.holder import smoothers, wiring
from sim.problems.holder.smoothers import Cells, Smoother


def local_polynomial(
    n: int,
    smoothness: float,
    L: float,
    sigma: float,
    bandwidth: float | None = None,
    degree: int | None = None,
) -> Smoother:
    """Local polynomial regression with Epanechnikov's kernel. Degree 0 is the Nadaraya-Watson estimator.

    By default the degree is ceil(s) - 1 and the bandwidth max(1.7, 0.8s) (σ²/(nL²))^(1/(2s + 1)), with s at
    most degree + 1. The data are binned, 16 cells to a bandwidth. The fit is made at degree + 6 Gauss nodes
    to a bandwidth, and interpolated.
    """
    degree = smoothers.default_degree(smoothness, degree)
    bandwidth = bandwidth or smoothers.default_bandwidth(n, smoothness, L, sigma, degree)
    return smoothers.local_polynomial(n, n, bandwidth, degree)


def legendre_series(
    n: int, smoothness: float, L: float, sigma: float, bins: int | None = None, degree: int | None = None
) -> Smoother:
    """Least squares on the Legendre polynomials up to `degree` in each bin. Degree 0 is the regressogram.

    By default the degree is ceil(s) - 1 and a bin's width max(1.8, 0.3 + 1.5s) (σ²/(nL²))^(1/(2s + 1)), with
    s at most degree + 1. The data are averaged in 16 cells a bin for each degree.
    """
    degree = smoothers.default_degree(smoothness, degree)
    bins = bins or smoothers.default_bins(n, smoothness, L, sigma, degree)
    return smoothers.piecewise_polynomial(n, n, bins, degree)


def cosine_series(n: int, smoothness: float, L: float, sigma: float, cutoff: int | None = None) -> Smoother:
    """Projection on 1, √2 cos(πx), √2 cos(2πx), ...: `cutoff` terms, from data binned 16 cells to a term.

    The default is that of `bins` in `legendre_series`, with s at most 3/2. Cosines are flat at both
    ends, so beyond s = 1, where the class has every slope, they do not attain the minimax rate.
    """
    return smoothers.cosine_series(n, cutoff or smoothers.default_bins(n, min(smoothness, 1.5), L, sigma, 1))


def draw_observations(rng: np.random.Generator, size: int, theta: np.ndarray, n: int, sigma: float) -> Draw:
    """The design points and all n responses."""
    y = kernels.draws.normal(rng, size, Cells(n, n).means(theta), float(sigma))
    return Draw((((np.arange(n) + 0.5) / n)[None], y), theta)


def draw_means(
    rng: np.random.Generator, size: int, theta: np.ndarray, smoother: Smoother, sigma: float
) -> Draw:
    """The mean response in each cell."""
    errors = sigma / np.sqrt(np.diff(smoother.cells.cuts))
    means = kernels.draws.normal(rng, size, smoother.cells.means(theta) / errors, 1.0)
    means *= errors
    return Draw(means, theta)


def estimate(data: np.ndarray | tuple[np.ndarray, np.ndarray], smoother: Smoother) -> np.ndarray:
    if not isinstance(data, tuple):
        return smoother(data)
    cuts = smoother.cells.cuts
    return smoother(np.add.reduceat(data[1], cuts[:-1].astype(int), axis=1) / np.diff(cuts))


def risk(smoother: Smoother, theta: np.ndarray, sigma: float) -> float | Absent:
    """The squared bias plus the variance, which does not involve f since the estimator is linear in y."""
    if smoother.objection:
        return Absent(smoother.objection)
    cells = smoother.cells
    return smoother.risk(theta, cells.means(theta[None])[0], sigma**2 / np.diff(cells.cuts))


RAW = wiring.raw_sampler(draw_observations)
ESTIMATORS, CURVES = wiring.records(
    wiring.Observing(draw_means, estimate, risk, RAW),
    {
        local_polynomial: "Local polynomial",
        legendre_series: "Legendre series",
        cosine_series: "Cosine series",
    },
)
