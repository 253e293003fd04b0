"""Each mechanism with its unbiased estimator, (N_i/n - b)/(a - b), from the counts N of the reports."""

import numpy as np

from sim import kernels
from sim.model import Estimator
from sim.problems.private_distribution import channels, sampling


def _unbiased(counts: np.ndarray, n: int, chances: channels.Chances, project: bool) -> np.ndarray:
    from sim.problems.distribution_learning.loops import shares
    from sim.problems.private_distribution import loops

    flat = kernels.arrays.frozen(counts, np.int64).ravel()
    estimates = shares(flat, -n * chances.b, n * chances.gap).reshape(counts.shape)
    if project:
        loops.project(estimates)
    return estimates


def randomized_response(data: np.ndarray, K: int, n: int, alpha: float, project: bool) -> np.ndarray:
    """Report one symbol, the datum being e^α times as likely as each other (Warner).

    For α <= 1 its risk has order K²/(nα²), which is K times the best.
    """
    return _unbiased(data, n, channels.subsets(K, alpha, 1), project)


def unary_encoding(data: np.ndarray, K: int, n: int, alpha: float, project: bool) -> np.ndarray:
    """Report K independent bits: the datum's is set with chance 1/2, and each other with 1/(e^α + 1)."""
    return _unbiased(data, n, channels.unary(K, alpha), project)


def subset_selection(
    data: np.ndarray, K: int, n: int, alpha: float, project: bool, w: int | None = None
) -> np.ndarray:
    """Report w symbols, each set that holds the datum being e^α times as likely as each that does not.

    By default w is the best size, next to K/(e^α + 1), which is asymptotically minimax (Ye and Barg).
    """
    return _unbiased(data, n, channels.chances("subset_selection", K, alpha, w), project)


def _whole_alphabet(K: int, w: int | None = None) -> str | None:
    return "w must be below K" if w and w >= K else None


ESTIMATORS = {
    estimate.__name__: Estimator(
        estimate, label, samplers=sampling.samplers_of(estimate.__name__), requires=requires
    )
    for estimate, label, requires in (
        (randomized_response, "Randomised response", None),
        (unary_encoding, "Unary encoding", None),
        (subset_selection, "Subset selection", _whole_alphabet),
    )
}
