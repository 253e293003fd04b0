"""Choose between model 0 and model 1, from n independent observations. Model 1 has probability `chance`.

`models: normal`: the observations are N((a, b), σ²I), and the quantity to estimate is b. Model 0 has b = 0
and a ~ N(0, τ²). Model 1 has both N(0, τ²), with correlation ρ. The summary is the sample mean; raw data have
shape (n, 2). A truth is (model, a, b).

`models: counts`: model 0 is Poisson(λ) with λ ~ Exp(1), and model 1 is geometric, P(x) = p (1 − p)^x with
p ~ U(0, 1). The quantity to estimate is P(x = 0). The summary is (Σ x, Σ log x!); raw data have shape (n,).
A truth is (model, λ or p).

An estimator returns three numbers: the model that it chooses, its estimate of the quantity, and the log Bayes
factor of model 1 over model 0. It may instead return just the one that the loss scores. The target has the
same three, with the Bayes factor from the two evidences.
"""

from sim.model import Defaults, Parameter, Problem, Use
from sim.problems import gaussian
from sim.problems.model_choice import sampling
from sim.problems.model_choice.curves import CURVES
from sim.problems.model_choice.estimators import ESTIMATORS
from sim.problems.model_choice.losses import LOSSES


def _defaults(swept: frozenset[str]) -> Defaults:
    return Defaults(
        (Use("fixed_effect" if "effect" in swept else "prior"),),
        (Use("bayes"), Use("select"), *([Use("sum_only")] if "models" in swept else [])),
        ("decision_cost" if "cost" in swept else "wrong_model",),
    )


def _impossible(n: int, sigma: float, tau: float, effect: float = 0) -> str | None:
    if not 1e-4 <= tau / gaussian.standard_error(n, sigma) <= 1e9:
        return "tau must be from 1e-4 to 1e9 times sigma / sqrt(n), or rounding would hide one of them"
    return gaussian.out_of_scale("sigma", sigma) or gaussian.drowns_noise("effect", abs(effect), n, sigma)


PROBLEM = Problem(
    summary="Choose between two models by their Bayes factor",
    parameters={
        "n": gaussian.PARAMETERS["n"],
        "sigma": gaussian.PARAMETERS["sigma"],
        "models": Parameter(
            "the pair of models", r"\mathrm{models}", "word", default="normal", choices=("normal", "counts")
        ),
        "tau": Parameter("the prior standard deviation of a and b", r"\tau", default=1, above=0),
        "rho": Parameter("the correlation of a and b in model 1", r"\rho", default=0, above=-1, below=1),
        "chance": Parameter("the prior probability of model 1", r"\pi_1", default=0.5, above=0, below=1),
        "cost": Parameter(
            "the cost of wrongly choosing model 1, where the opposite error costs 1",
            "c",
            default=1,
            above=0,
            at_most=1e50,
        ),
        "effect": Parameter("b, in the truth fixed_effect", "b", hidden=True),
    },
    defaults=_defaults,
    losses=LOSSES,
    truths=sampling.TRUTHS,
    samplers=sampling.SAMPLERS,
    estimators=ESTIMATORS,
    curves=CURVES,
    requires=_impossible,
    admits=sampling.outside_both_models,
)
