import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import sim
from sim import info
from sim.errors import SpecError
from sim.problems.private_distribution import channels, estimators, sampling

MECHANISMS = list(estimators.ESTIMATORS)
K, ALPHA, W = 4, 0.7, 2
P = np.array([0.55, 0.0, 0.3, 0.15])


def generator():
    return np.random.Generator(np.random.SFC64(1))


def enumerated(mechanism, K=K, alpha=ALPHA, w=W):
    """Every report as K bits, and its chance for each datum, from the mechanism's definition."""
    reports = np.array(list(itertools.product([0, 1], repeat=K)))
    if mechanism == "unary_encoding":
        ones = np.where(np.eye(K), 1 / 2, 1 / (math.exp(alpha) + 1))[:, None]
        return reports, np.where(reports, ones, 1 - ones).prod(axis=2)
    reports = reports[reports.sum(axis=1) == (1 if mechanism == "randomized_response" else w)]
    weights = np.exp(alpha * reports.T)
    return reports, weights / weights.sum(axis=1, keepdims=True)


def law_of_counts(mechanism, p, n, **options):
    reports, channel = enumerated(mechanism, len(p), **options)
    law = {(0,) * len(p): 1.0}
    for _ in range(n):
        before, law = law, Counter()
        for (counts, chance), (report, more) in itertools.product(
            before.items(), zip(reports, p @ channel, strict=True)
        ):
            law[tuple(counts + report)] += chance * more
    return law


def assert_follows(rows, law):
    seen = Counter(map(tuple, rows.tolist()))
    assert seen.keys() <= law.keys()
    expected = len(rows) * np.array(list(law.values()))
    observed = np.array([seen[key] for key in law])
    common = expected >= 5
    statistic = ((observed - expected) ** 2 / expected)[common].sum()
    assert stats.chi2.sf(statistic, common.sum()) > 1e-5


def draw(mechanism, form, size, theta, n, w=W):
    sampler = estimators.ESTIMATORS[mechanism].samplers[form == "raw"]
    options = {"w": w} if mechanism == "subset_selection" else {}
    return sampler.draw(generator(), size, theta, n, ALPHA, **options).data


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_each_channel_is_private_and_has_the_stated_chances(mechanism):
    reports, channel = enumerated(mechanism)
    assert info.privacy_level(channel) == pytest.approx(ALPHA, rel=1e-12)
    assert info.contraction_coefficient(channel, "kl") <= math.tanh(ALPHA / 2) ** 2 + 1e-9
    b, gap, _ = channels.chances(mechanism, K, ALPHA, W)
    np.testing.assert_allclose(channel @ reports, b + gap * np.eye(K), rtol=1e-12)


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize("datum", range(K))
def test_reports_follow_the_channel(mechanism, datum):
    data = draw(mechanism, "raw", 1, np.eye(K)[[datum]], 20_000)[0]
    bits = np.eye(K, dtype=int)[data] if data.ndim == 1 else data
    assert_follows(bits, law_of_counts(mechanism, np.eye(K)[datum], 1))


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize("form", ["summary", "raw"])
def test_counts_have_the_exact_joint_law(mechanism, form):
    data = draw(mechanism, form, 40_000, np.tile(P, (40_000, 1)), 3)
    assert_follows(sampling.summarise(data, K) if form == "raw" else data, law_of_counts(mechanism, P, 3))


@pytest.mark.parametrize("w", [2, 3, 4])
def test_counting_symbol_by_symbol_has_the_exact_joint_law(w):
    p = np.array([0.1, 0.0, 0.6, 0.3, 0.0])
    counts = sampling.counts_by_symbol(generator(), 40_000, p[None], 3, 1.5, w)
    assert_follows(counts, law_of_counts("subset_selection", p, 3, alpha=1.5, w=w))


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_counts_covary_rightly_at_a_huge_n(mechanism):
    n, size = 10**12, 20_000
    reports, channel = enumerated(mechanism)
    mean = P @ channel @ reports
    covariance = (reports - mean).T * (P @ channel) @ (reports - mean)
    scaled = (draw(mechanism, "summary", size, P[None], n) - n * mean) / math.sqrt(n)
    products = scaled[:, :, None] * scaled[:, None]
    assert (abs(products.mean(axis=0) - covariance) < 5 * products.std(axis=0) / math.sqrt(size)).all()


@pytest.mark.parametrize("K", [2, 3, 10, 57])
@pytest.mark.parametrize("alpha", [1e-6, 0.4, 1, 3, 20])
def test_the_default_subset_size_is_the_best(K, alpha):
    variances = [channels.subsets(K, alpha, w).variance for w in range(1, K)]
    assert variances[channels.best_size(K, alpha) - 1] == pytest.approx(min(variances), rel=1e-12)


def test_projection_finds_the_nearest_law():
    counts = generator().integers(0, 30, (200, 7))
    free, nearest = (estimators.unary_encoding(counts, 7, 40, 1.0, project) for project in (False, True))
    falling = -np.sort(-free)
    level = ((falling.cumsum(axis=1) - 1) / np.arange(1, 8)).max(axis=1, keepdims=True)
    np.testing.assert_allclose(nearest, np.maximum(free - level, 0), atol=1e-12)


def run(**spec):
    return sim.run({"problem": "private_distribution", "replicates": 2000} | spec, jobs=1, quiet=True)


@pytest.mark.parametrize("sampling", ["summary", "raw"])
def test_a_study_holds_against_every_curve(sampling):
    results = run(
        sweep={"K": [2, 7], "n": 300 if sampling == "summary" else 30, "alpha": [0.5, 3]},
        estimators=[*MECHANISMS, {"use": "subset_selection", "name": "projected", "project": True}],
        loss=["squared_error", "tv"],
        sampling=sampling,
    )
    checks = results.checks
    assert not results.risk.failed.any()
    assert "violated" not in set(checks.status)
    tested = checks[checks.curve.isin(["exact", "van_trees", "assouad", "le_cam"])]
    assert tested.curve.nunique() == 4
    assert (tested.status == "holds").mean() > 0.95
    assert "projected" not in set(checks[checks.curve == "exact"].estimator)


def test_a_users_estimator_gets_the_reports_of_the_chosen_mechanism():
    def debiased(reports, alpha):
        b = 1 / (math.exp(alpha) + 1)
        return (reports.mean(axis=0) - b) / (1 / 2 - b)

    sweep = {"K": 5, "n": 50, "alpha": 1, "mechanism": "unary_encoding"}
    results = run(sweep=sweep, estimators=[debiased, "unary_encoding"], truth="zipf", replicates=1000)
    exact = results.theory.query("curve == 'exact'").value.item()
    assert (abs(results.risk.risk - exact) < 5 * results.risk.se).all()


@pytest.mark.parametrize(
    ("entries", "spec", "cause"),
    [
        ({"w": 5}, {"estimators": "subset_selection"}, "w must be below K"),
        ({"support": 6}, {}, "above K"),
        ({"alpha": 0}, {}, "alpha"),
        ({}, {"estimators": [lambda reports: reports]}, "mechanism"),
    ],
)
def test_bad_specs_are_refused(entries, spec, cause):
    with pytest.raises(SpecError, match=cause):
        run(sweep={"K": 5, "n": 50, "alpha": 1} | entries, **spec)
