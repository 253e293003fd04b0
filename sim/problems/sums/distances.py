"""The relative entropy D and the relative Fisher information J between a standardised sum and the normal.

With H its entropy and I its Fisher information, D = log(2πe)/2 - H and J = I - 1.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from sim.model import Absent, Value
from sim.problems.sums import densities, fourier
from sim.problems.sums.laws import Law

TOLERANCE = 1e-7  # relative
# A sum of m uniforms or exponentials starts like x^(m - 1), which a Fourier series resolves from here on.
_SMOOTH_FROM = 7


class Distances(NamedTuple):
    """Each value's working has its method and the estimate of its absolute error."""

    entropy: Value | Absent
    fisher: Value | Absent


def distances(law: Law, counts: Iterable[tuple[float, int]]) -> Distances:
    """For a sum of independent copies of the law, given as pairs of a variance and how many have it."""
    pairs = sorted(counts)
    return _distances(law, tuple((variance / pairs[-1][0], count) for variance, count in pairs))


@lru_cache(maxsize=4096)
def _distances(law: Law, counts: tuple[tuple[float, int], ...]) -> Distances:
    if law.rest == 0:
        return _closed(0.0, 0.0)
    total = math.fsum(variance * count for variance, count in counts) * law.copies
    terms = [(law.rest * variance / total, count * law.copies) for variance, count in counts]
    copies = math.fsum(count for _, count in terms)
    if law.normal == 0:
        if law.base == "exponential" and len(terms) == 1:
            return _closed(_gamma_relative_entropy(copies), 2 / (copies - 2) if copies > 2 else math.inf)
        if law.base == "laplace" and copies == 1:
            return _closed(densities.NORMAL_ENTROPY - 1 - math.log(2) / 2, 1.0)
        if law.base in ("uniform", "exponential") and copies < _SMOOTH_FROM:
            levels = densities.uniforms(terms) if law.base == "uniform" else densities.gammas(terms)
            found = _settled(levels, "quadrature of the exact density")
            # At the edge of the support, f'²/f is of order x^(copies - 3).
            return found if copies > 2 else found._replace(fisher=_closed(0.0, math.inf).fisher)
    return _settled(fourier.levels(law.base, terms, law.normal), "Fourier inversion")


def _closed(*values: float) -> Distances:
    return Distances(*(Value(value, {"method": "closed form", "error": 0.0}) for value in values))


def _settled(levels: Iterable[tuple[np.ndarray, np.ndarray]], method: str) -> Distances:
    """Halve the step until the change, plus the error that a level itself reports, is within tolerance."""
    reason = f"{method} does not reach a relative error of {TOLERANCE:g} for this sum"
    found: list[Value | Absent] = [Absent(reason)] * 2
    before = np.full(2, np.nan)
    for values, doubts in levels:
        errors = np.abs(values - before) + doubts
        for index in np.flatnonzero(errors <= TOLERANCE * values):
            found[index] = Value(float(values[index]), {"method": method, "error": float(errors[index])})
        if all(isinstance(each, Value) for each in found):
            break
        before = values
    return Distances(*found)


def _gamma_relative_entropy(k: float) -> float:
    if k > 100:  # the closed form cancels, and its expansion is right to 1e-12
        return (1 / 3 + (1 / 12 + (1 / 90 - (1 / 120 + 1 / (210 * k)) / k) / k) / k) / k
    entropy = k + math.lgamma(k) + (1 - k) * float(scipy.special.digamma(k))
    return densities.NORMAL_ENTROPY + math.log(k) / 2 - entropy
