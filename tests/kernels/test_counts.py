"""Each chi-squared test fails by chance once in 100,000 seeds."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import mpmath
import numba
import numpy as np
import pytest
from scipy import stats

from sim.kernels import alias, draws, stream


def generator(seed=0):
    return np.random.Generator(np.random.SFC64(seed))


def law(weights):
    return np.asarray(weights) / np.sum(weights)


def zipf(K):
    return law(1 / np.arange(1, K + 1))


def assert_fits(seen, chances):
    expected = chances * seen.sum()
    common = expected >= 10
    seen = np.append(seen[common], seen[~common].sum())
    expected = np.append(expected[common], expected[~common].sum())
    statistic = ((seen - expected) ** 2 / np.maximum(expected, 10)).sum()
    assert stats.chi2.sf(statistic, len(seen) - 1) > 1e-5


def assert_binomial(counts, n, p):
    levels = stats.norm.cdf(np.linspace(-4, 4, 81))
    edges = np.unique(stats.binom.ppf(levels, n, p))
    seen = np.bincount(np.searchsorted(edges, counts), minlength=len(edges) + 1)
    assert_fits(seen, np.diff(stats.binom.cdf(edges, n, p), prepend=0, append=1))


@pytest.mark.parametrize(
    ("n", "p"),
    [
        *[(1, 0.3), (19, 0.5), (20, 0.49), (20, 0.5), (21, 0.52), (40, 0.25), (100, 0.95), (1000, 0.01)],
        *[(1000, 0.7), (10**9, 3e-9), (10**9, 1.1e-8), (10**9, 0.4), (10**15, 1e-13), (10**14, 0.5)],
    ],
)
def test_binomial_law(n, p):
    assert_binomial(draws.binomial(generator(), np.full(500_000, n), p), n, p)


def test_binomials_of_different_laws_keep_their_places():
    n, p = np.array([5, 10**6, 30, 1000, 7, 7, 0]), np.array([0.9, 0.2, 0.6, 0.001, 0, 1, 0.5])
    counts = draws.binomial(generator(), n, np.tile(p, (50_000, 1)))
    for column in range(4):
        assert_binomial(counts[:, column], n[column], p[column])
    assert (counts[:, 4:] == [0, 7, 0]).all()


@numba.njit
def propose(n, p, u, v):
    return stream._propose(n, p, u, v)


@pytest.mark.parametrize(("n", "p"), [(20, 0.5), (33, 0.31), (10**4, 0.001), (10**9, 0.3), (10**14, 0.5)])
def test_the_rejection_step_has_the_exact_ratio_under_a_covering_hat(n, p):
    """Far finer than a sample could show: at the top of the hat, the margin is log(law / hat) <= 0."""
    spread, mode = np.sqrt(n * p * (1 - p)), int((n + 1) * p)
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * p
    for u in np.linspace(0.01, 0.99, 99):
        k, margin = propose(float(n), p, u, 0.0)
        if 0 <= k <= n:
            margin -= stream.SERIES_ERROR[np.minimum([int(k), n - int(k)], stream.SERIES_FROM)].sum()
            with mpmath.workdps(40):
                odds = mpmath.mpf(p) / (1 - mpmath.mpf(p))
                ratio = mpmath.binomial(n, k) / mpmath.binomial(n, mode) * odds ** (k - mode)
            hat = (2.83 + 5.1 / b) * spread / (a / min(u, 1 - u) ** 2 + b)
            assert margin == pytest.approx(float(mpmath.log(ratio / hat)), abs=1e-11 + 1e-14 * spread)
            assert margin <= 0


def method(n, p):
    tables = alias.tables(n, p)
    if isinstance(tables, alias.Tables):
        return "poisson" if len(tables.places) else "singles"
    return "halves" if tables is None else "pair"


@pytest.mark.parametrize(
    ("n", "weights", "expected_method"),
    [
        (1, [1, 3], "pair"),
        (30, [3, 1], "pair"),
        (2, [1, 2, 3, 0, 5], "singles"),
        (6, [5, 2, 3], "singles"),
        (40, [5, 2, 3], "poisson"),
        (32, [5, 0, 2, 3], "poisson"),
        (160, [5, 2, 3], "halves"),
    ],
)
@pytest.mark.parametrize("rows", [1, 200_000])
def test_the_joint_law_by_enumeration(n, weights, expected_method, rows):
    p = law(weights)
    assert method(n, p) == expected_method
    counts = draws.multinomial(generator(), 200_000, n, np.tile(p, (rows, 1)))
    assert (counts.sum(axis=1) == n).all()
    free = np.array(list(itertools.product(range(n + 1), repeat=len(p) - 1)))
    possible = free.sum(axis=1) <= n
    chances = np.zeros(len(free))
    outcomes = np.column_stack([free, n - free.sum(axis=1)])
    chances[possible] = stats.multinomial.pmf(outcomes[possible], n, p)
    seen = np.bincount(np.ravel_multi_index(counts.T[:-1], [n + 1] * (len(p) - 1)), minlength=len(free))
    assert not seen[chances == 0].any()
    assert_fits(seen, chances)


@pytest.mark.parametrize(
    ("K", "n", "expected_method"),
    [
        (2, 10**9, "pair"),
        (2, 10**12, "halves"),
        (7, 10**9, "halves"),
        (100, 30, "singles"),
        (100, 1000, "poisson"),
        (101, 10**5, "poisson"),
        (1000, 10**8, "halves"),
    ],
)
def test_sums_of_counts_are_binomial(K, n, expected_method):
    p = zipf(K)
    assert method(n, p) == expected_method
    counts = draws.multinomial(generator(), min(2_000_000 // K, 100_000), n, p[None])
    assert (counts.sum(axis=1) == n).all()
    for part in (slice(1), slice(-1, None), slice(0, None, 2), slice(K // 2)):
        assert_binomial(counts[:, part].sum(axis=1), n, p[part].sum())


@pytest.mark.parametrize("n", [50, 10**6, 10**9])
def test_a_large_alphabet(n):
    K = 300_001
    counts = draws.multinomial(generator(), 2, n, np.full((1, K), 1 / K))
    assert (counts.sum(axis=1) == n).all()
    pearson = ((counts - n / K) ** 2).sum(axis=1) / (n / K)
    assert (abs(pearson - (K - 1)) < (5 if n > K else 40) * np.sqrt(2 * K)).all()  # one collision is 15


def test_each_row_follows_its_own_law():
    laws = np.array([zipf(5), zipf(5)[::-1], law([0, 0, 1, 1, 0])])
    counts = draws.multinomial(generator(), 60_000, 70, np.tile(laws, (20_000, 1)))
    for row, p in enumerate(laws):
        assert_fits(counts[row::3].sum(axis=0), p)


@pytest.mark.parametrize("n", [0, 1, 25, 300, 10**9])
@pytest.mark.parametrize("weights", [[1], [1, 0], [0, 1], [0, 0, 1], [0, 1, 1, 1, 0, 1, 1, 1, 1, 0]])
@pytest.mark.parametrize("rows", [1, 2000])
def test_zeros_are_never_drawn(n, weights, rows):
    p = law(weights) * (1 - 1e-8)
    counts = draws.multinomial(generator(), 2000, n, np.tile(p, (rows, 1)))
    assert (counts.sum(axis=1) == n).all()
    assert not counts[:, p == 0].any()


@pytest.mark.parametrize("rows", [1, 2])
def test_symbols_are_independent_draws_from_their_rows(rows):
    laws = np.array([law([1, 0, 2, 3, 4]), zipf(5)])[:rows]
    for row, symbols in enumerate(draws.categorical(generator(), 2, 100_000, laws)):
        p = laws[row % rows]
        assert p[symbols].all()
        assert_fits(np.bincount(5 * symbols[::2] + symbols[1::2], minlength=25), np.outer(p, p).ravel())


def encoded_law(cells):
    mask = np.uint64(len(cells) - 1)
    own = (cells & ~mask) / 2.0**64
    return (own + np.bincount((cells & mask).astype(int), 1 - own, len(cells))) / len(cells)


def test_tables_encode_their_laws_to_rounding():
    n, p = 1000, zipf(100)
    np.testing.assert_allclose(encoded_law(alias.tables(n, p).symbols)[:100], p, rtol=1e-12)
    for trials, exact in [(0, stats.poisson(300)), (n, stats.binom(n, 0.3))]:
        cells, [(_, _, first)] = alias._count_tables(np.array([300.0]), trials)
        counts = int(first) + np.arange(len(cells))
        np.testing.assert_allclose(encoded_law(cells), exact.pmf(counts), rtol=1e-10, atol=1e-16)
        assert exact.cdf(counts[0] - 1) + exact.sf(counts[-1]) < 2.0**-63


def test_laws_that_begin_alike_do_not_share_tables():
    for last in ([1, 0], [0, 1]):
        p = law([1] * 20 + last)
        assert not draws.multinomial(generator(), 100, 10, p[None])[:, p == 0].any()


def test_threads_and_the_cache_do_not_change_the_draws():
    def draw(job):
        return draws.multinomial(generator(job), 50, 500 + job % 20, zipf(40)[None])

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(draw, range(60))), [draw(job) for job in range(60)])


@pytest.mark.parametrize(("n", "rows"), [(5, 1), (100, 1), (100, 50)])
@pytest.mark.parametrize("K", [2, 10])
def test_the_generator_moves_on(K, n, rows):
    rng, p = generator(), np.tile(zipf(K), (rows, 1))
    assert (draws.multinomial(rng, 50, n, p) != draws.multinomial(rng, 50, n, p)).any()


@pytest.mark.parametrize(
    ("n", "p"), [(-1, [1]), (2.5, [1]), (1e16, [1]), (3, [0.5, 0.4]), (3, [1.5, -0.5]), (3, [np.nan, 1])]
)
def test_bad_multinomials_are_refused(n, p):
    with pytest.raises(ValueError, match="must be"):
        draws.multinomial(generator(), 2, n, np.array([p]))


@pytest.mark.parametrize(("n", "p"), [(-1, 0.5), (2.5, 0.5), (np.inf, 0.5), (3, 1.5), (3, np.nan)])
def test_bad_binomials_are_refused(n, p):
    with pytest.raises(ValueError, match="must"):
        draws.binomial(generator(), n, p)


def test_uniforms_are_numpys():
    ours, theirs = generator(), generator()
    assert (draws.uniform(ours, (7, 300)) == theirs.random((7, 300))).all()
    assert ours.random() == theirs.random()


@pytest.mark.parametrize("shape", [1, 1.5, 2, 10, 1000, 1e9, 1e15])
def test_gamma_law(shape):
    levels = stats.norm.cdf(np.linspace(-4, 4, 81))
    # SciPy's tails lose accuracy at huge shapes, where the cube root is normal to within 1/shape.
    edges = stats.gamma.ppf(levels, shape)
    if shape > 1e6:
        edges = shape * (1 - 1 / (9 * shape) + stats.norm.ppf(levels) / (3 * shape**0.5)) ** 3
    bins = np.searchsorted(3 * edges, draws.gamma(generator(), 2_000_000, shape, 3))
    assert_fits(np.bincount(bins, minlength=82), np.diff(levels, prepend=0, append=1))


@pytest.mark.parametrize("mean", [1e-3, 0.7, 13, 95, 1300.5, 1e7, 2e7])
def test_poisson_law(mean):
    edges = np.unique(stats.poisson.ppf(stats.norm.cdf(np.linspace(-4, 4, 81)), mean))
    bins = np.searchsorted(edges, draws.poisson(generator(), 500_000, mean))
    chances = np.diff(stats.poisson.cdf(edges, mean), prepend=0, append=1)
    assert_fits(np.bincount(bins, minlength=len(chances)), chances)


@pytest.mark.parametrize("chance", [0.02, 0.5, 0.8])
def test_coin_flips_are_independent(chance):
    flips = draws.coin_flips(generator(), (200_001, 9), chance)
    ones = np.bitwise_count(np.arange(512))
    seen = np.bincount(flips @ 2 ** np.arange(9), minlength=512)
    assert_fits(seen, chance**ones * (1 - chance) ** (9 - ones))


def test_certain_draws():
    assert not draws.coin_flips(generator(), (1001,), 0.0).any()
    assert draws.coin_flips(generator(), (1001,), 1.0).all()
    assert not draws.poisson(generator(), 1001, 0).any()


@pytest.mark.parametrize("bad", [-0.5, np.inf, np.nan])
def test_impossible_laws_are_refused(bad):
    with pytest.raises(ValueError, match="shape"):
        draws.gamma(generator(), 3, bad, 1)
    with pytest.raises(ValueError, match="lam"):
        draws.poisson(generator(), 3, bad)
    with pytest.raises(ValueError, match="chance"):
        draws.coin_flips(generator(), (3,), bad)
