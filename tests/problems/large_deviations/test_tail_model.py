import math

import numpy as np
import pytest
from scipy import stats

import sim
from sim.errors import SpecError
from sim.problems.large_deviations.sampling import draw_tilted_observations

THREE = {"transitions": [[0, 0.25, 0.75], [0.125, 0.875, 0], [0.375, 0, 0.625]], "values": [3, 0, 1]}


def run(sweep, **keys):
    spec = {"problem": "large_deviations", "sweep": sweep, "replicates": 4000, **keys}
    return sim.run(spec, jobs=1, quiet=True)


def assert_exact(results, points):
    assert "violated" not in set(results.checks.status)
    assert list(results.checks.query("curve == 'exact'").status) == ["holds"] * points


@pytest.mark.parametrize("sampling", ["importance", "summary", "raw"])
def test_every_way_of_sampling_gives_the_exact_tail(sampling):
    sweep = [
        {"law": "normal", "mu": 1, "sigma": 2, "n": 10, "x": [0.5, 2]},
        {"law": ["exponential", "poisson", "bernoulli"], "mu": 0.4, "n": 10, "x": [0.3, 0.6]},
        {"p": [0.2, 0, 0.3, 0.5], "values": [0.1, 9, 0.7, 0.2], "n": 10, "x": 0.4},
        {"flip": [0.02, 0.99, 1], "n": [1, 3], "x": 2 / 3},
        {"flip": 0.02, "n": 700, "x": 0.6},
        {**THREE, "n": [30, 3000], "x": 1.03},
    ]
    assert_exact(run(sweep, sampling=sampling), 18)


def test_tilting_measures_the_far_tail_to_a_few_percent():
    results = run(
        [
            {"law": ["normal", "exponential", "poisson", "bernoulli"], "mu": 0.3, "n": 200, "x": 0.9},
            {"law": "bernoulli", "n": [200], "x": 1},
            {"law": "bernoulli", "n": 1e9, "x": 0.5002},
            {"flip": [0.001, 0.3, 0.7], "n": [100, 1024, 1025], "x": 0.7},
            {"flip": 0.1, "n": 600, "x": 1},
            {**THREE, "n": [200, 3000], "x": 1.4},
        ],
        replicates=20_000,
    )
    assert_exact(results, 18)
    assert results.risk.risk.min() < 1e-70
    assert (results.risk.se < 0.05 * results.risk.risk).all()


def test_a_chain_of_a_billion_steps_that_flips_a_few_times():
    """In continuous time the flips are Poisson, and given their number a share of time has a beta law."""
    flips = np.arange(1, 200)
    more, fewer = flips // 2 + 1, (flips + 1) // 2
    tails = (stats.beta(more, fewer).sf(0.9) + stats.beta(fewer, more).sf(0.9)) / 2
    expected = math.exp(-30) / 2 + stats.poisson(30).pmf(flips) @ tails
    (row,) = run({"flip": 3e-8, "n": 1e9, "x": 0.9}, replicates=20_000).risk.itertuples()
    assert abs(row.risk - expected) < 4.5 * row.se < 0.1 * expected


def test_a_tilted_path_is_in_order_and_serves_other_estimators():
    rng = np.random.Generator(np.random.SFC64(0))
    draw = draw_tilted_observations(rng, 20_000, np.array([0.5]), flip=0.1, n=8, x=1)
    weighted = draw.data[:, :4].all(axis=1) * np.exp(draw.log_weight)
    assert abs(weighted.mean() - 0.9**3 / 2) < 4.5 * stats.sem(weighted) < 0.03


@pytest.mark.parametrize("sampling", ["importance", "summary"])
def test_the_best_test(sampling):
    sweep = {"p0": [0.5, 0.3, 0.2], "p": [0.3, 0.3, 0.4], "n": [1, 20], "alpha": [0.05, 0.5]}
    results = run(sweep, sampling=sampling)
    assert_exact(results, 4)
    assert list(results.checks.query("curve == 'data_processing'").status) == ["holds"] * 4


def test_a_tiny_probability_is_flagged():
    results = run({"law": "normal", "x": 1, "n": [400, 480, 800, 1250, 1400, 5000]})
    risk = results.risk.set_index("n")
    assert np.allclose(risk.risk, stats.norm.sf(np.sqrt(risk.index)), rtol=0.5, atol=1e-300)
    assert risk.ci_low[400] > 0
    assert risk.note[400] == ""
    assert not (risk.ci_high.loc[480:] < math.inf).any()
    assert risk.note.loc[480:].str.contains("below 1e-100").all()
    assert set(results.checks.query("n >= 480").status) == {"untested"}


def test_solving_for_the_threshold_of_a_rare_event():
    results = run({"law": "normal", "n": 100}, solve={"for": "x", "risk": 1e-12}, replicates=10**6)
    (row,) = results.thresholds.itertuples()
    assert abs(row.value - stats.norm.isf(1e-12) / 10) < 4.5 * row.se < 0.03


def test_the_exponent_alone_needs_no_n():
    results = run({"flip": [0.01, 0.9], "x": 0.7})
    assert results.risk.empty
    assert list(results.checks.status) == ["holds"] * 2


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        ({"transitions": [[0.5, 0.4], [0.5, 0.5]]}, "not stochastic: the row of state 0 adds up to 0.9"),
        ({"transitions": [[0.5, 0.5], [1.5, -0.5]]}, "state 1 has a negative entry"),
        ({"transitions": [[0.5, 0.5]]}, "must be square"),
        ({"transitions": [[0.5, 0.5], [0, 1]]}, "not reversible: it moves from state 0 to 1, but never back"),
        ({"transitions": [[0, 0.6, 0.4], [0.4, 0, 0.6], [0.6, 0.4, 0]]}, "not reversible: .* 3.375 times"),
        ({"transitions": [[1, 0], [0, 1]]}, "state 1 cannot be reached"),
        ({"flip": 0.1, "values": [1, 2, 3]}, "2 states, but 3 values"),
        ({"flip": 0.1, "values": [1, 1]}, "must differ"),
        ({"flip": 0.1, **THREE}, "either transitions or flip"),
        ({"transitions": np.full((20, 20), 0.05), "n": 1e6}, "step by step"),
        ({"law": "normal", "flip": 0.1}, "no parameter flip"),
        ({"law": "bernoulli", "mu": 1.5}, "cannot have the mean"),
        ({}, "say what is drawn"),
        ({"p": [0.4, 0.6], "p0": [0.5, 0.5]}, "give no x"),
        ({"p": [0.4, 0.6], "p0": [1, 0]}, "no zeros"),
    ],
)
def test_bad_input_is_refused(sweep, cause):
    with pytest.raises(SpecError, match=cause):
        run({"n": 10, "x": 0.7, **sweep})


def test_a_raw_path_that_is_too_long_is_refused():
    with pytest.raises(SpecError, match="step by step"):
        run({"flip": 0.1, "n": 1e7, "x": 0.5}, sampling="raw")
