"""Many points, many replicates, large dimensions, and the cost of theory curves."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.studies import kary, means, sparse
from benchmarks.timing import run, table
from sim.study.plan import Plan

_NO_THEORY = {"theory": [], "rate": []}


def scale(folder: Path) -> None:
    def points() -> Iterator[tuple[object, ...]]:
        def grid(count: int) -> dict[str, object]:
            spec = means([2], [10]) | _NO_THEORY | {"replicates": 100}
            return spec | {"sweep": {"d": 2, "norm": 0.5, "n": {"from": 1, "to": count, "step": 1}}}

        start_up = run(folder, grid(2), repeats=3).seconds
        for count in (10_000, 100_000):
            seconds, megabytes = run(folder, grid(count))
            yield count, seconds, 1000 * (seconds - start_up) / count, megabytes

    table("Grid points, at 100 replicates each", ("Points", "Seconds", "ms a point", "Peak, MB"), points())
    sized = {
        f"{count:,} replicates": means([2], [10]) | {"replicates": count} for count in (10**4, 10**6, 10**8)
    }
    sized |= {
        "normal means, d = 1e7": means([10**7], [100]) | {"replicates": 100},
        "sparse, d = 1e7": sparse([10**7], [100], [0.6]) | {"replicates": 100},
        "K-ary, K = 1e7, n = 1e9": kary([10**7], [10**9]) | {"replicates": 100},
    }
    shutil.rmtree(folder / "out")  # or the next run would pay to clear the largest grid
    rows = ((name, *run(folder, spec)) for name, spec in sized.items())
    table("Replicates, and dimensions at 100 replicates", ("Study", "Seconds", "Peak, MB"), rows)


def curves(folder: Path) -> None:
    """Every curve of a point at once, which is what a study pays; default truths and estimators."""

    def milliseconds(problem: str, sweep: dict[str, float]) -> float:
        spec = {"problem": problem, "sweep": sweep}
        Plan(spec | {"sweep": sweep | {"n": sweep["n"] + 1}})  # loads SciPy
        began = time.perf_counter()
        Plan(spec)
        return 1000 * (time.perf_counter() - began)

    def rows() -> Iterator[tuple[object, ...]]:
        for problem, size, others in (
            ("normal_means", "d", {}),
            ("sparse_recovery", "d", {"mu": 1e-4}),
            ("distribution_learning", "K", {}),
            ("distribution_learning", "K", {"eps": 0.01}),
        ):
            cases = [{size: 10**a, "n": 10**b} for a in (1, 3, 6) for b in (1, 5, 9)]
            times = [milliseconds(problem, case | others) for case in cases]
            slowest = cases[times.index(max(times))]
            where = ", ".join(f"{name} = {value:,}" for name, value in slowest.items())
            yield (
                f"`{problem}`" + ", with `eps`" * ("eps" in others),
                sorted(times)[len(times) // 2],
                max(times),
                where,
            )

    table("All of a point's theory curves", ("Problem", "Median, ms", "Slowest, ms", "Slowest at"), rows())
