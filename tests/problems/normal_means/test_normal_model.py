import inspect
import math

import numpy as np
import pytest
from scipy import stats

from sim.problems import gaussian
from sim.problems.normal_means import PROBLEM, draw_mean, draw_observations, lower_bounds

SIZE = 40_000
LEVEL = 1e-5


@pytest.fixture
def rng():
    return np.random.Generator(np.random.SFC64(1))


def call(function, *arguments, **point):
    point = {"sigma": 1, "radius": math.inf, **point}
    names = inspect.signature(function).parameters
    return function(*arguments, **{name: point[name] for name in names if name in point})


def draw_truth(truth, rng, size=SIZE, **point):
    return np.atleast_2d(call(PROBLEM.truths[truth].draw, rng=rng, size=size, **point))


def measure(truth, estimator, rng, size=SIZE, **point):
    drawn = call(draw_mean, rng, size, draw_truth(truth, rng, size, **point), **point)
    drawn.data.setflags(write=False)
    estimate = call(PROBLEM.estimators[estimator].estimate, drawn.data, **point)
    losses = PROBLEM.losses["squared_error"].loss(estimate, drawn.target)
    return losses.mean(), losses.std() / math.sqrt(size)


@pytest.mark.parametrize("truth", ["spike", "sphere"])
@pytest.mark.parametrize(("d", "n"), [(1, 1), (2, 7)])
def test_raw_and_summary_draws_have_the_same_normal_law(truth, d, n, rng):
    theta = draw_truth(truth, rng, 5000, d=d, n=n, norm=4)
    raw = draw_observations(rng, 5000, theta, n, 3).data
    assert raw.shape == (5000, n, d)
    assert stats.kstest((raw - theta[:, None]).ravel() / 3, "norm").pvalue > LEVEL
    for means in (gaussian.summarise(raw), draw_mean(rng, 5000, theta, n, 3).data):
        assert means.shape == (5000, d)
        assert stats.kstest(((means - theta) ** 2).sum(axis=1) * n / 9, stats.chi2(d).cdf).pvalue > LEVEL


def test_priors_have_their_laws(rng):
    sphere, ball, cube, pair = (
        draw_truth(truth, rng, d=3, n=1, norm=2) for truth in ("sphere", "ball", "cube", "two_point")
    )
    for theta in (sphere, cube, pair):
        np.testing.assert_allclose(np.linalg.norm(theta, axis=1), 2)
    assert stats.kstest(sphere[:, 1], stats.uniform(-2, 4).cdf).pvalue > LEVEL  # Archimedes
    assert stats.kstest((np.linalg.norm(ball, axis=1) / 2) ** 3, "uniform").pvalue > LEVEL
    assert stats.chisquare(np.bincount((cube > 0) @ [1, 2, 4], minlength=8)).pvalue > LEVEL
    corners = np.bincount((pair > 0) @ [1, 2, 4])
    assert corners[0] + corners[7] == SIZE
    assert stats.chisquare(corners[[0, 7]]).pvalue > LEVEL


def test_with_no_norm_a_truth_is_on_the_boundary_or_far_above_the_noise(rng):
    assert np.linalg.norm(draw_truth("flat", rng, d=4, n=100, radius=3)) == pytest.approx(3)
    assert np.linalg.norm(draw_truth("spike", rng, d=4, n=100)) == pytest.approx(100 * 0.2)


EXACT = [curve for curve in PROBLEM.curves if curve.kind == "exact"]


@pytest.mark.parametrize("curve", EXACT, ids=lambda curve: curve.estimators[0])
@pytest.mark.parametrize(
    "point",
    [
        {"d": 9, "n": 5, "sigma": 0.7, "norm": 1.2, "radius": 2},
        {"d": 6, "n": 10**9, "norm": 5e-5, "threshold": 6e-5, "factor": 0.3},
    ],
)
def test_each_estimator_has_its_exact_risk(curve, point, rng):
    for truth in curve.truths or PROBLEM.truths:
        risk, se = measure(truth, curve.estimators[0], rng, 20_000, **point)
        assert abs(risk - call(curve.evaluate, truth=truth, **point)) < 5 * se, truth


@pytest.mark.parametrize("d", [1, 2, 3, 4, 5, 67])
def test_shrinkage_at_each_width(d, rng):
    x = rng.standard_normal((101, d))
    square = (x**2).sum(axis=1, keepdims=True)
    expected = {"hodges": x * (square >= d)}
    if d >= 3:
        factor = 1 - (d - 2) / square
        expected |= {"james_stein": factor * x, "james_stein_plus": factor.clip(0) * x}
    for name, estimate in expected.items():
        found = call(PROBLEM.estimators[name].estimate, x, d=d, n=1, threshold=d**0.5)
        np.testing.assert_allclose(found, estimate, atol=1e-12)


def test_a_million_dimensions(rng):
    risk, _ = measure("zero", "sample_mean", rng, 1, d=10**6, n=10**9)
    assert risk == pytest.approx(1e-3, rel=5 * math.sqrt(2e-6))


def test_the_posterior_mean_attains_the_bayes_bound_on_its_prior(rng):
    bound = lower_bounds.bayes(5, 8, 2, 1.5)
    (prior,) = bound.prior
    theta = draw_truth(prior.use, rng, d=5, n=8, **prior.options)
    tau = bound.working["tau"]
    losses = ((tau * np.tanh(tau * draw_mean(rng, SIZE, theta, 8, 2).data * 8 / 4) - theta) ** 2).sum(axis=1)
    assert abs(losses.mean() - bound.value) < 5 * stats.sem(losses)


@pytest.mark.parametrize("d", [1, 2, 20])
@pytest.mark.parametrize("radius", [0.1, math.inf])
def test_each_bound_holds_on_its_prior_for_the_best_linear_rule_there(d, radius, rng):
    for curve in PROBLEM.curves:
        bound = call(curve.evaluate, d=d, n=4, radius=radius) if curve.kind == "lower" else None
        for prior in getattr(bound, "prior", ()):
            norm = prior.options["norm"]
            risk, se = measure(prior.use, "linear_shrinkage", rng, 4000, d=d, n=4, norm=norm, radius=norm)
            assert bound.value < risk + 5 * se, curve.name


def test_james_stein_needs_three_dimensions_and_has_no_standard_error_below_five():
    estimator = PROBLEM.estimators["james_stein"]
    assert [bool(estimator.requires(d)) for d in (1, 2, 3)] == [True, True, False]
    assert [bool(estimator.caveat(d)) for d in (3, 4, 5)] == [True, True, False]


def test_a_truth_outside_the_class_or_beyond_rounding_is_rejected():
    assert "outside" in call(PROBLEM.requires, n=1, radius=1, norm=1.001)
    assert "rounding" in call(PROBLEM.requires, n=10**9, norm=1e9)
    assert call(PROBLEM.requires, n=1, radius=0.3, norm=0.1 * 3) is None


def test_a_given_norm_leaves_flat_as_the_only_truth():
    given = PROBLEM.defaults(frozenset({"d", "n", "norm"}))
    assert [truth.use for truth in given.truths] == ["flat"]
    assert not given.priors
    assert PROBLEM.defaults(frozenset({"d", "n"})).priors


def test_a_users_truth_must_be_finite_and_in_the_ball():
    assert call(PROBLEM.admits, np.array([[0, 0], [3, 4]]), n=1, radius=5) is None
    assert "outside" in call(PROBLEM.admits, np.array([[0, 0], [3, 4.01]]), n=1, radius=5)
    assert "finite" in call(PROBLEM.admits, np.array([[np.nan, 0]]), n=1)
