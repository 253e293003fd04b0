"""Paninski's laws, and draws from them. A truth is a sign for each pair of symbols, or all 0 if uniform.

Drawing from the law whose signs are all +1, then swapping the pairs whose sign is -1, is exact and needs only
one set of tables.
"""

import numpy as np

from sim import kernels
from sim.model import Draw, Sampler
from sim.problems.distribution_learning import raw_width, summarise, summary_width


def null_hypothesis(K: int) -> np.ndarray:
    """The uniform law, written as a sign of 0 for each pair of symbols."""
    return np.zeros(K // 2, np.int8)


def alternative(rng: np.random.Generator, size: int, K: int) -> np.ndarray:
    """Paninski's prior: each pair of symbols has (1 ± 2ε)/K and (1 ∓ 2ε)/K, with independent signs.

    For odd K the last symbol keeps 1/K, and the pairs move a little further, so that the TV is still ε.
    """
    count = size * (K // 2)
    bits = np.unpackbits(rng.bit_generator.random_raw(count // 64 + 1).view(np.uint8), count=count)
    return 2 * bits.view(np.int8).reshape(size, K // 2) - 1


def tilt(K: int, eps: float) -> float:
    """How far each paired probability moves, as a share of 1/K."""
    return min(eps * K / (K // 2), 1.0)


def too_far(K: int, eps: float) -> str | None:
    if eps <= (K // 2) / K * (1 + 1e-12):
        return None
    return f"eps = {eps:g} is above {(K // 2) / K:.6g}, the furthest that pairs of {K} symbols can move"


def not_a_hypothesis(theta: np.ndarray) -> str | None:
    if not theta.any() or (np.abs(theta) == 1).all():
        return None
    return "a truth is a sign, +1 or -1, for each pair of symbols, or always all 0 for the uniform law"


def draw_counts(rng: np.random.Generator, size: int, theta: np.ndarray, K: int, n: int, eps: float) -> Draw:
    """How often each symbol is seen, which is multinomial."""
    from sim.problems.uniformity_test import loops

    counts = kernels.draws.multinomial(rng, size, n, _unswapped(theta, K, eps))
    if theta[0, 0]:
        loops.swap_counts(counts, _signs(theta))
    return Draw(counts, theta[:1, 0] != 0)


def draw_symbols(rng: np.random.Generator, size: int, theta: np.ndarray, K: int, n: int, eps: float) -> Draw:
    """All n symbols."""
    from sim.problems.uniformity_test import loops

    symbols = kernels.draws.categorical(rng, size, n, _unswapped(theta, K, eps))
    if theta[0, 0]:
        loops.swap_symbols(symbols, _signs(theta))
    return Draw(symbols, theta[:1, 0] != 0)


def _unswapped(theta: np.ndarray, K: int, eps: float) -> np.ndarray:
    law = np.full((1, K), 1 / K)
    if theta[0, 0]:
        law[0, : K - 1 : 2] *= 1 + tilt(K, eps)
        law[0, 1::2] *= 1 - tilt(K, eps)
    return law


def _signs(theta: np.ndarray) -> np.ndarray:
    return kernels.arrays.frozen(theta.astype(np.int8, copy=False), np.int8)


SAMPLERS = (Sampler(draw_counts, summary_width), Sampler(draw_symbols, raw_width, "raw", "raw", summarise))
