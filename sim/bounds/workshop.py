"""Le Cam, Fano and Assouad bounds from a user's hypotheses.

Each takes the hypotheses, or a function from one free parameter to them with `between=(low, high)`, and then
returns the best bound in that range. There are `n` independent observations.
"""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import scipy

from sim.bounds import inequalities
from sim.bounds.bound import Bound
from sim.bounds.hypotheses import CountedPacking, Hypotheses
from sim.bounds.inputs import Range, as_count
from sim.bounds.overlap import product_overlap
from sim.bounds.search import maximise
from sim.errors import UsageError, unknown
from sim.info import entropy
from sim.info.divergences import Pair
from sim.info.laws import tabulate

# A non-decreasing, non-negative function of the distance from the estimate to the target, or its name.
DistanceLoss = str | Callable[[float], float]

_LOSSES: dict[str, Callable[[float], float]] = {"distance": lambda d: d, "squared": lambda d: d * d}
_FANO_FORMS = {"sharp": inequalities.fano_error, "textbook": inequalities.fano_textbook_error}


def estimation_to_testing(separation: float, error: float, loss: DistanceLoss) -> Bound:
    """The minimax risk is at least loss(delta) * error, for targets `separation` = 2 delta apart in a metric.

    An estimate within delta of the truth identifies it, so it misses by delta or more at least as often as
    the best test errs. `error` is a lower bound on that test's error.
    """
    if not (separation >= 0 and 0 <= error <= 1):
        raise UsageError(f"need a separation >= 0 and an error in [0, 1]; got {separation} and {error}")
    return _reduce({"method": "Estimation to testing"}, separation, error, loss)


def le_cam(
    hypotheses: Hypotheses | Callable[[float], Hypotheses],
    n: int = 1,
    *,
    loss: DistanceLoss | None = None,
    between: Range | None = None,
) -> Bound:
    """Le Cam's two-point bound: loss(delta) (1 - TV)/2, with TV between the laws of the whole sample.

    From laws, TV is computed by convolution. From a KL matrix, it is bounded by the better of Pinsker and
    Bretagnolle-Huber.
    """
    n = as_count(n, "n")

    def bound(pair: Hypotheses) -> Bound:
        if not isinstance(pair, Hypotheses) or pair.count != 2 or pair.weights[0] != pair.weights[1]:
            raise UsageError("a two-point bound needs exactly two listed hypotheses, equally likely")
        kl, errors = _two_point_errors(pair, n)
        source = max(errors, key=errors.__getitem__)
        error = min(float(errors[source]), 0.5)
        working = {"method": "Le Cam", "M": 2, "n": n, "kl": kl, "tv": 1 - 2 * error, "tv_from": source}
        return _reduce(working, pair.separation, error, loss)

    return _best(bound, hypotheses, between)


def assouad(
    neighbours: Hypotheses | Callable[[float], Hypotheses],
    dimension: int,
    n: int = 1,
    *,
    loss: DistanceLoss | None = None,
    between: Range | None = None,
) -> Bound:
    """Assouad's lemma: `dimension` times Le Cam's bound for two neighbouring corners of a hypercube.

    The total loss must be a sum over the cube's coordinates. `neighbours` holds the two corners that are
    easiest to tell apart among those that differ in one coordinate; its targets and `loss` are that
    coordinate's. Without targets, the bound is on the number of wrong bits.
    """
    dimension = as_count(dimension, "dimension")
    edge = le_cam(neighbours, n, loss=loss, between=between)
    working = {name: step for name, step in edge.working.items() if name != "M"}
    value = inequalities.assouad_risk(dimension, working.get("loss_at_delta", 1.0), working["testing_error"])
    cube = {"method": "Assouad", "M": f"2^{dimension}", "dimension": dimension}
    return Bound(float(value), cube | working | cube)  # the cube's steps come first, and prevail


def fano(
    hypotheses: Hypotheses | CountedPacking | Callable[[float], Hypotheses | CountedPacking],
    n: int = 1,
    *,
    loss: DistanceLoss | None = None,
    between: Range | None = None,
    information: Literal["global", "local"] | None = None,
    form: Literal["sharp", "textbook"] = "sharp",
) -> Bound:
    """Fano's bound: loss(delta) times the smallest p with h(p) + p log(M - 1) >= H(prior) - I.

    I is at most n times the mean KL to the mixture ("global", the default for laws), which is at most n times
    the mean pairwise KL ("local", all that a KL matrix allows).
    """
    n = as_count(n, "n")
    if form not in _FANO_FORMS:
        raise UsageError(unknown("form", form, _FANO_FORMS))
    if information not in (None, "global", "local"):
        raise UsageError(unknown("information", str(information), ["global", "local"]))

    def bound(given: Hypotheses | CountedPacking) -> Bound:
        if isinstance(given, CountedPacking):
            source, kl, shortfall = "the given KL", given.kl, 0.0
            working: dict[str, Any] = {"M": f"exp({given.log_m:.6g})"}
        else:
            source, kl = _mean_kl(given, information)
            shortfall, working = 0.0, {"M": given.count}
            if given.prior is not None:
                working["prior_entropy"] = float(entropy(given.weights))
                shortfall = max(given.log_m - working["prior_entropy"], 0.0)
        working |= {"log_m": given.log_m, "n": n, "information": float(n * kl), "information_from": source}
        error = float(_FANO_FORMS[form](given.log_m, n * kl + shortfall))
        return _reduce({"method": f"Fano ({form})"} | working, given.separation, error, loss)

    return _best(bound, hypotheses, between)


def _two_point_errors(hypotheses: Hypotheses, n: int) -> tuple[float, dict[str, float]]:
    """The sample's KL in the better direction, and each available bound on the testing error."""
    errors = {}
    if hypotheses.laws is None:
        matrix = np.asarray(hypotheses.kl, float)
        kl = n * min(matrix[0, 1], matrix[1, 0])
    else:
        table = tabulate(hypotheses.laws)
        pair = Pair.of_logs(*table.log_mass)
        kl = n * min(pair.kl_terms().sum(), pair.swapped().kl_terms().sum())
        errors["the likelihood ratio"] = product_overlap(pair, n, continuous=table.edges is not None) / 2
        h2 = -scipy.special.expm1(n * scipy.special.log1p(-min(pair.hellinger_terms().sum(), 1.0)))
        errors["Hellinger"] = _error_below(inequalities.tv_hellinger(h2))
    errors["Pinsker"] = _error_below(inequalities.tv_pinsker(kl))
    errors["Bretagnolle-Huber"] = _error_below(inequalities.tv_bretagnolle_huber(kl))
    return float(kl), errors


def _error_below(tv: float) -> float:
    # Near TV = 1, rounding alone would leave an error of 1e-16, far above the true one.
    return inequalities.le_cam_error(tv * (1 + 1e-15))


def _mean_kl(hypotheses: Hypotheses, information: str | None) -> tuple[str, float]:
    weights = hypotheses.weights
    if hypotheses.laws is None:
        if information == "global":
            raise UsageError("the global bound needs the laws; a KL matrix gives only the local one")
        return "mean pairwise KL (local)", weights @ np.asarray(hypotheses.kl, float) @ weights
    log_mass = tabulate(hypotheses.laws).log_mass
    to_mixture = Pair.of_logs(log_mass, scipy.special.logsumexp(log_mass + np.log(weights)[:, None], axis=0))
    mean_kl = weights @ to_mixture.kl_terms().sum(axis=1)
    if information != "local":
        return "mean KL to the mixture (global)", mean_kl
    # The mean over all pairs is the mean KL to the mixture plus the mean KL from it.
    return "mean pairwise KL (local)", mean_kl + weights @ to_mixture.swapped().kl_terms().sum(axis=1)


def _reduce(
    working: dict[str, Any], separation: float | None, error: float, loss: DistanceLoss | None
) -> Bound:
    working = working | {"testing_error": error}
    if separation is None:
        if loss is not None:
            raise UsageError("a loss needs targets (or a separation) to measure distances between")
        return Bound(error, working)
    if loss is None:
        raise UsageError(
            "say which loss the bound is for: 'distance', 'squared' or a function of the distance"
        )
    if isinstance(loss, str) and loss not in _LOSSES:
        raise UsageError(unknown("loss", loss, _LOSSES))
    function = _LOSSES[loss] if isinstance(loss, str) else loss
    delta = separation / 2
    losses = np.array([function(delta * factor) for factor in (1, 1.5, 2, 4, 16)], float)
    if not (0 <= losses[0] < math.inf and (losses >= losses[0]).all()):
        raise UsageError("the loss must be non-negative, finite, and never fall as the distance grows")
    return Bound(float(losses[0] * error), working | {"delta": delta, "loss_at_delta": float(losses[0])})


def _best(bound: Callable[[Any], Bound], hypotheses: Any, between: Range | None) -> Bound:
    def checked(given: Any) -> Bound:
        if not isinstance(given, Hypotheses | CountedPacking):
            raise UsageError(f"expected Hypotheses(...) or CountedPacking(...); got a {type(given).__name__}")
        return bound(given)

    if callable(hypotheses) != (between is not None):
        raise UsageError("a function of a free parameter and its range, between=(low, high), go together")
    if between is None:
        return checked(hypotheses)
    low, high = between
    if low == 0 < high:
        low = high * 1e-12  # the best separation shrinks with n, so search its order of magnitude

    def values(grid: np.ndarray) -> list[float]:
        return [checked(hypotheses(float(parameter))).value for parameter in grid]

    parameter, _ = maximise(values, low, high, log=low > 0, points=13, rounds=5)
    best = checked(hypotheses(parameter))
    note = {"note": "the best parameter is at an end of its range"} if parameter in (low, high) else {}
    return Bound(best.value, {**best.working, "parameter": parameter, **note})
