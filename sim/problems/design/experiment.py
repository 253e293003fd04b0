"""The named designs, and what a design is reduced to."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.problems import gaussian

Points = tuple[float, ...] | None

DESIGNS = {
    "three_levels": (-1, 1, 0),
    "centre_heavy": (-1, 0, 1, 0),
    "six_levels": (-1, 1, -0.2, 0.2, -0.6, 0.6),
    "ends": (-1, 1),
    "narrow": (-0.5, 0.5, 0),
}
LISTING = "; ".join(f"{name} {list(points)}" for name, points in DESIGNS.items())

# Log likelihoods are about this large, and their differences must survive rounding.
LARGEST_SIGNAL = 1e10
SMALLEST_SIGNAL = 1e-16


class Experiment(NamedTuple):
    powers: np.ndarray  # a row for each point that is visited
    visits: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        """A short design matrix with the same X'X as the full one."""
        return self.powers * np.sqrt(self.visits)[:, None]


@lru_cache(maxsize=1024)
def experiment(design: str, points: Points, n: int, degree: int) -> Experiment:
    places = np.array(points if design == "given" else DESIGNS[design], float)[:n]
    visits = n // len(places) + (np.arange(len(places)) < n % len(places))
    return Experiment(np.vander(places, degree + 1, increasing=True), visits)


def impossible(design: str, n: int, sigma: float, tau: float, points: Points = None) -> str | None:
    if design == "given" and not (points and all(abs(x) <= 1 for x in points)):
        return "the design `given` needs `points`, each from -1 to 1"
    if n**0.5 * tau / sigma > LARGEST_SIGNAL**0.5:
        return f"n tau² / sigma² is over {LARGEST_SIGNAL:g}, so rounding would hide the noise"
    if n**0.5 * tau / sigma < SMALLEST_SIGNAL**0.5:
        return f"n tau² / sigma² is under {SMALLEST_SIGNAL:g}, so rounding would hide the signal"
    return gaussian.out_of_scale("sigma", sigma)
