"""False alarms in a correct study, and the power to catch a wrong curve."""

from collections.abc import Sequence
from statistics import fmean

from calibration.figures import Figure, Score, Tables, Trial, mean, rate, row
from calibration.intervals import argmax, sample_mean


def trials() -> list[Trial]:
    return [*_correct(), _wrong()]


def _correct() -> list[Trial]:
    """Every row has an exact curve. The losses run from light-tailed to rare, skewed and heavy."""
    means = {
        "problem": "normal_means",
        "sweep": {"d": [1, 3, 5, 8], "n": [4, 64], "norm": [0, 0.3, 1]},
        "estimators": ["sample_mean", "james_stein", "james_stein_plus", "soft_threshold", "hodges"],
        "rate": [],
        "replicates": 2000,
    }
    errors = argmax(
        {"d": [2, 8], "n": 1, "mu": {"from": 0, "to": 6, "points": 15}}, replicates=2000, theory="exact"
    )
    return [
        Trial(
            [means],
            [
                _false_alarm("108 squared errors"),
                Figure("Exact curves tested in that study", "≥ 50%", _tested, _mostly),
            ],
        ),
        Trial([errors], [_false_alarm("30 error probabilities")]),
    ]


def _false_alarm(rows: str) -> Figure:
    def alarmed(tables: Tables) -> bool:
        return any(each["status"] == "violated" for each in tables["checks"])

    return rate(f"False `violated` anywhere among {rows}", alarmed, most=0.001)


def _tested(tables: Tables) -> float:
    return fmean(each["status"] != "untested" for each in tables["checks"] if each["curve"] == "exact")


def _mostly(outcomes: Sequence[float]) -> Score:
    return mean(outcomes, 0.5, 1, "{:.1%}")


def _wrong() -> Trial:
    curves = [
        {"name": name, "kind": "exact", "value": f"{factor} * d / n", "estimator": "sample_mean"}
        for name, factor in (("high", 1.1), ("low", 0.9))
    ]

    def caught(tables: Tables, curve: str) -> bool:
        return row(tables, "checks", curve=curve, n=1)["status"] == "violated"

    return Trial(
        [sample_mean({"d": 1, "n": range(1, 11)}, theory=curves, replicates=20_000)],
        [
            rate("Caught: a curve 10% too high, χ² loss with 1", lambda tables: caught(tables, "high"), 0.9),
            rate("Caught: a curve 10% too low, the same", lambda tables: caught(tables, "low"), 0.9),
        ],
    )
