"""Lower bounds from rows of bumps with independent random signs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sim import bounds
from sim.model import Use, Value
from sim.problems.holder import shapes

# Near these lengths of one bump in noise units, each bound is largest for a given number of bumps.
ASSOUAD_SIGNAL, FANO_SIGNAL = 1.1, 0.7


class Hypercubes(NamedTuple):
    """What a family knows of M bumps of height A. The functions take arrays."""

    smoothness: float
    most: int
    tallest: Callable[[Any], Any]  # of M: the greatest height in the class
    signal: Callable[[Any, Any], Any]  # of M and A: one bump's length in noise units, in proportion to A
    error: Callable[[Any, Any], Any]  # of M and A: at most the error of any test of one sign
    information: Callable[[Any, Any], Any]  # of M and A: at least that between the signs and the data

    def assouad(self) -> Value:
        """Whatever the estimate of a sign, its squared errors against +1 and -1 average at least 1.

        So each sign costs 1 - TV, which is twice the error of the best test, times its share of the energy.
        """

        def risk(count: Any) -> Any:
            count = np.round(count)
            _, height, energy = self._lowered(count, ASSOUAD_SIGNAL)
            return bounds.assouad_risk(count, 2 * energy, self.error(count, height))

        count, value = bounds.maximise(risk, 1, self.most, log=True)
        return self._on_prior(value, round(count), ASSOUAD_SIGNAL, "assouad_prior")

    def fano(self, near: int) -> Value:
        """A guess is within Hamming distance d - 1 of at most 1/N of the corners, by Gilbert and Varshamov.

        So d or more signs are wrong with Fano's probability for N hypotheses. Counts from `near` are tried.
        """
        counts = np.unique(np.minimum(np.ceil(near * np.geomspace(1, 4, 20)), self.most))[:, None]
        distances = np.ceil(counts * np.linspace(0.02, 0.5, 20))
        _, height, energy = self._lowered(counts, FANO_SIGNAL)
        information = self.information(counts, height)
        errors = bounds.fano_error(bounds.log_hypercube_words(counts, distances), information)
        risks = distances * energy * errors
        row, column = np.unravel_index(risks.argmax(), risks.shape)
        working = {"distance": int(distances[row, column]), "information": float(information[row, 0])}
        return self._on_prior(risks.max(), int(counts[row, 0]), FANO_SIGNAL, "fano_prior", **working)

    def _lowered(self, count: Any, signal: float) -> tuple[Any, Any, Any]:
        """Bumps no stronger than `signal`: their share of the greatest height, their height and each ∫φ²."""
        tallest = self.tallest(count)
        share = np.minimum(signal / self.signal(count, tallest), 1)
        return share, share * tallest, (share * tallest) ** 2 * shapes.mean_square(self.smoothness) / count

    def _on_prior(self, risk: float, count: int, signal: float, name: str, **working: Any) -> Value:
        options = {"count": count, "height": float(self._lowered(count, signal)[0])}
        return Value(float(risk), options | working, (Use("random_bumps", options, name),))
