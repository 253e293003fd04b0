"""The minimax risk of a finite family of laws."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sim.bounds.least_favourable import least_favourable_weights, posterior_mean, risks
from sim.bounds.solution import Solution, bayes_estimator, bracket, check_tolerance, warn_if_open
from sim.errors import UsageError
from sim.info.inputs import as_rows
from sim.info.laws import is_distribution, log_density, tabulate

_MAX_LAWS = 1000
_MAX_PROGRAMME = 2_000_000


def finite_game(laws: Sequence[Any], targets: ArrayLike, tolerance: float = 1e-6) -> Solution:
    """Estimate the number `targets[j]` in squared error, from one draw of `laws[j]`.

    The laws are scipy.stats distributions or probability vectors. The solution's `support` and the argument
    of its `risk` are indices into them.
    """
    check_tolerance(tolerance)
    values = np.asarray(targets, float)
    if not 2 <= len(laws) <= _MAX_LAWS or values.shape != (len(laws),) or not np.isfinite(values).all():
        raise UsageError(f"give between 2 and {_MAX_LAWS} laws, and one finite number as the target of each")
    log_mass = tabulate(laws).log_mass
    log_mass = log_mass[:, log_mass.max(axis=0) > -np.inf]
    weights = least_favourable_weights(log_mass, values, tolerance / 2)
    risk = risks(np.exp(log_mass), values, posterior_mean(log_mass, values, weights))

    def log_likelihood(indices: np.ndarray, x: np.ndarray) -> np.ndarray:
        return np.array([log_density(laws[index], x) for index in indices])

    support = np.arange(len(laws))
    estimator = bayes_estimator(log_likelihood, support, values, weights)
    ends = bracket(weights @ risk, risk.max(), len(laws))
    return warn_if_open(Solution(*ends, support, weights, estimator, risk.take), tolerance)


def decision_game(laws: Sequence[Any], loss: ArrayLike | None = None) -> Solution:
    """Choose an action from one draw of `laws[j]`, a probability vector, at a cost of `loss[j][action]`.

    The default is the 0-1 loss of naming the law. The minimax rule solves a linear programme and may have to
    randomise, so its estimator is `estimator(data, rng)`.
    """
    if any(is_distribution(law) for law in laws):
        raise UsageError("a decision game needs probability vectors; bin the observation first")
    rows = as_rows(laws, "the laws")
    count, outcomes = rows.shape
    costs = 1 - np.eye(count) if loss is None else np.asarray(loss, float)
    if costs.ndim != 2 or len(costs) != count or not (np.isfinite(costs) & (costs >= 0)).all():
        raise UsageError(f"the loss must be a matrix of finite, non-negative costs with {count} rows")
    if costs.size * outcomes > _MAX_PROGRAMME:
        raise UsageError(f"laws x outcomes x actions must be at most {_MAX_PROGRAMME:,}")
    expected = rows[:, :, None] * costs[:, None, :]
    weights, rule = _solve_programme(expected / (costs.max() or 1.0))
    # Both ends are recomputed from the strategies, so neither rests on the solver's tolerance.
    risk = np.einsum("jxa,xa->j", expected, rule)
    bayes = np.einsum("j,jxa->xa", weights, expected).min(axis=1).sum()
    thresholds = rule.cumsum(axis=1)[:, :-1]

    def estimator(data: ArrayLike, rng: np.random.Generator) -> Any:
        if not np.isin(data, np.arange(outcomes)).all():
            raise UsageError(f"an observation must be a whole number from 0 to {outcomes - 1}")
        seen = np.asarray(data).astype(int)
        return (rng.random((*seen.shape, 1)) >= thresholds[seen]).sum(axis=-1)

    return Solution(*bracket(bayes, risk.max(), count), np.arange(count), weights, estimator, risk.take)


def _solve_programme(expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Minimise v, with each law's risk at most v. The constraints' multipliers are the prior."""
    count, outcomes, actions = expected.shape
    sums = scipy.sparse.kron(scipy.sparse.eye_array(outcomes), np.ones((1, actions)))
    result = scipy.optimize.linprog(
        np.append(np.zeros(outcomes * actions), 1.0),
        A_ub=np.column_stack([expected.reshape(count, -1), -np.ones(count)]),
        b_ub=np.zeros(count),
        A_eq=scipy.sparse.hstack([sums, np.zeros((outcomes, 1))]),
        b_eq=np.ones(outcomes),
        bounds=[(0, None)] * (outcomes * actions) + [(None, None)],
    )
    if not result.success:
        raise UsageError(f"the linear programme failed: {result.message}")
    weights = np.maximum(-result.ineqlin.marginals, 0.0)
    rule = np.maximum(result.x[:-1].reshape(outcomes, actions), 0.0)
    return weights / weights.sum(), rule / rule.sum(axis=1, keepdims=True)
