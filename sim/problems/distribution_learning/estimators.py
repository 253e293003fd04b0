"""Estimators of a law from its counts."""

import math

import numpy as np

from sim import kernels
from sim.model import Estimator


def empirical(data: np.ndarray, n: int) -> np.ndarray:
    """The relative frequencies N_i / n."""
    return add_constant(data, n, 0.0)


def add_constant(data: np.ndarray, n: int, beta: float) -> np.ndarray:
    """(N_i + beta) / (n + K beta): Laplace's rule at beta = 1, and Krichevsky-Trofimov's at 1/2."""
    from sim.problems.distribution_learning import loops

    counts = kernels.arrays.frozen(data, np.int64)
    return loops.shares(counts.ravel(), float(beta), float(n + data.shape[1] * beta)).reshape(data.shape)


def minimax_l2(data: np.ndarray, n: int) -> np.ndarray:
    """(N_i + √n/K) / (n + √n), which is exactly minimax in squared error (Trybuła)."""
    return add_constant(data, n, math.sqrt(n) / data.shape[1])


def braess_sauer(data: np.ndarray) -> np.ndarray:
    """Add 1/2 to a count of 0, 1 to a count of 1 and 3/4 to any other, then normalise.

    It is asymptotically minimax in KL divergence (Braess and Sauer).
    """
    weights = np.array([0.5, 1.0, 0.75]).take(data, mode="clip")
    weights += data
    weights /= np.einsum("ij->i", weights)[:, None]
    return weights


def _infinite_kl(loss: str, truth: str, K: int, a: float, p: tuple[float, ...] | None = None) -> str | None:
    one_pair = truth == "two_point" or (truth in ("codeword", "hypercube") and K < 4)
    one_symbol = truth == "point_mass" or (truth == "given" and np.count_nonzero(p or ()) == 1)
    if loss != "kl" or one_symbol or (one_pair and a == 1):
        return None
    return "the true risk is infinite, because a symbol can go unseen, even if no replicate shows it"


ESTIMATORS = {
    "empirical": Estimator(empirical, "Empirical", caveat=_infinite_kl),
    "add_constant": Estimator(add_constant, "Add-constant"),
    "minimax_l2": Estimator(minimax_l2, r"Minimax $\ell_2$"),
    "braess_sauer": Estimator(braess_sauer, "Braess-Sauer"),
}
