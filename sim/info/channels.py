"""Finite channels: `channel[x, y]` is the probability of output y given input x."""

import warnings
from typing import Literal, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sim.errors import UsageError, unknown
from sim.info.divergences import Pair, total_variation
from sim.info.inputs import Unit, as_rows, in_unit


class Capacity(NamedTuple):
    """`lower` <= capacity <= `upper`, and the law of the input that attains `lower`."""

    lower: float
    upper: float
    input: np.ndarray


def capacity(
    channel: ArrayLike, unit: Unit = "nats", tolerance: float = 1e-9, max_iterations: int = 100_000
) -> Capacity:
    """The capacity by Blahut-Arimoto, bracketed to `tolerance` (with a warning if the iterations run out).

    Any input law's mutual information lies below the capacity, and the largest KL from a row to its output
    law lies above.
    """
    rows = as_rows(channel, "the channel")
    entropies = scipy.special.entr(rows).sum(axis=1)

    def assess(log_input: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        law = scipy.special.softmax(log_input)
        return law, -entropies - rows @ np.log(np.maximum(law @ rows, np.finfo(float).tiny))

    log_input, stride = np.zeros(len(rows)), 1.0
    law, gains = assess(log_input)
    for _ in range(max_iterations):
        if in_unit(gains.max() - law @ gains, unit) <= tolerance:
            break
        # Blahut-Arimoto's stride is 1. A longer one is kept while it does not overshoot along its line.
        direction = gains - gains.max()
        trial = np.maximum(log_input - log_input.max() + stride * direction, -600)
        new_law, new_gains = assess(trial)
        if (
            stride == 1
            or new_law @ ((new_gains - new_law @ new_gains) * (direction - new_law @ direction)) > 0
        ):
            log_input, law, gains, stride = trial, new_law, new_gains, min(2 * stride, 1e12)
        else:
            stride = max(stride / 4, 1.0)
    else:
        warnings.warn("the capacity's bracket is valid, but wider than the tolerance", stacklevel=2)
    lower = max(float(law @ gains), 0.0)
    return Capacity(in_unit(lower, unit), in_unit(max(float(gains.max()), lower), unit), law)


def privacy_level(channel: ArrayLike) -> float:
    """The smallest alpha with channel[x, y] <= exp(alpha) channel[x', y] throughout: its local privacy."""
    rows = as_rows(channel, "the channel")
    return float(Pair.of_masses(rows.max(axis=0), rows.min(axis=0)).log_ratio.max())


def contraction_coefficient(channel: ArrayLike, divergence: Literal["tv", "kl"] = "tv") -> float:
    """The least eta with D(p channel || q channel) <= eta D(p || q) for all input laws p and q.

    For "tv" it is Dobrushin's coefficient, the largest TV between rows, which bounds every other
    f-divergence's. For "kl" it is attained on two inputs (Ordentlich and Polyanskiy).
    """
    rows = as_rows(channel, "the channel")
    measures = {"tv": total_variation, "kl": _binary_kl_contraction}
    if divergence not in measures:
        raise UsageError(unknown("divergence", divergence, measures))
    return max(float(measures[divergence](row, rows[i:]).max()) for i, row in enumerate(rows))


def _binary_kl_contraction(p: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The supremum over b of b (1 - b) sum (p - q)^2 / (b p + (1 - b) q), which is concave in b."""
    squares = (p - others) ** 2
    low, width = np.zeros((len(others), 1)), 1.0
    for _ in range(48):
        width /= 2
        b = low + width
        mixture = np.maximum(b * p + (1 - b) * others, 1e-150)
        slope = (squares * ((1 - b) ** 2 * others - b**2 * p) / mixture**2).sum(axis=1, keepdims=True)
        low = np.where(slope > 0, b, low)
    return (b * (1 - b) * squares / mixture).sum(axis=1)
