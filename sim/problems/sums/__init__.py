"""Laws with a density, and how far sums of independent scaled copies of them are from normal."""

from sim.problems.sums.distances import Distances, distances
from sim.problems.sums.laws import PARAMETERS, Law, law_of

__all__ = ["PARAMETERS", "Distances", "Law", "distances", "law_of"]
