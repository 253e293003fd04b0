import math

import pytest

import sim

SPEC = {"problem": "normal_means", "sweep": {"d": 10, "n": 10}, "estimators": ["sample_mean", "james_stein"]}


def statuses(curve, **changes):
    result = sim.run(SPEC | changes | {"theory": [{"name": "mine"} | curve]})
    checks = result.checks.query("curve == 'mine'")
    assert result.status == (3 if "violated" in set(result.checks["status"]) else 0)
    return {estimator: set(rows["status"]) for estimator, rows in checks.groupby("estimator")}


def test_correct_study_tests_its_bounds_on_their_priors():
    checks = sim.run(SPEC).checks
    assert "violated" not in set(checks["status"])
    assert {"fano_prior", "assouad_prior", "le_cam_prior"} <= set(checks.query("status == 'holds'")["truth"])


@pytest.mark.parametrize(
    "curve",
    [
        {"kind": "lower", "value": "1.1 * d / n"},
        {"kind": "lower", "value": "1.1 * d / n", "truth": "zero"},
        {"kind": "upper", "value": "0.9 * d / n", "estimator": "sample_mean"},
        {"kind": "exact", "value": "1.1 * d / n", "estimator": "sample_mean"},
    ],
)
def test_false_curve_is_caught(curve):
    assert statuses(curve)["sample_mean"] == {"violated"}


def test_minimax_bound_says_nothing_about_one_easy_truth():
    found = statuses({"kind": "lower", "value": "d / n"}, truth="zero")
    assert found == {"sample_mean": {"holds"}, "james_stein": {"untested"}}


def test_curve_applies_only_when_it_says():
    assert statuses({"kind": "upper", "value": 0, "when": "d < 10"}) == {}


def test_curve_about_the_mean_is_never_held_against_a_quantile():
    result = sim.run(SPEC | {"statistic": {"quantile": 0.99}})
    assert result.checks.empty
    assert result.theory.empty
    assert "about the mean" in result.manifest["absent"][0]["reason"]


def test_misspecified_estimator_loses_its_exact_curve():
    checks = sim.run(SPEC | {"estimators": [{"use": "james_stein", "sigma": 2}]}).checks
    assert "violated" not in set(checks["status"])
    assert not checks["curve"].str.startswith("exact").any()


def test_oracle_is_not_bound_by_lower_bounds():
    spec = SPEC | {"sweep": {"d": 2, "n": 10, "norm": 1}, "known": "norm", "replicates": 200}
    oracle = sim.estimator(lambda x, norm: 0 * x + norm / math.sqrt(2), batched=True, data="summary")
    assert set(sim.run(spec | {"estimators": [oracle]}).checks["status"]) == {"untested"}


def test_heavy_tailed_loss_is_untested():
    result = sim.run(SPEC | {"sweep": {"d": 3, "n": 10}, "truth": "zero", "estimators": "james_stein"})
    assert set(result.checks["status"]) == {"untested"}
    assert result.risk["note"][0]


def test_infinite_risk_has_no_upper_limit_though_no_infinite_loss_is_seen():
    spec = {"problem": "distribution_learning", "sweep": {"K": 2, "n": 1000}, "truth": "uniform"}
    (row,) = sim.run(spec | {"loss": "kl", "estimators": "empirical"}).risk.itertuples()
    assert row.risk < 1
    assert row.ci_high == math.inf
    assert "infinite" in row.note


def test_no_errors_seen_gives_an_upper_limit():
    (row,) = sim.run(
        {"problem": "sparse_recovery", "sweep": {"d": 4, "n": 1, "mu": 50}, "estimators": "argmax"}
    ).risk.itertuples()
    assert row.risk == 0
    assert row.ci_high == pytest.approx(1 - 0.025 ** (1 / row.replicates))


HALF = {
    "problem": lambda rng, n, theta: (rng.normal(theta), theta),
    "sweep": {"n": 1, "theta": [0, 1]},
    "estimators": {"use": lambda x, c=0.5: c * x, "name": "half"},
    "replicates": 2000,
}


def test_risk_at_one_swept_truth_does_not_cap_the_worst_case():
    exact = {"name": "risk", "kind": "exact", "estimator": "half", "value": "(1 + theta^2) / 4"}
    result = sim.run(HALF | {"theory": [exact, {"name": "game", "kind": "minimax", "value": 0.4496}]})
    assert "violated" not in set(result.checks["status"])


def test_bound_on_a_tuned_estimators_worst_case_is_not_held_against_an_easy_truth():
    truths = [{"name": "easy", "theta": 0.1}, {"name": "hard", "theta": 1}]
    changes = {
        "sweep": {"n": 1},
        "truth": truths,
        "tune": {"over": "c", "between": [0, 1]},
        "replicates": 500,
    }
    result = sim.run(
        HALF | changes | {"theory": {"name": "b", "kind": "lower", "estimator": "half", "value": 0.3}}
    )
    assert set(result.checks["status"]) == {"holds"}
