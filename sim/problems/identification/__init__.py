"""Say which of M equally likely hypotheses generated n observations.

With `model: sparse`, an observation is N(signal * e_j, I) in M dimensions. The summary is the sample mean, of
shape (M,); raw data have shape (n, M). With `model: code`, an observation is one of K symbols, with law
(1 ± signal)/K by the bits of word j of a constant-weight code, whose distance is verified. The summary is the
counts, of shape (K,); raw data are n symbols from 0 to K - 1.

The target is j, from 0 to M - 1, and an estimator returns one such index. The M means or laws are the rows of
`sim.problems.identification.hypotheses(model, M, K, signal).targets`.
"""

from dataclasses import replace

import numpy as np

from sim import kernels, losses
from sim.errors import UsageError
from sim.model import Defaults, Draw, Estimator, Parameter, Problem, Sampler, Truth, Use
from sim.problems import gaussian
from sim.problems.identification.curves import CURVES
from sim.problems.identification.models import code, hypotheses


def uniform(rng: np.random.Generator, size: int, M: int) -> np.ndarray:
    """A hypothesis chosen uniformly: the prior of Fano's inequality."""
    return rng.integers(M, size=size)


def draw_summary(
    rng: np.random.Generator, size: int, theta: np.ndarray, model: str, M: int, K: int, signal: float, n: int
) -> Draw:
    """The sample mean, or the counts."""
    return Draw(hypotheses(model, M, K, signal).summaries(rng, size, theta, n), theta)


def draw_observations(
    rng: np.random.Generator, size: int, theta: np.ndarray, model: str, M: int, K: int, signal: float, n: int
) -> Draw:
    """All n observations."""
    return Draw(hypotheses(model, M, K, signal).observations(rng, size, theta, n), theta)


def summarise(data: np.ndarray, model: str, M: int, K: int, signal: float) -> np.ndarray:
    return hypotheses(model, M, K, signal).summarise(data)


def optimal(data: np.ndarray, model: str, M: int, K: int, signal: float, n: int) -> np.ndarray:
    """The likeliest hypothesis. No test has a smaller mean error."""
    return hypotheses(model, M, K, signal).log_likelihoods(data, n).argmax(axis=1)


def learner(data: np.ndarray, model: str, M: int, K: int, signal: float, n: int) -> np.ndarray:
    """The hypothesis nearest to a learner's estimate, as in the reduction from estimation to testing.

    For `code`, that is the empirical distribution, in total variation. For `sparse` it is the sample mean, in
    Euclidean distance, which gives the optimal test.
    """
    return hypotheses(model, M, K, signal).nearest_to_learner(data, n)


def zero_one(estimate: np.ndarray, target: np.ndarray, M: int) -> np.ndarray:
    """1 if the hypothesis named is not the true one, else 0."""
    losses.require_labels(estimate, M, f"an estimate must be a hypothesis's index, from 0 to {M - 1}")
    return losses.zero_one(estimate, target)


def _summary_width(model: str, M: int, K: int) -> int:
    return M if model == "sparse" else max(M, K)


def _raw_width(model: str, M: int, K: int, n: int) -> int:
    return n * M if model == "sparse" else n + M + K


def _impossible(model: str, M: int, K: int, signal: float, n: int) -> str | None:
    if model == "sparse":
        return gaussian.drowns_noise("signal", signal, n, 1)
    if K % 2:
        return f"the code's words have K/2 ones, so K must be even, not {K}"
    if signal >= 1:
        return f"the code's laws are (1 ± signal)/K, so signal must be below 1, not {signal:g}"
    if n > kernels.draws.MOST_TRIALS:
        return f"the code's n can be at most {kernels.draws.MOST_TRIALS:.0e}"
    try:
        code(M, K)
    except UsageError as error:
        return str(error)
    return None


def _not_an_index(theta: np.ndarray, M: int) -> str | None:
    if theta.dtype.kind in "iu" and theta.min() >= 0 and theta.max() < M:
        return None
    return f"a hypothesis must be an integer from 0 to {M - 1}"


PROBLEM = Problem(
    summary="Say which of M hypotheses generated the data: each step of Fano's method",
    parameters={
        "model": Parameter(
            "1-sparse Gaussian means, or laws on K symbols from a code",
            r"\mathrm{model}",
            "word",
            choices=("sparse", "code"),
        ),
        "M": Parameter("the number of hypotheses", "M", "whole", at_least=2, at_most=256),
        "K": Parameter("the number of symbols; only for `code`", "K", "whole", 16, at_least=2, at_most=256),
        "signal": Parameter("the non-zero mean, or the relative tilt of each probability", "a", above=0),
        "n": gaussian.PARAMETERS["n"],
    },
    defaults=lambda swept: Defaults((Use("uniform"),), (Use("learner"), Use("optimal")), ("zero_one",)),
    losses={"zero_one": replace(losses.USUAL["zero_one"], loss=zero_one)},
    truths={"uniform": Truth(uniform)},
    samplers=(
        Sampler(draw_summary, _summary_width),
        Sampler(draw_observations, _raw_width, "raw", "raw", summarise),
    ),
    estimators={
        "learner": Estimator(learner, "Test from a learner"),
        "optimal": Estimator(optimal, "Optimal test"),
    },
    curves=CURVES,
    requires=_impossible,
    admits=_not_an_index,
)
