"""The further problems against NumPy. The two sides draw and estimate independently, so this tests both.

usage: python -m benchmarks.families [--seconds 10] [WORD ...], for the studies whose names hold a WORD
"""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.studies import Spec
from benchmarks.timing import HERE, cost, run, spec_file, table

BASELINE_SECONDS = 10
MOST_STANDARD_ERRORS = 5


def _study(problem: str, truths: str, estimators: str, loss: str, **sweep: Any) -> Spec:
    grid = {name: values if isinstance(values, list) else [values] for name, values in sweep.items()}
    choices = {"truth": truths.split(), "estimators": estimators.split(), "loss": loss}
    return {"problem": problem, "sweep": grid} | choices


def _test(problem: str, tests: str, **sweep: Any) -> Spec:
    return _study(problem, "null_hypothesis alternative", tests, "zero_one", **sweep)


def _squared(problem: str, truth: str, estimators: str, **sweep: Any) -> Spec:
    return _study(problem, truth, estimators, "squared_error", **sweep)


def _tail(**sweep: Any) -> Spec:
    return _study("large_deviations", "stationary", "sample_mean", "exceeds", **sweep)


def _identify(**sweep: Any) -> Spec:
    return _study("identification", "uniform", "optimal", "zero_one", **sweep)


def _recover(loss: str, **sweep: Any) -> Spec:
    return _study("sparse_recovery", "uniform", "argmax", loss, d=[30, 2000], n=100, **sweep)


_RAW = {"sampling": "raw"}
_SMOOTHING = {"n": [8000, 8_000_000], "smoothness": 2, "bandwidth": [0.2, 0.02]}
STUDIES = {
    "sparse_recovery, k = 5": _recover("hamming", k=5, mu=0.4),
    "sparse_recovery, importance": _recover("zero_one", k=1, mu=1.0) | {"sampling": "importance"},
    "bounded_mean": _squared("bounded_mean", "edge", "linear clipped", tau=0.5, n=[4, 100]),
    "bounded_mean, minimax": _squared("bounded_mean", "edge", "minimax", tau=1, n=[1, 25]),
    "identification, sparse": _identify(model="sparse", M=[4, 128], n=100, signal=0.2),
    "identification, code": _identify(model="code", M=[4, 64], K=16, n=[20, 500], signal=0.1),
    "two_point_test, Gaussian": _test(
        "two_point_test", "likelihood_ratio", laws="gaussian", n=[10, 10_000], delta=0.02
    ),
    "two_point_test, Bernoulli": _test(
        "two_point_test", "likelihood_ratio", laws="bernoulli", n=[10, 10_000], delta=0.02
    ),
    "sparse_detection": _test(
        "sparse_detection", "max_test sum_test chi2_test", d=[16, 4096], n=100, mu=0.4, level=0.05
    ),
    "uniformity_test": _test("uniformity_test", "collision", K=[10, 1000], n=[100, 10_000], eps=0.03),
    "private_distribution": _squared(
        "private_distribution",
        "uniform",
        "randomized_response unary_encoding",
        K=[4, 200],
        n=[100, 10**6],
        alpha=1,
    ),
    "private_mean": _squared("private_mean", "coin", "laplace one_bit", n=[20, 10**6], alpha=1),
    "private_mean, raw": _squared("private_mean", "coin", "one_bit", n=[20, 5000], alpha=1, mu=0.3) | _RAW,
    "sobolev_sequence": _squared(
        "sobolev_sequence",
        "spike",
        "pinsker projection",
        n=10**4,
        smoothness=1,
        terms=400,
        cutoff=[10, 400],
        frequency=3,
    ),
    "density": _squared("density", "ramp", "kernel", **_SMOOTHING),
    "density, raw": _squared("density", "ramp", "histogram", n=[100, 10_000], smoothness=1, bins=10) | _RAW,
    "regression": _squared("regression", "ramp", "local_polynomial", **_SMOOTHING),
    "redundancy": _study("redundancy", "uniform", "jeffreys", "redundancy", K=[2, 100], n=[100, 100_000]),
    "channel_coding, one block": _study(
        "channel_coding", "random", "repetition hamming", "bit_error", f=[0.02, 0.2], length=7, repeats=7
    ),
    "channel_coding, many blocks": _study(
        "channel_coding", "random", "repetition hamming", "bit_error", f=0.1, length=[70, 7000], repeats=7
    ),
    "large_deviations, normal": _tail(law="normal", n=[10, 1000], x=0.3),
    "large_deviations, exponential": _tail(law="exponential", n=[10, 1000], x=1.3),
    "large_deviations, Poisson": _tail(law="poisson", n=[10, 1000], x=1.3),
    "large_deviations, chain": _tail(flip=0.2, n=[20, 1000], x=0.7),
    "design": _study(
        "design", "prior", "nested_upper", "log_ratio", design="three_levels", n=12, inner=[16, 1000]
    ),
    "model_choice, normal": _squared("model_choice", "prior", "bayes", models="normal", n=[10, 10_000]),
    "model_choice, counts": _study(
        "model_choice", "prior", "bayes", "wrong_model", models="counts", n=[10, 500]
    ),
}


def _numpy(folder: Path, spec: Spec) -> float:
    command = sys.executable, "-m", "benchmarks.family_baselines", spec_file(folder, spec)
    return cost(*command, folder / "risks.json", env={"PYTHONPATH": str(HERE.parent)}).seconds


def _lengthened(folder: Path, spec: Spec, seconds: float) -> Spec:
    """With enough replicates for the baseline to take about so long."""
    start_up, replicates = _numpy(folder, spec | {"replicates": 80}), 8000
    while (pilot := _numpy(folder, spec | {"replicates": replicates}) - start_up) < 0.5:
        replicates *= 4 if pilot > 0.1 else 10
    return spec | {"replicates": int(float(f"{replicates * seconds / pilot:.2g}"))}


def disagreement(ours: pd.DataFrame, theirs: pd.DataFrame) -> float:
    """The largest gap between two tables' risks, in standard errors."""
    both = theirs.merge(ours, on=list(theirs.columns.drop(["risk", "se"])), validate="1:1")
    if len(both) != len(theirs):
        raise RuntimeError(f"some of the baseline's rows were not measured:\n{theirs}\n{ours}")
    gaps = (both.risk_x - both.risk_y).abs() / np.hypot(both.se_x, both.se_y)
    return float(gaps.where(both.risk_x != both.risk_y, 0).max(skipna=False))


def families(folder: Path, seconds: float = BASELINE_SECONDS, names: Sequence[str] = tuple(STUDIES)) -> None:
    ratios, gaps = [], {}

    def rows() -> Iterator[tuple[object, ...]]:
        for name in names:
            spec = _lengthened(folder, STUDIES[name], seconds)
            run(folder, spec | {"replicates": 1000})  # warms the compile cache
            theirs, ours = _numpy(folder, spec), run(folder, spec).seconds
            expected = pd.DataFrame(json.loads((folder / "risks.json").read_text()))
            gaps[name] = disagreement(pd.read_csv(folder / "out" / "risk.csv"), expected)
            ratios.append(theirs / ours)
            yield name, spec["replicates"], theirs, ours, ratios[-1], gaps[name]
        yield "Geometric mean", "", "", "", statistics.geometric_mean(ratios), ""

    header = "Study", "Replicates", "Theirs, s", "Ours, s", "Ratio", "Largest gap in risk, standard errors"
    table("The further problems, against NumPy", header, rows())
    if differing := [name for name, gap in gaps.items() if not gap <= MOST_STANDARD_ERRORS]:
        raise RuntimeError(f"the risks differ from the baseline's in: {'; '.join(differing)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the further problems against NumPy.")
    parser.add_argument("words", nargs="*", metavar="WORD", help="run the studies whose names hold one")
    parser.add_argument("--seconds", type=float, default=BASELINE_SECONDS, help="for each baseline")
    given = parser.parse_args()
    chosen = [name for name in STUDIES if any(word in name for word in given.words or [""])]
    if not chosen:
        parser.error(f"no such study; they are: {'; '.join(STUDIES)}")
    with tempfile.TemporaryDirectory() as scratch:
        families(Path(scratch), given.seconds, chosen)
