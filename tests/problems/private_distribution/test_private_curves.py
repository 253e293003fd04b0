import itertools
import math

import numpy as np
import pytest
from scipy import stats

from sim import bounds, info
from sim.problems.private_distribution import lower_bounds, risks

MECHANISMS = ("randomized_response", "unary_encoding", "subset_selection")


def staircases(K, alpha):
    """Channels whose outputs are the subsets of one size: the extreme points of the private channels."""
    for w in range(1, K):
        members = np.array([np.isin(range(K), subset) for subset in itertools.combinations(range(K), w)])
        weights = np.exp(alpha * members.T)
        yield weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("mechanism", "risk"), [("randomized_response", 3.46932057), ("unary_encoding", 0.370259438)]
)
def test_reference_values(mechanism, risk):
    uniform = np.full(100, 0.01)
    assert risks.exact(uniform, mechanism, "squared_error", 1000, 1, False) == pytest.approx(risk, rel=1e-8)
    assert risks.upper(mechanism, "squared_error", 100, 1000, 1) == pytest.approx(risk, rel=1e-8)


def test_exact_tv_against_a_sum_over_counts():
    p, n, counts = np.array([0.7, 0.3, 0.0]), 25, np.arange(26)[:, None]
    b = 1 / (math.e + 1)
    errors = abs((counts / n - b) / (0.5 - b) - p)
    expected = (stats.binom.pmf(counts, n, b + (0.5 - b) * p) * errors).sum() / 2
    assert risks.exact(p, "unary_encoding", "tv", n, 1, False) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("alpha", [0.1, 1, 1.5, 4])
def test_the_fisher_trace_is_that_of_the_best_channel(alpha):
    traces = [(q.var(axis=0) * 7 / q.mean(axis=0)).sum() for q in staircases(7, alpha)]
    assert lower_bounds.fisher_trace(7, alpha) == pytest.approx(max(traces), rel=1e-10)


@pytest.mark.parametrize("alpha", [0.1, 1, 1.5, 2.5])
def test_the_information_about_the_signs_is_bounded_and_nearly_attained(alpha):
    K, a = 6, 0.2
    signs = np.array(list(itertools.product([1, -1], repeat=K // 2)))
    laws = (1 + a * np.stack([signs, -signs], axis=2).reshape(-1, K)) / K
    one_of_each_pair = np.exp(alpha * (laws.T > 1 / K))
    candidates = [*staircases(K, alpha), one_of_each_pair / one_of_each_pair.sum(axis=1, keepdims=True)]
    best = max(info.mutual_information(laws @ channel / len(laws)) for channel in candidates)
    # KL is about half the chi-squared divergence that bounds it.
    assert 0.3 < best / (lower_bounds.sign_information(alpha) * a * a / K) <= 1


@pytest.mark.parametrize("K", [2, 3, 50, 10**6])
@pytest.mark.parametrize("n", [1, 1000, 10**15])
@pytest.mark.parametrize("alpha", [1e-8, 0.3, 2, 50])
def test_lower_bounds_lie_below_what_is_achieved(K, n, alpha):
    for curve in lower_bounds.CURVES:
        for loss in curve.losses:
            scope = {"K": K, "n": n, "alpha": alpha, "loss": loss}
            code = curve.evaluate.__code__
            value = float(curve.evaluate(*(scope[name] for name in code.co_varnames[: code.co_argcount])))
            guessing = 1 - 1 / K
            achieved = min(guessing, *(risks.upper(each, loss, K, n, alpha) for each in MECHANISMS))
            assert 0 < value <= achieved * (1 + 1e-9), (curve.name, loss)


@pytest.mark.parametrize(("K", "alpha"), [(2, 0.1), (30, 1), (30, 6)])
def test_van_trees_is_sharp_in_the_limit(K, alpha):
    ratio = lower_bounds.van_trees(K, 10**13, alpha).value / risks.asymptote(K, 10**13, alpha)
    assert 0.999 < ratio < 1


def test_van_trees_uses_the_information_of_the_dirichlet_prior():
    # With no information in the reports, the bound is (k - 1)²/J.
    bound = lower_bounds.van_trees(3, 1, 1e-8)
    k, b = bound.working["support"], bound.working["concentration"]
    p = np.linspace(0, 1, 200_001)[1:-1]
    squared_score = ((b - 1) * (1 / p - 1 / (1 - p))) ** 2 / 2
    assert k == 2
    assert 1 / bound.value == pytest.approx((squared_score * stats.beta.pdf(p, b, b)).mean(), rel=1e-4)


def test_le_cam_is_the_error_of_the_majority_and_beats_the_contractions():
    n, alpha = 101, 0.5
    sharp = lower_bounds.le_cam(n, alpha, "tv")
    a = sharp.working["a"]
    truthful = math.exp(alpha) / (1 + math.exp(alpha))
    heads = truthful * (1 + a) / 2 + (1 - truthful) * (1 - a) / 2
    assert sharp.value == pytest.approx(a * stats.binom.cdf(50, n, heads), rel=1e-9)
    weaker = lower_bounds.le_cam_contraction(n, alpha, "tv"), lower_bounds.le_cam_djw(n, alpha, "tv")
    assert sharp.value > weaker[0].value > weaker[1].value > sharp.value / 10


def test_contracting_the_whole_sample_at_once_would_give_a_false_bound():
    n, alpha = 10**6, 0.1
    kl_of_one_report = min(4, math.exp(2 * alpha)) * math.expm1(alpha) ** 2  # since TV <= 1
    false_bound = bounds.le_cam_error(bounds.tv_pinsker(kl_of_one_report))
    achieved = risks.upper("randomized_response", "squared_error", 2, n, alpha)
    assert lower_bounds.le_cam_djw(n, alpha, "squared_error").value < achieved < false_bound / 100


def test_n_alpha_squared_hides_a_factor_of_k_and_needs_a_small_alpha():
    n, alpha = 10**12, 0.5
    for K in (10, 100, 1000):
        as_if_fewer = lower_bounds.plain(K, round(n * alpha**2), "squared_error")
        assert 3 * K < lower_bounds.van_trees(K, n, alpha).value / as_if_fewer < 4 * K
        assert lower_bounds.assouad(K, n, alpha, "squared_error").value / as_if_fewer > K / 10
    assert lower_bounds.van_trees(2, n, 10).value > 99 * lower_bounds.plain(2, n * 10**2, "squared_error")


@pytest.mark.parametrize("alpha", [30, 50])
def test_exact_tv_keeps_its_digits_when_reports_are_almost_always_true(alpha):
    # With chance 2b a report is false, and then the estimate errs by 1/n one way and by its bias the other.
    risk = risks.exact(np.array([1.0, 0, 0]), "randomized_response", "tv", 10, alpha, False)
    assert risk / math.exp(-alpha) == pytest.approx(4, rel=1e-9)
