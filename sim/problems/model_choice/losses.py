"""Each loss scores one of the three numbers in an estimate."""

import numpy as np
from numpy.typing import ArrayLike

from sim.errors import ResultError
from sim.losses import matched, require_labels
from sim.model import Loss

_CHOICE, _QUANTITY, _LOG_FACTOR = range(3)


def _scored(estimate: ArrayLike, target: np.ndarray, part: int) -> tuple[np.ndarray, np.ndarray]:
    if part != _CHOICE and np.asarray(estimate).dtype == bool:
        raise ResultError("true or false is a choice of model, which this loss does not score")
    if np.shape(estimate)[1:] in ((), (1,)):
        target, part = target[:, part], 0
    ours, theirs = matched(estimate, target)
    return ours[:, part], theirs[:, part]


def wrong_model(estimate: ArrayLike, target: np.ndarray) -> np.ndarray:
    """1 if the chosen model is not the true one, else 0."""
    choice, model = _scored(estimate, target, _CHOICE)
    require_labels(choice, 2, "the chosen model must be 0 or 1")
    return np.abs(choice - model)


def decision_cost(estimate: ArrayLike, target: np.ndarray, cost: float) -> np.ndarray:
    """`cost` for wrongly choosing model 1, and 1 for wrongly choosing model 0."""
    model = target[:, _CHOICE]
    return wrong_model(estimate, target) * (model + cost * (1 - model))


def squared_error(estimate: ArrayLike, target: np.ndarray) -> np.ndarray:
    """The squared error of the estimate of b, or for counts of P(x = 0)."""
    return np.subtract(*_scored(estimate, target, _QUANTITY)) ** 2


def log_bayes_factor(estimate: ArrayLike, target: np.ndarray) -> np.ndarray:
    """The reported log Bayes factor, of the true model over the other. More is better."""
    return _scored(estimate, target, _LOG_FACTOR)[0] * (2 * target[:, _CHOICE] - 1)


def bayes_factor_error(estimate: ArrayLike, target: np.ndarray) -> np.ndarray:
    """The squared error of the reported log Bayes factor, against the ratio of the two evidences."""
    return np.subtract(*_scored(estimate, target, _LOG_FACTOR)) ** 2


def _dearest(cost: float) -> float:
    return max(cost, 1)


LOSSES = {
    "wrong_model": Loss(wrong_model, "Probability of the wrong model", binary=True, maximum=1.0),
    "decision_cost": Loss(decision_cost, "Expected cost", maximum=_dearest),
    "squared_error": Loss(squared_error, "Mean squared error"),
    "log_bayes_factor": Loss(log_bayes_factor, "Mean log Bayes factor for the true model", ranks=False),
    "bayes_factor_error": Loss(bayes_factor_error, "Mean squared error of the log Bayes factor"),
}
