"""The ways to describe a set of hypotheses."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.bounds.packings import Metric, minimum_distance
from sim.errors import UsageError
from sim.info.inputs import as_probabilities


@dataclass(frozen=True)
class Hypotheses:
    """Listed hypotheses about one observation.

    Give `laws` (scipy.stats distributions or probability vectors) or `kl`, where `kl[i][j]` is
    KL(P_i || P_j) in nats. `targets` are the values to be estimated under each, compared in `metric`; without
    them a bound is on the error of a test. `prior` is uniform by default.
    """

    laws: Sequence[Any] | None = None
    targets: ArrayLike | None = None
    _: KW_ONLY
    kl: ArrayLike | None = None
    metric: Metric = "euclidean"
    prior: ArrayLike | None = None

    def __post_init__(self) -> None:
        if (self.laws is None) == (self.kl is None):
            raise UsageError("give the hypotheses as either `laws` or `kl`")
        if self.kl is not None:
            kl = np.asarray(self.kl, float)
            if kl.ndim != 2 or kl.shape[0] != kl.shape[1] or not (kl >= 0).all() or kl.diagonal().any():
                raise UsageError("`kl` must be a square matrix of non-negative numbers with a zero diagonal")
        if self.count < 2:
            raise UsageError("a lower bound needs at least two hypotheses")
        if self.targets is not None and np.shape(self.targets)[:1] != (self.count,):
            raise UsageError(f"give one target for each of the {self.count} hypotheses")
        if self.weights.shape != (self.count,) or not self.weights.all():
            raise UsageError(f"the prior needs a positive weight for each of the {self.count} hypotheses")

    @property
    def count(self) -> int:
        return len(np.asarray(self.kl) if self.laws is None else self.laws)

    @property
    def log_m(self) -> float:
        return math.log(self.count)

    @property
    def weights(self) -> np.ndarray:
        if self.prior is None:
            return np.full(self.count, 1 / self.count)
        return as_probabilities(self.prior, "the prior")

    @property
    def separation(self) -> float | None:
        return None if self.targets is None else minimum_distance(self.targets, self.metric)


@dataclass(frozen=True, kw_only=True)
class CountedPacking:
    """Equally likely hypotheses that are too many to list, described by what a proof knows about them.

    There are at least exp(`log_m`), with targets at least `separation` (2 delta) apart. `kl` bounds the mean
    KL of one observation from a hypothesis to any one fixed law, or between two hypotheses.
    """

    log_m: float
    kl: float
    separation: float | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.log_m < math.inf and self.kl >= 0 and 0 <= (self.separation or 0) < math.inf):
            raise UsageError("log_m, kl and separation must be non-negative, and only kl may be infinite")
