import math

import numpy as np
import pytest
from scipy import stats

from sim.errors import ShapeError
from sim.problems import gaussian
from sim.problems.sparse_recovery import PROBLEM, curves, sampling
from sim.problems.sparse_recovery.estimators import above_threshold, argmax
from sim.problems.sparse_recovery.losses import hamming, zero_one

SIZE = 20_000
LEVEL = 1e-5


@pytest.fixture
def rng():
    return np.random.Generator(np.random.SFC64(1))


def assert_mean(values, expected):
    assert abs(values.mean() - expected) <= 5 * stats.sem(values) + 1e-12 * expected


@pytest.mark.parametrize(("d", "k"), [(2, 1), (7, 1), (6, 3), (5, 4)])
def test_supports_are_sorted_and_uniform(d, k, rng):
    supports = sampling.uniform(rng, SIZE, d, k)
    assert (np.diff(supports, axis=1) > 0).all()
    assert (supports.min(), supports.max()) == (0, d - 1)
    _, counts = np.unique((2**supports).sum(axis=1), return_counts=True)
    assert len(counts) == math.comb(d, k)
    assert stats.chisquare(counts).pvalue > LEVEL


@pytest.mark.parametrize("support", [[[1, 3]], [[0, 1], [2, 3]] * 1000, np.empty((1, 0), int)])
def test_raw_and_summary_draws_have_the_same_normal_law(support, rng):
    support = np.array(support)
    theta = 1.5 * (support[:, :, None] == np.arange(4)).any(axis=1)
    raw = sampling.draw_observations(rng, 2000, support, 4, 9, 1.5, 2).data
    assert raw.shape == (2000, 9, 4)
    assert stats.kstest((raw - theta[:, None]).ravel() / 2, "norm").pvalue > LEVEL
    for means in (gaussian.summarise(raw), sampling.draw_mean(rng, 2000, support, 4, 9, 1.5, 2).data):
        assert stats.kstest(((means - theta) ** 2).sum(axis=1) * 9 / 4, stats.chi2(4).cdf).pvalue > LEVEL


@pytest.mark.parametrize("sampler", PROBLEM.samplers, ids=lambda sampler: sampler.draw.__name__)
@pytest.mark.parametrize(
    ("d", "k", "n", "mu"), [(1, 1, 1, 1), (2, 1, 1, 0), (16, 1, 4, 2), (12, 3, 3, 3.5), (5, 4, 2, 1)]
)
def test_every_sampler_gives_the_exact_risks(sampler, d, k, n, mu, rng):
    data, target, log_weight = sampler.draw(rng, SIZE, sampling.uniform(rng, SIZE, d, k), d, n, mu, 2)
    means = sampler.summarise(data) if sampler.form == "raw" else data
    weight = 1 if log_weight is None else np.exp(log_weight)
    point = (d, k, n, mu, 2)
    top, mask = argmax(means, k), above_threshold(means, *point)
    assert_mean(weight * zero_one(top, target, d), curves.top_k_error(*point))
    assert_mean(weight * hamming(top, target, d), curves.top_k_hamming(*point))
    assert_mean(weight * zero_one(mask, target, d), curves.threshold_risk("zero_one", *point))
    assert_mean(weight * hamming(mask, target, d), curves.threshold_risk("hamming", *point))


@pytest.mark.parametrize(("d", "k", "s"), [(2, 1, 10), (100, 1, 11), (50, 5, 11)])
def test_importance_sampling_measures_rare_errors(d, k, s, rng):
    point = (d, k, 10**9, s / math.sqrt(10**9), 1)
    data, target, log_weight = sampling.draw_tilted_mean(
        rng, SIZE, sampling.uniform(rng, SIZE, d, k), d, *point[2:]
    )
    weight = np.exp(log_weight)
    assert weight.max() <= 10 + 1e-9
    assert_mean(weight, 1)
    for estimate, error in [
        (argmax(data, k), curves.top_k_error(*point)),
        (above_threshold(data, *point), curves.threshold_risk("zero_one", *point)),
    ]:
        losses = weight * zero_one(estimate, target, d)
        assert_mean(losses, error)
        assert stats.sem(losses) < 0.06 * error < 1e-7


def test_importance_sampling_is_unbiased_for_an_estimator_that_ignores_the_mean(rng):
    data, target, log_weight = sampling.draw_tilted_observations(
        rng, SIZE, sampling.uniform(rng, SIZE, 8, 1), 8, 4, 3, 1
    )
    losses = np.exp(log_weight) * zero_one(data[:, 0].argmax(axis=1), target, 8)
    assert_mean(losses, curves.top_k_error(8, 1, 1, 3, 1))


def test_a_million_coordinates(rng):
    support = sampling.uniform(rng, 1, 10**6, 3)
    data = sampling.draw_mean(rng, 1, support, 10**6, 10**9, 1, 1).data
    assert zero_one(argmax(data, 3), support, 10**6) == 0


@pytest.mark.parametrize("d", [1, 2, 3, 4, 7, 64, 1001])
def test_argmax_agrees_with_sorting(d, rng):
    for data in (rng.standard_normal((50, d)), rng.standard_normal((50, d)) - 10):
        for k in {1, (d + 1) // 2, d}:
            np.testing.assert_array_equal(np.sort(argmax(data, k)), np.sort(data.argsort()[:, -k:]))


@pytest.mark.parametrize("k", [1, 2])
def test_ties_do_not_favour_the_truth(k, rng):
    losses = zero_one(argmax(np.zeros((SIZE, 4)), k), sampling.uniform(rng, SIZE, 4, k), 4)
    assert_mean(losses, 1 - 1 / math.comb(4, k))


TARGET = np.array([[1, 3], [0, 1], [2, 4]])


@pytest.mark.parametrize("dtype", [np.int64, np.uint8, float])
def test_indices_in_any_order_and_masks_give_the_same_losses(dtype):
    indices = np.array([[3, 1], [4, 0], [0, 1]])
    mask = (indices[:, :, None] == np.arange(5)).any(axis=1)
    for estimate in (indices.astype(dtype), mask.astype(dtype), mask):
        assert hamming(estimate, TARGET, 5).tolist() == [0, 2, 4]
        assert zero_one(estimate, TARGET, 5).tolist() == [0, 1, 1]


def test_single_indices_constant_estimates_and_masks_of_any_weight():
    assert zero_one(np.array([1, 0]), np.array([[1], [1]]), 2).tolist() == [0, 1]
    assert hamming(np.array([[1, 3]]), TARGET, 5).tolist() == [0, 2, 4]
    assert hamming(np.array([[0] * 5, [1] * 5, [0, 0, 1, 0, 0]]), TARGET, 5).tolist() == [2, 3, 1]


@pytest.mark.parametrize(
    "estimate",
    [
        *([1, 1], [1, 5], [-2, 1], [1.5, 3], [1, np.inf], [True, False], ["1", "3"], [None, 1]),
        *(1, [1], [1, 2, 3], [[1, 3]], [], [0, 2, 0, 2, 0], [0.1, 0.9, 0, 1, 0], [3, 1, 0, 2, 4]),
    ],
    ids=str,
)
def test_anything_else_is_refused(estimate):
    with pytest.raises(ShapeError, match="2 different indices from 0 to 4"):
        zero_one(np.array([estimate] * 3), TARGET, 5)


def test_a_nan_estimate_is_a_failure():
    losses = hamming(np.array([[1, 3], [np.nan, 0], [2, 0]]), TARGET, 5)
    np.testing.assert_array_equal(losses, [0, np.nan, 2])


def test_a_support_larger_than_the_dimension_is_rejected():
    assert "k = 3" in PROBLEM.requires(d=2, k=3, n=1, sigma=1, mu=1)
    assert PROBLEM.requires(d=3, k=3, n=1, sigma=1, mu=0) is None


def test_a_users_truth_must_be_a_sorted_support():
    assert PROBLEM.admits(TARGET, d=5) is None
    for support in ([1, 5], [-1, 2], [2, 2], [3, 1], [1.0, 2.0]):
        assert "rising order" in PROBLEM.admits(np.array([[0, 1], support]), d=5)


def test_tied_entries_never_displace_a_larger_one(rng):
    data = rng.integers(4, size=(300, 9)).astype(float)
    chosen = argmax(data, 4)
    assert (np.diff(np.sort(chosen)) > 0).all()
    np.testing.assert_array_equal(np.sort(np.take_along_axis(data, chosen, 1)), np.sort(data)[:, -4:])


@pytest.mark.parametrize("mu", [0, 60, 200, 1e9])
def test_importance_weights_have_mean_one_at_any_signal(mu, rng):
    log_weight = sampling.draw_tilted_mean(
        rng, SIZE, sampling.uniform(rng, SIZE, 6, 2), 6, 1, mu, 1
    ).log_weight
    assert np.exp(log_weight).mean() == pytest.approx(1, abs=5 * 3 / SIZE**0.5)  # the variance is at most 9
