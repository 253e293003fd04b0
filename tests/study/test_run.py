import io
import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import sim

SPEC = {
    "problem": "normal_means",
    "sweep": {"d": [3, 40], "n": [10, 1000]},
    "estimators": ["sample_mean", "james_stein_plus"],
    "replicates": 5000,
}


def lines(result, table="risk"):
    return set(result.csv[table].splitlines()[1:])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"precision": 0.01, "replicates": 10**6},
        {"statistic": {"quantile": 0.9}},
        {"sweep": {"d": [3, 9]}, "solve": {"for": "n", "risk": 0.01}, "replicates": 10**6},
        {"sweep": {"d": 5, "n": 9}, "worst_case": {"over": "norm", "between": [0, 2]}, "replicates": 500},
    ],
)
def test_bytes_do_not_depend_on_the_number_of_jobs(changes):
    assert sim.run(SPEC | changes, jobs=1).csv == sim.run(SPEC | changes, jobs=3).csv


@pytest.mark.parametrize("extra", [{}, {"precision": 0.01, "replicates": 10**6}])
def test_other_points_and_estimators_change_no_row(extra):
    small = sim.run(SPEC | extra | {"sweep": {"d": 40, "n": 10.0}, "estimators": ["james_stein_plus"]})
    changes = {"title": "More", "sweep": {"d": [40, 7, 3], "n": [1000, 10]}}
    assert lines(small) < lines(sim.run(SPEC | extra | changes))


def test_seed_changes_every_measurement():
    assert not lines(sim.run(SPEC)) & lines(sim.run(SPEC | {"seed": 1}))


def test_raw_sampling_agrees_with_the_summary():
    spec = SPEC | {"sweep": {"d": 5, "n": 12, "norm": 0.4}}
    summary, raw = (sim.run(spec | {"sampling": mode}).risk for mode in ("summary", "raw"))
    assert np.all(summary["risk"] != raw["risk"])
    assert np.all(abs(summary["risk"] - raw["risk"]) < 4.5 * np.hypot(summary["se"], raw["se"]))


def test_memory_does_not_grow_with_the_replicates():
    def peak(replicates):
        tracemalloc.start()
        sim.run(
            SPEC
            | {"sweep": {"d": 1, "n": 1, "norm": 0}, "estimators": "sample_mean", "replicates": replicates},
            jobs=1,
        )
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)
    assert peak(30_000_000) < 1.5 * peak(2_000_000)


def test_precision_is_reached_or_the_cap_is_named():
    spec = SPEC | {"sweep": {"d": [1, 200], "n": 1, "norm": 0}, "estimators": "sample_mean"}
    risk = sim.run(spec | {"precision": 0.005, "replicates": 20_000}).risk.set_index("d")
    assert risk.loc[1, "replicates"] == 20_000
    assert "stopped at the cap" in risk.loc[1, "note"]
    assert risk.loc[200, "se"] <= 0.005 * risk.loc[200, "risk"]
    assert risk.loc[200, "replicates"] < 3000
    assert "reached" in risk.loc[200, "note"]


def test_paired_comparison_uses_the_pairing():
    result = sim.run(
        SPEC | {"sweep": {"d": 10, "n": 10, "norm": 5}, "estimators": ["sample_mean", "james_stein"]}
    )
    exact = result.theory.query("kind == 'exact'").groupby("estimator")["value"].first()
    row = result.comparisons.set_index("estimator").loc["sample_mean"]
    se = (row["difference_high"] - row["difference_low"]) / 4
    assert abs(row["difference"] - (exact["sample_mean"] - exact["james_stein"])) < 4.5 * se
    assert se < 0.3 * result.risk["se"].min()


def test_manifest_spec_runs_the_same_study(tmp_path):
    first = sim.run(
        {"problem": "sparse_recovery", "sweep": {"d": 8, "n": 4, "mu": [0.5, 1]}}, out=tmp_path, plots=False
    )
    manifest = json.loads((tmp_path / "manifest.json").read_text(), parse_constant=pytest.fail)
    assert sim.run(manifest["spec"]).csv == first.csv
    pd.testing.assert_frame_equal(sim.load(tmp_path).risk, first.risk)


def test_labels_stay_text_in_a_spreadsheet_and_come_back_whole():
    labels = ["=1+1", "NA", "'quoted", "1", 'a,"b"']
    result = sim.run(
        SPEC
        | {
            "sweep": {"d": 1, "n": 1, "norm": 0},
            "estimators": [{"use": "sample_mean", "name": label} for label in labels],
        }
    )
    assert result.risk["estimator"].tolist() == labels
    assert pd.read_csv(io.StringIO(result.csv["risk"]))["estimator"][0] == "'=1+1"


def test_precision_does_not_chase_a_loss_that_is_always_zero():
    spec = {"problem": "distribution_learning", "sweep": {"K": 3, "n": 5}, "truth": "point_mass"}
    assert sim.run(spec | {"estimators": "empirical", "precision": 0.01}).risk["replicates"][0] < 2000
