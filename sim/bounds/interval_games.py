"""The minimax squared error of a one-parameter model on an interval.

The prior's atoms start on a grid, and the peaks of its Bayes rule's risk join them until the bracket closes.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sim.bounds.inputs import Range, as_count, as_interval
from sim.bounds.least_favourable import least_favourable_weights, posterior_mean, risks
from sim.bounds.solution import (
    LogLikelihood,
    Solution,
    bayes_estimator,
    bracket,
    check_tolerance,
    warn_if_open,
)
from sim.errors import UsageError
from sim.info.laws import log_density, tabulate

_MAX_TAU = 50
_MAX_TRIALS = 2000
_MAX_OUTCOMES = 20_000
_DENSE = 2**16


@dataclass(frozen=True)
class _Model:
    log_likelihood: LogLikelihood
    outcomes: np.ndarray
    log_weight: Any
    low: float
    high: float
    degree: int  # a polynomial of this degree in theta reproduces any rule's risk
    atoms: int  # in the first grid

    def log_mass(self, thetas: np.ndarray) -> np.ndarray:
        return self.log_likelihood(thetas, self.outcomes) + self.log_weight

    def grid(self, intervals: int) -> np.ndarray:
        """Chebyshev points, in ascending order."""
        places = (1 - np.cos(np.pi * np.arange(intervals + 1) / intervals)) / 2
        return np.clip(self.low * (1 - places) + self.high * places, self.low, self.high)


def bounded_normal_mean(tau: float, sigma: float = 1.0, tolerance: float = 1e-4) -> Solution:
    """Estimate |theta| <= tau from one draw of N(theta, sigma^2). For n draws, divide sigma by √n."""
    if not (0 < sigma < math.inf and 0 < tau <= _MAX_TAU * sigma):
        raise UsageError(f"need sigma > 0 and 0 < tau <= {_MAX_TAU} sigma; got tau = {tau}, sigma = {sigma}")

    def log_likelihood(thetas: np.ndarray, x: np.ndarray) -> np.ndarray:
        gaps = x / sigma - thetas[:, None] / sigma
        return np.multiply(np.square(gaps, out=gaps), -0.5, out=gaps)

    # The trapezoid rule converges geometrically on these analytic integrands.
    reach, step = tau / sigma, 0.125
    last = math.ceil((reach + 9) / step)
    outcomes, log_weight = sigma * step * np.arange(-last, last + 1), math.log(step / math.sqrt(2 * math.pi))
    model = _Model(
        log_likelihood, outcomes, log_weight, -tau, tau, 64 + int(12 * reach), 32 + 2 * int(2 * reach)
    )
    return warn_if_open(_solve(model, tolerance), tolerance)


def binomial_proportion(n: int, between: Range = (0.0, 1.0), tolerance: float = 1e-4) -> Solution:
    """Estimate a probability in `between` from the number of successes in n trials."""
    n = as_count(n, "n")
    low, high = as_interval(between)
    if n > _MAX_TRIALS or low < 0 or high > 1:
        raise UsageError(f"need n <= {_MAX_TRIALS} and an interval inside [0, 1]")

    def log_likelihood(thetas: np.ndarray, x: np.ndarray) -> np.ndarray:
        special, p = scipy.special, thetas[:, None]
        k = np.where((x >= 0) & (x <= n) & (x == np.floor(x)), x, np.nan)
        log_choose = -math.log(n + 1) - special.betaln(k + 1, n - k + 1)
        return log_choose + special.xlogy(k, p) + special.xlog1py(n - k, -p)

    model = _Model(log_likelihood, np.arange(n + 1.0), 0.0, low, high, n + 2, 32 + 2 * int(3 * math.sqrt(n)))
    return warn_if_open(_solve(model, tolerance), tolerance)


def interval_game(family: Callable[[float], Any], between: Range, tolerance: float = 1e-4) -> Solution:
    """Estimate theta in `between` from one draw of `family(theta)`, a distribution or a probability vector.

    For several observations, give the law of a sufficient statistic. The law must be smooth in theta: the
    risk is interpolated from 513 values of theta, and a feature narrow enough to fall between them is missed.
    """
    low, high = as_interval(between)
    law_at = functools.lru_cache(maxsize=4096)(family)
    table = tabulate([law_at(float(theta)) for theta in np.linspace(low, high, 33)])
    seen = table.log_mass.max(axis=0) > -60
    if seen.sum() > _MAX_OUTCOMES:
        raise UsageError(f"this model needs over {_MAX_OUTCOMES:,} outcomes or quadrature nodes")

    def log_likelihood(thetas: np.ndarray, x: np.ndarray) -> np.ndarray:
        return np.array([log_density(law_at(float(theta)), x) for theta in thetas])

    model = _Model(log_likelihood, table.outcomes[seen], table.log_weight[seen], low, high, 256, 64)
    return warn_if_open(_solve(model, tolerance), tolerance)


def _solve(model: _Model, tolerance: float) -> Solution:
    check_tolerance(tolerance)
    judge = _Judge(model)
    support = model.grid(model.atoms)
    best = None
    for _ in range(8):
        solution, peaks, troughs = judge.play(support, tolerance / 100)
        if best is None or solution.gap < best.gap:
            best = solution
        # A least favourable prior is often a few atoms, each spread here over neighbouring grid points.
        basins = np.searchsorted(troughs, support)
        masses = np.bincount(basins, solution.weights)
        heavy = masses > tolerance / 10
        centres = np.bincount(basins, solution.weights * support)[heavy] / masses[heavy]
        merged, _, _ = judge.play(np.clip(centres, model.low, model.high), tolerance / 100)
        if merged.gap <= tolerance * merged.upper.value:
            return merged
        if best.gap <= tolerance * best.upper.value / 10:
            break
        support = np.union1d(support, peaks)
    assert best is not None
    return best


class _Judge:
    """Finds the best prior on given atoms, and bounds its Bayes rule's risk over the whole interval."""

    def __init__(self, model: _Model) -> None:
        self.model = model
        self.thetas = model.grid(2 * model.degree)
        self.mass = np.exp(model.log_mass(self.thetas))
        self.dense = model.grid(_DENSE)
        self.mass_error = np.abs(self.mass.sum(axis=1) - 1).max()
        if not self.mass_error < 1e-3:
            raise UsageError(
                "the model cannot be integrated on one grid over the whole interval: its support depends on "
                "theta, its density jumps, or the interval is very wide beside the noise"
            )

    def play(self, support: np.ndarray, tolerance: float) -> tuple[Solution, np.ndarray, np.ndarray]:
        """The bracket from these atoms, and where the risk has its highest peaks and its troughs."""
        model = self.model
        log_mass = model.log_mass(support)
        weights = least_favourable_weights(log_mass, support, tolerance)
        rule = posterior_mean(log_mass, support, weights)
        bayes = weights @ risks(np.exp(log_mass), support, rule)
        on_grid = risks(self.mass, self.thetas, rule)
        curve, slack = _envelope(on_grid)
        # The error in the total mass stands in for the quadrature's error in a loss of the largest size.
        rounding = min(self.mass_error * (model.high - model.low) ** 2, 100 * self.mass_error * on_grid.max())
        rounding += 1e-11 * bayes

        def risk(theta: ArrayLike) -> Any:
            thetas = np.asarray(theta, float).ravel()
            if not ((model.low <= thetas) & (thetas <= model.high)).all():
                raise UsageError(f"theta must lie between {model.low:g} and {model.high:g}")
            return risks(np.exp(model.log_mass(thetas)), thetas, rule).reshape(np.shape(theta))[()]

        ends = bracket(bayes - rounding, curve.max() + slack + rounding, len(support))
        estimator = bayes_estimator(model.log_likelihood, support, support, weights)
        turns = np.diff(np.sign(np.diff(curve)))
        peaks = np.flatnonzero((turns < 0) & (curve[1:-1] > bayes)) + 1
        highest = peaks[np.argsort(curve[peaks])[-model.atoms :]]
        return (
            Solution(*ends, support, weights, estimator, risk),
            self.dense[highest],
            self.dense[1:-1][turns > 0],
        )


def _envelope(values: np.ndarray) -> tuple[np.ndarray, float]:
    """Interpolate values at Chebyshev points onto a dense grid, and bound what its maximum can miss.

    The interpolant is sum c_k cos(k t), so between grid points h apart it rises by at most
    h^2 sum k^2 |c_k| / 8. Its own error is at most twice the sum of the coefficients beyond the last, for
    which the upper half of those computed stands in; they are zero for a polynomial of the stated degree.
    """
    intervals = len(values) - 1
    coefficients = np.fft.rfft(np.concatenate([values, values[-2:0:-1]])).real / intervals
    coefficients[[0, -1]] /= 2
    curve = np.fft.rfft(coefficients, 2 * _DENSE).real
    between_points = (math.pi / _DENSE) ** 2 / 8 * (np.arange(intervals + 1) ** 2 @ np.abs(coefficients))
    return curve, between_points + 2 * np.abs(coefficients[intervals // 2 + 1 :]).sum()
