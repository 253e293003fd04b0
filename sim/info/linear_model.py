"""The linear-Gaussian model: y = Xθ + N(0, σ²I), with a normal prior on θ. X is the design."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim.errors import UsageError


def as_finite(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.array(values, float)
    except (TypeError, ValueError):
        raise UsageError(f"{name} must be an array of numbers, with rows of equal length") from None
    if not np.isfinite(array).all():
        raise UsageError(f"{name} must hold only finite numbers")
    return array


class Gaussian:
    """A normal law for θ. The covariance may be singular: a variance of 0 fixes a coefficient."""

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.mean = np.atleast_1d(as_finite(mean, "the mean"))
        self.covariance = np.atleast_2d(as_finite(covariance, "the covariance"))
        if self.mean.ndim != 1 or not self.mean.size or self.covariance.shape != 2 * self.mean.shape:
            shapes = f"{self.mean.shape} and {self.covariance.shape}"
            raise UsageError(f"a mean of length p needs a p × p covariance, but their shapes are {shapes}")
        # Correlations do not depend on the coefficients' units, so one tolerance serves.
        spread = np.sqrt(np.abs(np.diag(self.covariance)))
        self.scale = np.where(spread > 0, spread, 1.0)[:, None]
        correlation = self.covariance / self.scale / self.scale.T
        values, vectors = np.linalg.eigh(correlation)
        if values[0] < -1e-9 or np.abs(correlation - correlation.T).max() > 1e-9:
            raise UsageError("the covariance must be symmetric and positive semi-definite")
        self.root = spread[:, None] * vectors * np.sqrt(np.where(values > 1e-15 * values[-1], values, 0))

    def __repr__(self) -> str:
        return f"Gaussian({self.mean.tolist()}, {self.covariance.tolist()})"

    def given(self, fixed: Mapping[int, float]) -> "Gaussian":
        """The conditional law with some coefficients fixed: `given({2: 0})` sets θ[2] to 0."""
        places, values = self.split(fixed)
        gain = self.root @ np.linalg.pinv((self.root / self.scale)[places]) / self.scale[places].T
        mean, root = self.mean + gain @ (values - self.mean[places]), self.root - gain @ self.root[places]
        mean[places], root[places] = values, 0
        return Gaussian(mean, root @ root.T)

    def split(self, fixed: Mapping[int, float]) -> tuple[list[int], np.ndarray]:
        """The places and values of `fixed`, if those coefficients have a density."""
        last = len(self.mean) - 1
        if not (isinstance(fixed, Mapping) and fixed and set(fixed) <= set(range(last + 1))):
            raise UsageError(f"`fixed` must map places from 0 to {last} to values, such as {{{last}: 0}}")
        places = [int(place) for place in fixed]
        if np.linalg.matrix_rank((self.root / self.scale)[places], tol=1e-6) < len(places):
            raise UsageError("the prior already determines one of the fixed coefficients")
        return places, as_finite(list(fixed.values()), "the fixed values")


def standardised(design: ArrayLike, prior: Gaussian, sigma: float, name: str = "the design") -> np.ndarray:
    """X/σ, once the model's parts are seen to fit together."""
    if not isinstance(prior, Gaussian):
        raise UsageError("a prior must be a Gaussian(mean, covariance)")
    if np.ndim(sigma) or not 0 < sigma < math.inf:
        raise UsageError("sigma must be one positive number; for unequal noise, divide each row by its own")
    rows, columns = as_finite(design, name), len(prior.mean)
    if rows.ndim != 2 or not len(rows) or rows.shape[1] != columns:
        raise UsageError(
            f"{name} must have a row for each observation and {columns} columns, but has shape {rows.shape}"
        )
    return rows / sigma


class Update(NamedTuple):
    """What a design does to a prior, along the directions in which signal and noise are independent."""

    patterns: np.ndarray  # in the observations: orthonormal columns
    signals: np.ndarray  # the prior's standard deviation along each, over the noise's
    directions: np.ndarray  # in θ: a square root of the prior covariance, with these columns first

    @classmethod
    def of(cls, rows: np.ndarray, root: np.ndarray) -> "Update":
        patterns, signals, turn = np.linalg.svd(rows @ root, full_matrices=len(rows) < len(root))
        return cls(patterns, signals, root @ turn.T)

    @property
    def information(self) -> float:
        return float(np.log1p(self.signals**2).sum() / 2)

    @property
    def posterior_root(self) -> np.ndarray:
        root = self.directions.copy()
        root[:, : len(self.signals)] /= np.hypot(1, self.signals)
        return root

    def shift(self, residuals: np.ndarray) -> Any:
        """The posterior mean less the prior's, for (y − X mean)/σ on the last axis."""
        gains = self.signals / (1 + self.signals**2)
        return residuals @ ((self.patterns * gains) @ self.directions[:, : len(gains)].T)
