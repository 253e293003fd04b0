"""Estimators of θ from the sample mean y, and their risks. Here v = σ²/n."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sim import kernels
from sim.model import ANY_POINT, Absent, Curve, Estimator
from sim.problems.normal_means import risks
from sim.problems.sobolev_sequence import ellipsoid


def pinsker(
    data: np.ndarray, n: int, smoothness: float, Q: float, sigma: float, cutoff: float | None = None
) -> np.ndarray:
    """(1 - (j/c)^s)_+ y_j. The default `cutoff` c makes it the best linear rule on the ellipsoid."""
    cutoff = _pinsker_cutoff(n, smoothness, Q, sigma, cutoff)
    head = data[:, : math.ceil(cutoff)]
    return head * ellipsoid.pinsker_weights(head.shape[1], smoothness, cutoff)


def projection(
    data: np.ndarray, n: int, smoothness: float, Q: float, sigma: float, cutoff: float | None = None
) -> np.ndarray:
    """y_j up to j = `cutoff`, then 0. The default has the least worst-case risk."""
    kept = _kept(n, smoothness, Q, sigma, cutoff)
    return data[:, :kept] if kept else np.zeros((len(data), 1))


def block_james_stein(data: np.ndarray, n: int, sigma: float) -> np.ndarray:
    """Positive-part James-Stein in each of the weakly geometric blocks of Cavalier and Tsybakov.

    With T = max(3, log(√n/σ)), block k has about T (1 + 1/T)^k coordinates. It reads neither s nor Q; set
    `terms` if the number of coordinates that it is shown should not depend on them either.
    """
    from sim.problems.sobolev_sequence import loops

    return loops.shrink_blocks(kernels.arrays.frozen(data), blocks(data.shape[1], sigma**2 / n), sigma**2 / n)


@lru_cache(maxsize=256)
def blocks(terms: int, v: float) -> np.ndarray:
    """The edges of the blocks. The last takes in a remainder of under three coordinates."""
    first = max(3, -math.log(v) / 2)
    cuts, length = [0], float(math.ceil(first))
    while cuts[-1] + math.floor(length) <= terms - 3:
        cuts.append(cuts[-1] + math.floor(length))
        length *= 1 + 1 / first
    return np.array([*cuts, terms])


def _pinsker_cutoff(n: int, smoothness: float, Q: float, sigma: float, cutoff: float | None) -> float:
    return cutoff or ellipsoid.pinsker_cutoff(sigma**2 / n, smoothness, Q)


def _kept(n: int, smoothness: float, Q: float, sigma: float, cutoff: float | None) -> int:
    return ellipsoid.projection_cutoff(sigma**2 / n, smoothness, Q) if cutoff is None else math.floor(cutoff)


def _unseen(last: int, terms: int) -> str | None:
    return "its cutoff is beyond the simulated coordinates: raise `terms`" if last > terms else None


def _pinsker_unseen(
    n: int, smoothness: float, Q: float, sigma: float, terms: int | None = None, cutoff: float | None = None
) -> str | None:
    last = math.ceil(_pinsker_cutoff(n, smoothness, Q, sigma, cutoff)) - 1
    return _unseen(last, ellipsoid.observed(n, smoothness, Q, sigma, terms))


def _projection_unseen(
    n: int, smoothness: float, Q: float, sigma: float, terms: int | None = None, cutoff: float | None = None
) -> str | None:
    return _unseen(_kept(n, smoothness, Q, sigma, cutoff), ellipsoid.observed(n, smoothness, Q, sigma, terms))


def linear_risk(
    theta: np.ndarray,
    estimator: str,
    n: int,
    smoothness: float,
    Q: float,
    sigma: float,
    cutoff: float | None = None,
) -> float | Absent:
    """The risk of weights w is Σ (1 - w_j)² θ_j² + v w_j², the tail included."""
    rule, unseen = (pinsker, _pinsker_unseen) if estimator == "pinsker" else (projection, _projection_unseen)
    if reason := unseen(n, smoothness, Q, sigma, len(theta) - 1, cutoff):
        return Absent(reason)
    (weights,) = rule(np.ones((1, len(theta) - 1)), n, smoothness, Q, sigma, cutoff)
    weights = np.pad(weights, (0, len(theta) - len(weights)))
    return float(np.sum(((1 - weights) * theta) ** 2) + sigma**2 / n * weights @ weights)


def block_risk(theta: np.ndarray, n: int, sigma: float) -> float:
    """The sum of the blocks' positive-part James-Stein risks, plus the squared length of the tail."""
    return float(theta[-1]) ** 2 + sum(
        _one_block(int(stop - start), n, sigma, float(np.linalg.norm(theta[start:stop])))
        for start, stop in pairwise(blocks(len(theta) - 1, sigma**2 / n))
    )


def _one_block(length: int, n: int, sigma: float, norm: float) -> float:
    risk = risks.james_stein_plus("flat", length, n, sigma, math.inf, norm)
    assert not isinstance(risk, Absent)
    return risk


def pinsker_worst_case(
    n: int, smoothness: float, Q: float, sigma: float, cutoff: float | None = None
) -> float:
    """The worst case is v Σ w_j² + Q max(c, 1)^(-2s). At the default c, this is the linear minimax risk."""
    cutoff = _pinsker_cutoff(n, smoothness, Q, sigma, cutoff)
    return ellipsoid.pinsker_worst_case(sigma**2 / n, smoothness, Q, cutoff)


def projection_worst_case(
    n: int, smoothness: float, Q: float, sigma: float, cutoff: float | None = None
) -> float:
    """The worst case of keeping N terms is Nv + Q (N + 1)^(-2s)."""
    return ellipsoid.projection_worst_case(
        sigma**2 / n, smoothness, Q, _kept(n, smoothness, Q, sigma, cutoff)
    )


ESTIMATORS = {
    "pinsker": Estimator(pinsker, "Pinsker", requires=_pinsker_unseen),
    "projection": Estimator(projection, "Projection", requires=_projection_unseen),
    "block_james_stein": Estimator(block_james_stein, "Block James–Stein"),
}
_LOSSES = ("squared_error",)
CURVES = (
    Curve("exact", "exact", linear_risk, _LOSSES, "Exact", ("pinsker", "projection"), ANY_POINT),
    Curve("exact", "exact", block_risk, _LOSSES, "Exact", ("block_james_stein",), ANY_POINT),
    Curve("upper", "upper", pinsker_worst_case, _LOSSES, "Worst case", ("pinsker",)),
    Curve("upper", "upper", projection_worst_case, _LOSSES, "Worst case", ("projection",)),
)
