"""Fast exact random draws from a `Generator(SFC64)`, which is left where the draws took it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.kernels import alias, stream
from sim.kernels.arrays import are_laws, frozen

# Adding minus zero changes no number, not even the sign of a zero.
_NO_SHIFT = frozen([-0.0])
# Counts pass through floats, which hold every whole number up to about here.
MOST_TRIALS = 10**15


def normal(rng: np.random.Generator, size: int, mean: np.ndarray, scale: float) -> np.ndarray:
    """`mean + scale * rng.standard_normal((size, d))`, bit for bit, for `mean` of shape (1 or size, d)."""
    mean = _rows(mean, size, "mean")
    out = np.empty((size, mean.shape[1]))
    _advance(rng, stream.normals, out.ravel(), mean.ravel(), float(scale))
    return out


def standard_normal(rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    """`rng.standard_normal(shape)`, bit for bit."""
    out = np.empty(shape)
    _advance(rng, stream.normals, out.ravel(), _NO_SHIFT, 1.0)
    return out


def uniform(rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    """`rng.random(shape)`, bit for bit."""
    out = np.empty(shape)
    _advance(rng, stream.uniforms, out.ravel())
    return out


def gamma(rng: np.random.Generator, size: int, shape: float, scale: float) -> np.ndarray:
    """Draws of one gamma law, whose shape is at least 1."""
    if not 1 <= shape < math.inf:
        raise ValueError(f"the shape must be finite and at least 1, not {shape}")
    out = np.empty(size)
    _advance(rng, stream.gammas, out, float(shape), float(scale))
    return out


def poisson(rng: np.random.Generator, size: int, mean: float) -> np.ndarray:
    """Draws of one Poisson law, as int64."""
    table = alias.poisson_table(float(mean)) if mean > 0 else None
    return rng.poisson(mean, size) if table is None else _from_table(rng, size, *table)


def coin_flips(rng: np.random.Generator, shape: tuple[int, ...], chance: float) -> np.ndarray:
    """Bits that are 1 with this chance, as uint8. Each draw gives eight, from the law of a whole byte."""
    if not 0 <= chance <= 1:
        raise ValueError("the chance must lie between 0 and 1")
    count = math.prod(shape)
    octets = _from_table(rng, -(-count // 8), *alias.byte_table(float(chance)))
    return octets.view(np.uint8)[:count].reshape(shape)


def multinomial(rng: np.random.Generator, size: int, n: int, p: np.ndarray) -> np.ndarray:
    """The counts of n draws from each row of `p`, which has shape (1 or size, K): int64 of shape (size, K).

    Exact in law, at a cost that is bounded in n. A row may miss a sum of 1 by rounding, and is rescaled.
    """
    p = _laws(p, size)
    if not (0 <= n <= MOST_TRIALS and n == int(n)):
        raise ValueError(f"n must be a whole number from 0 to {MOST_TRIALS:.0e}, not {n}")
    out = np.empty((size, p.shape[1]), np.int64)
    # A lone row may be one draw of a prior, whose tables would never be used again.
    tables = alias.tables(int(n), p[0]) if len(p) == 1 < size else None
    if tables is None:
        _advance(rng, stream.multinomials_by_halves, out, int(n), p)
    elif isinstance(tables, alias.PairTable):
        _advance(rng, stream.pairs_by_table, out, int(n), *tables)
    else:
        _advance(rng, stream.multinomials_by_tables, out, int(n), *tables)
    return out


def categorical(rng: np.random.Generator, size: int, n: int, p: np.ndarray) -> np.ndarray:
    """n symbols in 0..K-1 from each row of `p`, which has shape (1 or size, K): int64 of shape (size, n)."""
    tables = alias.symbol_tables(_laws(p, size))
    out = np.empty((size, n), np.int64)
    _advance(rng, stream.categoricals, out, tables)
    return out


def binomial(rng: np.random.Generator, n: ArrayLike, p: ArrayLike) -> np.ndarray:
    """One exact Binomial(n, p) draw for each entry of `n` and `p` broadcast together, as int64."""
    n, p = np.asarray(n), np.asarray(p)
    if not ((n >= 0) & (n <= MOST_TRIALS) & (n == np.floor(n))).all():
        raise ValueError(f"n must be whole numbers from 0 to {MOST_TRIALS:.0e}")
    if not ((p >= 0) & (p <= 1)).all():
        raise ValueError("p must lie between 0 and 1")
    trials, chances = (each.astype(float, order="C") for each in np.broadcast_arrays(n, p))
    out = np.empty(trials.shape)
    _advance(rng, stream.binomials, out.ravel(), trials.ravel(), chances.ravel())
    return out.astype(np.int64)


def _from_table(rng: np.random.Generator, size: int, cells: np.ndarray, values: np.ndarray) -> np.ndarray:
    out = np.empty(size, np.int64)
    _advance(rng, stream.values_by_table, out, cells, values)
    return out


def _rows(values: np.ndarray, size: int, name: str) -> np.ndarray:
    values = frozen(values)
    if values.ndim != 2 or len(values) not in (1, size):
        raise ValueError(f"{name} must have two axes, and 1 or {size} rows, but has shape {values.shape}")
    return values


def _laws(p: np.ndarray, size: int) -> np.ndarray:
    p = _rows(p, size, "p")
    if not are_laws(p):
        raise ValueError("each row of p must be probabilities that sum to 1")
    return p


def _advance(rng: np.random.Generator, loop: Callable[..., None], *arguments: Any) -> None:
    """Lend the generator's four words of state to a compiled loop, and hand them back."""
    bits = rng.bit_generator
    if not isinstance(bits, np.random.SFC64):
        raise TypeError(f"compiled draws need Generator(SFC64(seed)), not Generator({type(bits).__name__})")
    with bits.lock:
        state = bits.state
        loop(state["state"]["state"], *arguments)
        bits.state = state
