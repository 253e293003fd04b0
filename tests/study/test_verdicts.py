import numpy as np
import pytest
from scipy import stats

import sim

MEAN = {
    "problem": "normal_means",
    "sweep": {"d": [4, 16, 64], "n": [10, 100, 1000, 10_000]},
    "estimators": ["sample_mean"],
}


def verdicts(spec):
    result = sim.run(spec)
    assert (result.status == 3) == ("inconsistent" in set(result.rates["verdict"]))
    return {variable: set(rows["verdict"]) for variable, rows in result.rates.groupby("variable")}


def test_claims_about_the_sample_mean():
    assert verdicts(MEAN | {"rate": "d / n"}) == {"d": {"consistent"}, "n": {"consistent"}}
    assert verdicts(MEAN | {"rate": "d / sqrt(n)"}) == {"d": {"consistent"}, "n": {"inconsistent"}}
    assert verdicts(MEAN | {"rate": "sqrt(d) / n"}) == {"d": {"inconsistent"}, "n": {"consistent"}}
    assert "consistent" not in verdicts(MEAN | {"rate": "d * log(n) / n"})["n"]
    assert verdicts(MEAN | {"rate": {"at_most": "d / sqrt(n)"}})["n"] == {"consistent"}
    assert verdicts(MEAN | {"rate": {"at_least": "d / sqrt(n)"}})["n"] == {"inconsistent"}


def test_tied_entry_is_judged_along_its_path():
    (fit,) = sim.run(
        MEAN | {"sweep": {"n": [16, 256, 4096], "d": "sqrt(n)"}, "rate": "d / n"}
    ).rates.itertuples()
    assert (fit.variable, fit.expected, fit.verdict) == ("n", pytest.approx(-0.5), "consistent")


def test_default_rate_is_judged_only_on_the_hard_cases():
    stein = MEAN | {"estimators": ["james_stein_plus"]}
    assert verdicts(stein) == {"d": {"consistent"}, "n": {"consistent"}}
    assert sim.run(stein | {"truth": "zero"}).rates.empty
    assert sim.run(stein | {"sweep": MEAN["sweep"] | {"norm": 0}}).rates.empty
    assert sim.run(MEAN | {"estimators": ["hodges"]}).rates.empty


def test_entry_that_only_another_loss_reads_does_not_repeat_a_verdict():
    sweep = {"K": 4, "n": [100, 1000, 10_000], "eps": [0.1, 0.2]}
    spec = {
        "problem": "distribution_learning",
        "sweep": sweep,
        "loss": ["tv", "tv_exceeds"],
        "replicates": 2000,
    }
    assert len(sim.run(spec | {"estimators": "empirical"}).rates.query("loss == 'tv'")) == 1


def test_threshold_lies_between_the_inverted_curves():
    spec = {"problem": "sparse_recovery", "sweep": {"d": 16, "n": 100}, "estimators": "argmax"}
    result = sim.run(spec | {"solve": {"for": "mu", "risk": 0.1}})
    (row,) = result.thresholds.itertuples()
    assert abs(row.value - 0.320213398) < 4.5 * row.se
    assert row.ci_high - row.ci_low <= 0.0201 * row.value
    curves = result.theory.groupby("kind")["value"]
    assert curves.first()["exact"] == pytest.approx(0.320213398, rel=1e-6)
    assert curves.max()["lower"] < row.value < curves.min()["upper"]
    assert set(result.checks["status"]) == {"holds"}


def test_threshold_where_the_risk_rises():
    result = sim.run(MEAN | {"sweep": {"d": 4, "n": 100}, "solve": {"for": "sigma", "risk": 0.16}})
    assert np.all(abs(result.thresholds["value"] - 2) < 4.5 * result.thresholds["se"])
    assert result.theory.query("kind == 'lower'")["value"].min() >= 2 * (1 - 1e-6)
    assert "violated" not in set(result.checks["status"])


def test_quantile_threshold_is_whole():
    spec = MEAN | {"sweep": {"d": 2, "norm": 0}, "statistic": {"quantile": 0.9}}
    (row,) = sim.run(spec | {"solve": {"for": "n", "risk": 0.001}}).thresholds.itertuples()
    assert row.value == int(row.value)
    assert abs(row.value - 1000 * stats.chi2.ppf(0.9, 2)) < 4.5 * row.se


def test_target_that_is_never_crossed_gets_no_number():
    result = sim.run(
        MEAN | {"sweep": {"d": 4, "norm": 0}, "solve": {"for": "n", "risk": 1e-3, "between": [1, 50]}}
    )
    assert result.thresholds["value"].isna().all()
    assert "0 of 1 found" in result.summary
    assert result.thresholds["note"][0] in result.summary


def test_worst_case_of_hodges():
    spec = MEAN | {"sweep": {"d": 1, "n": 100}, "estimators": "hodges", "replicates": 50_000}
    result = sim.run(spec | {"worst_case": {"over": "norm", "between": [0, 1]}})
    (row,) = result.worst_case.itertuples()
    assert row.norm == pytest.approx(0.297, abs=0.02)
    assert abs(row.risk - 0.05582) < 5 * row.se
    assert "violated" not in set(result.checks["status"])


def test_oracle_tuning_finds_the_best_linear_rule():
    spec = MEAN | {"sweep": {"d": 4, "n": 4, "norm": 1}, "estimators": ["linear_shrinkage", "sample_mean"]}
    risk = sim.run(spec | {"tune": {"over": "factor", "between": [0, 1]}}).risk.set_index("estimator")
    tuned = risk.loc["linear_shrinkage"]
    assert tuned["factor"] == pytest.approx(0.5, abs=0.06)
    assert abs(tuned["risk"] - 0.5) < 5 * tuned["se"]
    assert "oracle-tuned" in tuned["note"]
    assert np.isnan(risk.loc["sample_mean", "factor"])


def test_importance_sampling_serves_a_users_estimator():
    spec = {"problem": "sparse_recovery", "sweep": {"d": 2, "n": 2, "mu": 7}, "sampling": "importance"}
    risk = sim.run(spec | {"estimators": ["argmax", lambda x: x.mean(axis=0).argmax()]}).risk
    assert np.all(abs(risk["risk"] - stats.norm.sf(7)) < 4.5 * risk["se"])
    assert np.all(risk["se"] < 0.1 * risk["risk"])


def test_smoothness_is_not_an_axis_of_the_rate():
    sweep = {"smoothness": [0.5, 1, 2], "n": [1000, 10_000, 100_000]}
    spec = {"problem": "sobolev_sequence", "sweep": sweep, "estimators": "pinsker", "replicates": 500}
    assert set(verdicts(spec)) == {"n"}


def test_tuning_a_test_on_the_sum_of_its_errors():
    spec = {"problem": "two_point_test", "sweep": {"laws": "gaussian", "delta": 1, "n": 4}}
    result = sim.run(spec | {"estimators": "neyman_pearson", "tune": {"over": "level", "between": [0, 1]}})
    total = result.risk.set_index("truth").loc["sum"]
    assert abs(total["risk"] - 2 * stats.norm.sf(1)) < 5 * total["se"]
    assert set(result.checks["status"]) == {"holds"}


def test_claim_is_judged_on_the_worst_of_a_swept_truth():
    sweep = {"d": 5, "n": [100, 1000, 10_000], "norm": [0, 10]}
    spec = MEAN | {"sweep": sweep, "estimators": {"use": "soft_threshold", "threshold": "n^(-1/4)"}}
    (fit,) = sim.run(spec | {"rate": {"at_least": "1 / n"}}).rates.itertuples()
    assert fit.verdict == "consistent"
    assert np.isnan(fit.norm)


def test_search_is_checked_where_its_estimator_applies():
    spec = MEAN | {"sweep": {"n": 1, "norm": 100}, "estimators": "james_stein_plus"}
    result = sim.run(spec | {"solve": {"for": "d", "risk": 20.5, "between": [1, 100]}})
    assert result.thresholds["value"][0] == 20


@pytest.mark.parametrize(("shift", "status"), [(0, "holds"), (0.5, "violated")])
def test_curve_with_several_crossings_is_judged_at_the_one_found(shift, status):
    # The risk is sigma^2, and the curve has further crossings below the true one, at 2.
    def curve(sigma):
        return 5.0 if 1e-3 < sigma < 1.1 else (sigma + shift) ** 2

    spec = MEAN | {
        "sweep": {"d": 1, "n": 1, "norm": 0},
        "solve": {"for": "sigma", "risk": 4, "between": [1e-4, 3]},
    }
    result = sim.run(spec | {"theory": [{"name": "teeth", "kind": "exact", "value": curve}]})
    assert result.theory.query("curve == 'teeth'")["value"].item() < 1.2
    assert result.checks.query("curve == 'teeth'")["status"].item() == status


@pytest.mark.parametrize(("estimator", "trusted"), [("james_stein", False), ("sample_mean", True)])
def test_threshold_is_trusted_only_if_its_risks_are(estimator, trusted):
    # The James-Stein loss has a variance only for d > 4.
    spec = MEAN | {"sweep": {"d": 4}, "truth": "zero", "estimators": estimator}
    result = sim.run(spec | {"solve": {"for": "n", "risk": 0.002}})
    (row,) = result.thresholds.itertuples()
    assert row.trusted == trusted
    assert ("infinite variance" in row.note) == ("not to be trusted" in result.summary) == (not trusted)
    assert set(result.checks.query("truth == 'zero'")["status"]) == {"holds" if trusted else "untested"}


def test_comparison_carries_the_doubts_about_its_risks():
    # The empirical law's KL risk is infinite, though no replicate of this size shows it.
    spec = {"problem": "distribution_learning", "sweep": {"K": 4, "n": 200}, "truth": "uniform", "loss": "kl"}
    notes = sim.run(spec | {"estimators": ["empirical", "add_constant", "braess_sauer"]}).comparisons
    doubted = (notes["estimator"] == "empirical") | (notes["versus"] == "empirical")
    assert notes["note"].str.contains("the true risk is infinite").tolist() == doubted.tolist()


@pytest.mark.parametrize(
    "sweep",
    [
        [{"n": [16, 64, 256], "d": "n"}, {"n": [64, 256, 1024, 4096], "d": "sqrt(n)"}],
        {"n": [16, 64, 256, 1024], "d": [4, "sqrt(n)", "n"]},  # two of the three meet at n = 16
    ],
)
def test_each_formula_of_an_entry_has_a_line_of_its_own(sweep):
    spec = {"problem": "normal_means", "truth": "zero", "estimators": "sample_mean", "replicates": 500}
    rates = sim.run(spec | {"sweep": sweep, "rate": "d / n", "theory": []}).rates
    assert {-0.5, 0} <= set(rates["expected"]) <= {-1, -0.5, 0}
    assert ((rates["exponent"] - rates["expected"]).abs() < rates["ci_high"] - rates["ci_low"]).all()


def test_each_formula_of_a_searched_name_has_a_line_of_its_own():
    sweep = [{"d": [1, 4, 16], "n": 1, "sigma": formula} for formula in ("t", "t / sqrt(d)")]
    spec = {"problem": "normal_means", "truth": "zero", "estimators": "sample_mean", "theory": []}
    rates = sim.run(
        spec | {"sweep": sweep, "solve": {"for": "t", "risk": 1, "within": 0.05}, "rate": "1"}
    ).rates
    assert [note.split("; ")[0] for note in rates["note"]] == ["along sigma = t", "along sigma = t / sqrt(d)"]
    assert ((rates["exponent"] - [-0.5, 0]).abs() < rates["ci_high"] - rates["ci_low"]).all()
