"""Run a baseline in batches that fit the cache, with threads on all cores.

usage: python -m benchmarks.family_baselines SPEC.json RISKS.json
"""

import json
import sys
from itertools import product
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.family_baselines import discrete, functions, gaussian
from benchmarks.numpy_baseline import NUMBERS_A_BATCH, SHARES

SCRIPTS = vars(discrete) | vars(functions) | vars(gaussian)


def share(width, simulate, replicates, seed):
    rng, batch, sums = np.random.default_rng(seed), max(1, NUMBERS_A_BATCH // width), 0
    for done in range(0, replicates, batch):
        sums = sums + np.array([moments(each) for each in simulate(rng, min(batch, replicates - done))])
    return sums


def moments(losses):
    if losses.dtype == bool:
        return [np.count_nonzero(losses)] * 2
    losses = losses.astype(float, copy=False)
    return losses.sum(), losses @ losses


def measure(spec, jobs=-1):
    """A row for each grid point, truth and estimator, as in risk.csv."""
    grid = {"truth": spec["truth"]} | spec["sweep"]
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    script = SCRIPTS[spec["problem"] + ("_raw" if spec.get("sampling") == "raw" else "")]
    simulations, each = [script(**point) for point in points], spec["replicates"] // SHARES
    work = enumerate(simulation for simulation in simulations for _ in range(SHARES))
    with threadpool_limits(1):
        sums = Parallel(jobs, prefer="threads")(delayed(share)(*own, each, seed) for seed, own in work)
    for point, means in zip(points, np.reshape(sums, (len(points), SHARES, -1, 2)).mean(1), strict=True):
        for estimator, (risk, square) in zip(spec["estimators"], means / each, strict=True):
            se = ((square - risk**2) / (each * SHARES)) ** 0.5
            yield point | {"estimator": estimator, "risk": risk, "se": se}


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(list(measure(json.loads(Path(sys.argv[1]).read_text())))))
