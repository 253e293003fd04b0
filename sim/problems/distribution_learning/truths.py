"""Laws on K symbols and priors over them, for any family whose truth is such a law."""

import numpy as np

from sim import kernels
from sim.model import Parameter, Truth, Use
from sim.problems.signs import random_signs

PARAMETERS = {
    "K": Parameter("the number of symbols", "K", "whole", at_least=2),
    "exponent": Parameter("the power in zipf", "s", default=1.0, at_least=0, hidden=True),
    "concentration": Parameter(
        "each parameter of dirichlet", "b", default=1.0, above=0, at_most=1e50, hidden=True
    ),
    "a": Parameter(
        "how far codeword, hypercube and two_point move each probability, as a share of it",
        "a",
        default=0.5,
        at_least=0,
        at_most=1,
        hidden=True,
    ),
    "p": Parameter("the K probabilities of given", "p", "probabilities", hidden=True),
}


def uniform(K: int) -> np.ndarray:
    """Every symbol has probability 1/K."""
    return np.full(K, 1 / K)


def zipf(K: int, exponent: float) -> np.ndarray:
    """The i-th symbol has probability proportional to 1 / i^exponent."""
    weights = np.arange(1.0, K + 1) ** -exponent
    return weights / weights.sum()


def point_mass(K: int) -> np.ndarray:
    """The first symbol has probability 1."""
    return np.eye(1, K)[0]


def given(p: tuple[float, ...]) -> np.ndarray:
    """The law p."""
    return np.asarray(p, float) / np.sum(p)


def dirichlet(rng: np.random.Generator, size: int, K: int, concentration: float) -> np.ndarray:
    """A prior: the symmetric Dirichlet law."""
    return rng.dirichlet(np.full(K, float(concentration)), size)


def codeword(rng: np.random.Generator, size: int, K: int, a: float) -> np.ndarray:
    """Fano's prior: (1 + a)/K on a random half of the symbols, and (1 - a)/K on the others.

    For odd K, it is the prior for K - 1, and the last symbol has probability 0.
    """
    return _tilted(rng.permuted(np.tile([1.0, -1.0], (size, K // 2)), axis=1), K, a)


def hypercube(rng: np.random.Generator, size: int, K: int, a: float) -> np.ndarray:
    """Assouad's prior: each pair of symbols has (1 ± a)/K and (1 ∓ a)/K, with independent signs.

    For odd K, it is the prior for K - 1, and the last symbol has probability 0.
    """
    return _tilted(_opposite_pairs(rng, size, K // 2), K, a)


def two_point(rng: np.random.Generator, size: int, K: int, a: float) -> np.ndarray:
    """Le Cam's prior: the first two symbols have (1 ± a)/2 and (1 ∓ a)/2, with a random sign."""
    return _tilted(_opposite_pairs(rng, size, 1), K, a)


def _opposite_pairs(rng: np.random.Generator, size: int, pairs: int) -> np.ndarray:
    signs = random_signs(rng, size, pairs)
    return np.stack([signs, -signs], axis=2).reshape(size, 2 * pairs)


def _tilted(signs: np.ndarray, K: int, a: float) -> np.ndarray:
    size, used = signs.shape
    laws = np.zeros((size, K))
    laws[:, :used] = (1 + a * signs) / used
    return laws


def wrong_length(K: int, p: tuple[float, ...] | None = None) -> str | None:
    return None if p is None or len(p) == K else f"p has {len(p)} probabilities, but K = {K}"


def not_a_law(theta: np.ndarray) -> str | None:
    if kernels.arrays.are_laws(kernels.arrays.frozen(theta)):
        return None
    return "a law must be K probabilities that sum to 1"


HARD_CASES = (Use("uniform"), Use("zipf"), Use("point_mass"))


def chosen_by(swept: frozenset[str]) -> tuple[Use, ...]:
    """The truths whose own parameter is swept."""
    readers = {"exponent": "zipf", "concentration": "dirichlet", "a": "codeword", "p": "given"}
    return tuple(Use(truth) for parameter, truth in readers.items() if parameter in swept)


TRUTHS = {
    draw.__name__: Truth(draw)
    for draw in (uniform, zipf, point_mass, given, dirichlet, codeword, hypercube, two_point)
}
