"""Exact risks, and the Bayes risk that no estimator beats under the prior."""

import bisect
import math
from typing import NamedTuple

import numpy as np
import scipy

from sim.model import Absent, Curve
from sim.problems.model_choice.estimators import ESTIMATORS, threshold
from sim.problems.model_choice.losses import LOSSES
from sim.problems.model_choice.sampling import TRUTHS

_CHOICES = ("wrong_model", "decision_cost")


class _Rule(NamedTuple):
    """What an estimator does with a log Bayes factor."""

    threshold: float
    log_odds: float | None  # the prior's, if it averages


def _weights(truth: str, chance: float, effect: float | None) -> tuple[float, float]:
    second = {"prior": chance, "model_0": 0, "model_1": 1, "fixed_effect": effect != 0}[truth]
    return 1 - second, second


def _normal_risk(loss: str, rule: _Rule, signal: float, model: int, mean: float, spread: float) -> float:
    """For ρ = 0 and b ~ N(mean, spread), where the noise has variance 1 and model 1's prior `signal`."""
    kept, occam, width = signal / (1 + signal), math.log1p(signal) / 2, math.sqrt(1 + spread)
    cut = math.sqrt(max(2 * (rule.threshold + occam) / kept, 0))
    if loss in _CHOICES:
        near, far = (scipy.special.ndtr((end - abs(mean)) / width) for end in (cut, -cut))
        return float(near - far if model else 2 * far)
    # Panels follow the law of the sample mean, and the estimate's turn from 0 to the shrunken mean.
    edges = np.sort([*(mean + width * np.arange(-12, 13)), *np.arange(-40, 40.1, 0.25), -cut, cut])
    nodes, weights = np.polynomial.legendre.leggauss(12)
    halves = np.diff(edges)[:, None] / 2
    z = edges[:-1, None] + halves * (nodes + 1)
    if rule.log_odds is None:
        share = np.abs(z) > cut
    else:
        share = scipy.special.expit(kept * z**2 / 2 - occam + rule.log_odds)
    errors = share * kept * z - (mean + spread * z) / (1 + spread)
    density = np.exp(-(((z - mean) / width) ** 2) / 2) / (width * math.sqrt(2 * math.pi))
    return float((errors**2 * density * halves * weights).sum()) + spread / (1 + spread)


def _sum_errors(n: int, threshold: float) -> tuple[float, float]:
    """The sum's log Bayes factor is convex, so model 0 is chosen on an interval that holds its minimum, n."""
    decay = math.log1p(1 / n)

    def second(total: int) -> bool:
        return total * decay - math.log1p(total * (total + 2 * n + 1) / (n * (n + 1))) > threshold

    if second(n):
        return 1.0, 0.0
    low = bisect.bisect(range(n), False, key=lambda total: not second(total))
    high = n + bisect.bisect(range(n, 2000 * n), False, key=second)
    # P(S >= s) is exp(-s decay) in model 0, and n/(n + s) in model 1.
    return math.exp(-high * decay) - math.expm1(-low * decay), n * (high - low) / ((n + low) * (n + high))


def _mean_log_factor(signal: float, rho: float, model_1: bool, mean: float = 0) -> float:
    """In units of the noise's variance, under model 1's prior or else at b = `mean`."""
    explained = (rho * signal) ** 2 / (1 + signal)
    spread = signal * (signal * (1 - rho**2) + 1) / (1 + signal)
    quadratic = signal if model_1 else (spread * (1 + mean**2) - explained) / (1 + spread)
    return (quadratic - math.log1p(spread)) / 2


def _savage_dickey_error(signal: float, rho: float) -> tuple[float, float]:
    """Its mean and variance."""
    excess = signal * rho**2 / (1 + signal * (1 - rho**2))
    return (excess - math.log1p(excess)) / 2, excess**2 / 2


def exact(
    loss: str,
    estimator: str,
    truth: str,
    models: str,
    n: int,
    sigma: float,
    tau: float,
    rho: float,
    chance: float,
    cost: float,
    effect: float | None = None,
) -> float | Absent:
    """The risk, in closed form but for the squared error, which is one integral.

    Normal models with ρ = 0: for v = σ²/n and the second sample mean z, the log Bayes factor is
    z² τ² / (2v (v + τ²)) − log(1 + τ²/v)/2. For any ρ, Savage-Dickey's is off by (u² (r − 1) − log r)/2,
    where u is standard normal and r = (v + τ²) / (v + τ² (1 − ρ²)). Counts: the sum's predictive laws are
    n^S / (n + 1)^(S + 1) and n / ((n + S)(n + S + 1)). Under the second, S and the log Bayes factor have
    infinite means.
    """
    weights, noise = _weights(truth, chance, effect), sigma**2 / n
    signal, costs = tau**2 / noise, (cost if loss == "decision_cost" else 1, 1)
    averages = estimator != "select"
    rule = _Rule(threshold(chance, cost if averages else 1), -threshold(chance) if averages else None)
    law = ((effect or 0) / math.sqrt(noise), 0.0) if truth == "fixed_effect" else (0.0, signal)
    bias, variance = _savage_dickey_error(signal, rho) if estimator == "savage_dickey" else (0, 0)
    if loss == "bayes_factor_error" and estimator != "sum_only":
        return bias**2 + variance if estimator == "savage_dickey" else Absent("it uses the two evidences")
    if models == "counts":
        if weights[1] and (loss == "log_bayes_factor" or (loss == "bayes_factor_error" and n > 1)):
            return math.inf
        if estimator != "sum_only" or loss not in _CHOICES:
            return Absent("for counts, only the choices from the sum have a closed form")
        risks = _sum_errors(n, rule.threshold)
    elif loss == "log_bayes_factor":
        second = _mean_log_factor(signal, rho, truth != "fixed_effect", law[0])
        risks = -_mean_log_factor(signal, rho, False) - bias, second + bias
    elif rho:
        return Absent("for this loss it needs rho = 0")
    else:
        risks = _normal_risk(loss, rule, signal, 0, 0, 0), _normal_risk(loss, rule, signal, 1, *law)
    total = sum(weight * each * risk for weight, each, risk in zip(weights, costs, risks, strict=True))
    return total * noise if loss == "squared_error" else total


def bayes_risk(
    loss: str, models: str, n: int, sigma: float, tau: float, rho: float, chance: float, cost: float
) -> float | Absent:
    """No estimator has a smaller risk under the prior than the Bayes rule for the loss."""
    if models == "counts":
        return Absent("for counts, the Bayes risk has no closed form")
    cost = cost if loss == "decision_cost" else 1
    return exact(loss, "bayes", "prior", models, n, sigma, tau, rho, chance, cost)


def data_processing(loss: str, models: str, n: int, chance: float, cost: float) -> float | Absent:
    """The Bayes rule on all the counts costs no more than the Bayes rule on their sum."""
    if models != "counts" or (loss == "wrong_model" and cost != 1):
        return Absent("it is for the count models, and the loss that the rule minimises")
    return exact(loss, "sum_only", "prior", models, n, 1, 1, 0, chance, cost)


CURVES = (
    Curve("exact", "exact", exact, tuple(LOSSES), "Exact", tuple(ESTIMATORS), tuple(TRUTHS)),
    Curve("bayes", "lower", bayes_risk, (*_CHOICES, "squared_error"), "Bayes risk", truths=("prior",)),
    Curve("data_processing", "upper", data_processing, _CHOICES, "Best from the sum", ("bayes",), ("prior",)),
)
