import functools
import math
import pickle

import numpy as np
import pytest
from scipy import optimize, stats

from sim import bounds, info
from sim.bounds import CountedPacking, Hypotheses
from sim.errors import UsageError
from sim.model import Value

COINS = [[0.5, 0.5], [0.4, 0.6]]


def best_error(laws, n, prior):
    """The Bayes error, by listing every sample."""
    samples = np.array([functools.reduce(np.kron, [law] * n) for law in laws])
    return 1 - (prior[:, None] * samples).max(axis=0).sum()


@pytest.mark.parametrize("n", [1, 2, 7, 12345, 10**9])
@pytest.mark.parametrize("distance", [0.1, 2, 6])
def test_le_cam_is_just_below_the_gaussian_error(n, distance):
    value = bounds.le_cam(Hypotheses([stats.norm(0), stats.norm(distance / n**0.5)]), n).value
    assert 0.99 <= value / stats.norm.cdf(-distance / 2) <= 1 + 1e-9


@pytest.mark.parametrize("n", [1, 3, 100, 5000])
def test_le_cam_is_just_below_the_error_of_counts(n):
    k = np.arange(n + 1)
    exact = np.minimum(stats.binom.pmf(k, n, 0.01), stats.binom.pmf(k, n, 0.013)).sum() / 2
    value = bounds.le_cam(Hypotheses([stats.bernoulli(0.01), stats.bernoulli(0.013)]), n).value
    assert 0.998 <= value / exact <= 1 + 1e-12


@pytest.mark.parametrize("n", [1, 2, 30])
@pytest.mark.parametrize("scale", [1.01, 1.3, 2.7])
def test_le_cam_is_just_below_the_error_of_exponential_scales(n, scale):
    crossing = n * math.log(scale) / (1 - 1 / scale)
    exact = (stats.gamma.sf(crossing, n) + stats.gamma.cdf(crossing, n, scale=scale)) / 2
    value = bounds.le_cam(Hypotheses([stats.expon(), stats.expon(scale=scale)]), n).value
    assert 0.995 <= value / exact <= 1 + 1e-9


def test_le_cam_at_the_extremes():
    assert bounds.le_cam(Hypotheses([[1, 0], [0, 1]]), 5).value == 0
    assert bounds.le_cam(Hypotheses([COINS[1], COINS[1]]), 10**9).value == 0.5
    assert bounds.le_cam(Hypotheses([stats.norm(0), stats.norm(20)])).value <= stats.norm.cdf(-10)


def test_le_cam_finds_the_best_separation_for_a_uniform_endpoint():
    def pair(t):
        return Hypotheses([stats.uniform(0, 1), stats.uniform(0, 1 - t)], [1, 1 - t])

    n = 1000
    best = 2 / (n + 2)
    bound = bounds.le_cam(pair, n, loss="squared", between=(0, 0.5))
    assert bound.value == pytest.approx((best / 2) ** 2 * (1 - best) ** n / 2, rel=1e-5)
    assert bound.working["parameter"] == pytest.approx(best, rel=0.01)
    assert bound.value == pytest.approx(bound.working["delta"] ** 2 * bound.working["testing_error"])
    assert "note" not in bound.working


def test_a_kl_matrix_uses_its_better_direction():
    bound = bounds.le_cam(Hypotheses(kl=[[0, np.inf], [0.02, 0]]), 4)
    assert bound.value == pytest.approx(0.4)
    assert bound.working["tv_from"] == "Pinsker"


def test_assouad_on_the_gaussian_cube():
    def neighbours(t):
        return Hypotheses([stats.Normal(mu=-t), stats.Normal(mu=t)], [-t, t])

    bound = bounds.assouad(neighbours, 10, 100, loss="squared", between=(0.01, 1))
    assert bound.value == pytest.approx(0.1657 * 10 / 100, rel=2e-3)


@pytest.mark.parametrize("seed", range(25))
def test_no_bound_exceeds_the_best_test(seed):
    rng = np.random.default_rng(seed)
    m, n = rng.integers(2, 7), rng.integers(1, 5)
    laws, prior = rng.dirichlet(np.full(3, rng.choice([0.5, 20])), m), rng.dirichlet(np.ones(m))
    listed = Hypotheses(laws, prior=prior)
    local = bounds.fano(listed, n, information="local")
    assert local.value <= bounds.fano(listed, n).value <= best_error(laws, n, prior)
    from_matrix = bounds.fano(Hypotheses(kl=info.kl(laws[:, None], laws), prior=prior), n)
    assert from_matrix.working["information"] == pytest.approx(local.working["information"])
    exact = best_error(laws[:2], n, np.full(2, 0.5))
    assert 0.99 * exact <= bounds.le_cam(Hypotheses(laws[:2]), n).value <= exact + 1e-14


@pytest.mark.parametrize("form", ["sharp", "textbook"])
def test_a_lopsided_prior_counts_by_its_entropy(form):
    laws, prior = [COINS[0]] * 11, [0.9] + [0.01] * 10
    assert bounds.fano(Hypotheses(laws), form=form).value > 0.7
    value = bounds.fano(Hypotheses(laws, prior=prior), form=form).value
    assert value == pytest.approx(0.1 if form == "sharp" else 0, abs=1e-9)
    assert value <= 0.1


def test_global_fano_is_attained_by_the_symmetric_channel():
    assert bounds.fano(Hypotheses(np.where(np.eye(5), 0.6, 0.1))).value == pytest.approx(0.4)


def test_local_fano_has_the_gaussian_kls():
    means = np.linspace(0, 0.2, 40)
    bound = bounds.fano(Hypotheses([stats.norm(mean) for mean in means]), 50, information="local")
    assert bound.working["information"] == pytest.approx(50 * means.var(), rel=1e-9)


def test_textbook_fano_on_a_counted_packing():
    d, n = 50, 100

    def packing(radius):
        return CountedPacking(log_m=d * math.log(2), kl=radius**2 / 2, separation=radius / 2)

    bound = bounds.fano(packing, n, loss="squared", between=(0, 10), form="textbook")
    assert bound.value == pytest.approx((d - 1) ** 2 * math.log(2) / (32 * d * n), rel=1e-5)
    assert "end of its range" in bounds.fano(packing, n, loss="squared", between=(0, 0.1)).working["note"]


def test_the_reduction_takes_the_loss_at_half_the_separation():
    bound = bounds.estimation_to_testing(2.0, 0.5, lambda distance: float(distance >= 1))
    assert bound.value == 0.5
    assert bounds.estimation_to_testing(3.0, 0.2, "squared").value == pytest.approx(0.45)


def test_a_bound_is_a_value_that_prints_its_working():
    bound = bounds.fano(Hypotheses(COINS, COINS, metric="tv"), 3, loss="distance")
    assert isinstance(bound, Value)
    assert pickle.loads(pickle.dumps(bound)) == bound
    assert bound.working["delta"] == pytest.approx(0.05)
    assert all(f"  {step} " in str(bound) for step in ("M", "delta", "information", "testing_error"))
    assert f"{bound:.3f}" == f"{float(bound):.3f}"


def test_van_trees_with_constant_information_uses_the_cosine_prior():
    assert bounds.van_trees(stats.norm, 10, between=(-1, 1)).value == pytest.approx(1 / (10 + math.pi**2))


def test_van_trees_is_close_below_the_binomial_minimax_risk_and_beats_every_beta_prior():
    value = bounds.van_trees(lambda p: [1 - p, p], 100, between=(0, 1)).value
    assert 0.97 < value / (0.25 / 11**2) < 1
    beta = optimize.minimize_scalar(
        lambda a: 100 * (4 * a - 2) / (a - 1) + 4 * (a - 1) * (2 * a - 1) / (a - 2), bounds=(3, 30)
    )
    assert value >= (1 - 1e-6) / beta.fun


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds.van_trees(lambda t: stats.uniform(0, t), between=(1, 2)), "support depends"),
        (lambda: bounds.van_trees(lambda t: stats.expon(t), between=(1, 2)), "support depends"),
        (lambda: bounds.van_trees(fisher=lambda t: t**-2, between=(-1, 1.1)), "too rough"),
        (lambda: bounds.van_trees(stats.norm, between=(0, np.inf)), "finite"),
        (lambda: bounds.le_cam(Hypotheses([[0.5, 0.6], [0.5, 0.5]])), "sums to 1.1"),
        (lambda: bounds.le_cam(Hypotheses(COINS, prior=[0.9, 0.1])), "equally likely"),
        (lambda: bounds.le_cam(Hypotheses(COINS, [0, 1])), "which loss"),
        (lambda: bounds.le_cam(Hypotheses(COINS), loss="squared"), "needs targets"),
        (lambda: bounds.le_cam(Hypotheses(COINS, [0, 1]), loss=lambda d: 1 / d), "never fall"),
        (lambda: bounds.le_cam(Hypotheses(COINS), 2.5), "whole number"),
        (lambda: bounds.le_cam(COINS), "expected Hypotheses"),
        (lambda: bounds.le_cam(lambda t: Hypotheses(COINS)), "between"),
        (lambda: bounds.fano(Hypotheses(kl=[[0, 1], [1, 0]]), information="global"), "needs the laws"),
        (lambda: Hypotheses(kl=[[1, 1], [1, 0]]), "zero diagonal"),
        (lambda: Hypotheses(COINS, [1, 2, 3]), "one target"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(UsageError, match=message):
        call()


@pytest.mark.parametrize("n", [2, 3])
@pytest.mark.parametrize("distance", [1, 8, 9, 10, 18, 26, 35, 60])
def test_le_cam_errs_downward_for_a_few_draws_from_densities_far_apart(n, distance):
    laws = [stats.norm(0), stats.norm(distance / math.sqrt(n))]
    share = bounds.le_cam(Hypotheses(laws), n).value / stats.norm.sf(distance / 2)
    assert (0.98 if distance < 20 else 0) <= share <= 1
