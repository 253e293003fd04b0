"""The expected information gain as a mean over simulated experiments."""

import numpy as np
from numpy.typing import ArrayLike

from sim import kernels
from sim.info import nested
from sim.info.linear_model import Update
from sim.losses import matched
from sim.model import Draw, Estimator, Loss, Sampler
from sim.problems.design.experiment import DESIGNS, Experiment, Points, experiment

_INNER_DRAWS_IN_BATCH = 2**14


def prior(rng: np.random.Generator, size: int, degree: int, tau: float) -> np.ndarray:
    """Independent N(0, τ²) coefficients."""
    return kernels.draws.normal(rng, size, np.zeros((1, degree + 1)), tau)


def not_coefficients(theta: np.ndarray, degree: int) -> str | None:
    if np.shape(theta)[1:] == (degree + 1,) and np.isfinite(theta).all():
        return None
    return f"a truth must be {degree + 1} finite coefficients"


def _scores(means: np.ndarray, plan: Experiment, sigma: float) -> np.ndarray:
    """X'y/σ²."""
    return means @ (plan.powers * (plan.visits / sigma**2)[:, None])


def _log_likelihoods(thetas: np.ndarray, scores: np.ndarray, plan: Experiment, sigma: float) -> np.ndarray:
    from sim.problems.design import loops

    rows = plan.rows / sigma
    return loops.log_likelihoods(*map(kernels.arrays.frozen, (thetas, scores, rows.T @ rows)))


def _target(theta: np.ndarray, means: np.ndarray, plan: Experiment, sigma: float) -> np.ndarray:
    thetas = np.broadcast_to(theta[:, :, None], (len(means), theta.shape[1], 1))
    return _log_likelihoods(thetas, _scores(means, plan, sigma), plan, sigma)[:, 0]


def draw_means(
    rng: np.random.Generator,
    size: int,
    theta: np.ndarray,
    design: str,
    n: int,
    sigma: float,
    points: Points = None,
) -> Draw:
    """The mean of the observations at each point."""
    plan = experiment(design, points, n, theta.shape[1] - 1)
    noise = kernels.draws.standard_normal(rng, (size, len(plan.visits)))
    means = theta @ plan.powers.T + noise * (sigma / np.sqrt(plan.visits))
    return Draw(means, _target(theta, means, plan, sigma))


def draw_observations(
    rng: np.random.Generator,
    size: int,
    theta: np.ndarray,
    design: str,
    n: int,
    sigma: float,
    points: Points = None,
) -> Draw:
    """All n observations, which visit the design's points in turn."""
    plan = experiment(design, points, n, theta.shape[1] - 1)
    y = kernels.draws.normal(rng, size, (theta @ plan.powers.T)[:, np.arange(n) % len(plan.visits)], sigma)
    return Draw(y, _target(theta, summarise(y, design, points), plan, sigma))


def summarise(data: np.ndarray, design: str, points: Points = None) -> np.ndarray:
    levels = len(experiment(design, points, data.shape[1], 0).visits)
    return np.column_stack([data[:, level::levels].mean(axis=1) for level in range(levels)])


def draw_means_and_target(
    rng: np.random.Generator,
    size: int,
    theta: np.ndarray,
    design: str,
    n: int,
    sigma: float,
    points: Points = None,
) -> Draw:
    """The means, with the log likelihood of the θ that they came from."""
    means, own, _ = draw_means(rng, size, theta, design, n, sigma, points)
    return Draw((means, own), own)


def draw_raw_means_and_target(
    rng: np.random.Generator,
    size: int,
    theta: np.ndarray,
    design: str,
    n: int,
    sigma: float,
    points: Points = None,
) -> Draw:
    """The means of all n observations, with the log likelihood of the θ that they came from."""
    y, own, _ = draw_observations(rng, size, theta, design, n, sigma, points)
    return Draw((summarise(y, design, points), own), own)


def _width(design: str, degree: int, points: Points = None) -> int:
    return len(DESIGNS.get(design) or points or ()) + degree + 1


def _raw_width(n: int, degree: int) -> int:
    return n + degree + 1


def exact_evidence(
    data: np.ndarray, design: str, n: int, degree: int, sigma: float, tau: float, points: Points = None
) -> np.ndarray:
    """The evidence in closed form, which makes the mean log ratio unbiased for the information gain."""
    plan = experiment(design, points, n, degree)
    update = Update.of(plan.rows / sigma, tau * np.eye(degree + 1))
    return ((_scores(data, plan, sigma) @ update.posterior_root) ** 2).sum(axis=1) / 2 - update.information


def nested_upper(
    data: np.ndarray,
    rng: np.random.Generator,
    design: str,
    n: int,
    degree: int,
    sigma: float,
    tau: float,
    inner: int,
    points: Points = None,
) -> np.ndarray:
    """The mean likelihood of `inner` fresh draws from the prior. It overstates the information gain."""
    plan = experiment(design, points, n, degree)
    # The draws are θ/τ, so the likelihood is put in those units.
    scores, step = tau * _scores(data, plan, sigma), max(_INNER_DRAWS_IN_BATCH // inner, 1)
    parts = []
    for start in range(0, len(scores), step):
        part = scores[start : start + step]
        draws = kernels.draws.standard_normal(rng, (len(part), degree + 1, inner))
        parts.append(nested.log_mean_exp(_log_likelihoods(draws, part, plan, sigma / tau)))
    return np.concatenate(parts)


def nested_lower(
    data: tuple[np.ndarray, np.ndarray],
    rng: np.random.Generator,
    design: str,
    n: int,
    degree: int,
    sigma: float,
    tau: float,
    inner: int,
    points: Points = None,
) -> np.ndarray:
    """The mean likelihood of `inner` fresh draws and the true θ. It understates the information gain."""
    means, own = data
    return nested.with_own(nested_upper(means, rng, design, n, degree, sigma, tau, inner, points), own, inner)


def log_ratio(estimate: ArrayLike, target: ArrayLike) -> np.ndarray:
    """log p(y | θ) less the estimate of log p(y). With the true p(y), its mean is the information gain."""
    estimate, target = matched(estimate, target)
    return (target - estimate)[:, 0]


LOSS = Loss(log_ratio, "Estimated information gain (nats)", ranks=False)
SAMPLERS = (Sampler(draw_means, _width), Sampler(draw_observations, _raw_width, "raw", "raw", summarise))
_TELLING = (Sampler(draw_means_and_target, _width), Sampler(draw_raw_means_and_target, _raw_width, "raw"))
ESTIMATORS = {
    "exact_evidence": Estimator(exact_evidence, "With the exact evidence"),
    "nested_upper": Estimator(nested_upper, "Nested, biased up"),
    "nested_lower": Estimator(nested_lower, "Nested, biased down", samplers=_TELLING, oracle=True),
}
