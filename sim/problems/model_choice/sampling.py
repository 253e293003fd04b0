"""The truths, and the data that they give."""

import numpy as np

from sim import kernels
from sim.model import Draw, Sampler, Truth
from sim.problems import gaussian
from sim.problems.model_choice.estimators import infer, not_normal

_LARGEST_POISSON_MEAN = 500  # inversion starts from exp(-λ)
_LEAST_SUCCESS = 1e-16  # counts must fit in 64 bits


def prior(
    rng: np.random.Generator, size: int, models: str, tau: float, rho: float, chance: float
) -> np.ndarray:
    """Model 1 with probability `chance`, else model 0; then parameters from that model's prior."""
    from sim.problems.model_choice import loops

    if models == "normal":
        normals, uniforms = kernels.draws.standard_normal(rng, (2, size)), kernels.draws.uniform(rng, size)
        return loops.normal_truths(normals, uniforms, float(chance), float(tau), float(rho)).T
    geometric, uniform = rng.random(size) < chance, 1 - rng.random(size)
    return np.column_stack([geometric, np.where(geometric, uniform, -np.log(uniform))])


def model_0(rng: np.random.Generator, size: int, models: str, tau: float) -> np.ndarray:
    """Model 0, with parameters from its prior."""
    return prior(rng, size, models, tau, 0, 0)


def model_1(rng: np.random.Generator, size: int, models: str, tau: float, rho: float) -> np.ndarray:
    """Model 1, with parameters from its prior."""
    return prior(rng, size, models, tau, rho, 1)


def fixed_effect(rng: np.random.Generator, size: int, tau: float, effect: float) -> np.ndarray:
    """b = `effect` and a ~ N(0, τ²), for the normal models. Model 0 is the true one if b = 0."""
    theta = model_0(rng, size, "normal", tau)
    theta[:, 0], theta[:, 2] = effect != 0, effect
    return theta


def _no_effect(models: str, effect: float | None = None) -> str | None:
    return not_normal(models) or ("it needs `effect`" if effect is None else None)


def outside_both_models(theta: np.ndarray, models: str) -> str | None:
    theta, width = np.asarray(theta), 3 if models == "normal" else 2
    if theta.shape[1:] != (width,) or not np.isfinite(theta).all() or not np.isin(theta[:, 0], (0, 1)).all():
        return f"a truth must be {width} finite numbers, of which the first is the model, 0 or 1"
    model, last = theta[:, 0], theta[:, -1]
    if models == "normal":
        return "b must be 0 in model 0" if last[model == 0].any() else None
    low, high = np.where(model, _LEAST_SUCCESS, 0), np.where(model, 1, _LARGEST_POISSON_MEAN)
    if ((last < low) | (last > high)).any():
        return f"λ must be from 0 to {_LARGEST_POISSON_MEAN}, and p from {_LEAST_SUCCESS:g} to 1"
    return None


def _observations(
    rng: np.random.Generator, size: int, theta: np.ndarray, models: str, n: int, sigma: float
) -> np.ndarray:
    from sim.problems.model_choice import loops

    if models == "counts":
        return loops.counts(kernels.draws.uniform(rng, (size, n)), kernels.arrays.frozen(theta))
    return gaussian.observations(rng, size, theta[:, 1:], n, sigma)


def summarise(data: np.ndarray, models: str) -> np.ndarray:
    from sim.problems.model_choice import loops

    if models == "counts":
        return loops.count_summaries(kernels.arrays.frozen(data, np.int64))
    return gaussian.summarise(data)


def _target(
    theta: np.ndarray, summaries: np.ndarray, models: str, n: int, sigma: float, tau: float, rho: float
) -> np.ndarray:
    model, last = theta[:, 0], theta[:, -1]
    target = infer(summaries, models, n, sigma, tau, rho)
    target[0], target[1] = model, last if models == "normal" else np.where(model, last, np.exp(-last))
    return target.T


def draw_summaries(
    rng: np.random.Generator,
    size: int,
    theta: np.ndarray,
    models: str,
    n: int,
    sigma: float,
    tau: float,
    rho: float,
) -> Draw:
    """The statistic that is sufficient for both models together. Counts are drawn one by one."""
    if models == "counts":
        data = summarise(_observations(rng, size, theta, models, n, sigma), models)
    else:
        # Stored column by column, since NumPy is slow along short rows.
        centres = np.broadcast_to(theta[:, 1:].T, (2, size))
        data = kernels.draws.normal(rng, 2, centres, gaussian.standard_error(n, sigma)).T
    return Draw(data, _target(theta, data, models, n, sigma, tau, rho))


def draw_observations(
    rng: np.random.Generator,
    size: int,
    theta: np.ndarray,
    models: str,
    n: int,
    sigma: float,
    tau: float,
    rho: float,
) -> Draw:
    """All n observations."""
    data = _observations(rng, size, theta, models, n, sigma)
    return Draw(data, _target(theta, summarise(data, models), models, n, sigma, tau, rho))


def _summary_width(models: str, n: int) -> int:
    return 3 + (n if models == "counts" else 0)


def _raw_width(n: int) -> int:
    return 2 * n + 3


TRUTHS = {
    "prior": Truth(prior),
    "model_0": Truth(model_0),
    "model_1": Truth(model_1),
    "fixed_effect": Truth(fixed_effect, _no_effect),
}
SAMPLERS = (
    Sampler(draw_summaries, _summary_width),
    Sampler(draw_observations, _raw_width, "raw", "raw", summarise),
)
