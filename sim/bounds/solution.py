"""What solving a minimax game returns."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.bounds.bound import Bound
from sim.bounds.least_favourable import posterior_mean
from sim.errors import UsageError

# (parameters, outcomes) -> a matrix with a row for each parameter.
LogLikelihood = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """`lower` <= the minimax risk <= `upper`.

    `lower` is the Bayes risk of the prior that puts `weights` on `support`. `upper` is the worst risk of
    `estimator(data)`, which takes an array with one observation in each entry. `risk(theta)` is its risk.
    """

    lower: Bound
    upper: Bound
    support: np.ndarray
    weights: np.ndarray
    estimator: Callable[..., Any]
    risk: Callable[..., Any]

    @property
    def gap(self) -> float:
        return self.upper.value - self.lower.value

    def __repr__(self) -> str:
        heaviest = np.sort(np.argsort(self.weights)[-12:])
        shown = "" if len(heaviest) == len(self.support) else f" (the heaviest {len(heaviest)} shown)"
        places = np.where(np.abs(self.support) < 1e-9 * np.ptp(self.support), 0, self.support)
        lines = [
            f"Minimax risk between {self.lower.value:.7g} and {self.upper.value:.7g}",
            f"Least favourable prior on {len(self.support)} points{shown}:",
        ]
        return "\n".join(lines + [f"  {places[i]:>12.6g}  {self.weights[i]:.5f}" for i in heaviest])


def bracket(lower: float, upper: float, atoms: int) -> tuple[Bound, Bound]:
    """The two ends, each with the whole bracket as its working."""
    lower, upper = max(float(lower), 0.0), float(upper)
    working = {"bayes_risk": lower, "worst_risk": upper, "prior_atoms": atoms}
    return (
        Bound(lower, {"method": "Bayes risk of the least favourable prior"} | working),
        Bound(upper, {"method": "Worst risk of the minimax estimator"} | working),
    )


def check_tolerance(tolerance: float) -> None:
    if not 1e-9 <= tolerance < 1:
        raise UsageError(f"the tolerance is relative, and must be at least 1e-9 and below 1; got {tolerance}")


def warn_if_open(solution: Solution, tolerance: float) -> Solution:
    if solution.gap > tolerance * solution.upper.value:
        warnings.warn(f"the bracket is {solution.gap:.2g} wide, which is over the tolerance", stacklevel=3)
    return solution


def bayes_estimator(
    log_likelihood: LogLikelihood, support: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> Callable[[ArrayLike], Any]:
    """The posterior mean, as a function of an array of observations."""
    batch = max(2**16 // len(support), 1)  # so that the likelihoods stay in the cache

    def estimator(data: ArrayLike) -> Any:
        observations = np.asarray(data, float).ravel()
        estimates = np.empty(len(observations))
        for start in range(0, len(observations), batch):
            part = slice(start, start + batch)
            estimates[part] = posterior_mean(log_likelihood(support, observations[part]), targets, weights)
        if np.isnan(estimates).any():
            raise UsageError(
                f"the model cannot produce the observation {observations[np.isnan(estimates)][0]}"
            )
        return estimates.reshape(np.shape(data))[()]

    return estimator
