"""Utilities of designs for any likelihood, bracketed by two nested Monte Carlo estimators.

An outer replicate draws θ and y, and averages the likelihood of y over `inner` fresh draws from the prior.
By Jensen's inequality, log p(y | θ) less the log of that average is biased upwards for I(θ; y). With θ itself
in the average it is biased downwards (the contrastive bound), and never exceeds log(inner + 1).
"""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.errors import UsageError, unknown
from sim.info.designs import OPTIMALITIES, each_design, optimalities
from sim.info.inputs import Unit, in_unit

if TYPE_CHECKING:
    from pandas import DataFrame

Prior = Callable[[np.random.Generator, int], Any]

UTILITIES = ("information", *OPTIMALITIES, "future_information", "model_information")
MOST_DRAWS = 10**7  # for `outer` and for `inner`
_NUMBERS_IN_BATCH = 2**16
_MOST_ENTRIES = 5 * 10**7  # in the covariance matrices that are kept
_MARGIN = 3  # standard errors


def rank_simulated_designs(
    designs: Mapping[Hashable, Any],
    prior: Prior,
    simulate: Callable[[np.random.Generator, np.ndarray, Any], Any],
    log_likelihood: Callable[[np.ndarray, np.ndarray, Any], Any],
    *,
    future: Any = None,
    rival: Prior | None = None,
    by: str = "information",
    outer: int = 2000,
    inner: int = 1000,
    seed: int = 0,
    unit: Unit = "nats",
) -> "DataFrame":
    """Estimates of the utility `by` that are biased down (`lower`) and up (`upper`), with standard errors.

    `prior(rng, size)` draws θ, `simulate(rng, theta, design)` draws one y for each θ, and
    `log_likelihood(y, theta, design)` gives one number for each pair. All hold their draws on axis 0.
    `future_information` needs `future`, a design; `model_information` needs `rival`, an equally likely prior.

    Neither bias exceeds the expected gap between the two, which a larger `inner` closes. Rows are sorted by
    `lower`. `ahead` says that a bracket, widened by 3 standard errors, lies above all the later ones;
    it is false in the last row.
    """
    if by not in UTILITIES:
        raise UsageError(unknown("utility", by, UTILITIES))
    for name, given, user in (
        ("future", future, "future_information"),
        ("rival", rival, "model_information"),
    ):
        if (given is None) == (by == user):
            raise UsageError(f"`{name}` and by='{user}' go together: give both or neither")
    for name, count, least in (("outer", outer, 30), ("inner", inner, 1)):
        if not (least <= count <= MOST_DRAWS and count == int(count)):
            raise UsageError(f"{name} must be a whole number from {least} to {MOST_DRAWS:,}, not {count}")
    scale = in_unit(1.0, unit)

    def assess(design: Any) -> dict[str, float]:
        nest = _Nest(simulate, log_likelihood, np.random.default_rng(seed), int(outer), int(inner))
        if by in OPTIMALITIES:
            lower, upper = (
                _optimality(each) for each in nest.covariances(prior, design, by == "a_optimality")
            )
        else:
            if rival is not None:
                terms = nest.about_model(prior, rival, design)
            elif future is not None:
                terms = nest.about_future(future, prior, design)
            else:
                terms = nest.about_theta(prior, design)
            lower, upper = (_mean(scale * each) for each in terms)
        return dict(zip(("lower", "lower_se", "upper", "upper_se"), (*lower, *upper), strict=True))

    frame = each_design(designs, assess).sort_values("lower", ascending=False, kind="stable")
    tops = (frame["upper"] + _MARGIN * frame["upper_se"]).fillna(math.inf)
    frame["ahead"] = frame["lower"] - _MARGIN * frame["lower_se"] > tops[::-1].cummax()[::-1].shift(-1)
    return frame


def log_mean_exp(logs: np.ndarray) -> np.ndarray:
    """The log of the mean of exp(logs) along each row."""
    top = np.maximum(logs.max(axis=1), np.finfo(float).min)
    shares = logs - top[:, None]
    with np.errstate(divide="ignore"):
        return top + np.log(np.exp(shares, out=shares).mean(axis=1))


def with_own(log_mean: np.ndarray, own: np.ndarray, inner: int) -> np.ndarray:
    """The log of a mean of `inner` likelihoods, once that of the true θ has joined them."""
    return np.logaddexp(log_mean + math.log(inner), own) - math.log(inner + 1)


def _gains(logs: np.ndarray) -> np.ndarray:
    """The lower and upper estimates, from log likelihoods whose first column is the true θ's."""
    own, log_mean = logs[:, 0], log_mean_exp(logs[:, 1:])
    return own - np.stack([with_own(log_mean, own, logs.shape[1] - 1), log_mean])


@dataclass(frozen=True)
class _Nest:
    """Each method returns a term for the lower and the upper estimate (axis 0) at each replicate (axis 1)."""

    simulate: Callable[..., Any]
    log_likelihood: Callable[..., Any]
    rng: np.random.Generator
    outer: int
    inner: int

    def about_theta(self, prior: Prior, design: Any) -> np.ndarray:
        return self._terms(prior, [design], lambda _, logs: _gains(logs))

    def about_future(self, future: Any, prior: Prior, design: Any) -> np.ndarray:
        """I(z; y) = I(θ; y) + I(θ; z) − I(θ; y, z). What is subtracted takes the opposite bound."""
        return self._terms(
            prior, [design, future], lambda _, y, z: _gains(y) + _gains(z) - _gains(y + z)[::-1]
        )

    def about_model(self, prior: Prior, rival: Prior, design: Any) -> np.ndarray:
        """I(model; y) = I(θ; y) − I(θ; y | model), where θ comes from either prior."""

        def either(rng: np.random.Generator, size: int) -> np.ndarray:
            pair = [self._draw(each, size) for each in (prior, rival)]
            if pair[0].shape != pair[1].shape:
                raise UsageError("the prior and the rival must draw θ of the same shape")
            return np.where(rng.random(size) < 0.5, pair[0].T, pair[1].T).T

        def excess(own: Prior) -> np.ndarray:
            return self._terms(own, [design], lambda _, mixed, y: _gains(mixed) - _gains(y)[::-1], either)

        return (excess(prior) + excess(rival)) / 2

    def covariances(self, prior: Prior, design: Any, trace: bool) -> np.ndarray:
        """Matrices whose means lie above and below the expected posterior covariance, or 1 × 1 for its trace.

        No estimate has smaller errors than the posterior mean. And to be told that θ is among a few draws
        can only shrink the posterior covariance, on average.
        """

        def both(thetas: np.ndarray, logs: np.ndarray) -> np.ndarray:
            offsets = (thetas - thetas[:, :1].astype(float)).reshape(*logs.shape, -1)
            error = np.einsum("ij,ijk->ik", _weights(logs[:, 1:]), offsets[:, 1:])
            weights = _weights(logs)[:, :, None]
            centred = offsets - (weights * offsets).sum(axis=1, keepdims=True)
            if trace:
                return np.stack([(error**2).sum(axis=1), (weights * centred**2).sum(axis=(1, 2))])[
                    ..., None, None
                ]
            _check_determinant(error.shape[1], self.outer)
            return np.stack(
                [error[:, :, None] * error[:, None], (weights * centred).swapaxes(1, 2) @ centred]
            )

        return self._terms(prior, [design], both)

    def _terms(
        self, prior: Prior, designs: list[Any], term: Callable[..., np.ndarray], *others: Prior
    ) -> np.ndarray:
        """`term(thetas, *logs)` gets the log likelihoods for each of `others` and `prior`, by design."""
        parts, done, size = [], 0, 1
        while done < self.outer:
            theta = self._draw(prior, size)
            ys = [_batch(self.simulate(self.rng, theta, each), size, "simulate") for each in designs]
            logs = []
            for source in (*others, prior):
                fresh = self._draw(source, size * self.inner).reshape(size, self.inner, *theta.shape[1:])
                thetas = np.concatenate([theta[:, None], fresh], axis=1)
                logs += [self._logs(y, thetas, each) for y, each in zip(ys, designs, strict=True)]
            parts.append(term(thetas, *logs))
            done += size
            width = (self.inner + 1) * sum(each[0].size for each in (theta, *ys))
            size = min(max(_NUMBERS_IN_BATCH // width, 1), self.outer - done)
        return np.concatenate(parts, axis=1)

    def _draw(self, prior: Prior, size: int) -> np.ndarray:
        return _batch(prior(self.rng, size), size, "a prior")

    def _logs(self, y: np.ndarray, thetas: np.ndarray, design: Any) -> np.ndarray:
        size, draws, *shape = thetas.shape
        flat = thetas.reshape(size * draws, *shape)
        logs = np.asarray(self.log_likelihood(y.repeat(draws, axis=0), flat, design), float)
        if logs.shape != (len(flat),):
            raise UsageError(
                f"log_likelihood must return one number for each of {len(flat)} pairs of y and theta, "
                f"summed over the observations, but returned shape {logs.shape}"
            )
        if not (logs < math.inf).all():
            raise UsageError("log_likelihood returned NaN or +inf")
        if np.isneginf(logs[::draws]).any():
            raise UsageError("log_likelihood is -inf for a y that simulate drew from the same theta")
        return logs.reshape(size, draws)


def _batch(drawn: Any, size: int, source: str) -> np.ndarray:
    array = np.asarray(drawn)
    if array.shape[:1] != (size,) or not array.size:
        raise UsageError(
            f"{source} must return an array with {size} draws on axis 0, not shape {array.shape}"
        )
    return array


def _weights(logs: np.ndarray) -> np.ndarray:
    """Each row's likelihoods as shares of their sum; equal where all are 0."""
    floored = np.maximum(logs, np.finfo(float).min)
    weights = np.exp(floored - floored.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _mean(terms: np.ndarray) -> tuple[float, float]:
    with np.errstate(invalid="ignore"):
        return float(terms.mean()), float(terms.std(ddof=1)) / math.sqrt(len(terms))


def _check_determinant(p: int, outer: int) -> None:
    """The determinant of a mean has a bias of its own, about p^1.5 / (3 √outer) standard errors."""
    if not p**3 <= outer <= _MOST_ENTRIES // p**2:
        raise UsageError(
            f"D-optimality for p = {p} parameters needs outer from p³ to {_MOST_ENTRIES:,} / p². "
            "A-optimality has no such limit"
        )


def _optimality(matrices: np.ndarray) -> tuple[float, float]:
    """1 over the determinant of the mean matrix, with its standard error by the delta method."""
    covariance = matrices.mean(axis=0)
    value = optimalities(covariance)["d_optimality"]
    if value == math.inf:
        return value, math.nan
    return value, value * _mean(np.einsum("ijk,jk->i", matrices, np.linalg.inv(covariance)))[1]
