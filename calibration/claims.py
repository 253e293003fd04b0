"""Exponents, and verdicts on true and false claims."""

from typing import Any

from calibration.figures import Trial, coverage, known_limit, verdict
from calibration.intervals import argmax, sample_mean

DECADES = [10, 100, 1000, 10_000]
CLEAR = 0.9  # the share of right answers due where the data suffice


def trials() -> list[Trial]:
    return [_sample_mean(), _tied_truths(), _hard_shapes(), _samples(), _signal()]


def _sample_mean() -> Trial:
    rates = ["d / n", "d / sqrt(n)", "sqrt(d) / n", "d * log(n) / n"]
    sides = [{side: formula} for side in ("at_most", "at_least") for formula in ("d / sqrt(n)", "d / n**1.5")]
    cross = [{"d": 1, "n": DECADES}, {"d": [1, 4, 16], "n": 10}]
    return Trial(
        [sample_mean(cross, rate=[*rates, *sides], replicates=10_000)],
        [
            coverage("exponent in n, sample mean", -1, "rates", claim="d / n", variable="n"),
            coverage("exponent in d, sample mean", 1, "rates", claim="d / n", variable="d"),
            verdict("`d / n`, in n", True, CLEAR, claim="d / n", variable="n"),
            verdict("`d / n`, in d", True, CLEAR, claim="d / n", variable="d"),
            verdict("`d / sqrt(n)`", False, CLEAR, claim="d / sqrt(n)", variable="n"),
            verdict("`sqrt(d) / n`", False, CLEAR, claim="sqrt(d) / n", variable="d"),
            verdict("`d * log(n) / n`", False, claim="d * log(n) / n", variable="n"),
            verdict("at most `d / sqrt(n)`", True, CLEAR, claim="at most d / sqrt(n)", variable="n"),
            verdict("at least `d / n**1.5`", True, CLEAR, claim="at least d / n**1.5", variable="n"),
            verdict("at least `d / sqrt(n)`", False, CLEAR, claim="at least d / sqrt(n)", variable="n"),
            verdict("at most `d / n**1.5`", False, CLEAR, claim="at most d / n**1.5", variable="n"),
        ],
    )


def _tied_truths() -> Trial:
    """By default the worst case is over eight truths, at all of which the sample mean has the same risk."""
    spec = {"problem": "normal_means", "sweep": {"d": [1, 4, 16], "n": 10}, "estimators": "sample_mean"}
    return Trial(
        [spec | {"rate": "d / n", "replicates": 5000}],
        [
            coverage("exponent in d, worst of tied truths", 1, "rates", conservative=True, variable="d"),
            verdict("`d / n`, worst of tied truths", True, CLEAR, variable="d"),
        ],
    )


def _hard_shapes() -> Trial:
    """σ gives the sample mean the risk d (1 + c n^p) / n, and d sets the noise: 2% at d = 1."""
    slow, floor, power = {"c": 30, "p": -0.25}, {"c": 1e-5, "p": 1}, {"c": 1e6, "p": 2 / 15}
    shapes = [slow | {"d": 1}, floor | {"d": 2}, floor | {"d": 1}, power | {"d": 16}]
    grids = [shape | {"n": DECADES, "sigma": "sqrt(1 + c * n**p)"} for shape in shapes]
    lines: list[dict[str, Any]] = [{"variable": "n", "c": shape["c"], "d": shape["d"]} for shape in shapes]
    return Trial(
        [sample_mean(grids, rate="1 / n", replicates=5000)],
        [
            verdict("`1 / n` for 1/n + 30/n^1.25, at 2% noise", True, **lines[0]),
            verdict("`1 / n` for 1/n + 1e-5, at 1.4% noise", False, **lines[1]),
            known_limit(verdict("the same at 2% noise", False, **lines[2])),
            verdict("`1 / n` for 1/n^0.87, at 0.5% noise", False, **lines[3]),
        ],
    )


def _samples() -> Trial:
    spec = {
        "problem": "distribution_learning",
        "sweep": {"K": [16, 48, 144, 432], "eps": 0.02},
        "truth": "uniform",
        "estimators": "empirical",
        "solve": {"for": "n", "risk": 0.1, "within": 0.03},
        "rate": ["K", "sqrt(K)", "K**2"],
        "theory": [],
    }
    return Trial(
        [spec],
        [
            verdict("n* of order `K`, with drifting exponents", True, claim="K"),
            verdict("n* of order `sqrt(K)`", False, CLEAR, claim="sqrt(K)"),
            verdict("n* of order `K**2`", False, claim="K**2"),
        ],
    )


def _signal() -> Trial:
    rates = ["sqrt(log(d) / n)", "1 / sqrt(n)", "log(d) / sqrt(n)"]
    return Trial(
        [
            argmax(
                {"d": [4, 16, 64, 256], "n": 1}, solve={"for": "mu", "risk": 0.1, "within": 0.02}, rate=rates
            )
        ],
        [
            verdict(f"μ* of order `{rates[0]}`", True, CLEAR, claim=rates[0]),
            *(verdict(f"μ* of order `{claim}`", False, claim=claim) for claim in rates[1:]),
        ],
    )
