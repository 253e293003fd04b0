"""An expert's NumPy script: sufficient statistics, batches that fit the cache, threads on all cores.

usage: numpy_baseline.py SPEC.json
"""

import json
import math
import sys
from itertools import product
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

NUMBERS_A_BATCH = 2**16
SHARES = 8


def noise(rng, size, raw, d, n):
    """The error of the sample mean, in units of its standard deviation."""
    if raw:
        return np.einsum("rnd->rd", rng.standard_normal((size, n, d))) / math.sqrt(n)
    return rng.standard_normal((size, d))


def sparse_recovery(rng, size, raw, d, n, mu):
    z = noise(rng, size, raw, d, n)
    z[:, 0] += mu * math.sqrt(n)
    return [z.argmax(axis=1) > 0]


def normal_means(rng, size, raw, d, n, norm):
    z = noise(rng, size, raw, d, n)
    plain = np.einsum("rd,rd->r", z, z) / n
    if d < 3:
        return [plain]
    theta = norm * math.sqrt(n / d)
    z += theta
    z *= (1 - (d - 2) / np.einsum("rd,rd->r", z, z))[:, None]
    z -= theta
    return [plain, np.einsum("rd,rd->r", z, z) / n]


def distribution_learning(rng, size, raw, K, n):
    if raw:
        symbols = rng.integers(K, size=(size, n)) + K * np.arange(size)[:, None]
        counts = np.bincount(symbols.ravel(), minlength=size * K).reshape(size, K)
    else:
        counts = rng.multinomial(n, np.full(K, 1 / K), size)
    gaps = counts - n / K
    return [np.einsum("rk->r", np.abs(gaps, out=gaps)) / (2 * n)]


def share(simulate, point, replicates, raw, seed):
    rng = np.random.default_rng(seed)
    width = point.get("d", point.get("K"))
    if raw:
        width = width * point["n"] if "d" in point else width + point["n"]
    batch = max(1, NUMBERS_A_BATCH // width)
    sums = 0
    for done in range(0, replicates, batch):
        losses = np.array(simulate(rng, min(batch, replicates - done), raw, **point), dtype=float)
        sums = sums + np.array([losses.sum(axis=1), np.einsum("er,er->e", losses, losses)])
    return sums


def main(path):
    spec = json.loads(Path(path).read_text())
    simulate, raw = globals()[spec["problem"]], spec.get("sampling") == "raw"
    points = [dict(zip(spec["sweep"], values, strict=True)) for values in product(*spec["sweep"].values())]
    each = spec["replicates"] // SHARES
    work = enumerate(point for point in points for _ in range(SHARES))
    sums = Parallel(-1, prefer="threads")(
        delayed(share)(simulate, point, each, raw, seed) for seed, point in work
    )
    for index, point in enumerate(points):
        risks, squares = sum(sums[index * SHARES : (index + 1) * SHARES]) / (each * SHARES)
        print(point, risks, np.sqrt((squares - risks**2) / (each * SHARES)))


if __name__ == "__main__":
    main(sys.argv[1])
