"""Functions on [0, 1] as piecewise polynomials, whose integrals are exact.

A function is an array (pieces, terms): on each of so many equal pieces, mapped to [-1, 1], the coefficients
of the Legendre polynomials of degree 0, 1, and so on. A batch has replicates on axis 0.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike

from sim import kernels
from sim.errors import ShapeError
from sim.model import Loss

MOST_TERMS = 100


class Band(NamedTuple):
    """A linear map whose outputs come in blocks, each reading a run of neighbouring inputs."""

    starts: np.ndarray  # (blocks,)
    weights: np.ndarray  # (blocks, outputs, taps)

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        from sim.problems.holder import loops

        rows = batch.reshape(len(batch), -1)
        if self.starts[-1] + self.weights.shape[2] > rows.shape[1]:
            raise ShapeError(f"{rows.shape[1]} numbers are too few for this smoother")
        if self.weights.shape[::2] == (1, rows.shape[1]):
            return (rows @ self.weights[0].T)[:, None]
        frozen = kernels.arrays.frozen
        return loops.banded(frozen(rows), frozen(self.starts, np.int64), frozen(self.weights))


@cache
def gauss(nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Legendre nodes on [-1, 1], and the matrix that takes values there to the interpolant's terms."""
    t, weights = legendre.leggauss(nodes)
    return t, (legendre.legvander(t, nodes - 1) * weights[:, None] * (np.arange(nodes) + 0.5)).T


def from_powers(terms: int) -> np.ndarray:
    """The matrix that takes coefficients of 1, t, t², ... to Legendre coefficients."""
    t, analysis = gauss(terms)
    return analysis @ np.vander(t, increasing=True)


def nodes_of(pieces: int, nodes: int) -> np.ndarray:
    """Where in [0, 1] the nodes of each piece lie: (pieces, nodes)."""
    return (np.arange(pieces)[:, None] + (gauss(nodes)[0] + 1) / 2) / pieces


def values(functions: np.ndarray, x: np.ndarray) -> np.ndarray:
    """A batch of functions at the points x: (size, len(x))."""
    pieces, terms = functions.shape[1:]
    piece = np.minimum((x * pieces).astype(int), pieces - 1)
    return np.einsum(
        "rxk,xk->rx", functions[:, piece], legendre.legvander(2 * (x * pieces - piece) - 1, terms - 1)
    )


@lru_cache(maxsize=64)
def cuts_of(parts: int, units: int) -> np.ndarray:
    """The edges of equal parts of [0, units], moved to whole numbers. A unit goes where its midpoint lies."""
    return np.ceil(np.arange(parts + 1) * float(units) / parts - 0.5)


def projection(pieces: int, terms: int, cuts: np.ndarray, kept: int) -> Band:
    """The map from a function to its first `kept` Legendre coefficients between each two cuts.

    The cuts are whole numbers, from 0 to the number of units in [0, 1]. Between the cuts of both partitions
    the integrand is a polynomial, so Gauss's rule is exact.
    """
    units = int(cuts[-1])
    own = cuts_of(pieces, units)
    edges = np.union1d(own, cuts)
    piece, cell = (np.searchsorted(each, edges[:-1], "right") - 1 for each in (own, cuts))
    t, analysis = gauss((terms + kept) // 2)
    lengths, widths = np.diff(edges)[:, None], np.diff(cuts)[cell, None]
    offsets = lengths * (t + 1) / 2
    in_piece = 2 * ((edges[:-1, None] + offsets) * pieces / units - piece[:, None]) - 1
    in_cell = 2 * ((edges[:-1] - cuts[cell])[:, None] + offsets) / widths - 1
    tests = legendre.legvander(in_cell, kept - 1) * (analysis[0] * lengths / widths)[..., None]
    parts = (tests * (2 * np.arange(kept) + 1)).transpose(0, 2, 1) @ legendre.legvander(in_piece, terms - 1)

    first = piece[np.searchsorted(cell, np.arange(len(cuts) - 1))]
    reach = int((piece - first[cell]).max()) + 1
    first = np.minimum(first, pieces - reach)
    weights = np.zeros((len(first), kept, reach, terms))
    weights[cell, :, piece - first[cell]] = parts
    return Band(first * terms, weights.reshape(len(first), kept, -1))


@lru_cache(maxsize=64)
def onto_equal_pieces(shape: tuple[int, int], onto: tuple[int, int]) -> Band:
    return projection(*shape, np.arange(onto[0] + 1.0) * shape[0], onto[1])


@lru_cache(maxsize=64)
def term_energies(pieces: int, terms: int) -> np.ndarray:
    """The squared L2 norm of each basis function, flattened."""
    return np.tile(1 / (pieces * (2 * np.arange(terms) + 1)), pieces)


def energy(functions: np.ndarray) -> np.ndarray:
    """The squared L2 norm of each function."""
    return np.square(functions).reshape(len(functions), -1) @ term_energies(*functions.shape[1:])


def _is_a_table(estimate: np.ndarray) -> bool:
    """Whether it is two rows or columns of which the first is the grid, as in (x, values)."""
    firsts = (table[0] for table in (estimate, estimate.T) if len(table) == 2 and table.shape[1] > 4)
    return any(x[0] == 0 and np.array_equal(x, np.linspace(0, 1, len(x))) for x in firsts)


def as_pieces(estimate: ArrayLike) -> np.ndarray:
    estimate = np.asarray(estimate)
    if estimate.dtype.kind in "iuf" and estimate.size:
        estimate = estimate.astype(float, copy=False)
        if estimate.ndim == 2 and estimate.shape[1] > 1:
            left, right = estimate[:, :-1], estimate[:, 1:]
            return np.stack([right + left, right - left], axis=2) / 2
        if estimate.ndim == 3 and estimate.shape[2] <= MOST_TERMS:
            if _is_a_table(estimate[0]):
                raise ShapeError("return a function's values alone, in one dimension, without their points")
            return estimate
    raise ShapeError(
        "an estimate must be a function's values at np.linspace(0, 1, m), for some m >= 2, or its Legendre "
        f"coefficients on equal pieces, of shape (pieces, terms) with at most {MOST_TERMS} terms; "
        f"this one is {estimate.dtype} of shape {estimate.shape[1:]}"
    )


def squared_error(estimate: ArrayLike, target: np.ndarray) -> np.ndarray:
    """The integral over [0, 1] of the squared error, exact to rounding.

    An estimate is a vector of values at `np.linspace(0, 1, m)`, for any m >= 2, joined by straight lines. Or
    it is Legendre coefficients on equal pieces, of shape (pieces, terms): a histogram is `heights[:, None]`.
    """
    estimate = as_pieces(estimate)
    # Without its level, a nearly flat target keeps its digits in the difference of squares.
    level, detail = target[0, :, 0].mean(), target.astype(float)
    detail[..., 0] -= level
    nearest = onto_equal_pieces(target.shape[1:], estimate.shape[1:])(detail)
    unreachable = np.maximum(energy(detail) - energy(nearest), 0)
    nearest[..., 0] += level
    return energy(estimate - nearest) + unreachable


LOSSES = {"squared_error": Loss(squared_error, r"$\mathbb{E}\int(\hat f-f)^2$")}
