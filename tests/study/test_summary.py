"""What a run says of itself: its gap, its doubts, its record and its progress."""

import re
from itertools import count

import numpy as np
import pytest

import sim
from sim.study import progress


def shifted(rng, theta, n=1):
    return theta + rng.normal() / n**0.5, theta


FLOOR = {"name": "floor", "kind": "lower", "value": 0.5}
PLAIN = {"use": lambda x: x, "name": "plain"}
SPEC = {"problem": shifted, "sweep": {"theta": 1}, "theory": [FLOOR], "replicates": 1000}


def gap(result):
    found = re.search(r"is (\S+) times the best lower bound", result.summary)
    return found and float(found[1])


@pytest.mark.parametrize(
    "changes",
    [
        {"estimators": [PLAIN, lambda x, theta: (x + theta) / 2], "known": "theta"},
        {"estimators": [PLAIN, lambda x: 1.01]},
        {"estimators": [PLAIN, lambda x, c: c * x], "tune": {"over": "c", "between": [0, 1]}},
    ],
    ids=["known", "untrusted", "tuned"],
)
def test_gap_leaves_out_oracles_and_untrusted_values(changes):
    result = sim.run(SPEC | changes)
    assert gap(result) == pytest.approx(result.risk["risk"][0] / 0.5, rel=0.01)
    assert "aside" in result.summary


def test_gap_holds_a_bound_on_the_worst_truth_against_the_worst_and_not_the_sum():
    spec = {"problem": "normal_means", "sweep": {"d": 3, "n": 4}, "estimators": "sample_mean"}
    spec["truth"] = ["zero", {"use": "sphere", "norm": 1}]
    assert gap(sim.run(spec | {"combine": "sum"})) == gap(sim.run(spec))


def test_sum_keeps_the_doubt_of_a_part_whose_risk_is_infinite():
    truths = [{"name": "one", "theta": 1}, {"name": "two", "theta": 2}]
    curve = {"name": "wild", "kind": "exact", "truth": "two", "value": lambda: np.inf}
    changes = {"sweep": {"n": 1}, "truth": truths, "estimators": PLAIN, "combine": "sum"}
    risk = sim.run(SPEC | changes | {"theory": [curve]}).risk.set_index("truth")
    assert risk["trusted"].to_dict() == {"one": True, "two": False, "sum": False}
    assert risk["ci_high"]["sum"] == np.inf


def test_manifest_spells_keys_as_its_readers_do():
    spec = {
        "problem": "bounded_mean",
        "sweep": {"tau": 1},
        "estimators": "linear",
        "replicates": 64,
    }
    result = sim.run(spec | {"Worst-Case": {"over": "theta", "between": [0, 1]}})
    assert result.manifest["spec"]["worst_case"]["over"] == "theta"


def test_work_expected_grows_with_a_search(monkeypatch):
    seen = []
    monkeypatch.setattr(progress.Progress, "update", lambda _, done, total: seen.append(done / total))
    spec = {"problem": "normal_means", "sweep": {"d": 1}, "truth": "zero", "estimators": "sample_mean"}
    result = sim.run(spec | {"solve": {"for": "n", "risk": 1e-4, "within": 0.002}})
    assert result.thresholds["replicates"][0] > 1e6  # ten times the guess
    assert np.median(seen) < 0.7
    assert seen[-1] == pytest.approx(1)


def test_progress_never_says_100_percent(monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(progress.time, "monotonic", count(step=10).__next__)
        progress.Progress("study", quiet=False).update(999, 1000)
    assert "99%" in capsys.readouterr().err


def test_sum_allows_for_truths_that_share_their_random_numbers():
    def point(value):
        def theta():
            return value

        return theta

    truths = [{"use": point(0.0), "name": "null"}, {"use": point(1.0), "name": "other"}]
    changes = {"sweep": {"n": 1}, "truth": truths, "estimators": PLAIN, "combine": "sum"}
    null, other, total = sim.run(SPEC | changes).risk.itertuples()
    assert null.risk == pytest.approx(other.risk)
    assert (total.se, total.ci_high) == pytest.approx((2 * null.se, 2 * null.ci_high))


def test_smallest_value_that_meets_the_target_keeps_the_doubt_of_its_risk():
    spec = {"problem": lambda n: (0.5 / n, 0.0), "sweep": {"goal": 2}, "estimators": PLAIN}
    (found,) = sim.run(spec | {"solve": {"for": "n", "risk": "goal"}}).thresholds.itertuples()
    assert (found.value, found.trusted) == (1, False)
