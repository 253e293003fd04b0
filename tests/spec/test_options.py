"""Options, defaults and plug-ins that meet a built-in problem's names and curves."""

import math

import numpy as np
import pytest
from scipy.stats import norm

import sim

CHOICE = {"problem": "model_choice", "sweep": {"n": 10}, "estimators": "bayes", "loss": "decision_cost"}
LEARNING = {"problem": "distribution_learning", "sweep": {"K": 5, "n": 20}, "estimators": "empirical"}


def run(spec, **changes):
    return sim.run({"replicates": 500} | spec | changes, jobs=1, plots=False)


def values(result, curve):
    return result.theory[result.theory["curve"] == curve]["value"].tolist()


@pytest.mark.parametrize(
    "changes",
    [
        {"estimators": {"use": "bayes", "cost": 5}},
        {"estimators": {"use": "bayes", "chance": 0.9}},
        {"loss": {"use": "decision_cost", "cost": 5}},
        {"truth": {"use": "prior", "chance": 0.9}},
    ],
)
def test_a_curve_is_left_out_where_the_choices_use_different_values(changes):
    result = run(CHOICE, **changes)
    assert values(result, "exact") == []
    assert len(values(result, "bayes")) == 1


def test_a_curve_stays_where_the_choices_use_the_same_value():
    swept = values(run(CHOICE, sweep={"n": 10, "cost": 5, "chance": 0.9}), "exact")
    result = run(
        CHOICE,
        truth={"use": "prior", "chance": 0.9},
        known="chance",
        estimators={"use": "bayes", "cost": 5},
        loss=["decision_cost", {"use": "decision_cost", "name": "dear", "cost": 5}],
    )
    assert values(result, "exact") == swept != []


def test_an_option_that_follows_the_truth_has_curves_only_at_each_truth():
    result = run(
        LEARNING,
        truth={"use": "zipf", "exponent": 8},
        known="exponent",
        estimators={"use": "add_constant", "beta": "exponent^3"},
        loss="kl",
        theory=["upper", {"name": "mine", "kind": "upper", "value": "beta", "estimator": "add_constant"}],
    )
    assert values(result, "upper") == []
    assert values(result, "mine") == [512]


def test_a_loss_that_follows_the_truth_has_no_curve_for_the_class():
    result = run(LEARNING, truth={"use": "codeword", "a": 0.1}, loss={"use": "tv_exceeds", "eps": "a"})
    assert result.theory.empty


def test_an_estimator_is_left_out_where_a_truth_hides_coordinates_that_it_needs():
    truths = ["zero", {"use": "spike", "terms": 3}]
    spec = {"problem": "sobolev_sequence", "sweep": {"n": 1e4, "smoothness": 1}, "estimators": "pinsker"}
    assert run(spec, truth=truths).risk["truth"].tolist() == ["zero"]


def test_a_formula_may_not_name_the_option_beside_it():
    with pytest.raises(sim.SpecError, match="not the option beside it"):
        run(CHOICE, estimators={"use": "bayes", "chance": 0.2, "cost": "1 / chance"})


def test_a_plugins_default_is_not_overruled_by_a_builtins():
    def coin(K, exponent=3):
        return np.array([1 - 2.0**-exponent, 2.0**-exponent])

    spec = LEARNING | {"sweep": {"K": 2, "n": 20}, "loss": "squared_error"}
    with pytest.raises(sim.SpecError, match="has the default exponent=3"):
        run(spec, truth=coin)
    result = run(spec, truth={"use": coin, "exponent": 3})
    assert values(result, "exact") == pytest.approx([2 * 7 / 64 / 20])


def test_a_users_event_is_not_sampled_with_the_builtin_tilt():
    spec = {"problem": "large_deviations", "sweep": {"law": "normal", "n": 4, "x": 1}, "replicates": 10_000}
    (row,) = run(spec, estimators=lambda data: abs(data.mean())).risk.itertuples()
    assert abs(row.risk - 2 * norm.sf(math.sqrt(4))) < 4 * row.se
    assert run(spec).manifest["spec"]["sampling"] == "importance"


def test_a_users_event_under_the_builtin_tilt_is_not_trusted():
    spec = {"problem": "large_deviations", "sweep": {"law": "normal", "n": 4, "x": 2}}
    estimators = ["sample_mean", lambda data: abs(data.mean())]
    builtin, own = run(spec, estimators=estimators, sampling="importance", replicates=4000).risk.itertuples()
    assert (builtin.trusted, own.trusted) == (True, False)
    assert "misses any risk from elsewhere" in own.note


def test_zipfs_exponent_can_be_swept():
    spec = LEARNING | {"sweep": {"K": 2, "n": 20, "exponent": [0, 1]}, "loss": "squared_error"}
    result = run(spec)
    assert result.risk["exponent"].tolist() == [0, 1]
    assert values(result, "exact") == pytest.approx([1 / 2 / 20, 4 / 9 / 20])
    with pytest.raises(sim.SpecError, match="has its own column 'exponent'"):
        run(spec, rate="1 / n")


def test_a_searched_name_cannot_be_a_column():
    spec = {"problem": lambda value: (0, value), "sweep": {"n": 1}, "estimators": lambda x, n: x}
    with pytest.raises(sim.SpecError, match="a column of the results"):
        run(spec, worst_case={"over": "value", "between": [0, 1]})
