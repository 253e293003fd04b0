"""The steps of a proof by Fano's inequality. Each bound is at most the one before it."""

import math

import numpy as np
import scipy

from sim import bounds
from sim.model import Absent, Curve, Use, Value
from sim.problems.identification.models import Code, Sparse, hypotheses
from sim.problems.sparse_recovery.curves import top_k_error

_PRIOR = (Use("uniform"),)
_BATCHES, _BATCH, _SEED = 16, 1024, 0
_MARGIN = 5  # standard errors


def fano_information(model: str, M: int, K: int, signal: float, n: int) -> Value:
    """Fano's inequality with the true information: the least p with h(p) + p log(M - 1) >= log M - I.

    I is log M less the posterior's mean entropy, from 16,384 draws with a fixed seed. Five standard errors
    are added, so that the bound errs downward. Where the global KL bound on I is smaller, that is used.
    """
    given = hypotheses(model, M, K, signal)
    rng = np.random.Generator(np.random.SFC64(_SEED))
    gains = math.log(M) - np.concatenate([_posterior_entropies(given, rng, n) for _ in range(_BATCHES)])
    estimate, se = float(gains.mean()), float(gains.std(ddof=1)) / math.sqrt(len(gains))
    information = min(estimate + _MARGIN * se, fano_global(model, M, K, signal, n).working["information"])
    working = {"M": M, "information": information, "information_estimate": estimate, "information_se": se}
    return Value(float(bounds.fano_error(math.log(M), information)), working | given.working, _PRIOR)


def _posterior_entropies(given: Sparse | Code, rng: np.random.Generator, n: int) -> np.ndarray:
    summaries = given.summaries(rng, _BATCH, rng.integers(len(given.words), size=_BATCH), n)
    logs = scipy.special.log_softmax(given.log_likelihoods(summaries, n), axis=1)
    return -np.einsum("ij,ij->i", np.exp(logs), logs)


def fano_global(model: str, M: int, K: int, signal: float, n: int) -> Value:
    """Fano's inequality with I <= n times one observation's mean KL to a central law.

    That law is the mixture for `code`, and the Gaussian at the means' centre for `sparse`.
    """
    given = hypotheses(model, M, K, signal)
    return _on_uniform(bounds.fano(given.for_global_bound, n), given)


def fano_local(model: str, M: int, K: int, signal: float, n: int) -> Value:
    """Fano's inequality with I <= n times one observation's mean KL between two hypotheses."""
    given = hypotheses(model, M, K, signal)
    return _on_uniform(bounds.fano(given.for_local_bound, n, information="local"), given)


def fano_textbook(model: str, M: int, K: int, signal: float, n: int) -> Value:
    """As `fano_local`, in the weaker form error >= 1 - (I + log 2)/log M."""
    given = hypotheses(model, M, K, signal)
    return _on_uniform(bounds.fano(given.for_local_bound, n, information="local", form="textbook"), given)


def _on_uniform(bound: Value, given: Sparse | Code) -> Value:
    return Value(bound.value, {**bound.working, "M": len(given.words), **given.working}, _PRIOR)


def exact(model: str, M: int, signal: float, n: int) -> float | Absent:
    """For `sparse`, both tests pick the largest mean, so the error is 1 - E Φ(Z + signal √n)^(M-1)."""
    if model != "sparse":
        return Absent("the code's error has no formula")
    return top_k_error(M, 1, n, signal, 1)


_LOSSES = ("zero_one",)

CURVES = (
    Curve("fano_information", "lower", fano_information, _LOSSES, "Fano, true information"),
    Curve("fano_global", "lower", fano_global, _LOSSES, "Fano, global KL"),
    Curve("fano_local", "lower", fano_local, _LOSSES, "Fano, local KL"),
    Curve("fano_textbook", "lower", fano_textbook, _LOSSES, "Textbook Fano, local KL"),
    Curve("exact", "exact", exact, _LOSSES, "Exact", ("optimal", "learner"), ("uniform",)),
)
