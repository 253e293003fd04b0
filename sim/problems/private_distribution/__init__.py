"""Estimate a law p on K symbols when each of n people sends only an α-locally private report of their draw.

Each estimator brings its mechanism. The summary, of shape (K,), counts the reports that hold each symbol. Raw
data are the n reported symbols for randomised response, and otherwise (n, K) bits. The target is p.
Your own estimator gets the reports of `mechanism`. With `mechanism: none` it gets the data themselves, to
privatise in its own way; the lower bounds apply to it only if it does.

The lower bounds hold for all α-private mechanisms in which nobody sees another's report. In them, E = e^α.
"""

import numpy as np

from sim.model import Defaults, Loss, Parameter, Problem, Rate, Truth, Use
from sim.problems.distribution_learning import truths
from sim.problems.distribution_learning.losses import LOSSES, squared_error, tv
from sim.problems.private_distribution import lower_bounds, risks, sampling
from sim.problems.private_distribution.estimators import ESTIMATORS

PRIVACY = {
    "n": Parameter("the number of people", "n", "whole", at_least=1, at_most=1e15),
    "alpha": Parameter("the privacy level: smaller is more private", r"\alpha", at_least=1e-8, at_most=50),
    "project": Parameter(
        "whether to move the estimate to the nearest possible value",
        r"\mathrm{project}",
        "flag",
        default=False,
    ),
}


def mechanism_parameter(*names: str) -> Parameter:
    meaning = "whose reports your own estimator gets"
    return Parameter(meaning, r"\mathrm{mechanism}", "word", choices=(*names, "none"))


def sparse_dirichlet(
    rng: np.random.Generator, size: int, K: int, concentration: float, support: int
) -> np.ndarray:
    """The van Trees prior: the symmetric Dirichlet law on the first `support` symbols."""
    return np.pad(truths.dirichlet(rng, size, support, concentration), ((0, 0), (0, K - support)))


def _defaults(swept: frozenset[str]) -> Defaults:
    chosen = (Use("sparse_dirichlet"),) if "support" in swept else truths.chosen_by(swept)
    return Defaults(
        chosen or truths.HARD_CASES,
        tuple(map(Use, ESTIMATORS)),
        ("squared_error",),
        priors=not chosen,
    )


def _impossible(
    K: int,
    support: int = 1,
    p: tuple[float, ...] | None = None,
    mechanism: str | None = None,
    w: int | None = None,
) -> str | None:
    if support > K:
        return f"support = {support} is above K = {K}"
    if mechanism == "subset_selection" and w:
        return "`mechanism` uses the best subset size, so leave `w` out of the sweep"
    return truths.wrong_length(K, p)


def _not_a_law(theta: np.ndarray) -> str | None:
    valid = (theta >= 0).all() and np.allclose(theta.sum(axis=1), 1, rtol=0, atol=1e-9)
    return None if valid else "must return probabilities that sum to 1"


def _outside_regime(K: int, n: int, alpha: float) -> str | None:
    return None if alpha <= 0.5 and n * alpha**2 >= K**2 else "the rate is judged for α <= 1/2 and nα² >= K²"


def _rate(formula: str, loss: str, estimator: str) -> Rate:
    return Rate(formula, loss, (estimator,), requires=_outside_regime, limit={"alpha": 0})


PROBLEM = Problem(
    summary="Estimate a distribution on K symbols from locally private reports",
    parameters={
        **truths.PARAMETERS,
        **PRIVACY,
        "w": Parameter("the size of a report in subset_selection", "w", "whole", at_least=1),
        "support": Parameter("the symbols that sparse_dirichlet uses", "k", "whole", at_least=1, hidden=True),
        "mechanism": mechanism_parameter(*ESTIMATORS),
    },
    defaults=_defaults,
    # An unbiased estimate can lie far outside the simplex, so neither loss has a maximum.
    losses={
        "squared_error": Loss(squared_error, LOSSES["squared_error"].label),
        "tv": Loss(tv, LOSSES["tv"].label),
    },
    truths={**truths.TRUTHS, "sparse_dirichlet": Truth(sparse_dirichlet)},
    samplers=sampling.SAMPLERS,
    estimators=ESTIMATORS,
    curves=lower_bounds.CURVES + risks.CURVES,
    rates=(
        _rate("K / (n * alpha**2)", "squared_error", "unary_encoding"),
        _rate("(K - 1)**2 / (K * n * alpha**2)", "squared_error", "subset_selection"),
        _rate("K / sqrt(n * alpha**2)", "tv", "unary_encoding"),
        _rate("(K - 1) / sqrt(n * alpha**2)", "tv", "subset_selection"),
    ),
    requires=_impossible,
    admits=_not_a_law,
)
