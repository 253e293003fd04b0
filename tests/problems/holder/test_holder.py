import math

import numpy as np
import pytest
from numpy.polynomial import Legendre

from sim.errors import ShapeError
from sim.problems.holder import pieces, shapes, smoothers
from sim.problems.holder.smoothers import Cells

FINE = (np.arange(210_000) + 0.5) / 210_000


def evaluate(function, x, derivative=0):
    """By NumPy's polynomial class, piece by piece."""
    count, out = len(function), np.empty(len(x))
    piece = np.minimum((x * count).astype(int), count - 1)
    for k, terms in enumerate(function):
        out[piece == k] = Legendre(terms, domain=[k / count, (k + 1) / count]).deriv(derivative)(
            x[piece == k]
        )
    return out


@pytest.mark.parametrize(("ours", "theirs"), [((7, 1), (30, 3)), ((5, 6), (3, 2)), ((1, 9), (1, 4))])
def test_the_loss_is_the_integral(ours, theirs):
    rng = np.random.default_rng(0)
    estimate, target = rng.normal(size=ours), rng.normal(size=theirs)
    riemann = np.mean((evaluate(estimate, FINE) - evaluate(target, FINE)) ** 2)
    assert pieces.squared_error(estimate[None], target[None])[0] == pytest.approx(riemann, rel=1e-7)


def test_a_faint_bump_keeps_its_digits_beside_a_constant():
    target = shapes.bumps(np.array([[1e-8, -1e-8]]), 1)
    target[..., 0] += 1
    assert pieces.squared_error(np.ones((1, 3, 1)), target)[0] == pytest.approx(1e-16 / 3, rel=1e-6, abs=0)


def test_values_are_joined_by_straight_lines():
    rng = np.random.default_rng(0)
    heights, target = rng.normal(size=8), rng.normal(size=(3, 3))
    riemann = np.mean((np.interp(FINE, np.linspace(0, 1, 8), heights) - evaluate(target, FINE)) ** 2)
    assert pieces.squared_error(heights[None], target[None])[0] == pytest.approx(riemann, rel=1e-7)


@pytest.mark.parametrize("shape", [(4,), (4, 1), (4, 0), (4, 1, 500), (4, 2, 2, 2)])
def test_an_estimate_that_is_no_function_is_refused(shape):
    with pytest.raises(ShapeError, match="linspace"):
        pieces.squared_error(np.zeros(shape), np.ones((1, 1, 2)))


@pytest.mark.parametrize("s", [0.25, 0.6, 1, 1.3, 2, 2.5, 3, 4.7, 6])
def test_bumps_lie_in_the_class_and_nearly_fill_it(s):
    k, L = math.ceil(s), 3
    heights = np.array([[1, -1, -1, 1]]) * shapes.bump_height(4, s, L)
    x = np.linspace(0, 1, 4 * (k + 1) * 12 + 1)
    slope = evaluate(shapes.bumps(heights, s)[0], x, k - 1)
    i, j = np.triu_indices(len(x), 1)
    constant = (np.abs(slope[i] - slope[j]) / (x[j] - x[i]) ** (s - k + 1)).max()
    assert 0.7 * L < constant <= L * (1 + 1e-8)
    assert shapes.too_rough(shapes.bumps(heights, s), s, L) is None
    assert "outside" in shapes.too_rough(shapes.bumps(3 * heights, s), s, L)


@pytest.mark.parametrize(("points", "cells"), [(11, 11), (100, 7), (1003, 64), (5, 2)])
def test_cell_means_are_means_over_the_design(points, cells):
    function = np.random.default_rng(0).normal(size=(9, 7))
    direct = evaluate(function, (np.arange(points) + 0.5) / points)
    cuts = Cells(cells, points).cuts.astype(int)
    expected = np.add.reduceat(direct, cuts[:-1]) / np.diff(cuts)
    assert Cells(cells, points).means(function[None])[0] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("degree", range(6))
@pytest.mark.parametrize("points", [None, 61, 1009])
def test_fits_reproduce_polynomials_up_to_the_ends(degree, points):
    polynomial = np.random.default_rng(0).normal(size=(1, 1, degree + 1))
    n = points or 1000
    for smoother in (
        smoothers.local_polynomial(n, points, 0.23, degree),
        smoothers.piecewise_polynomial(n, points, 3, degree),
    ):
        estimate = smoother(smoother.cells.means(polynomial))
        assert evaluate(estimate[0], FINE[::999]) == pytest.approx(
            evaluate(polynomial[0], FINE[::999]), abs=1e-7
        )


@pytest.mark.parametrize("degree", [0, 1, 3])
def test_binning_and_interpolation_barely_change_the_textbook_local_polynomial(degree):
    n, h, sigma = 1200, 0.13, 0.3
    design, x = (np.arange(n) + 0.5) / n, (np.arange(500) + 0.5) / 500
    truth = shapes.bumps(np.array([[0.1, -0.1, 0.1, 0.1, -0.1]]), degree + 1)[0]
    t = (design - x[:, None]) / h
    powers = t[:, None] ** np.arange(degree + 1)[:, None]
    weighted = powers * np.maximum(1 - t**2, 0)[:, None]
    weights = np.linalg.solve(weighted @ powers.swapaxes(1, 2), weighted)[:, 0]
    bias = weights @ evaluate(truth, design) - evaluate(truth, x)
    textbook = np.mean(bias**2 + sigma**2 * (weights**2).sum(axis=1))

    smoother = smoothers.local_polynomial(n, n, h, degree)
    cells = smoother.cells
    ours = smoother.risk(truth, cells.means(truth[None])[0], sigma**2 / np.diff(cells.cuts))
    assert ours == pytest.approx(textbook, rel=0.01)


def test_unbinned_cosine_series_is_the_textbook_one():
    n, cutoff = 40, 9
    y, design = np.random.default_rng(0).normal(size=n), (np.arange(n) + 0.5) / n
    terms = [y.mean()] + [2 * np.mean(y * np.cos(np.pi * j * design)) for j in range(1, cutoff)]
    expected = np.cos(np.pi * FINE[::999, None] * np.arange(cutoff)) @ terms
    estimate = smoothers.cosine_series(n, cutoff)(y[None])
    assert evaluate(estimate[0], FINE[::999]) == pytest.approx(expected, abs=1e-4)
    assert pieces.energy(estimate)[0] == pytest.approx(terms[0] ** 2 + np.sum(np.square(terms[1:])) / 2, 1e-6)
