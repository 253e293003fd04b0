"""Intervals for risks, quantiles and paired comparisons."""

import math
from typing import Any

from scipy import stats

from calibration import exact
from calibration.figures import Trial, coverage


def sample_mean(sweep: object, **keys: Any) -> dict[str, Any]:
    """Its squared error is σ²/n times a chi-square with d degrees of freedom."""
    spec = {"problem": "normal_means", "truth": "zero", "estimators": "sample_mean", "rate": []}
    return spec | {"sweep": sweep} | keys


def argmax(sweep: dict[str, Any], **keys: Any) -> dict[str, Any]:
    return {"problem": "sparse_recovery", "sweep": sweep, "estimators": "argmax"} | keys


def trials() -> list[Trial]:
    scalar = {"d": 1, "n": 1}
    pair: dict[str, Any] = {
        "table": "comparisons",
        "d": 16,
        "estimator": "james_stein",
        "versus": "sample_mean",
    }
    return [
        Trial(
            [sample_mean({"d": [1, 16], "n": 1}, replicates=300, estimators=["sample_mean", "james_stein"])],
            [
                coverage("mean, χ² loss with 16 degrees of freedom", 16, d=16, estimator="sample_mean"),
                coverage("skewed mean, χ² loss with 1, from 300 replicates", 1, d=1, estimator="sample_mean"),
                # At the origin James-Stein has risk 2, whatever d.
                coverage("paired difference, James-Stein and the mean", 2 - 16, prefix="difference", **pair),
                coverage("paired ratio, the same", 2 / 16, prefix="ratio", **pair),
            ],
        ),
        Trial(
            [argmax({"d": 4, "n": 1, "mu": [2, 5]}, replicates=5000)],
            [
                coverage("0-1 loss, risk 0.18", exact.argmax_error(4, 2), conservative=True, mu=2),
                coverage(
                    "rare 0-1 loss, 3 errors expected", exact.argmax_error(4, 5), conservative=True, mu=5
                ),
            ],
        ),
        Trial(
            [argmax({"d": 16, "n": 1, "mu": 10}, sampling="importance", replicates=4000)],
            [coverage("importance sampling, risk 1e-11", exact.argmax_error(16, 10))],
        ),
        Trial([sample_mean(scalar, statistic="rms", replicates=2000)], [coverage("`rms`", math.sqrt(3))]),
        Trial(
            [sample_mean(scalar, statistic={"quantile": 0.99}, replicates=5000)],
            [coverage("0.99 quantile", stats.chi2.ppf(0.99, 1))],
        ),
        Trial([sample_mean(scalar, precision=0.02)], [coverage("skewed mean under `precision: 0.02`", 1)]),
        Trial(
            [argmax({"d": 4, "n": 1, "mu": 3}, precision=0.05)],
            [coverage("0-1 loss under `precision: 0.05`", exact.argmax_error(4, 3), conservative=True)],
        ),
    ]
