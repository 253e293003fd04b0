"""Losses that repeat: one value in every replicate, or values on a lattice."""

from dataclasses import fields

import numpy as np

from sim.analysis.estimate import Estimate
from sim.tally import Tally

FEWEST_TIES = 3  # among the largest losses; rounding alone may give a continuous loss one


class Discrete(Estimate):
    """An estimate from losses that repeat. Such a risk may jump as a parameter moves."""

    __slots__ = ()


def discrete(estimate: Estimate) -> Discrete:
    return Discrete(*(getattr(estimate, field.name) for field in fields(estimate)))


def repeats(tally: Tally) -> bool:
    return int(np.count_nonzero(np.diff(tally.largest) == 0)) >= FEWEST_TIES


def is_constant(estimate: Estimate, replicates: float) -> bool:
    """Whether the loss had one value, other than 0, in each of at least so many replicates."""
    if estimate.trusted or estimate.failed:
        return False
    return estimate.se == 0 and estimate.low == estimate.high and estimate.replicates >= replicates
