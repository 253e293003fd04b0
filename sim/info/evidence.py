"""Evidence, Bayes factors and decisions. Logarithms are natural; data lie on the last axis."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sim.errors import UsageError
from sim.info.inputs import as_probabilities
from sim.info.linear_model import Gaussian, Update, as_finite, standardised


def linear_log_evidence(y: ArrayLike, design: ArrayLike, prior: Gaussian, sigma: float = 1.0) -> Any:
    """log p(y) for y = Xθ + N(0, σ²I), with θ integrated out. The difference of two is a log Bayes factor."""
    update, residuals = _fit(y, design, prior, sigma)
    along = residuals @ update.patterns
    across = residuals - along @ update.patterns.T
    squares = (across**2).sum(axis=-1) + along**2 @ (1 / (1 + update.signals**2))
    return -residuals.shape[-1] * math.log(math.sqrt(2 * math.pi) * sigma) - update.information - squares / 2


def linear_posterior(y: ArrayLike, design: ArrayLike, prior: Gaussian, sigma: float = 1.0) -> Gaussian:
    """The law of θ given one vector y = Xθ + N(0, σ²I)."""
    update, residuals = _fit(y, design, prior, sigma)
    if residuals.ndim != 1:
        raise UsageError("y must be one vector of observations")
    root = update.posterior_root
    return Gaussian(prior.mean + update.shift(residuals), root @ root.T)


def savage_dickey(
    y: ArrayLike, design: ArrayLike, prior: Gaussian, fixed: Mapping[int, float], sigma: float = 1.0
) -> Any:
    """The log of the posterior over the prior density of the `fixed` coefficients, at their values.

    This is the log Bayes factor of the nested model over the larger one only if the nested model's prior is
    the conditional law, `prior.given(fixed)`. Keeping the other coefficients' marginal prior is not the same,
    unless they are independent of the fixed ones.
    """
    update, residuals = _fit(y, design, prior, sigma)
    places, values = prior.split(fixed)
    before = values - prior.mean[places]
    after = before - update.shift(residuals)[..., places]
    return _log_density(after, update.posterior_root[places]) - _log_density(before, prior.root[places])


def model_probabilities(log_evidences: ArrayLike, prior: ArrayLike | None = None) -> np.ndarray:
    """The posterior probabilities of models, which are equally likely beforehand unless `prior` is given."""
    logs = np.asarray(log_evidences, float)
    if not logs.ndim or not (logs < math.inf).all():
        raise UsageError("log_evidences must have a number or -inf for each model")
    if prior is not None:
        weights = as_probabilities(prior, "the prior")
        if weights.shape != logs.shape[-1:]:
            raise UsageError(f"the prior must have one probability for each of the {logs.shape[-1]} models")
        with np.errstate(divide="ignore"):
            logs = logs + np.log(weights)
    if np.isneginf(logs).all(axis=-1).any():
        raise UsageError("the data are impossible under every model")
    return scipy.special.softmax(logs, axis=-1)


class Decision(NamedTuple):
    action: Any
    expected_losses: np.ndarray  # of every action


def bayes_decision(probabilities: ArrayLike, losses: ArrayLike) -> Decision:
    """The first action of least expected loss, where `losses[model, action]` is its cost under a model."""
    weights, table = as_probabilities(probabilities, "probabilities"), as_finite(losses, "losses")
    if table.ndim != 2 or not table.size or len(table) != weights.shape[-1]:
        raise UsageError(f"losses must have a row for each of {weights.shape[-1]} models, a column an action")
    expected = weights @ table
    return Decision(expected.argmin(axis=-1), expected)


def _fit(y: ArrayLike, design: ArrayLike, prior: Gaussian, sigma: float) -> tuple[Update, np.ndarray]:
    rows, observed = standardised(design, prior, sigma), as_finite(y, "y")
    if observed.shape[-1:] != (len(rows),):
        raise UsageError(f"the design has {len(rows)} rows, but y has shape {observed.shape}")
    return Update.of(rows, prior.root), observed / sigma - rows @ prior.mean


def _log_density(offsets: np.ndarray, root: np.ndarray) -> Any:
    """Of N(0, root root'), short of the power of 2π."""
    factor = np.linalg.qr(root.T, mode="r")  # unlike an SVD, it is accurate whatever the coefficients' units
    whitened = offsets @ np.linalg.inv(factor)
    return -np.log(np.abs(np.diag(factor))).sum() - np.einsum("...i,...i", whitened, whitened) / 2
