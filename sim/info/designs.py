"""Exact utilities of designs, for linear-Gaussian and finite models. More is better for every one."""

import math
from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sim.errors import UsageError, unknown
from sim.info.divergences import kl
from sim.info.entropies import mutual_information
from sim.info.inputs import Unit, as_probabilities, as_rows, in_unit
from sim.info.linear_model import Gaussian, Update, as_finite, standardised

if TYPE_CHECKING:
    from pandas import DataFrame

OPTIMALITIES = ("a_optimality", "d_optimality")  # the utilities that are not amounts of information


def rank_linear_designs(
    designs: Mapping[Hashable, ArrayLike],
    prior: Gaussian,
    sigma: float = 1.0,
    *,
    future: ArrayLike | None = None,
    rival: Gaussian | None = None,
    by: str = "information",
    unit: Unit = "nats",
) -> "DataFrame":
    """The utilities of each named design matrix X, for y = Xθ + N(0, σ²I), with the best `by` first.

    `future`, the design of observations to be predicted, adds `future_information`. `rival`, the prior of a
    second and equally likely model, adds `model_information` and `expected_log_bayes_factor`; the other
    columns take `prior` to be true.
    """
    # Here D-optimality rises with the information, which cannot overflow.
    order = "information" if by == "d_optimality" else by
    return _ranked(designs, lambda X: linear_utilities(X, prior, sigma, future, rival), order, unit)


def rank_finite_designs(
    designs: Mapping[Hashable, ArrayLike],
    prior: ArrayLike,
    *,
    values: ArrayLike | None = None,
    future: ArrayLike | None = None,
    models: ArrayLike | None = None,
    by: str = "information",
    unit: Unit = "nats",
) -> "DataFrame":
    """The utilities of each named table of P(outcome | state), with the best `by` first.

    A table has a row for each state, and `prior` gives their probabilities. `values`, a number or vector for
    each state, adds `a_optimality` and `d_optimality`, of the expected posterior covariance. `future`, a
    table for an outcome that is independent of the first given the state, adds `future_information`.
    `models`, a label for each state, adds `model_information`, and for two `expected_log_bayes_factor`.
    """
    law = as_probabilities(prior, "the prior")
    if law.ndim != 1:
        raise UsageError("the prior must be a vector of probabilities")
    law = law / law.sum()

    def per_state(array: np.ndarray, name: str) -> np.ndarray:
        if array.ndim not in (1, 2) or len(array) != len(law):
            raise UsageError(f"the prior has {len(law)} states, but {name} has shape {array.shape}")
        return array

    def table(rows: ArrayLike, name: str) -> np.ndarray:
        checked = per_state(as_rows(rows, name), name)
        return checked / checked.sum(axis=1, keepdims=True)

    def utilities(design: ArrayLike) -> dict[str, float]:
        joint = law[:, None] * table(design, "the design")
        found = {"information": mutual_information(joint)}
        if values is not None:
            points = per_state(as_finite(values, "values"), "values").reshape(len(law), -1)
            found |= optimalities(_expected_covariance(joint, points))
        if future is not None:
            found["future_information"] = mutual_information(joint.T @ table(future, "future"))
        if models is not None:
            found |= _finite_model_utilities(joint, per_state(np.asarray(models), "models"))
        return found

    return _ranked(designs, utilities, by, unit)


def linear_utilities(
    design: ArrayLike,
    prior: Gaussian,
    sigma: float = 1.0,
    future: ArrayLike | None = None,
    rival: Gaussian | None = None,
) -> dict[str, float]:
    """One row of `rank_linear_designs`, in nats."""
    rows = standardised(design, prior, sigma)
    update = Update.of(rows, prior.root)
    root = update.posterior_root
    # A determinant taken from the posterior covariance itself would lose its small eigenvalues.
    log_determinant = 2 * (np.linalg.slogdet(prior.root)[1] - update.information)
    found = {"information": update.information, **optimalities(root @ root.T, log_determinant)}
    if future is not None:
        later = standardised(future, prior, sigma, "future")
        before, after = (Update.of(later, each).information for each in (prior.root, root))
        found["future_information"] = max(before - after, 0.0)
    if rival is not None:
        if not isinstance(rival, Gaussian) or len(rival.mean) != len(prior.mean):
            raise UsageError("the rival must be a Gaussian on the same coefficients as the prior")
        found |= _gaussian_model_utilities(np.linalg.qr(rows).R, prior, rival)
    return found


def optimalities(covariance: np.ndarray, log_determinant: float | None = None) -> dict[str, float]:
    """1/trace and 1/determinant of a posterior covariance."""
    if log_determinant is None:
        log_determinant = np.linalg.slogdet(covariance)[1]
    with np.errstate(divide="ignore", over="ignore"):
        inverses = 1 / np.trace(covariance), np.exp(-log_determinant)
    return dict(zip(OPTIMALITIES, map(float, inverses), strict=True))


def each_design(designs: Mapping[Hashable, Any], assess: Callable[[Any], Mapping[str, Any]]) -> "DataFrame":
    import pandas as pd

    if not isinstance(designs, Mapping) or not designs:
        raise UsageError("designs must be a dict from each candidate's name to its design")
    rows = []
    for name, design in designs.items():
        try:
            rows.append(assess(design))
        except UsageError as error:
            raise UsageError(f"for the design '{name}': {error}") from None
    return pd.DataFrame(rows, index=pd.Index(list(designs), name="design", tupleize_cols=False))


def _ranked(
    designs: Mapping[Hashable, Any], assess: Callable[[Any], Mapping[str, float]], by: str, unit: Unit
) -> "DataFrame":
    frame = each_design(designs, assess)
    if by not in frame:
        raise UsageError(unknown("utility", by, frame.columns) + " Further arguments add further utilities.")
    amounts = [column for column in frame if column not in OPTIMALITIES]
    frame[amounts] = in_unit(frame[amounts], unit)
    return frame.sort_values(by, ascending=False, kind="stable")


def _expected_covariance(joint: np.ndarray, points: np.ndarray) -> np.ndarray:
    total = np.zeros((points.shape[1],) * 2)
    for masses in joint.T[joint.any(axis=0)]:
        # Measured from the likeliest point, a posterior on one point has a covariance of exactly 0.
        offsets = points - points[masses.argmax()]
        offsets = offsets - masses @ offsets / masses.sum()
        total += (offsets.T * masses) @ offsets
    return total


def _finite_model_utilities(joint: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    names, model = np.unique(labels, return_inverse=True, axis=0)
    table = np.zeros((len(names), joint.shape[1]))
    np.add.at(table, model.ravel(), joint)
    found = {"model_information": mutual_information(table)}
    weights = table.sum(axis=1)
    if len(table) == 2 and weights.all():
        predictives = table / weights[:, None]
        found["expected_log_bayes_factor"] = weights @ kl(predictives, predictives[::-1])
    return found


def _gaussian_model_utilities(rows: np.ndarray, prior: Gaussian, rival: Gaussian) -> dict[str, float]:
    """The Jensen-Shannon divergence of the two predictive laws p and q, and the mean of their two KLs.

    The first is the integral over t of Re(1 − A) / ((1 + 4t²) cosh πt), where A = ∫ p^(1−s) q^s at
    s = 1/2 + it has a closed form. The integrand is analytic for |Im t| < 1/2, so the trapezoid rule with
    a step of 1/16 is exact to rounding.
    """
    update = Update.of(rows, prior.root)
    whiten = (update.patterns / np.hypot(1, update.signals)).T
    axes, spreads, _ = np.linalg.svd(np.hstack([whiten, whiten @ rows @ rival.root]), full_matrices=False)
    # Now p is standard, and q has independent coordinates with these variances and squared means.
    variances, gaps = spreads**2, (axes.T @ whiten @ rows @ (rival.mean - prior.mean)) ** 2
    t = np.arange(-208, 209) / 16
    s = 0.5 + 1j * t[:, None]
    blend = (1 - s) * variances + s
    log_affinity = ((1 - s) * np.log(variances) - np.log(blend) - s * (1 - s) * gaps / blend).sum(axis=1) / 2
    shared = (-np.expm1(log_affinity).real / ((1 + 4 * t**2) * np.cosh(math.pi * t))).sum() / 16
    return {
        "model_information": min(max(float(shared), 0.0), math.log(2)),
        "expected_log_bayes_factor": float((((variances - 1) ** 2 + gaps) / variances + gaps).sum() / 4),
    }
