"""Choose where on [-1, 1] to take n observations of a polynomial with N(0, σ²) noise.

Its coefficients θ, from the constant up, are independent N(0, τ²). A design is a list of points that the
observations visit in turn. The summary is the mean at each point that is visited; raw data are the n
observations. The utilities are computed exactly, and more is better for each.

The expected information gain is also measured, as the loss `log_ratio`. An estimator returns its estimate of
log p(y) − log p(y | θ = 0), the target is log p(y | θ) − log p(y | θ = 0), and the loss is the target less
the estimate. For your own model, see `rank_linear_designs` and its neighbours in sim.info.
"""

from sim.model import Defaults, Parameter, Problem, Truth, Use
from sim.problems import gaussian
from sim.problems.design import experiment, measuring, utilities


def _defaults(swept: frozenset[str]) -> Defaults:
    estimators = tuple(map(Use, measuring.ESTIMATORS))
    return Defaults((Use("prior"),), estimators, ("log_ratio", *utilities.QUANTITIES), replicates=2000)


PROBLEM = Problem(
    summary="Rank designs for a polynomial regression by what they teach",
    parameters={
        "n": gaussian.PARAMETERS["n"],
        "sigma": gaussian.PARAMETERS["sigma"],
        "design": Parameter(
            "where the observations are taken: " + experiment.LISTING,
            r"\mathrm{design}",
            "word",
            choices=(*experiment.DESIGNS, "given"),
        ),
        "points": Parameter("the points of the design `given`", "x", "vector"),
        "degree": Parameter("the polynomial's degree", "p", "whole", default=2, at_least=0, at_most=20),
        "tau": Parameter("each coefficient's prior standard deviation", r"\tau", default=1, above=0),
        "future": Parameter("the point at which to predict", "x_0", default=1, at_least=-2, at_most=2),
        "inner": Parameter(
            "the prior draws in a nested estimate", "M", "whole", default=100, at_least=1, at_most=1e6
        ),
    },
    defaults=_defaults,
    losses={"log_ratio": measuring.LOSS, **utilities.QUANTITIES},
    truths={"prior": Truth(measuring.prior)},
    samplers=measuring.SAMPLERS,
    estimators=measuring.ESTIMATORS,
    curves=utilities.CURVES,
    requires=experiment.impossible,
    admits=measuring.not_coefficients,
)
