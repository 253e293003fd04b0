import math

import numpy as np
import pytest
from scipy import stats

from sim import info
from sim.errors import UsageError

X = np.array([[1, 0.5], [0, 0.8]])
FUTURE = np.array([[1.0, 1.0]])
UNIT = info.Gaussian([0, 0], np.eye(2))
EXACT = info.rank_linear_designs({"x": X}, UNIT, future=FUTURE, rival=info.Gaussian([1, 0], np.diag([1, 0])))


def prior(rng, size):
    return rng.standard_normal((size, 2))


def rival(rng, size):
    return prior(rng, size) * [1, 0] + [1, 0]


def simulate(rng, theta, design):
    return theta @ design.T + rng.standard_normal((len(theta), len(design)))


def log_likelihood(y, theta, design):
    return -((y - theta @ design.T) ** 2) @ np.full(len(design), 0.5)


def bracket(**options):
    return info.rank_simulated_designs({"x": X}, prior, simulate, log_likelihood, **options).loc["x"]


@pytest.mark.parametrize(
    ("by", "extra"),
    [
        ("information", {}),
        ("a_optimality", {}),
        ("d_optimality", {}),
        ("future_information", {"future": FUTURE}),
        ("model_information", {"rival": rival}),
    ],
)
def test_the_estimates_are_biased_as_stated_and_close_in(by, extra):
    exact = EXACT[by].item()
    rough = bracket(by=by, outer=20_000, inner=2, **extra)
    assert rough.lower + 5 * rough.lower_se < exact < rough.upper - 5 * rough.upper_se
    fine = bracket(by=by, outer=3000, inner=150, **extra)
    assert fine.lower - 4 * fine.lower_se < exact < fine.upper + 4 * fine.upper_se
    assert fine.upper - fine.lower < (rough.upper - rough.lower) / 15


@pytest.mark.parametrize("by", ["information", "a_optimality", "d_optimality"])
def test_standard_errors_match_the_spread_over_seeds(by):
    rows = [bracket(by=by, outer=300, inner=5, seed=seed) for seed in range(50)]
    for side in "lower", "upper":
        ratio = np.std([row[side] for row in rows], ddof=1) / np.mean([row[f"{side}_se"] for row in rows])
        assert abs(ratio - 1) < 4 / math.sqrt(2 * 49)


def test_one_inner_draw_has_a_known_mean():
    row = bracket(outer=50_000, inner=1, unit="bits")
    assert abs(row.upper - np.trace(X.T @ X) / math.log(2)) < 4 * row.upper_se


def test_a_finite_model_is_ranked_as_it_is_exactly():
    chances = np.array([0.2, 0.5, 0.9])
    trials = {"one": 1, "ten": 10, "twin": 10}
    tables = {name: stats.binom.pmf(np.arange(n + 1), n, chances[:, None]) for name, n in trials.items()}
    exact = info.rank_finite_designs(tables, [1 / 3] * 3)["information"]
    found = info.rank_simulated_designs(
        trials,
        lambda rng, size: rng.choice(chances, size),
        lambda rng, p, n: rng.binomial(n, p),
        lambda y, p, n: y * np.log(p) + (n - y) * np.log(1 - p),
        inner=100,
    )
    assert found["ahead"].to_dict() == {"ten": False, "twin": True, "one": False}
    assert (found.lower - 4 * found.lower_se < exact[found.index]).all()
    assert (found.upper + 4 * found.upper_se > exact[found.index]).all()


def test_too_few_inner_draws_give_a_wide_bracket_and_no_verdict():
    found = info.rank_simulated_designs(
        {"sharp": 1e-6, "sharper": 1e-8},
        lambda rng, size: rng.random(size),
        lambda rng, theta, width: theta + width * rng.random(len(theta)),
        lambda y, theta, width: np.where((theta <= y) & (y <= theta + width), 0, -np.inf),
        outer=100,
        inner=9,
    )
    assert found.lower.tolist() == pytest.approx([math.log(10)] * 2)
    assert np.isposinf(found.upper).all()
    assert not found.ahead.any()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"log_likelihood": lambda y, theta, design: -(y**2)}, "summed over the observations"),
        ({"log_likelihood": lambda y, theta, design: y[:, 0] * np.nan}, "NaN"),
        ({"log_likelihood": lambda y, theta, design: y[:, 0] - np.inf}, "same theta"),
        ({"prior": lambda rng, size: rng.standard_normal((2, size))}, "axis 0"),
        ({"by": "model_information"}, "go together"),
        ({"future": FUTURE}, "go together"),
        ({"by": "gain"}, "unknown utility"),
        ({"inner": 0}, "inner must"),
        ({"outer": 1e12}, "outer must"),
        (
            {
                "designs": {"x": np.eye(4)},
                "prior": lambda rng, size: rng.random((size, 4)),
                "by": "d_optimality",
            },
            "needs outer",
        ),
    ],
)
def test_bad_input_is_refused(changes, message):
    usual = {"designs": {"x": X}, "prior": prior, "simulate": simulate, "log_likelihood": log_likelihood}
    with pytest.raises(UsageError, match=message):
        info.rank_simulated_designs(**usual | {"outer": 30, "inner": 3} | changes)
