"""The problems of estimating a function or a sequence. On [0, 1], the truth is a ramp of slope 1."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.family_baselines.gaussian import squares


def sobolev_sequence(truth, n, smoothness, terms, cutoff, frequency):
    """Only the coordinates below the cutoff need be drawn; `frequency` is among them."""
    theta = np.zeros(cutoff)
    theta[frequency - 1] = frequency**-smoothness
    weights = 1 - (np.arange(1, cutoff + 1) / cutoff) ** smoothness

    def simulate(rng, size):
        errors = rng.standard_normal((size, cutoff))
        projection = squares(errors) / n
        errors *= weights / math.sqrt(n)
        errors += (weights - 1) * theta
        return [squares(errors), projection]

    return cutoff, simulate


def _local_linear(bandwidth):
    """The cells' midpoints, and the loss of a local linear fit to their means, by Gauss's rule."""
    pieces = round(1 / bandwidth)
    middles = (np.arange(16 * pieces) + 0.5) / (16 * pieces)
    nodes, masses = np.polynomial.legendre.leggauss(7)
    x = (np.arange(pieces)[:, None] + (nodes + 1) / 2) / pieces
    t = (sliding_window_view(np.pad(middles, 16, constant_values=9), 48)[::16, None] - x[..., None]) * pieces
    kernel = np.maximum(1 - t**2, 0)
    s0, s1, s2 = ((kernel * t**k).sum(axis=2, keepdims=True) for k in range(3))
    scales = np.sqrt(masses / (2 * pieces))[:, None]
    weights = kernel * (s2 - s1 * t) / (s0 * s2 - s1**2) * scales

    def loss(means):
        padded = np.zeros((len(means) + 32, means.shape[1]))
        padded[16:-16] = means
        errors = weights @ sliding_window_view(padded, 48, axis=0)[::16].swapaxes(1, 2)
        errors -= (x - 0.5)[..., None] * scales
        return np.einsum("pkr,pkr->r", errors, errors)

    return middles, loss


def regression(truth, n, smoothness, bandwidth):
    middles, loss = _local_linear(bandwidth)

    def simulate(rng, size):
        means = rng.standard_normal((middles.size, size))
        means *= math.sqrt(middles.size / n)
        means += middles[:, None] - 0.5
        return [loss(means)]

    return middles.size, simulate


def density(truth, n, smoothness, bandwidth):
    middles, loss = _local_linear(bandwidth)

    def simulate(rng, size):
        return [loss(rng.multinomial(n, (middles + 0.5) / middles.size, size).T * (middles.size / n) - 1)]

    return middles.size, simulate


def density_raw(truth, n, smoothness, bins):
    """The histogram of draws made by inversion."""
    heights = 0.5 + (np.arange(bins) + 0.5) / bins

    def simulate(rng, size):
        x = rng.random((size, n))
        x *= 2 * bins**2
        x += bins**2 / 4
        np.sqrt(x, out=x)
        x += bins * (np.arange(size)[:, None] - 0.5)
        counts = np.bincount(x.astype(np.intp).ravel(), minlength=size * bins).reshape(size, bins)
        return [squares(counts * (bins / n) - heights) / bins + 1 / (12 * bins**2)]

    return n, simulate
