"""1 - TV between n draws from each of two laws, by convolving the log likelihood ratio on a lattice.

With L = log(p/q), the overlap is the sum of sqrt(pq) exp(-|L|/2). Moving an atom of L onto its two lattice
neighbours, keeping its mass under both laws, only makes them easier to tell apart, and dropping a tail only
removes positive terms. So each approximation errs downward, and Le Cam's bound stays a bound.
"""

import math
from typing import NamedTuple

import numpy as np

from sim.info.divergences import Pair

_CELLS = 2048
_NEGLIGIBLE = 1e-18


class _Atoms(NamedTuple):
    """The law of L under the measure sqrt(pq), whose total is kept apart as `log_total`."""

    values: np.ndarray
    weights: np.ndarray
    log_total: float


def product_overlap(pair: Pair, n: int, continuous: bool = False) -> float:
    """A lower bound on 1 - TV(P^n, Q^n), typically within 0.5% of it.

    If the laws are `continuous`, the pair's outcomes are quadrature nodes, in order.
    """
    weights = np.sqrt(pair.p) * np.sqrt(pair.q)
    h2 = float(pair.hellinger_terms().sum())
    if not weights.any():
        return 0.0
    log_affinity = math.log1p(-h2) if h2 < 0.5 else math.log(weights.sum())
    if n * log_affinity < -700:
        return 0.0
    one = total = _trimmed(pair.log_ratio, weights / weights.sum(), log_affinity)
    if continuous and n > 1:
        one = total = _spread(one)
    for bit in f"{n:b}"[1:]:
        total = _add(total, total)
        if bit == "1":
            total = _add(total, one)
    # Rounding in the first sums is raised to the power n.
    rounding = 16 * n * np.finfo(float).eps
    return math.exp(total.log_total - rounding) * float(total.weights @ np.exp(-np.abs(total.values) / 2))


def _trimmed(values: np.ndarray, weights: np.ndarray, log_total: float) -> _Atoms:
    kept = weights > _NEGLIGIBLE * weights.sum()
    total = weights[kept].sum()
    return _Atoms(values[kept], weights[kept] / total, log_total + math.log(total))


def _spread(nodes: _Atoms) -> _Atoms:
    """Move each quadrature node's mass to the ends of the stretch of L that it stands for.

    As atoms, the nodes would hide the spread of L between them, which lowers the overlap of a product.
    """
    values = nodes.values
    padded = np.pad(values, 1, mode="edge")
    reach = np.clip([padded[:-2] - values, padded[2:] - values], -200, 200) / 2
    down, up = np.maximum(-reach.min(axis=0), 1e-100), np.maximum(reach.max(axis=0), 1e-100)
    weights = nodes.weights * np.sinh([up / 2, down / 2]) / np.sinh((up + down) / 2)
    return _trimmed(np.concatenate([values - down, values + up]), weights.ravel(), nodes.log_total)


def _add(a: _Atoms, b: _Atoms) -> _Atoms:
    span = max(np.ptp(a.values), np.ptp(b.values), 1e-6 * np.abs(a.values).max(), 1e-100)
    # Steps are powers of two, so that a lattice loses nothing until it has to coarsen.
    step = 2.0 ** math.ceil(math.log2(span / _CELLS))
    (first_a, weights_a), (first_b, weights_b) = _on_lattice(a, step), _on_lattice(b, step)
    weights = np.convolve(weights_a, weights_b)
    return _trimmed((first_a + first_b + np.arange(len(weights))) * step, weights, a.log_total + b.log_total)


def _on_lattice(atoms: _Atoms, step: float) -> tuple[int, np.ndarray]:
    cells = np.floor(atoms.values / step)
    offsets = atoms.values - cells * step
    index, scaled = (cells - cells.min()).astype(int), atoms.weights / math.sinh(step / 2)
    below = np.bincount(index, scaled * np.sinh((step - offsets) / 2), index.max() + 2)
    return int(cells.min()), below + np.bincount(index + 1, scaled * np.sinh(offsets / 2))
