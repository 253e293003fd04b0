"""Estimate a mean, knowing only that the variance is at most 1."""

import numpy as np
from scipy import special

import sim


@sim.problem(batched=True)
def sample(rng, size, n, tails):
    """The mean of a law with variance 1."""
    shape = (size, n)
    if tails == "normal":
        x = rng.standard_normal(shape)
    elif tails == "student":
        x = rng.standard_t(3, shape) / np.sqrt(3)
    elif tails == "outliers":
        # Nine tenths of the variance lie in a jump that about 1.5% of the samples contain.
        chance = 0.015 / n
        jumps = (rng.random(shape) < chance) - chance
        x = np.sqrt(0.1) * rng.standard_normal(shape) + np.sqrt(0.9 / (chance * (1 - chance))) * jumps
    else:
        raise ValueError(f"unknown tails: {tails}")
    return x, np.zeros(size)


@sim.estimator(batched=True)
def mean(x):
    return x.mean(axis=1)


@sim.estimator(batched=True)
def median_of_means(x, blocks):
    return np.median([block.mean(axis=1) for block in np.array_split(x, blocks, axis=1)], axis=0)


def guarantee(n, blocks):
    """For any law with variance 1, the median of means is this close with probability 0.99.

    By Chebyshev's inequality, the mean of m observations misses by 1/sqrt(m p) with probability at most p.
    The median misses only if half the blocks do, and p is chosen to give that a probability of 0.01.
    """
    half = (blocks + 1) // 2
    p = special.betaincinv(half, blocks - half + 1, 0.01)
    return 1 / np.sqrt(n // blocks * p)
