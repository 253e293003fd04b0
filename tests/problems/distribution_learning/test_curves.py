import inspect
import itertools
import math

import mpmath
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import special, stats

from sim import bounds
from sim.model import Absent, Value
from sim.problems.distribution_learning import PROBLEM, bayes, risks, testing_bounds, truths

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=30)


def call(function, **scope):
    return function(**{name: scope[name] for name in inspect.signature(function).parameters if name in scope})


def curves(kind, loss, estimator=None, **scope):
    values = {
        curve.name: call(curve.evaluate, loss=loss, **scope)
        for curve in PROBLEM.curves
        if curve.kind == kind and loss in curve.losses and estimator in (curve.estimators or [None])
    }
    return {name: value for name, value in values.items() if not isinstance(value, Absent)}


def outcomes(K, n):
    return np.array([counts for counts in itertools.product(range(n + 1), repeat=K) if sum(counts) == n])


def enumerated_risk(estimator, loss, p, n, **options):
    counts = outcomes(len(p), n)
    logs = special.gammaln(n + 1) + (special.xlogy(counts, p) - special.gammaln(counts + 1)).sum(axis=1)
    counts, chances = counts[logs > -np.inf], np.exp(logs[logs > -np.inf])
    estimate = call(PROBLEM.estimators[estimator].estimate, data=counts, n=n, **options)
    return chances @ call(PROBLEM.losses[loss].loss, estimate=estimate, target=p[None], **options)


@pytest.mark.parametrize(
    ("K", "n", "risk"),
    [(10, 100, 0.118678812), (10, 1000, 0.0378151118), (100, 100, 0.366032341), (1000, 10**5, 0.0398410613)],
)
def test_exact_tv_reference_values(K, n, risk):
    assert risks.empirical_tv(truths.uniform(K), n) == pytest.approx(risk, rel=1e-8)


@pytest.mark.parametrize("n", [1, 70, 10**9, 10**15])
def test_exact_tv_keeps_its_digits(n):
    p = (1e-9, 0.01, 0.3, 0.69 - 1e-9)
    with mpmath.workdps(40):
        exact = 0
        for q in map(mpmath.mpf, p):
            m = mpmath.floor(n * q) + 1
            exact += m / n * mpmath.binomial(n, m) * q**m * (1 - q) ** (n - m + 1)
    assert risks.empirical_tv(np.array(p), n) == pytest.approx(float(exact), rel=1e-9, abs=0)


@seeded
@given(st.lists(st.integers(0, 5), min_size=2, max_size=4).filter(any), st.integers(1, 8), st.integers(1, 9))
@example([1, 1], 1, 5)
@example([0, 1, 0], 2, 1)
@example([1, 1], 8, 5)
def test_exact_and_upper_curves_against_enumeration(weights, n, tenths):
    p = truths.given(weights)
    for loss, estimator, beta in itertools.product(PROBLEM.losses, PROBLEM.estimators, (0.3, 1)):
        options = {"eps": tenths / 10, "beta": beta}
        exact, upper = (
            curves(kind, loss, estimator, K=len(p), n=n, theta=p, **options) for kind in ("exact", "upper")
        )
        if exact or upper:
            risk = enumerated_risk(estimator, loss, p, n, **options)
            assert all(value == pytest.approx(risk, rel=1e-9) for value in exact.values())
            assert all(risk <= value + 1e-12 for value in upper.values())


def test_upper_bounds_are_nearly_tight():
    assert risks.empirical_tv(truths.uniform(2), 1) == pytest.approx(risks.empirical_tv_upper(2, 1))
    at_a_vertex = enumerated_risk("add_constant", "kl", truths.point_mass(3), 5, beta=1)
    assert at_a_vertex == pytest.approx(risks.add_one_kl_upper(3, 5, 1))
    tail = 2 * stats.binom.sf(5999, 10_000, 0.5)
    assert 0.97 < math.log(risks.union(2, 10_000, 0.1)) / math.log(tail) < 1


def test_the_empirical_kl_risk_is_infinite_however_large_n():
    assert curves("exact", "kl", "empirical", theta=truths.uniform(2), n=10**9) == {"exact": math.inf}


@seeded
@given(st.floats(0.3, 6), st.floats(0, 15), st.floats(0.01, 2))
@example(0.3, 0, 1)
@example(0.3, 9, 0.5)
@example(6, 15, 0.05)
@example(6, 0, 0.001)
def test_lower_bounds_lie_below_worst_case_risks(log_K, log_n, scaled_eps):
    K, n = round(10**log_K), round(10**log_n)
    scope = {"K": K, "n": n, "eps": min(scaled_eps * math.sqrt(K / n), 1), "beta": 1}
    scope["theta"] = truths.uniform(K)
    for loss in PROBLEM.losses:
        ceilings = [*curves("minimax", loss, **scope).values()]
        for estimator in PROBLEM.estimators:
            ceilings += [
                v for name, v in curves("upper", loss, estimator, **scope).items() if "truth" not in name
            ]
        if loss == "tv" and n > 1000 * K:  # the uniform law is then the worst, to within 1e-4
            ceilings.append(risks.empirical_tv(scope["theta"], n) * (1 + 1e-4))
        lower = {name: float(value) for name, value in curves("lower", loss, **scope).items()}
        assert all(0 <= value <= min(ceilings) for value in lower.values()), (loss, lower)
        assert lower.get("assouad_textbook", 0) <= lower.get("assouad", 0)
        assert max(lower.get("fano_local", 0), lower.get("fano_textbook", 0)) <= lower.get("fano_global", 0)


def best_risk_on_prior(laws, n, loss, eps):
    """The Bayes risk under equally likely laws, by enumeration. For the tail, a bound below it."""
    counts = outcomes(laws.shape[1], n)
    joint = np.array([stats.multinomial.pmf(counts, n, law) for law in laws]).T / len(laws)
    if loss == "tv_exceeds":  # an estimate can be within eps only of laws that are mutually within 2 eps
        close = abs(laws[:, None] - laws).sum(axis=2) / 2 < 2 * eps - 1e-12
        return 1 - (joint @ close).max(axis=1).sum()
    if loss == "tv":  # a weighted median is one of the laws' own entries
        return np.einsum("xl,lmk->xmk", joint, abs(laws[:, None] - laws)).min(axis=1).sum() / 2
    power = 0.5 if loss == "hellinger" else 1
    estimates = (joint @ laws**power / np.maximum(joint.sum(axis=1, keepdims=True), 1e-300)) ** (1 / power)
    losses = np.array([PROBLEM.losses[loss].loss(estimates, law[None]) for law in laws]).T
    return (joint[joint > 0] * losses[joint > 0]).sum()


@pytest.mark.parametrize(("K", "n"), [(2, 1), (2, 30), (3, 4), (4, 1), (4, 7), (6, 2)])
@pytest.mark.parametrize("loss", PROBLEM.losses)
def test_no_estimator_beats_a_bound_on_its_finite_prior(K, n, loss):
    rng, eps = np.random.default_rng(0), 0.08
    for name, bound in curves("lower", loss, K=K, n=n, eps=eps).items():
        if isinstance(bound, Value) and bound.prior and name != "bayes":
            [prior] = bound.prior
            laws = np.unique(PROBLEM.truths[prior.use].draw(rng, 500, K, **prior.options), axis=0)
            best = best_risk_on_prior(laws, n, loss, eps)
            assert 0 < bound.value <= best * (1 + 1e-9)
            if name == "le_cam" and loss.startswith("tv"):
                assert bound.value == pytest.approx(best)


@pytest.mark.parametrize(("K", "n", "value"), [(10, 100, 0.10217), (10, 1000, 0.035934), (100, 100, 0.25424)])
def test_bayes_reference_values(K, n, value):
    assert bayes.bayes(K, n, "tv").value == pytest.approx(value, rel=1.2e-4)


@pytest.mark.parametrize(("K", "n"), [(10, 1000), (1000, 10**5), (2, 10**9), (10**6, 10**9), (10**6, 10**15)])
def test_the_bayes_bound_is_close_to_the_empirical_risk(K, n):
    assert 0.94 < bayes.bayes(K, n, "tv").value / risks.empirical_tv(truths.uniform(K), n) < 1


def test_asymptotes_are_the_limits_of_the_bayes_bounds():
    assert bayes.bayes(5, 10**9, "tv").value / risks.tv_asymptote(5, 10**9) == pytest.approx(1, abs=1e-3)
    assert bayes.bayes(5, 10**9, "kl").value / risks.kl_asymptote(5, 10**9) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("K", "n"), [(2, 1), (2, 6000), (3, 100), (10, 300), (100, 300), (50, 5000), (900, 9)]
)
@pytest.mark.parametrize("spread", [0, 0.5, 1])
def test_the_bayes_risk_errs_just_below_the_full_sum(K, n, spread):
    b = min(1, n / (10 * K)) ** (1 - spread) * (2 + 2 * math.sqrt(n / K)) ** spread
    counts = np.arange(n + 1)
    A, B = b + counts, (K - 1) * b + n - counts
    mean = A / (A + B)
    posterior_risks = {
        "tv": mean * (0.5 - special.betainc(A + 1, B, stats.beta.median(A, B))),
        "kl": mean * (special.digamma(A + 1) - special.digamma(A + B + 1) - np.log(mean)),
        "hellinger": (mean - (special.poch(A, 0.5) / special.poch(A + B, 0.5)) ** 2) / 2,
    }
    for loss, risk in posterior_risks.items():
        full = K * stats.betabinom.pmf(counts, n, b, (K - 1) * b) @ risk
        assert 1 - 2e-4 < bayes.bayes_risk(K, n, b, loss) / full <= 1


@pytest.mark.parametrize("loss", ["tv", "squared_error", "kl", "hellinger"])
def test_the_bayes_rule_attains_the_bound_on_its_prior(loss):
    K, n, size = 4, 12, 40_000
    rng = np.random.Generator(np.random.SFC64(0))
    bound = curves("lower", loss, K=K, n=n)["bayes"]
    b = bound.prior[0].options["concentration"]
    p = truths.dirichlet(rng, size, K, b)
    A = b + np.arange(n + 1)
    rule = {
        "tv": stats.beta.median(A, K * b + n - A),
        "hellinger": (special.poch(A, 0.5) / special.poch(K * b + n, 0.5)) ** 2,
    }.get(loss, A / (K * b + n))
    losses = PROBLEM.losses[loss].loss(rule[rng.multinomial(n, p)], p)
    assert losses.mean() == pytest.approx(bound.value, abs=4.5 * stats.sem(losses))


def test_divergences_between_words():
    a, first, second = 0.6, np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
    p, q = (1 + a * first) / 4, (1 + a * second) / 4
    assert testing_bounds.kl_to_opposite(a) * 2 / 4 == pytest.approx(stats.entropy(p, q))
    assert testing_bounds.kl_to_uniform(a) == pytest.approx(stats.entropy(p, np.ones(4)))
    assert testing_bounds.kl_to_uniform(1e-9) == pytest.approx(5e-19, rel=1e-12, abs=0)


def test_the_textbook_code_has_the_proved_size_and_not_two_to_the_half_k():
    K, n, eps = 10**4, 1000, 0.01
    bound = testing_bounds.fano_textbook(K, n, "tv_exceeds", eps)
    log_words = bound.working["log_words"]
    assert bound.working["distance"] > K / 8
    assert log_words / math.log(2) / K == pytest.approx(0.456, abs=0.001)
    assert bound.value == pytest.approx(1 - (n * 0.3 * math.log(1.3 / 0.7) + math.log(2)) / log_words)


@pytest.mark.parametrize(("K", "n", "eps"), [(40, 50, 0.05), (1000, 1500, 0.04)])
def test_fano_finds_the_best_distance(K, n, eps):
    half = np.arange(math.ceil(eps * K), K // 2 + 1)
    information = n * testing_bounds.kl_to_uniform(eps * K / half)
    best = bounds.fano_error(bounds.log_constant_weight_words(K, half), information).max()
    assert testing_bounds.fano_global(K, n, "tv_exceeds", eps).value == pytest.approx(best)
    assert best > 0


@pytest.mark.parametrize("K", [2, 7, 1000])
def test_tail_curves_fall_to_zero_as_n_grows_so_they_can_be_inverted(K):
    scope = {"K": K, "eps": 0.02, "theta": truths.uniform(K)}
    rows = [
        curves("lower", "tv_exceeds", n=n, **scope) | curves("upper", "tv_exceeds", "empirical", n=n, **scope)
        for n in (3**power for power in range(17))
    ]
    for name in rows[0]:
        values = [float(row[name]) for row in rows]
        assert values == sorted(values, reverse=True)
        assert values[-1] < 1e-6


def test_curves_are_absent_where_their_conditions_fail():
    assert curves("lower", "tv_exceeds", K=10, n=5, eps=0.6) == {}
    assert "fano_textbook" not in curves("lower", "tv_exceeds", K=10, n=5, eps=1 / 30)
    assert "assouad_textbook" not in curves("lower", "tv", K=100, n=6)
    assert curves("upper", "kl", "add_constant", K=3, n=5, beta=0.5) == {}


@pytest.mark.parametrize("n", [1, 2, 1000, 10**6])
@pytest.mark.parametrize("exponent", [0.01, 1, 90])
def test_exact_tv_over_many_symbols_that_share_their_likeliest_counts(n, exponent):
    p = truths.zipf(70_000, exponent)
    each = np.where(p > 1e-200, p, 0)
    each[0] = min(p[0], p[1:].sum())  # the deviation is the same at 1 - p, which may round to 0
    m = np.floor(n * each) + 1
    expected = (m / n * (1 - each) * stats.binom.pmf(m, n, each)).sum()
    assert risks.empirical_tv(p, n) == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_empirical_kl_risk_is_not_called_infinite_on_a_prior_of_point_masses():
    caveat = PROBLEM.estimators["empirical"].caveat
    assert caveat("kl", "two_point", 9, 1) is caveat("kl", "codeword", 3, 1) is None
    assert "infinite" in caveat("kl", "two_point", 9, 0.99)
    assert "infinite" in caveat("kl", "codeword", 4, 1)


def test_a_truth_that_is_no_law_is_refused():
    assert PROBLEM.admits(np.array([[0.5, 0.5], [0, 1]])) is None
    assert "sum to 1" in PROBLEM.admits(np.array([[0.5, 0.5], [1, 1]]))
