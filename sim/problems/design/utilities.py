"""The designs' exact utilities, and the bounds that they put on the nested estimators."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from sim.info.designs import linear_utilities
from sim.info.linear_model import Gaussian
from sim.model import Curve, Loss
from sim.problems.design.experiment import Points, experiment

# Each quantity's axis label and statement.
_UTILITIES = {
    "information": ("Information gain (nats)", "I(θ; y) = log det(I + τ² X'X/σ²) / 2."),
    "a_optimality": (r"A-optimality, $1/\mathrm{tr\,cov}$", "1 over the trace of the posterior covariance."),
    "d_optimality": (
        r"D-optimality, $1/\mathrm{det\,cov}$",
        "1 over the determinant of the posterior covariance.",
    ),
    "model_information": (
        "About the model (nats)",
        "I(model; y), where with probability 1/2 the highest coefficient is 0: the Jensen-Shannon divergence "
        "of the two predictive laws.",
    ),
    "expected_log_bayes_factor": (
        "Expected log Bayes factor",
        "For the true model over the other, where with probability 1/2 the highest coefficient is 0: the "
        "mean of the two KLs between the predictive laws.",
    ),
    "future_information": ("About future data (nats)", "I(z; y), for one more observation z at `future`."),
}


@lru_cache(maxsize=1024)
def _utilities(
    design: str, points: Points, n: int, degree: int, sigma: float, tau: float, future: float = 1
) -> dict[str, float]:
    prior = Gaussian(np.zeros(degree + 1), tau**2 * np.eye(degree + 1))
    later = np.vander([float(future)], degree + 1, increasing=True)
    rows = experiment(design, points, n, degree).rows
    return linear_utilities(rows, prior, sigma, later, prior.given({degree: 0}))


def _computed(name: str, statement: str) -> Callable[..., float]:
    def anywhere(design: str, n: int, degree: int, sigma: float, tau: float, points: Points = None) -> float:
        return _utilities(design, points, n, degree, sigma, tau)[name]

    def at_future(
        design: str, n: int, degree: int, sigma: float, tau: float, future: float, points: Points = None
    ) -> float:
        return _utilities(design, points, n, degree, sigma, tau, future)[name]

    evaluate = at_future if name == "future_information" else anywhere
    evaluate.__doc__ = statement
    return evaluate


def ceiling(inner: int) -> float:
    """With M = `inner`, the true θ is one of M + 1 terms in the mean: the log ratio is at most log(M + 1)."""
    return math.log(inner + 1)


def _gain(reason: str) -> Callable[..., float]:
    return _computed("information", f"{_UTILITIES['information'][1]} {reason}")


QUANTITIES = {name: Loss(None, label) for name, (label, _) in _UTILITIES.items()}

_MEASURED, _PRIOR = ("log_ratio",), ("prior",)
CURVES = (
    *(
        Curve("exact", "exact", _computed(name, text), (name,), "Exact")
        for name, (_, text) in _UTILITIES.items()
    ),
    Curve(
        "exact", "exact", _gain("It is the mean log ratio."), _MEASURED, "Exact", ("exact_evidence",), _PRIOR
    ),
    Curve(
        "jensen",
        "lower",
        _gain("The log of an unbiased estimate of p(y) is too small on average, by Jensen's inequality."),
        _MEASURED,
        "The true gain",
        ("nested_upper",),
        _PRIOR,
    ),
    Curve(
        "contrastive",
        "upper",
        _gain("With the true θ in the mean, the log ratio's expectation is at most this, for any `inner`."),
        _MEASURED,
        "The true gain",
        ("nested_lower",),
        _PRIOR,
    ),
    Curve("ceiling", "upper", ceiling, _MEASURED, r"$\log(M + 1)$", ("nested_lower",)),
)
