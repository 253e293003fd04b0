import numpy as np
import pytest
from scipy import stats

import sim
from sim.errors import SpecError
from sim.problems.design import measuring


def run(sweep, **keys):
    return sim.run({"problem": "design", "sweep": sweep, **keys}, jobs=1, quiet=True)


@pytest.mark.parametrize("sampling", ["summary", "raw"])
def test_the_nested_estimators_bracket_the_exact_gain(sampling):
    sweep = {"design": ["centre_heavy", "six_levels"], "n": [3, 9], "inner": [4, 64], "sigma": 2, "tau": 1.5}
    results = run(sweep, loss="log_ratio", sampling=sampling, replicates=10_000)
    assert "violated" not in set(results.checks.status)
    assert (results.checks.query("curve == 'exact'").status == "holds").sum() >= 4
    gains = results.theory.query("curve == 'exact'")[["design", "n", "value"]].drop_duplicates()
    risk = results.risk.merge(gains).eval("bias = risk - value")
    for name, sign in [("nested_upper", 1), ("nested_lower", -1)]:
        rough, fine = (risk[(risk.estimator == name) & (risk.inner == inner)] for inner in (4, 64))
        assert len(rough) == len(fine) == 4
        assert (sign * rough.bias > 5 * rough.se).all()
        assert (np.abs(fine.bias.values) < np.abs(rough.bias.values) / 4 + 4 * fine.se.values).all()


def test_computed_utilities_match_the_full_design_matrix():
    points = [-1, 0.2, 0.5, 1]
    sweep = {"design": "given", "points": points, "n": 7, "degree": 3, "sigma": 0.5, "tau": 2, "future": 1.5}
    losses = [
        "information",
        "a_optimality",
        "d_optimality",
        "future_information",
        "expected_log_bayes_factor",
    ]
    found = run(sweep, loss=losses).theory.set_index("loss").value
    X, z = np.vander(np.resize(points, 7), 4, increasing=True), 1.5 ** np.arange(4)
    covariance = np.linalg.inv(np.eye(4) / 4 + 4 * X.T @ X)
    p, q = (np.eye(7) / 4 + 4 * rows @ rows.T for rows in (X, X[:, :3]))
    assert found[losses].tolist() == pytest.approx(
        [
            np.log(4**4 / np.linalg.det(covariance)) / 2,
            1 / np.trace(covariance),
            1 / np.linalg.det(covariance),
            np.log((4 * z @ z + 0.25) / (z @ covariance @ z + 0.25)) / 2,
            (np.trace(np.linalg.solve(p, q) + np.linalg.solve(q, p)) - 14) / 4,
        ]
    )


def test_the_classical_optimal_designs_for_a_quadratic_win():
    designs = ["three_levels", "centre_heavy", "six_levels", "ends", "narrow"]
    losses = ["information", "d_optimality", "a_optimality", "model_information", "future_information"]
    table = run({"design": designs, "n": 1200}, loss=losses).theory.pivot(index="design", columns="loss")[
        "value"
    ]
    assert table[losses].idxmax().tolist() == ["three_levels"] * 2 + ["centre_heavy"] * 2 + ["ends"]


def test_the_target_and_the_evidence_are_those_of_the_raw_data():
    rng = np.random.Generator(np.random.SFC64(0))
    theta = measuring.prior(rng, 5, 2, 1.5)
    y, target, _ = measuring.draw_observations(rng, 5, theta, "three_levels", 7, 0.5)
    X = np.vander(np.resize([-1, 1, 0], 7), 3, increasing=True)
    null = stats.norm.logpdf(y, 0, 0.5).sum(axis=1)
    assert target == pytest.approx(stats.norm.logpdf(y, theta @ X.T, 0.5).sum(axis=1) - null)
    evidence = measuring.exact_evidence(
        measuring.summarise(y, "three_levels"), "three_levels", 7, 2, 0.5, 1.5
    )
    assert evidence == pytest.approx(
        stats.multivariate_normal(cov=np.eye(7) / 4 + 2.25 * X @ X.T).logpdf(y) - null
    )


def test_a_users_estimator_of_the_evidence_is_measured():
    def evidence(y, n):  # of a constant, against pure noise
        return (y.sum() ** 2 / (n + 1) - np.log(n + 1)) / 2

    risk = run({"design": "ends", "n": 8, "degree": 0}, loss="log_ratio", estimators=[evidence]).risk.iloc[0]
    assert abs(risk.risk - np.log(3)) < 4 * risk.se


def test_the_gain_is_still_measured_at_a_billion_observations():
    results = run({"design": ["ends", "narrow"], "n": 1e9}, loss="log_ratio", estimators="exact_evidence")
    assert results.checks.status.tolist() == ["holds"] * 2


@pytest.mark.parametrize(
    ("sweep", "message"),
    [({"design": "given"}, "needs `points`"), ({"design": "ends", "tau": 1e6}, "rounding")],
)
def test_impossible_points_are_refused(sweep, message):
    with pytest.raises(SpecError, match=message):
        run({"n": 10} | sweep)
