"""Thresholds, their cost, and the worst case."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from scipy import optimize, stats

from calibration import exact
from calibration.figures import Figure, Score, Tables, Trial, coverage, holds, mean, rate, row
from calibration.intervals import argmax, sample_mean

ERROR = 0.1
COINS = Path(__file__).with_name("coins.py")
GRID_POINTS, GRID_REPLICATES = 30, 8000
GRID_LOW, GRID_HIGH = 1.5, 4.5


def trials() -> list[Trial]:
    return [_signal(), _size(), _three_symbols(), _coins(), _worst_case()]


def _signal() -> Trial:
    truth = exact.argmax_signal(16, ERROR)
    # The grid moves with the seed, by the golden ratio, so that the crossing falls evenly between its points.
    step = (GRID_HIGH - GRID_LOW) / (GRID_POINTS - 1)
    mu = f"{GRID_LOW} + {step} * (place + (run * {(math.sqrt(5) - 1) / 2}) % 1 - 0.5)"
    grid = argmax({"d": 16, "n": 1, "place": range(GRID_POINTS), "run": 0, "mu": mu})
    solve = argmax({"d": 16, "n": 1}, solve={"for": "mu", "risk": ERROR})

    def read(tables: Tables) -> tuple[float, float, float]:
        found = row(tables, "thresholds")
        return float(found["replicates"]), float(found["value"]) / truth - 1, _on_grid(tables) / truth - 1

    return Trial(
        [solve, grid | {"replicates": GRID_REPLICATES, "theory": []}],
        [
            coverage("μ* of argmax", truth, "thresholds"),
            Figure("Replicates of that `solve` over a 30-point grid's", "≤ 0.2", read, _cost),
        ],
    )


def _on_grid(tables: Tables) -> float:
    """The crossing by interpolation of the log risk, averaged over all crossings if noise gives several."""
    mu, risk = (np.array([float(each[key]) for each in tables["risk"]]) for key in ("mu", "risk"))
    excess = np.log(np.maximum(risk, 1e-9) / ERROR)
    at = np.flatnonzero((excess[:-1] > 0) != (excess[1:] > 0))
    return float(np.mean(mu[at] - excess[at] * np.diff(mu)[at] / np.diff(excess)[at]))


def _cost(outcomes: Sequence[tuple[float, float, float]]) -> Score:
    """The grid's count is scaled to the search's mean squared error. The interval is by the delta method."""
    terms = np.array(outcomes) ** [1, 2, 2]
    replicates, error, grid_error = terms.mean(axis=0)
    needed = GRID_POINTS * GRID_REPLICATES * grid_error / error
    spread = math.exp(1.96 * stats.sem(terms / terms.mean(axis=0) @ [1, 1, -1]))
    ratio = replicates / needed
    text = f"{ratio:.2f} ({replicates:,.0f} and {needed:,.0f}, at an rms error of {math.sqrt(error):.2%})"
    return Score(ratio, ratio / spread, ratio * spread, 0, 0.2, text)


def _size() -> Trial:
    target = 7e-5
    return Trial(
        [sample_mean({"d": 4}, solve={"for": "n", "risk": target})],
        [coverage("n* = 57,143 of the sample mean", math.ceil(4 / target), "thresholds")],
    )


def _three_symbols() -> Trial:
    truth = exact.least_size(partial(exact.three_symbol_tail, eps=Fraction(1, 5)), ERROR)
    spec = {
        "problem": "distribution_learning",
        "sweep": {"K": 3, "eps": 0.2},
        "truth": "uniform",
        "estimators": "empirical",
        "solve": {"for": "n", "risk": ERROR},
        "replicates": 200_000,
    }
    return Trial(
        [spec], [coverage(f"n* = {truth} for P(TV ≥ 0.2), K = 3", truth, "thresholds", conservative=True)]
    )


def _coins() -> Trial:
    """The hard case is teeth of about the size of `within`. Here both are large, which is cheap to run."""
    truth = exact.least_size(partial(exact.coin_tail, eps=Fraction(1, 20)), ERROR)
    spec = {
        "problem": f"{COINS}:toss",
        "sweep": {"eps": 0.05, "copy": 0},
        "estimators": f"{COINS}:share",
        "loss": f"{COINS}:misses",
        "solve": {"for": "n", "risk": ERROR, "within": 0.04},
        "replicates": 300_000,
    }
    label = f"n* = {truth:,} on a plug-in's sawtooth, `within: 0.04`"
    return Trial([spec], [coverage(label, truth, "thresholds", conservative=True)], copies=100)


def _worst_case() -> Trial:
    peak = -optimize.minimize_scalar(lambda x: -exact.hodges_risk(x, 100), bounds=(0.2, 0.4)).fun
    spec = {
        "problem": "normal_means",
        "sweep": {"d": 1, "n": 100},
        "estimators": "hodges",
        "worst_case": {"over": "norm", "between": [0, 1]},
        "replicates": 2000,
    }

    def covers_its_own_risk(tables: Tables) -> bool:
        found = row(tables, "worst_case")
        return holds(found, exact.hodges_risk(float(found["norm"]), 100))

    def shortfall(tables: Tables) -> float:
        found = row(tables, "worst_case")
        return (peak - exact.hodges_risk(float(found["norm"]), 100)) / float(found["se"])

    score = partial(mean, least=0, most=0.5, text="{:.2f} standard errors")
    return Trial(
        [spec],
        [
            rate("Covers: risk where `worst_case` ends, Hodges", covers_its_own_risk, 0.93, 0.97),
            coverage("the true maximum, the same", peak, "worst_case"),
            Figure("Height lost against the true maximum", "≤ 0.5", shortfall, score),
        ],
    )
