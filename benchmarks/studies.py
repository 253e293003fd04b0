"""The three main problems, against NumPy and against R's SimDesign."""

import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.timing import HERE, cost, run, spec_file, table

Spec = dict[str, Any]
BASELINE_SECONDS = 15


def sparse(d: list[int], n: list[int], mu: list[float]) -> Spec:
    return {"problem": "sparse_recovery", "sweep": {"d": d, "n": n, "mu": mu}, "estimators": ["argmax"]}


def means(d: list[int], n: list[int]) -> Spec:
    estimators = ["sample_mean", "james_stein"][: 1 + (max(d) > 2)]
    return {"problem": "normal_means", "sweep": {"d": d, "n": n, "norm": [0.5]}, "estimators": estimators}


def kary(K: list[int], n: list[int]) -> Spec:
    choices = {"truth": "uniform", "estimators": ["empirical"], "loss": "tv"}
    return {"problem": "distribution_learning", "sweep": {"K": K, "n": n}} | choices


MAIN = {
    "sparse": sparse([16, 256, 4096], [100], [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]) | {"replicates": 80_000},
    "normal means": means([8, 64, 512], [10, 100, 1000]) | {"replicates": 1_000_000},
    "K-ary": kary([10, 100, 1000], [100, 1000, 10_000, 100_000]) | {"replicates": 80_000},
}
OTHER_SIZES = {
    "sparse, d = 2": sparse([2], [10, 10**9], [1e-5, 0.3]),
    "sparse, d = 30": sparse([30], [10, 10**9], [1e-4, 1.0]),
    "sparse, d = 10,000": sparse([10_000], [10, 10**9], [1e-4, 1.0]),
    "normal means, d = 2": means([2], [10, 10**9]),
    "normal means, d = 30": means([30], [10, 10**9]),
    "normal means, d = 10,000": means([10_000], [10, 10**9]),
    "K-ary, K = 2": kary([2], [10, 10**5, 10**9]),
    "K-ary, K = 30": kary([30], [10, 10**5, 10**9]),
    "K-ary, K = 10,000": kary([10_000], [10, 10**5, 10**9]),
}
RAW = {
    "sparse": sparse([4, 200], [5, 300], [0.2]),
    "normal means": means([4, 200], [5, 300]),
    "K-ary": kary([4, 200], [20, 20_000]),
}
_HEADER = ("Study", "Replicates", "Theirs, s", "Ours, s", "Ratio", "Our peak, MB")


def _numpy(folder: Path, spec: Spec) -> float:
    return cost(sys.executable, HERE / "numpy_baseline.py", spec_file(folder, spec)).seconds


def _simdesign(folder: Path, spec: Spec) -> float:
    grid = (f"{name}={','.join(map(str, values))}" for name, values in spec["sweep"].items())
    return cost("Rscript", HERE / "simdesign.R", spec["problem"], spec["replicates"], *grid).seconds


def _lengthened(folder: Path, spec: Spec) -> Spec:
    """With enough replicates for the NumPy baseline to take about BASELINE_SECONDS."""
    start_up, replicates = _numpy(folder, spec | {"replicates": 8}), 800
    while (seconds := _numpy(folder, spec | {"replicates": replicates}) - start_up) < 0.5:
        replicates *= 5
    return spec | {"replicates": int(float(f"{replicates * BASELINE_SECONDS / seconds:.2g}"))}


def _rows(
    folder: Path, studies: dict[str, Spec], baseline: Any, repeats: int = 1
) -> Iterator[tuple[object, ...]]:
    ratios = []
    for name, spec in studies.items():
        spec = spec if "replicates" in spec else _lengthened(folder, spec)
        run(folder, spec | {"replicates": 100})  # warms the compile cache
        times, costs = zip(
            *((baseline(folder, spec), run(folder, spec)) for _ in range(repeats)), strict=True
        )
        theirs, ours = statistics.median_low(times), statistics.median_low(costs)
        ratios.append(theirs / ours.seconds)
        yield name, spec["replicates"], theirs, ours.seconds, ratios[-1], ours.megabytes
    yield "Geometric mean", "", "", "", statistics.geometric_mean(ratios), ""


def main(folder: Path) -> None:
    table("The three main studies, against NumPy", _HEADER, _rows(folder, MAIN, _numpy, repeats=3))


def sizes(folder: Path) -> None:
    table("Other sizes, with n from 10 to 1e9, against NumPy", _HEADER, _rows(folder, OTHER_SIZES, _numpy))


def raw(folder: Path) -> None:
    studies = {name: spec | {"sampling": "raw"} for name, spec in RAW.items()}
    table("`sampling: raw`, against NumPy", _HEADER, _rows(folder, studies, _numpy))


def simdesign(folder: Path) -> None:
    if not shutil.which("Rscript"):
        print("\nSimDesign is skipped: it needs Rscript with the SimDesign package on the PATH.")
        return
    table("The three main studies, against SimDesign", _HEADER, _rows(folder, MAIN, _simdesign))


def cores(folder: Path) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for name, spec in MAIN.items():
            longer = spec | {"replicates": spec["replicates"] * (20 if name == "K-ary" else 5)}
            one, two = (run(folder, longer, "--jobs", jobs, repeats=3).seconds for jobs in (1, 2))
            yield name, longer["replicates"], one, two, one / two

    table("Two cores against one", ("Study", "Replicates", "One, s", "Two, s", "Ratio"), rows())
