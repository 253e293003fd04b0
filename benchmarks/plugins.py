"""A user's functions, through `sim.run` and through Dask, against loops written by hand."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed

import sim
from benchmarks.timing import table


def location(rng, n, theta):
    return rng.normal(theta, 1.0, n), theta


def first(x):
    return x[0]


def median(x):
    return np.median(x)


@sim.estimator(batched=True, data="summary")
def batched_mean(x):
    return x


def loop(estimator, replicates, seed):
    rng = np.random.default_rng(seed)
    losses = np.empty(replicates)
    for index in range(replicates):
        x, theta = location(rng, 100, 1.0)
        losses[index] = (estimator(x) - theta) ** 2
    return losses.mean()


def microseconds(work: Callable[[int], Any], replicates: int) -> float:
    """For one replicate, start-up aside: a short run is taken off a long one."""

    def seconds(count: int) -> float:
        began = time.perf_counter()
        work(count)
        return time.perf_counter() - began

    seconds(100)
    return 1e6 * (seconds(replicates + 100) - seconds(100)) / replicates


def plugins(folder: Path) -> None:
    def ours(estimator: Any, **options: Any) -> Callable[[int], Any]:
        spec = {"problem": location, "sweep": {"n": 100, "theta": 1.0}, "estimators": [estimator]}
        return lambda count: sim.run(spec | {"replicates": count}, quiet=True, **options)

    def joblib_loop(count: int) -> Any:
        shares = 4 * cpu_count()
        return Parallel(-1)(delayed(loop)(median, count // shares, seed) for seed in range(shares))

    def on_summary(estimator: Any, **options: Any) -> Callable[[int], Any]:
        spec = {"problem": "normal_means", "sweep": {"d": 64, "n": 10, "norm": 1}, "estimators": [estimator]}
        return lambda count: sim.run(spec | {"replicates": count}, quiet=True, **options)

    def rows() -> Iterator[tuple[object, ...]]:
        from distributed import Client

        def row(name: str, mine: Any, against: str, theirs: Any, count: int) -> tuple[object, ...]:
            a, b = microseconds(mine, count), microseconds(theirs, count)
            return name, a, against, b, a / b

        yield row(
            "`x[0]`, one core", ours(first, jobs=1), "a bare loop", lambda n: loop(first, n, 0), 2_000_000
        )
        yield row("`np.median` of 100 points", ours(median), "a joblib loop", joblib_loop, 2_000_000)
        yield row(
            "A batched mean", on_summary(batched_mean), "the built-in", on_summary("sample_mean"), 60_000_000
        )
        with Client(
            n_workers=cpu_count(), threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
        ) as client:
            yield row(
                "`np.median` on Dask", ours(median, scheduler=client), "a local run", ours(median), 2_000_000
            )
            remote = on_summary("sample_mean", scheduler=client)
            yield row("A built-in on Dask", remote, "a local run", on_summary("sample_mean"), 60_000_000)

    header = ("Estimator", "Ours, µs a replicate", "Against", "Theirs, µs", "Ours over theirs")
    table("Plug-ins and Dask, start-up aside", header, rows())
