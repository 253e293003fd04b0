"""Fast exact random draws from a `Generator(SFC64)`, which is left where the draws took it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sim.kernels import stream
from sim.kernels.arrays import frozen

# Adding minus zero changes no number, not even the sign of a zero.
_NO_SHIFT = frozen([-0.0])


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


def _rows(values: np.ndarray, size: int, name: str) -> np.ndarray:
    values = frozen(values)
    if values.ndim != 2 or len(values) not in (1, size):
        raise ValueError(f"{name} must have two axes, and 1 or {size} rows, but has shape {values.shape}")
    return values


def _advance(rng: np.random.Generator, loop: Callable[..., None], *arguments: Any) -> None:
    """Lend the generator's four words of state to a compiled loop, and hand them back."""
    bits = rng.bit_generator
    if not isinstance(bits, np.random.SFC64):
        raise TypeError(f"compiled draws need Generator(SFC64(seed)), not Generator({type(bits).__name__})")
    with bits.lock:
        state = bits.state
        loop(state["state"]["state"], *arguments)
        bits.state = state
