"""Linear estimators of a function from its noisy means over small cells."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre

from sim.problems.holder import pieces, resolution
from sim.problems.holder.pieces import Band

CELLS_PER_WIDTH = 16
MOST_PIECES = 20_000
MOST_COSINES = 1000


class Cells(NamedTuple):
    """Equal cells of [0, 1]; or runs, as equal as can be, of the `points` design points (i - 1/2)/points."""

    number: int
    points: int | None = None

    @property
    def cuts(self) -> np.ndarray:
        return pieces.cuts_of(self.number, self.points or self.number)

    @property
    def edges(self) -> np.ndarray:
        return self.cuts / (self.points or self.number)

    def means(self, functions: np.ndarray) -> np.ndarray:
        """Each function's mean over each cell, or over its design points: (size, cells)."""
        return _averaging(self, functions.shape[1:])(functions)[..., 0]


def cells_for(wanted: float, points: int | None) -> Cells:
    return Cells(min(math.ceil(wanted), points or math.ceil(wanted)), points)


@lru_cache(maxsize=64)
def _averaging(cells: Cells, shape: tuple[int, int]) -> Band:
    if not cells.points:
        return pieces.onto_equal_pieces(shape, (cells.number, 1))
    count, terms = shape
    starts, weights = pieces.projection(count, terms, cells.cuts, 1)
    # Euler-Maclaurin: a sum over midpoints is the integral of a corrected polynomial, exactly up to degree 7.
    derivative = np.zeros((terms, terms))
    derivative[: max(terms - 1, 1)] = legendre.legder(np.eye(terms)) * 2 * count / cells.points
    series = enumerate((1, -1 / 24, 7 / 5760, -31 / 967680))
    correction = sum(factor * np.linalg.matrix_power(derivative, 2 * k) for k, factor in series)
    return Band(starts, (weights.reshape(-1, terms) @ correction).reshape(weights.shape))


class Smoother(NamedTuple):
    """`build(cells, *settings)` gives the maps that take the cell means to the estimate, in turn.

    Any map after the first only rewrites an orthonormal series as pieces.
    """

    cells: Cells
    build: Callable[..., tuple[Band, ...]]
    settings: tuple[Any, ...]
    objection: str | None

    def __call__(self, means: np.ndarray) -> np.ndarray:
        for band in _built(self):
            means = band(means)
        return means.reshape(len(means), -1, _COSINE_NODES) if self.build is _cosines else means

    def risk(self, function: np.ndarray, means: np.ndarray, variances: np.ndarray) -> float:
        """The risk at `function`, if the cell means were independent, with these means and variances."""
        starts, weights = _built(self)[0]
        blocks, outputs, taps = weights.shape
        spread = np.einsum("bot,bt->bo", weights**2, variances[starts[:, None] + np.arange(taps)]).ravel()
        variance = spread.sum() if self.build is _cosines else spread @ pieces.term_energies(blocks, outputs)
        return float(pieces.squared_error(self(means[None]), function[None])[0] + variance)


@lru_cache(maxsize=32)
def _built(smoother: Smoother) -> tuple[Band, ...]:
    return smoother.build(smoother.cells, *smoother.settings)


def default_degree(smoothness: float, degree: int | None) -> int:
    return math.ceil(smoothness) - 1 if degree is None else degree


def default_bandwidth(n: int, smoothness: float, L: float, sigma: float, degree: int) -> float:
    """The constant is near the best for Epanechnikov's kernel. A degree p uses smoothness up to p + 1."""
    used = min(smoothness, degree + 1)
    return min(max(max(1.7, 0.8 * used) * resolution(n, used, L, sigma), (degree + 2) / n), 1)


def default_bins(n: int, smoothness: float, L: float, sigma: float, degree: int) -> int:
    used = min(smoothness, degree + 1)
    width = max(1.8, 0.3 + 1.5 * used) * resolution(n, used, L, sigma)
    return max(min(round(1 / width), n // (degree + 1)), 1)


def local_polynomial(
    n: int, points: int | None, bandwidth: float, degree: int, plain: bool = False
) -> Smoother:
    least = max((degree + 2 if points else 1) / n, 1 / MOST_PIECES)
    objection = f"the bandwidth must be at least {least:.3g} here" if bandwidth < least else None
    if least > 1:
        objection = f"a local polynomial of degree {degree} needs n >= {degree + 2}"
    cells = cells_for(CELLS_PER_WIDTH / max(bandwidth, least), points)
    return Smoother(cells, _local_fits, (bandwidth, degree, plain), objection)


def piecewise_polynomial(n: int, points: int | None, bins: int, degree: int) -> Smoother:
    most = min(n // (degree + 1) if points else CELLS_PER_WIDTH * n, MOST_PIECES * (1 if degree else 50))
    objection = f"there can be at most {most} bins here" if bins > most else None
    cells = cells_for(bins * max(CELLS_PER_WIDTH * degree, 1), points)
    return Smoother(cells, _bin_fits, (bins, degree), objection)


def cosine_series(n: int, cutoff: int) -> Smoother:
    most = min(n, MOST_COSINES)
    objection = f"the cutoff can be at most {most} here" if cutoff > most else None
    return Smoother(cells_for(CELLS_PER_WIDTH * cutoff, n), _cosines, (cutoff,), objection)


def _local_fits(cells: Cells, bandwidth: float, degree: int, plain: bool) -> tuple[Band]:
    count, nodes = math.ceil(1 / bandwidth), degree + 6
    x = pieces.nodes_of(count, nodes)[..., None]
    starts, left, right = _windows(cells, x[:, 0, 0] - bandwidth, x[:, -1, 0] + bandwidth)
    left, right = ((edge[:, None] - x) / bandwidth for edge in (left, right))
    if plain:
        low, high = np.clip(left, -1, 1), np.clip(right, -1, 1)
        fits = (high - low) * (3 - low**2 - low * high - high**2) / 4
    else:
        kernel = np.maximum(1 - (left + right) ** 2 / 4, 0)
        fits = _least_squares(cells, left, right, bandwidth, kernel, degree)[..., 0, :]
    return (Band(starts, pieces.gauss(nodes)[1] @ fits),)


def _bin_fits(cells: Cells, bins: int, degree: int) -> tuple[Band]:
    edges = cells.edges
    firsts = np.searchsorted((edges[:-1] + edges[1:]) / 2, np.arange(bins + 1) / bins - 1e-15)
    taps = int(np.diff(firsts).max())
    starts = np.minimum(firsts[:-1], cells.number - taps)
    index = starts[:, None] + np.arange(taps)
    inside = (firsts[:-1, None] <= index) & (index < firsts[1:, None])
    left, right = (2 * (edges[each] * bins - np.arange(bins)[:, None]) - 1 for each in (index, index + 1))
    fits = _least_squares(cells, left, right, 0.5 / bins, inside, degree)
    return (Band(starts, pieces.from_powers(degree + 1) @ fits),)


def _windows(cells: Cells, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Equally long runs of cells that cover each interval: their starts, and their cells' two edges."""
    edges = cells.edges
    first = np.searchsorted(edges[1:], low, "right")
    taps = int((np.searchsorted(edges[:-1], high) - first).max())
    starts = np.minimum(first, cells.number - taps)
    index = starts[:, None] + np.arange(taps)
    return starts, edges[index], edges[index + 1]


def _least_squares(
    cells: Cells, left: np.ndarray, right: np.ndarray, unit: float, kernel: np.ndarray, degree: int
) -> np.ndarray:
    """The map from cell means to the coefficients of 1, t, t², ..., for cells with these edges in t.

    A polynomial's own cell means are fitted, so the binning leaves polynomials of this degree unbiased.
    """
    width, step = right - left, 1 / (cells.points * unit) if cells.points else 0
    cumulants = {1: (left + right) / 2, 2: (width**2 - step**2) / 12}
    if degree >= 4:
        cumulants[4] = (step**4 - width**4) / 120
    moments = [np.ones_like(width)]
    for k in range(1, degree + 1):
        moments.append(
            sum(math.comb(k - 1, j - 1) * c * moments[k - j] for j, c in cumulants.items() if j <= k)
        )
    design = np.stack(moments, axis=-2)
    weighted = design * (kernel * width)[..., None, :]
    return np.linalg.inv(weighted @ design.swapaxes(-1, -2)) @ weighted


_COSINE_NODES = 8


def _cosines(cells: Cells, cutoff: int) -> tuple[Band, Band]:
    assert cells.points
    edges, frequency = cells.edges, np.pi * np.arange(1, cutoff)[:, None]
    # The sum of a cosine over a run of design points telescopes.
    sums = np.diff(np.sin(frequency * edges)) / (2 * cells.points * np.sin(frequency / (2 * cells.points)))
    analysis = np.vstack([np.diff(edges), math.sqrt(2) * sums])
    x = pieces.nodes_of(math.ceil(cutoff / 2), _COSINE_NODES)[..., None]
    basis = np.concatenate([np.ones_like(x), math.sqrt(2) * np.cos(x * frequency.T)], axis=2)
    synthesis = (pieces.gauss(_COSINE_NODES)[1] @ basis).reshape(-1, cutoff)
    start = np.zeros(1, int)
    return Band(start, analysis[None]), Band(start, synthesis[None])
