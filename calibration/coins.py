"""A user's own discrete model, which declares nothing about the teeth in its risk."""

import numpy as np

import sim


@sim.problem(batched=True, width=1)
def toss(rng: np.random.Generator, size: int, n: int, copy: int) -> tuple[np.ndarray, np.ndarray]:
    """The share of heads in n tosses. `copy` only tells repeats of the study apart."""
    return rng.binomial(n, 0.5, size) / n, np.full(size, 0.5)


@sim.estimator(batched=True)
def share(x: np.ndarray) -> np.ndarray:
    return x


@sim.loss(batched=True)
def misses(estimate: np.ndarray, target: np.ndarray, eps: float) -> np.ndarray:
    return 1.0 * (np.abs(estimate - target) >= eps - 1e-12)
