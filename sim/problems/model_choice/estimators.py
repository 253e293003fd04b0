"""Ways from data to a choice, an estimate and a Bayes factor."""

import math

import numpy as np

from sim import info, kernels
from sim.model import Estimator
from sim.problems.gaussian import standard_error


def threshold(chance: float, cost: float = 1) -> float:
    """The log Bayes factor above which model 1 is the cheaper choice."""
    return math.log(cost) - math.log(chance / (1 - chance))


def infer(
    data: np.ndarray, models: str, n: int, sigma: float, tau: float, rho: float, sum_only: bool = False
) -> np.ndarray:
    """Each model's posterior mean and the log Bayes factor, in three rows."""
    from sim.problems.model_choice import loops

    frozen = kernels.arrays.frozen
    if models == "counts":
        return loops.count_inference(frozen(data), float(n), sum_only)
    return loops.normal_inference(frozen(data.T), sigma**2 / n, float(tau) ** 2, float(rho))


def _answers(inference: np.ndarray, chance: float, cost: float, average: bool) -> np.ndarray:
    from sim.problems.model_choice import loops

    cut = threshold(chance, cost)
    if average:
        weights = 1 / (1 + np.exp(np.clip(threshold(chance) - inference[2], -700, 700)))
    else:
        weights = (inference[2] > cut).astype(float)
    loops.answer(inference, weights, cut)
    return inference.T


def bayes(
    data: np.ndarray, models: str, n: int, sigma: float, tau: float, rho: float, chance: float, cost: float
) -> np.ndarray:
    """The choice of least expected cost, and the posterior mean averaged over both models."""
    return _answers(infer(data, models, n, sigma, tau, rho), chance, cost, average=True)


def select(
    data: np.ndarray, models: str, n: int, sigma: float, tau: float, rho: float, chance: float
) -> np.ndarray:
    """The more probable model, whatever the costs, and the posterior mean within it."""
    return _answers(infer(data, models, n, sigma, tau, rho), chance, 1, average=False)


def savage_dickey(
    data: np.ndarray, n: int, sigma: float, tau: float, rho: float, chance: float, cost: float
) -> np.ndarray:
    """As `bayes`, with the Bayes factor taken as model 1's prior over its posterior density at b = 0.

    That is right only if model 0's prior for a is model 1's given b = 0, which here means ρ = 0.
    """
    inference = infer(data, "normal", n, sigma, tau, rho)
    prior = info.Gaussian([0, 0], tau**2 * np.array([[1, rho], [rho, 1]]))
    inference[2] = -info.savage_dickey(data, np.eye(2), prior, {1: 0}, sigma / math.sqrt(n))
    return _answers(inference, chance, cost, average=True)


def sum_only(data: np.ndarray, n: int, chance: float, cost: float) -> np.ndarray:
    """As `bayes`, but from the sum of the counts, which is sufficient within each model and not between them.

    It is what approximate Bayesian computation on the sum gives, with no tolerance and endless simulations.
    """
    return _answers(infer(data, "counts", n, 1, 1, 0, sum_only=True), chance, cost, average=True)


def not_normal(models: str) -> str | None:
    return None if models == "normal" else "it is for the normal models"


def not_counts(models: str) -> str | None:
    return None if models == "counts" else "it is for the count models"


def _rare_event(loss: str, truth: str, chance: float, cost: float) -> str | None:
    if truth != "prior" or loss == "wrong_model":
        return None
    if loss == "decision_cost":
        if not 1e-3 <= cost <= 1e3:
            return "the dearer error is so rare that a run may miss its share: measure model_0 and model_1"
    elif min(chance, 1 - chance) < 1e-3:
        return "one model is so rare that a run may miss its share of the risk: measure model_0 and model_1"
    return None


def _rounding_or_rare_event(
    loss: str, truth: str, n: int, sigma: float, tau: float, chance: float, cost: float, effect: float = 0
) -> str | None:
    if loss == "bayes_factor_error" and max(tau, abs(effect)) > 1e4 * standard_error(n, sigma):
        return "the log Bayes factors are so large that their difference may be mostly rounding"
    return _rare_event(loss, truth, chance, cost)


ESTIMATORS = {
    "bayes": Estimator(bayes, "Bayes rule", caveat=_rare_event),
    "select": Estimator(select, "Likelier model", caveat=_rare_event),
    "savage_dickey": Estimator(
        savage_dickey, "Savage-Dickey", requires=not_normal, caveat=_rounding_or_rare_event
    ),
    "sum_only": Estimator(sum_only, "From the sum alone", requires=not_counts, caveat=_rare_event),
}
