"""The problems of counts, bits and tails."""

import math

import numpy as np
import scipy

from benchmarks.family_baselines.gaussian import squares


def uniformity_test(truth, K, n, eps):
    """The collision test, whose error does not depend on the signs of Paninski's law."""
    far = truth == "alternative"
    law = (1 + 2 * eps * far * (-1) ** np.arange(K)) / K

    def simulate(rng, size):
        pairs = squares(rng.multinomial(n, law, size)) - n
        return [(pairs > n * (n - 1) * (1 + 2 * eps**2) / K * (1 + 1e-12)) != far]

    return K, simulate


def redundancy(truth, K, n):
    savings = scipy.special.gammaln(np.arange(n + 1) + 0.5) - math.lgamma(0.5)
    longest = math.lgamma(n + K / 2) - math.lgamma(K / 2) - n * math.log(K)

    def simulate(rng, size):
        return [longest - np.einsum("ij->i", savings.take(rng.multinomial(n, np.full(K, 1 / K), size)))]

    return K, simulate


def private_distribution(truth, K, n, alpha):
    """Randomised response and unary encoding, at the uniform law."""
    uniform, noise = np.full(K, 1 / K), 1 / (math.exp(alpha) + 1)
    gap = math.expm1(alpha) / (math.expm1(alpha) + K)

    def simulate(rng, size):
        responses = squares(rng.multinomial(n, uniform, size) - n / K) / (n * gap) ** 2
        holders = rng.multinomial(n, uniform, size)
        bits = rng.binomial(holders, 0.5) + rng.binomial(n - holders, noise)
        return [responses, squares(bits - n * (noise + (0.5 - noise) / K)) / (n * (0.5 - noise)) ** 2]

    return K, simulate


def private_mean(truth, n, alpha):
    """Laplace noise and one bit, at a fair coin."""

    def simulate(rng, size):
        noise = np.sqrt(rng.standard_gamma(n, size) * (8 / alpha**2)) * rng.standard_normal(size)
        data, bits = 2 * rng.binomial(n, 0.5, (2, size)) - n
        return [((data + noise) / n) ** 2, (bits / (n * math.tanh(alpha / 2))) ** 2]

    return 2, simulate


def private_mean_raw(truth, n, alpha, mu):
    """One bit, from each of n people."""
    signal = math.tanh(alpha / 2)

    def simulate(rng, size):
        ones = np.einsum("ij->i", rng.random((size, n), np.float32) < (1 + signal * mu) / 2, dtype=np.int32)
        return [((2 * ones / n - 1) / signal - mu) ** 2]

    return n, simulate


def channel_coding(truth, f, length, repeats):
    """The bit errors of two linear codes of block length 7, for which it is enough to decode the noise."""
    blocks = length // 7

    def flips(rng, size):
        return (rng.random((7, blocks, size), np.float32) < f).view(np.uint8)

    def simulate(rng, size):
        outvoted = flips(rng, size).sum(axis=0, dtype=np.uint8) > 3
        r1, r2, r3, r4, r5, r6, r7 = flips(rng, size)
        z1, z2, z3 = r1 ^ r2 ^ r3 ^ r5, r2 ^ r3 ^ r4 ^ r6, r1 ^ r3 ^ r4 ^ r7
        wrong = (r1 ^ z1 & ~z2 & z3) + (r2 ^ z1 & z2 & ~z3) + (r3 ^ z1 & z2 & z3) + (r4 ^ ~z1 & z2 & z3)
        return [
            outvoted.sum(axis=0, dtype=np.uint16) / blocks,
            wrong.sum(axis=0, dtype=np.uint16) / (4 * blocks),
        ]

    return length // 2, simulate


def large_deviations(truth, n, x, law=None, flip=None):
    """The sum is drawn under the tilt t that moves its mean to nx."""
    if flip:
        return _two_states(n, x, flip)
    t, log_mgf, draw = {
        "normal": (x, x * x / 2, lambda rng, size: rng.normal(n * x, math.sqrt(n), size)),
        "exponential": (1 - 1 / x, math.log(x), lambda rng, size: rng.gamma(n, x, size)),
        "poisson": (math.log(x), x - 1, lambda rng, size: rng.poisson(n * x, size)),
    }[law]

    def simulate(rng, size):
        sums = draw(rng, size)
        return [np.exp(n * log_mgf - t * sums) * (sums >= n * x - 1e-9)]

    return 2, simulate


def _two_states(n, x, flip):
    """Step by step, with the transitions tilted by their leading eigenvector."""
    t = 2 * math.asinh(flip / (1 - flip) * (x - 0.5) / math.sqrt(x * (1 - x)))
    tilted = np.array([[1 - flip, flip], [flip, 1 - flip]]) * [1, math.exp(t)]
    roots, vectors = np.linalg.eig(tilted)
    root, vector = roots.max(), np.abs(vectors[:, roots.argmax()])
    low, high = np.float32(tilted[:, 1] * vector[1] / (root * vector))

    def simulate(rng, size):
        first = state = rng.random(size) < 0.5
        later = np.zeros(size, np.int16)
        for _ in range(n - 1):
            u = rng.random(size, np.float32)
            state = (u < low) | (state & (u < high))
            later += state
        ends = (vector[1] / vector[0]) ** (first.astype(int) - state)
        return [np.exp((n - 1) * math.log(root) - t * later) * ends * (later + first >= n * x - 1e-9)]

    return 4, simulate
