import math

import mpmath
import numpy as np
import pytest
from scipy import special, stats

from sim.errors import ShapeError
from sim.problems import distribution_learning as family
from sim.problems.distribution_learning import estimators, losses, truths


@pytest.fixture
def rng():
    return np.random.Generator(np.random.SFC64(0))


def test_points():
    assert truths.uniform(4).tolist() == [0.25] * 4
    assert truths.point_mass(3).tolist() == [1, 0, 0]
    np.testing.assert_allclose(truths.zipf(3, 1), [6 / 11, 3 / 11, 2 / 11])
    assert truths.given((0.25, 0, 0.75)).tolist() == [0.25, 0, 0.75]
    assert "K = 3" in family.PROBLEM.requires(K=3, n=10, exponent=1, p=(0.5, 0.5))
    assert family.PROBLEM.requires(K=2, n=10, exponent=1, p=(0.5, 0.5)) is None


@pytest.mark.parametrize(
    ("prior", "used", "words"), [(truths.codeword, 6, 20), (truths.hypercube, 6, 8), (truths.two_point, 2, 2)]
)
@pytest.mark.parametrize("K", [6, 7])
def test_finite_priors_are_uniform_on_their_words(rng, prior, used, words, K):
    laws, seen = np.unique(prior(rng, 4000, K, 0.5), axis=0, return_counts=True)
    assert len(laws) == words
    assert not laws[:, used:].any()
    np.testing.assert_allclose(laws.sum(axis=1), 1)
    np.testing.assert_allclose(abs(laws[:, :used] * used - 1), 0.5)
    assert stats.chisquare(seen).pvalue > 1e-5


@pytest.mark.parametrize("b", [0.02, 3])
def test_dirichlet_counts_are_beta_binomial(rng, b):
    counts = family.draw_counts(rng, 20_000, truths.dirichlet(rng, 20_000, 4, b), 6).data
    expected = 20_000 * stats.betabinom.pmf(range(7), 6, b, 3 * b)
    assert stats.chisquare(np.bincount(counts[:, 3]), expected).pvalue > 1e-5


def test_raw_symbols_summarise_to_multinomial_counts(rng):
    symbols = family.draw_symbols(rng, 20_000, np.array([[0.3, 0.7, 0]]), 5).data
    counts = family.summarise(symbols, 3)
    assert symbols.shape == (20_000, 5)
    np.testing.assert_array_equal(counts, (symbols[..., None] == np.arange(3)).sum(axis=1))
    assert (
        stats.chisquare(np.bincount(counts[:, 0]), 20_000 * stats.binom.pmf(range(6), 5, 0.3)).pvalue > 1e-5
    )


@pytest.mark.parametrize("symbol", [-1, 3])
def test_a_symbol_outside_the_alphabet_is_refused(symbol):
    with pytest.raises(ValueError, match="outside"):
        family.summarise(np.array([[0, symbol]]), 3)


def test_estimators():
    counts = np.array([[0, 1, 3]])
    np.testing.assert_allclose(estimators.empirical(counts, 4), [[0, 0.25, 0.75]])
    np.testing.assert_allclose(estimators.add_constant(counts, 4, 1), [[1 / 7, 2 / 7, 4 / 7]])
    np.testing.assert_allclose(estimators.minimax_l2(counts, 4), [[2 / 18, 5 / 18, 11 / 18]])
    np.testing.assert_allclose(estimators.braess_sauer(counts), [[0.08, 0.32, 0.6]])


@pytest.mark.parametrize("targets", [1, 5])
def test_losses_match_their_definitions(rng, targets):
    q, p = rng.dirichlet(np.ones(4), 5), rng.dirichlet(np.ones(4), targets)
    p[0], q[1] = [0.5, 0.5, 0, 0], [0, 0.5, 0.5, 0]
    np.testing.assert_allclose(losses.tv(q, p), np.maximum(q - p, 0).sum(axis=1))
    np.testing.assert_allclose(losses.kl(q, p), special.rel_entr(p, q).sum(axis=1))
    np.testing.assert_allclose(losses.hellinger(q, p), 1 - np.sqrt(p * q).sum(axis=1))


@pytest.mark.parametrize("gap", [2**-40, 2**-12, 2**-10])
def test_kl_is_accurate_between_close_laws(gap):
    with mpmath.workdps(50):
        exact = float(-mpmath.log(1 - 4 * mpmath.mpf(gap) ** 2) / 2)
    assert losses.kl([[0.5 + gap, 0.5 - gap]], [[0.5, 0.5]])[0] == pytest.approx(exact, rel=1e-9, abs=0)


def test_estimates_that_are_not_laws_get_no_flattering_loss():
    p = np.array([[0.5, 0.5]])
    assert losses.kl(2 * p, p) > 0
    assert np.isnan([losses.kl([[1.5, -0.5]], p), losses.hellinger([[1.5, -0.5]], p)]).all()
    assert np.isnan(losses.tv_exceeds([[np.nan, 0.5]], p, 0.1))
    with pytest.raises(ShapeError):
        losses.kl([[1.0]], p)


def test_a_tie_counts_as_exceeding(rng):
    size, p = 100_000, truths.uniform(10)[None]
    counts = family.draw_counts(rng, size, p, 100).data
    exceeds = losses.tv_exceeds(estimators.empirical(counts, 100), p, 0.1)
    np.testing.assert_array_equal(exceeds, abs(counts - 10).sum(axis=1) >= 20)
    assert exceeds.mean() == pytest.approx(0.778, abs=5 * math.sqrt(0.778 * 0.222 / size))


def test_the_empirical_law_carries_a_caveat_under_kl():
    def caveat(loss, truth, p=None):
        return estimators.ESTIMATORS["empirical"].caveat(loss, truth, K=2, a=0.5, p=p)

    assert "infinite" in caveat("kl", "uniform")
    assert "infinite" in caveat("kl", "given", (0.5, 0.5))
    assert [caveat("tv", "uniform"), caveat("kl", "point_mass"), caveat("kl", "given", (0, 1))] == [None] * 3


def test_defaults_follow_the_sweep():
    defaults = family.PROBLEM.defaults
    assert defaults(frozenset({"K", "n"})).losses == ("tv",)
    assert defaults(frozenset({"K", "n", "eps"})).losses == ("tv_exceeds",)
    assert [truth.use for truth in defaults(frozenset({"K", "n", "exponent"})).truths] == ["zipf"]
